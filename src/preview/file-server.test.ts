import { expect, test } from 'vitest';
import { Draft } from '../fs/draft';
import { Branch } from '../fs/branch';

import { serveFile } from './file-server';

const PATHS = [
  'dist/index.html',
  'dist/a/b.js',
  'public/logo.svg',
  '100%.txt',
  '<b>.html',
  '.env',
  'keys/k',
];

async function get(target: string, from = '/') {
  const snapshot = new Draft(new Branch());
  for (const path of PATHS) snapshot.writeFile(path, new TextEncoder().encode(path));
  snapshot.put('link.txt', { kind: 'symlink', target: 'keys/k' });
  const site = {
    snapshot,
    mounts: {
      readOwned: async (path) => ({ kind: 'file', bytes: new TextEncoder().encode(path) }),
    },
    isGuarded: (path: string) => path.startsWith('keys/'),
  };
  const { status, headers, body } = await serveFile(site, target, from);
  return [status, headers.location ?? new TextDecoder().decode(body)];
}

test.each([
  ['/dist/?a=/b', '/', [200, 'dist/index.html']],
  ['/dist?a=1', '/', [302, '/dist/?a=1']],
  ['/a/b.js', '/dist/index.html?x=/y', [200, 'dist/a/b.js']],
  ['/logo.svg', '/', [200, 'public/logo.svg']],
  ['/100%.txt', '/', [200, '100%.txt']],
  ['/%3Cb%3E', '/', [200, '<b>.html']],
  ['/node_modules/x/x.js', '/', [200, 'node_modules/x/x.js']],
  ['/a/b.js', '/', [404, expect.stringContaining('has no a/b.js')]],
  ['/%3Ci%3E', '/', [404, expect.stringContaining('has no &#60;i&#62;')]],
  ['/', '/', [200, expect.stringContaining('<a href="/%3Cb%3E.html">&#60;b&#62;.html</a>')]],
])('%s, asked for by %s', async (target, from, expected) => {
  expect(await get(target, from)).toEqual(expected);
});

test.each(['/.env', '/%2eenv', '/keys/k', '/dist/..%2Fkeys%2Fk', '/link.txt'])(
  '%s is not served',
  async (target) => expect((await get(target))[0]).toBe(403),
);
