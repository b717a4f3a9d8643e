import { expect, test } from 'vitest';
import { parseAddress, withoutCredentials } from './address';

const GITHUB = 'https://github.com/owner/my.repo.git';

test.each([
  'owner/my.repo',
  ' owner/my.repo.git\n',
  'github:owner/my.repo',
  'github.com/owner/my.repo/',
  'http://www.github.com/owner/my.repo?tab=readme-ov-file#readme',
  'https://github.com/owner/my.repo#getting-started',
  'https://github.com/owner/my.repo/issues/12',
  'https://github.com/owner/my.repo/pull/12/commits/abc',
  'git@github.com:owner/my.repo.git',
  'ssh://git@github.com:22/owner/my.repo',
  'git+https://github.com/owner/my.repo.git',
  'git://github.com/owner/my.repo.git',
  'https://someone@github.com/owner/my.repo',
  '$ git clone --depth 1 "https://github.com/owner/my.repo.git" folder',
  'gh repo clone owner/my.repo',
])('%j is the repository itself', (pasted) => {
  expect(parseAddress(pasted)).toEqual({ url: GITHUB, name: 'my.repo' });
});

test.each([
  ['https://github.com/owner/my.repo/tree/a/b%20c', { url: GITHUB, place: 'a/b c' }],
  ['https://github.com/owner/my.repo/blob/main/a.ts#L3', { place: 'main/a.ts', isFile: true }],
  ['https://github.com/owner/my.repo/releases/tag/v1', { url: GITHUB, place: 'v1' }],
  ['owner/my.repo#next', { url: GITHUB, place: 'next' }],
  [
    'https://gitlab.com/a/b/c/-/tree/dev?ref_type=heads',
    { url: 'https://gitlab.com/a/b/c.git', place: 'dev' },
  ],
  ['https://bitbucket.org/a/b/src/dev/', { url: 'https://bitbucket.org/a/b.git', place: 'dev' }],
  ['https://codeberg.org/a/b/src/branch/dev', { url: 'https://codeberg.org/a/b', place: 'dev' }],
  ['localhost:3000/app.git', { url: 'http://localhost:3000/app.git', name: 'app' }],
  [
    'http://localhost:3000/app.git/tree/dev',
    { url: 'http://localhost:3000/app.git', place: 'dev' },
  ],
  ['https://me:p%40ss@github.com/owner/my.repo', { url: GITHUB, token: 'me:p@ss' }],
])('%s', (pasted, expected) => {
  expect(parseAddress(pasted)).toMatchObject(expected);
});

test.each([
  '',
  'repo',
  'two words/repo',
  'https://github.com',
  'https://github.com/owner',
  'file:///etc/repo',
  'javascript:alert(1)',
  'https://git.example/..%2fother/a',
])('%j is refused', (pasted) =>
  expect(() => parseAddress(pasted)).toThrow(/not the address of a repository/),
);

test('credentials are taken out of every address in a text', () => {
  expect(withoutCredentials('a https://u:p@q@host/x@y HTTP://t@host')).toBe(
    'a https://host/x@y HTTP://host',
  );
});
