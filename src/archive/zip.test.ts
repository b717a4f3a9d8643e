import { execSync } from 'node:child_process';
import { mkdtempSync, readFileSync, readlinkSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { strToU8, zipSync } from 'fflate';
import { expect, onTestFinished, test } from 'vitest';
import which from 'which';
import { listing, snapshots } from '../fs/tree.fixture';
import { DIRECTORY, EMPTY_TREE, withEntries } from '../fs/tree';
import { importZip } from './unzip';
import { exportZip } from './zip';

const fileOf = (bytes) => new File([bytes], 'project.zip');
const zipOf = (...paths: string[]) =>
  Buffer.from(
    zipSync(Object.fromEntries(paths.map((path) => [path, strToU8('content')])), { level: 0 }),
  );
const pathsIn = async (bytes) =>
  listing((await importZip(fileOf(bytes))).tree).map(([path]) => path);

/** Changes a field of the first entry's central record. */
function patched(zip: Buffer, patch: (record: Buffer) => void) {
  patch(zip.subarray(zip.indexOf('PK\x01\x02')));
  return zip;
}

test('an export opens as the same tree: bytes, modes, symlinks and empty folders', async () => {
  await fc.assert(
    fc.asyncProperty(snapshots, async (snapshot) => {
      const { tree } = await importZip(fileOf(await exportZip(snapshot)));
      expect(listing(tree)).toEqual(listing(snapshot.tree));
    }),
    { numRuns: 40 },
  );
});

test.skipIf(!which.sync('zip', { nothrow: true }))('zip and unzip agree with it', async () => {
  const cwd = mkdtempSync(join(tmpdir(), 'sandlark-zip-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  execSync(
    'mkdir -p p/empty && cd p && echo hi > é.sh && chmod 755 é.sh && ln -s é.sh link && cd .. && zip -qry -fz in.zip p',
    { cwd },
  );
  const { tree, contents } = await importZip(fileOf(readFileSync(join(cwd, 'in.zip'))));
  const exported = await exportZip({ tree, read: async (hash) => contents.get(hash) });
  writeFileSync(join(cwd, 'out.zip'), Buffer.from(await exported.arrayBuffer()));
  execSync('unzip -q out.zip -d out && diff -r p out', {
    cwd,
    env: { ...process.env, LC_ALL: 'C.UTF-8' },
  });
  expect(statSync(join(cwd, 'out/é.sh')).mode & 0o777).toBe(0o755);
  expect(readlinkSync(join(cwd, 'out/link'))).toBe('é.sh');
});

test.each([
  ['no wrapping folder', ['a', 'src/b']],
  ['a wrapping folder', ['p/a', 'p/src/b']],
  ['./ prefixes', ['./a', './src/b']],
  ['backslashes', ['p\\a', 'p\\src\\b']],
  ['macOS metadata', ['p/a', 'p/src/b', '__MACOSX/p/._a', 'p/.DS_Store', '.DS_Store']],
])('a zip with %s gives the same project', async (_, paths) => {
  expect(await pathsIn(zipOf(...paths))).toEqual(['a', 'src', 'src/b']);
});

test('what is left out is listed, and a bundled .git becomes the repository', async () => {
  const { skipped, repository } = await importZip(
    fileOf(zipOf('p/a', 'p/.git/HEAD', 'p/web/node_modules/x/y', 'p/web/node_modules/z')),
  );
  expect(skipped.map(({ path }) => path)).toEqual(['web/node_modules']);
  expect(listing(repository).map(([path]) => path)).toEqual(['HEAD']);
});

test.each([
  ['text', Buffer.from('not a zip at all, only some text'), /not a zip file/],
  ['an empty file', Buffer.alloc(0), /not a zip file/],
  ['a cut zip', zipOf('a', 'b').subarray(0, 90), /cut short/],
  [
    'changed bytes',
    Buffer.from(zipOf('a').toString('latin1').replace('content', 'CONTENT'), 'latin1'),
    /cannot be read at a.*checksum/,
  ],
  ['an entry above the root', zipOf('a', '../evil'), /"\.\.\/evil" points outside/],
  ['an absolute entry', zipOf('C:\\evil'), /points outside/],
  ['a file used as a folder', zipOf('a', 'a/b', 'c'), /both as a folder and as a file/],
  ['encryption', patched(zipOf('a'), (record) => (record[8] |= 1)), /encrypted/],
  ['a huge file', patched(zipOf('a'), (record) => record.writeUInt32LE(2e9, 24)), /limit of 1 GB/],
  [
    'an entry longer than its zip',
    patched(zipOf('a'), (record) => record.writeUInt32LE(1e9, 20)),
    /entries overlap/,
  ],
  [
    'an understated size',
    patched(zipOf('a'), (record) => record.writeUInt32LE(2, 24)),
    /cannot be read at a.*checksum/,
  ],
])('%s is refused with its cause', async (_, bytes, message) => {
  await expect(pathsIn(bytes)).rejects.toThrow(message);
});

test('an export of more entries than a plain zip can count is whole @extended', async () => {
  const tree = withEntries(
    EMPTY_TREE,
    Array.from({ length: 66_000 }, (_, index) => [`d${index}`, DIRECTORY]),
  );
  const imported = await importZip(fileOf(await exportZip({ tree, read: null })));
  expect(imported.tree.children.size).toBe(66_000);
});
