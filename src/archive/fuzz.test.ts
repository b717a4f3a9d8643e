import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { strToU8, zipSync } from 'fflate';
import { packTar } from 'modern-tar';
import { expect, test } from 'vitest';
import { damagedBytes, runs } from '../../e2e/support/damage';
import { walk } from '../fs/tree';
import { importArchive } from './archive';

const TEXTS = { 'p/a.txt': 'one '.repeat(20), 'p/src/é.js': 'two', 'p/.git/HEAD': 'three' };
const files = Object.entries(TEXTS).map(([name, text]) => [name, strToU8(text)] as const);

const zip = zipSync(Object.fromEntries(files), { mtime: '2020-01-01' });
const mtime = new Date(0);
const tar = await packTar([
  ...files.map(([name, body]) => ({ header: { name, size: body.length, mtime }, body })),
  { header: { name: 'p/link', size: 0, type: 'symlink', linkname: 'a.txt', mtime } },
  { header: { name: `p/${'long-'.repeat(25)}`, size: 0, mtime } },
]);

/** The tree of an archive that opens. One that does not must be refused in our own words. */
async function filesOf(bytes: Buffer) {
  const imported = await importArchive(new File([bytes], 'project.bin')).catch((error) => {
    expect(error.message).toMatch(/(again|without a password|from inside it)\.$/);
  });
  return [...(imported ? walk(imported.tree) : [])].flatMap(([path, node]) => {
    expect(path).not.toMatch(/(^|\/)(\.\.?|node_modules)?(\/|$)|^\.git(\/|$)|\0/);
    if (node.kind !== 'file') return [];
    const content = Buffer.from(imported.contents.get(node.hash));
    expect(createHash('sha256').update(content).digest('hex')).toBe(node.hash);
    expect(content).toHaveLength(node.size);
    return [content.toString()];
  });
}

test.each([
  ['zip', zip],
  ['tgz', gzipSync(tar)],
])('a damaged %s is refused, or gives no content that was not packed', async (_, valid) => {
  expect(await filesOf(Buffer.from(valid))).toContain('two');
  await fc.assert(
    fc.asyncProperty(damagedBytes(valid), async (bytes) => {
      for (const text of await filesOf(bytes))
        expect(['', ...Object.values(TEXTS)]).toContain(text);
    }),
    runs(100),
  );
});

test('a damaged tar, which has no checksum of its contents, is refused or gives a sound tree', () =>
  fc.assert(
    fc.asyncProperty(damagedBytes(tar), async (bytes) => void (await filesOf(bytes))),
    runs(60),
  ));

test('folders nested deeper than the store could walk are refused', async () => {
  const deep = zipSync({ [`${'a/'.repeat(2000)}file`]: strToU8('') });
  await expect(importArchive(new File([deep], 'deep.zip'))).rejects.toThrow('200 folders deep');
});
