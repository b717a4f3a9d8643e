import { gzipSync } from 'node:zlib';
import { packTar } from 'modern-tar';
import { expect, test } from 'vitest';
import { filesOf } from './unpack';

const tarball = async () =>
  gzipSync(await packTar([{ header: { name: 'package/a.js', size: 1 }, body: 'a' }]));

test('reads a tarball that is padded with zeros, as those of 2011 are', async () => {
  const files = await filesOf('a@1.0.0', Buffer.concat([await tarball(), Buffer.alloc(999)]));
  expect(files).toMatchObject([{ path: 'a.js', bytes: { length: 1 } }]);
});

test('names a tarball that is cut short', async () => {
  const cut = (await tarball()).subarray(0, 40);
  await expect(filesOf('a@1.0.0', cut)).rejects.toThrow('a@1.0.0 cannot be unpacked');
});
