import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash } from '../../e2e/support/real-git';
import { clone } from './clone';
import { filesIn, tempFolder, writeFolder } from './disk.fixture';
import { remoteAndUser } from './remote/remote.fixture';

const snapshotOf = (project, tree = project.tree) => ({
  tree,
  read: async (hash) => project.contents.get(hash),
});

/** What real git says in the clone. */
async function inClone(project, line) {
  const folder = tempFolder();
  await writeFolder(folder, snapshotOf(project));
  await writeFolder(join(folder, '.git'), snapshotOf(project, project.repository));
  return bash(folder, `git fsck --strict --no-dangling 2>&1; git status -sb; ${line}`).stdout;
}

test('a clone is shallow, and real git finds it sound and clean', async () => {
  const { server, proxy, user } = await remoteAndUser();
  const project = await clone({ address: server.url }, { user });
  const commit = server.inside('git rev-parse main');
  expect(project).toMatchObject({
    name: 'app',
    origin: { url: server.url, commit, branch: 'main' },
  });
  expect(await inClone(project, 'git log --all --format=%s')).toBe(
    '## main...origin/main\nThird\n',
  );
  expect(proxy.hosts).toEqual([]);

  const full = await clone({ address: server.url, isFull: true }, { user });
  expect(await inClone(full, 'git rev-list --all --count; git tag')).toBe(
    '## main...origin/main\n4\nv1\n',
  );
});

test('an address or a request can name a branch, a tag, a commit or a folder @extended', async () => {
  const { server, user } = await remoteAndUser();
  const at = (place) => clone({ address: `https://github.com/owner/app/${place}` }, { user });
  expect(await inClone(await at('tree/feature/login'), 'ls docs')).toBe(
    '## feature/login...origin/feature/login\nguide\nlogin.md\n',
  );
  expect(await inClone(await at('blob/v1/README.md'), 'git describe')).toBe(
    '## HEAD (no branch)\nv1\n',
  );

  const commit = server.inside('git rev-parse main~2');
  const old = await clone({ address: 'owner/app', commit }, { user });
  expect(await inClone(old, 'git log --format=%s')).toBe('## HEAD (no branch)\nFirst\n');

  const folder = await at('tree/feature/login/docs');
  expect(folder).toMatchObject({ name: 'docs', origin: { folder: 'docs' } });
  expect(folder.repository).toBeUndefined();
  expect([...(await filesIn(snapshotOf(folder))).keys()]).toEqual(['guide/start.md', 'login.md']);

  await expect(at('tree/gone')).rejects.toThrow(/no branch or tag gone/);
  await expect(at('tree/main/gone')).rejects.toThrow(/no folder gone/);
  await expect(at(`commit/${'1'.repeat(40)}`)).rejects.toThrow(/did not send 1{40}/);
});

test('odd repositories clone: empty, with no default branch, with a submodule and packages @extended', async () => {
  const { server, user } = await remoteAndUser();
  server.elsewhere(`git init -q --bare ../owner/empty.git; mkdir node_modules; echo x > node_modules/x.js
    git add -A; git update-index --add --cacheinfo 160000,${'1'.repeat(40)},vendor
    git commit -qm Odd; git push -q origin main`);
  server.inside('git symbolic-ref HEAD refs/heads/never-pushed');
  const project = await clone({ address: server.url }, { user });
  expect(project.origin.branch).toBe('main');
  expect(project.skipped.map(({ path }) => path)).toEqual(['vendor', 'node_modules']);

  const empty = await clone({ address: 'owner/empty' }, { user });
  expect(await inClone(empty, 'git remote')).toContain('No commits yet on main');
});

test('a tree that would write into .git is refused', async () => {
  const { server, user } = await remoteAndUser();
  server.inside(`tree=$(printf '040000 tree %s\\t.GIT\\n' $(git rev-parse main:docs) | git mktree)
    git update-ref refs/heads/main $(git commit-tree $tree -m Bad)`);
  await expect(clone({ address: server.url }, { user })).rejects.toThrow(/invalid path|unsafe/i);
});

test('nothing goes through a proxy without consent, and no token without consent to that', async () => {
  const { server, proxy, user } = await remoteAndUser(
    { isPrivate: true },
    { proxyCarries: 'nothing', tokens: { 'https://github.com': 'secret-token' } },
  );
  const attempt = () => clone({ address: 'owner/app' }, { user });
  await expect(attempt()).rejects.toThrow(/only through a proxy.*not agreed.*zip/);
  expect(proxy.hosts).toEqual([]);

  user.answers.push({ proxyCarries: 'code' });
  await expect(attempt()).rejects.toThrow(/not agreed/);
  expect(user.asked.at(-1)).toMatchObject({ kind: 'proxy', proxy: proxy.origin, withToken: true });
  expect(server.requests.map(({ token }) => token)).toEqual([undefined]);

  user.answers.push({ proxyCarries: 'tokens' });
  const project = await attempt();
  expect(new Set(proxy.hosts)).toEqual(new Set(['github.com']));
  expect(
    [...project.contents.values()].some((bytes) => Buffer.from(bytes).includes(server.token)),
  ).toBe(false);
});

test("a token is asked for until one works, and another host's is never sent", async () => {
  const { server, user } = await remoteAndUser(
    { isPrivate: true },
    { tokens: { 'https://github.com': 'other' } },
  );
  await expect(clone({ address: server.url }, { user })).rejects.toThrow(/wants a token/);
  user.answers.push(
    { tokens: { [server.origin]: 'wrong' } },
    { tokens: { [server.origin]: server.token } },
  );
  await clone({ address: server.url }, { user });
  expect(user.asked.map((question) => question.wasRefused)).toEqual([false, false, true]);
  expect(new Set(server.requests.map(({ token }) => token))).toEqual(
    new Set([undefined, 'wrong', server.token]),
  );
});

test('a failure names whether it was the address or the proxy, and a clone can be cancelled', async () => {
  const { proxy, user } = await remoteAndUser();
  await expect(clone({ address: 'owner/typo' }, { user })).rejects.toThrow(
    /No repository was found/,
  );

  const cancel = new AbortController();
  const cloning = clone(
    { address: 'owner/app' },
    { user, signal: cancel.signal, onProgress: () => cancel.abort() },
  );
  expect(await cloning.catch((error) => error)).toBe(cancel.signal.reason);

  proxy.failsWith = 502;
  await expect(clone({ address: 'owner/app' }, { user })).rejects.toThrow(
    /git proxy 127.* error 502.*zip/,
  );
  proxy.close();
  await expect(clone({ address: 'owner/app' }, { user })).rejects.toThrow(
    /git proxy 127.* could not be reached/,
  );
});
