import { execSync } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import {
  closeSync,
  ftruncateSync,
  mkdtempSync,
  openSync,
  readFileSync,
  rmSync,
  writeSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import {
  BlobWriter,
  TextReader,
  Uint8ArrayReader,
  ZipReader,
  ZipWriter,
} from '@zip.js/zip.js/lib/zip-core-custom.js';
import CRC32 from 'crc-32';
import fc from 'fast-check';
import { strToU8, unzipSync, zipSync } from 'fflate';
import { packTar } from 'modern-tar';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import which from 'which';
import { listing } from '../fs/tree.fixture';
import { importArchive } from './archive';
import { importItems } from './import';
import { select } from './selection';
import { exportZip } from './zip';

const open = (bytes, options?) => importArchive(new File([bytes], 'project.bin'), options);
const pathsIn = async (bytes) => listing((await open(bytes)).tree).map(([path]) => path);
const exported = async ({ tree, contents }) =>
  Buffer.from(
    await (await exportZip({ tree, read: async (hash) => contents.get(hash) })).arrayBuffer(),
  );

async function tgzOf(...headers: object[]) {
  const entries = headers.map((header) => ({
    header: { size: 0, ...header },
    body: new Uint8Array(header.size ?? 0),
  }));
  return gzipSync(await packTar(entries));
}

/** A zip of one file whose name is these bytes, with no flag to say what they are in. */
function zipNamed(name: Buffer, extra?: object) {
  const placeholder = 'x'.repeat(name.length);
  const zip = Buffer.from(zipSync({ [placeholder]: [strToU8('1'), { extra }] }));
  return Buffer.from(
    zip.toString('latin1').replaceAll(placeholder, () => name.toString('latin1')),
    'latin1',
  );
}

describe.skipIf(
  !['zip', 'tar', 'bsdtar', 'xz', '7z'].every((name) => which.sync(name, { nothrow: true })),
)('made by real tools', () => {
  const long = `${'long-'.repeat(25)}/name.txt`;
  const large = Array.from({ length: 9000 }, (_, index) => `${index ** 2}\n`).join('');
  const file = (text: string, mode = 0o644) => ({
    kind: 'file',
    hash: createHash('sha256').update(text).digest('hex'),
    size: Buffer.byteLength(text),
    mode,
  });
  const folder = { kind: 'directory' };
  // Some builds of zip cannot write a link to a pipe, so the link is appended afterwards.
  const streamed =
    'zip -qr - p -x p/link | cat > out.zip && zip -qyg out.zip p/link && cat out.zip && rm out.zip';
  let cwd: string;

  beforeAll(() => {
    cwd = mkdtempSync(join(tmpdir(), 'sandlark-archive-'));
    execSync(
      `umask 022; mkdir p && cd p && mkdir -p empty .git/refs node_modules/x "$(dirname ${long})"
      cat > large.txt; : > nothing; echo A=1 > .env; echo hi > é.sh; chmod 755 é.sh; ln -s é.sh link
      ln .env twin; echo deep > ${long}; echo ref > .git/HEAD; : > node_modules/x/y; : > .DS_Store`,
      { cwd, input: large },
    );
  });
  afterAll(() => rmSync(cwd, { recursive: true }));

  test.each([
    ['a zip of the folder', 'zip -qry out.zip p && cat out.zip && rm out.zip'],
    ['a zip from inside it', 'cd p && zip -qry ../out.zip . && cat ../out.zip && rm ../out.zip'],
    ['zip64', 'zip -qry -fz out.zip p && cat out.zip && rm out.zip'],
    ['data descriptors', streamed],
    ['no compression', 'zip -qry0 out.zip p && cat out.zip && rm out.zip'],
    [
      'a self-extracting prefix',
      'zip -qry out.zip p && echo "#!/bin/sh" && cat out.zip && rm out.zip',
    ],
    ['a .tgz of the folder', 'tar -czf - p'],
    ['a .tgz from inside it', 'tar -czf - -C p .'],
    ['a pax .tgz', 'tar --format=pax -czf - p'],
    ['a plain .tar', 'tar -cf - p'],
    ['a .tgz that bsdtar padded for a pipe', 'LC_ALL=C.UTF-8 bsdtar -czf - p | cat'],
    ['a gzip of several members', 'tar -cf - p | split -b 5000 --filter gzip'],
    ['two tars, joined', 'tar -czf - --exclude large.txt p; tar -czf - p/large.txt'],
    ['a tar with a label', 'tar -V Backup -cf - p'],
    ['a .tar.xz', 'tar -cJf - p'],
    ['a .tar.xz of several blocks', 'tar -cf - p | xz -T2 --block-size=20000'],
    ['Deflate64', '7z a -tzip -snl -mm=Deflate64 out.zip p >&2 && cat out.zip && rm out.zip'],
  ])('%s gives the same project', async (_, command) => {
    const { tree, repository, skipped } = await open(execSync(command, { cwd, stdio: 'pipe' }));
    expect(Object.fromEntries(listing(tree))).toEqual({
      '.env': file('A=1\n'),
      empty: folder,
      'large.txt': file(large),
      link: { kind: 'symlink', target: 'é.sh' },
      [long.split('/')[0]]: folder,
      [long]: file('deep\n'),
      nothing: file(''),
      twin: file('A=1\n'),
      'é.sh': file('hi\n', 0o755),
    });
    expect(listing(repository)).toEqual([
      ['HEAD', file('ref\n')],
      ['refs', folder],
    ]);
    expect(skipped.map(({ path }) => path).sort()).toEqual(['.DS_Store', 'node_modules']);
  });

  test('a v7 tar, which names no format, opens', async () => {
    const tar = execSync('tar --format=v7 -cf - p/empty p/é.sh', { cwd });
    expect(listing((await open(tar)).tree)).toEqual([
      ['empty', folder],
      ['é.sh', file('hi\n', 0o755)],
    ]);
  });

  describe('a sparse file', () => {
    // More regions than one of GNU tar's headers can list, and a hole at the end.
    const regions = Array.from({ length: 30 }, (_, index) => [index * 65_536 + 9, `#${index}`]);
    const whole = Buffer.alloc(2_200_000);
    for (const [at, text] of regions) whole.write(text, at);
    const name = `${'sparse-'.repeat(20)}é`;

    beforeAll(() => {
      execSync('mkdir s && echo after > s/z && chmod 644 s/z', { cwd });
      const descriptor = openSync(join(cwd, 's', name), 'w', 0o600);
      for (const [at, text] of regions) writeSync(descriptor, text, at);
      ftruncateSync(descriptor, whole.length);
      closeSync(descriptor);
    });

    test.each([
      'LC_ALL=C.UTF-8 bsdtar',
      'tar --sparse',
      'tar --sparse --format=pax',
      'tar --sparse --format=pax --sparse-version=0.1',
    ])('from %s keeps its holes', async (tar) => {
      const packed = execSync(`${tar} -cf - s/${name} s/z`, { cwd, maxBuffer: 1e7 });
      expect(listing((await open(packed)).tree)).toEqual([
        [name, file(whole.toString(), 0o600)],
        ['z', file('after\n')],
      ]);
    });
  });

  test.each([
    ['tar -cJf - p | head -c 3000', 'cut short'],
    ['7z a -tzip -mm=PPMd out.zip p/large.txt >&2 && cat out.zip && rm out.zip', 'at p/large.txt'],
    ['7z a out.7z p/large.txt >&2 && cat out.7z && rm out.7z', 'packed with 7z'],
  ])('what `%s` gives is refused with its cause', async (command, cause) => {
    await expect(open(execSync(command, { cwd, stdio: 'pipe' }))).rejects.toThrow(cause);
  });

  test('the streamed zip does have data descriptors', () => {
    expect(execSync(streamed, { cwd }).includes('PK\x07\x08')).toBe(true);
  });

  test("git archive's global header is no file", async () => {
    const tgz = execSync(
      'mkdir g && cd g && git init -q && echo 1 > a && git add a && git -c user.name=t -c user.email=t@t commit -qm a && git archive --format=tgz --prefix=g-main/ HEAD',
      { cwd },
    );
    expect(await pathsIn(tgz)).toEqual(['a']);
  });

  test('a zip with a password is refused', async () => {
    execSync('zip -qr -P secret locked.zip p', { cwd });
    await expect(open(readFileSync(join(cwd, 'locked.zip')))).rejects.toThrow('is encrypted');
  });
});

test.each([
  ['UTF-8 without its flag', 'en', Buffer.from('résumé.txt'), 'résumé.txt'],
  ['code page 437', 'en', Buffer.from('r\x82sum\x82.txt', 'latin1'), 'résumé.txt'],
  [
    'Shift JIS, whose second byte is a backslash',
    'ja',
    Buffer.from('955c2e747874', 'hex'),
    '表.txt',
  ],
  ['GBK', 'zh-CN', Buffer.from('cbb5c3f72e747874', 'hex'), '说明.txt'],
  ['code page 866', 'ru', Buffer.from('e4a0a9ab2e747874', 'hex'), 'файл.txt'],
])('a name in %s is read', async (_, language, name, expected) => {
  vi.stubGlobal('navigator', { languages: [language] });
  onTestFinished(() => void vi.unstubAllGlobals());
  expect(await pathsIn(zipNamed(name))).toEqual([expected]);
});

test("a zip64 whose plain end record says only 'see zip64' is not taken for a split zip", async () => {
  const writer = new ZipWriter(new BlobWriter(), { zip64: true, level: 0 });
  await writer.add('a', new TextReader('1'));
  const zip = Buffer.from(await (await writer.close()).arrayBuffer());
  const end = zip.lastIndexOf('PK\x05\x06');
  expect(await pathsIn(zip.fill(0xff, end + 4, end + 20))).toEqual(['a']);
});

test('a Unicode Path field wins over the name beside it', async () => {
  const name = Buffer.from('____.txt');
  const field = Buffer.concat([Buffer.of(1, 0, 0, 0, 0), Buffer.from('файл.txt')]);
  field.writeInt32LE(CRC32.buf(name), 1);
  expect(await pathsIn(zipNamed(name, { 0x7075: field }))).toEqual(['файл.txt']);
});

test("macOS's attribute files and a tar's devices are left out, and listed", async () => {
  const { tree, skipped } = await open(
    await tgzOf(
      { name: '._p' },
      { name: 'p/', type: 'directory' },
      { name: 'p/._a' },
      { name: 'p/a' },
      { name: 'p/._mine' },
      { name: 'p/pipe', type: 'fifo' },
      { name: 'p/.git' },
    ),
  );
  expect([...tree.children.keys()]).toEqual(['._mine', 'a']);
  expect(skipped.map(({ path }) => path)).toEqual(['._p', '._a', 'pipe', '.git']);
});

test('a damaged or hostile archive is refused with its cause', async () => {
  const whole = gzipSync(
    await packTar([{ header: { name: 'a', size: 9000 }, body: randomBytes(9000) }]),
  );
  await expect(open(whole.subarray(0, 5000))).rejects.toThrow(
    /project\.bin is not a tar archive, or is cut short/,
  );
  await expect(open(whole.subarray(0, -4))).rejects.toThrow('cut short');
  await expect(open(gzipSync('only text'))).rejects.toThrow('not a tar archive');
  await expect(open(await tgzOf({ name: '../evil' }))).rejects.toThrow('points outside');
  await expect(
    open(await tgzOf({ name: 'a', type: 'symlink', linkname: '/etc' }, { name: 'a/b' })),
  ).rejects.toThrow('both as a folder and');
  await expect(open(zipSync({ ['d/'.repeat(3000)]: {} }))).rejects.toThrow('4096 characters');

  const bomb = Buffer.from(zipSync({ bomb: new Uint8Array(8e6) }));
  bomb.writeUInt32LE(1000, bomb.indexOf('PK\x01\x02') + 24);
  await expect(open(bomb)).rejects.toThrow(/cannot be read at bomb/);
});

describe('limits', () => {
  const read = () => Promise.reject(new Error('It was read.'));
  const files = (count: number, size: number, folder = '') =>
    Array.from({ length: count }, (_, index) => ({
      path: `${folder}${index}`,
      kind: 'file',
      size,
      read,
    }));

  test('are checked before anything is read', async () => {
    await expect(importItems(files(50_001, 0))).rejects.toThrow('50,000 files');
    await expect(importItems(files(11, 1e8))).rejects.toThrow('1 GB');
  });

  test('do not keep out what was exported, however far the project had grown', () => {
    const grown = [...files(50_001, 0), ...files(11, 1.5e8, 'out/'), ...files(1, 1, '__MACOSX/')];
    expect(select(grown, { isExport: true }).items.size).toBe(grown.length);
    expect(() => select(files(5, 1e9), { isExport: true })).toThrow('4 GB');
  });

  test('leave out a history that is too large, and do not count dependencies', async () => {
    const { skipped } = await importItems([
      ...files(1, 2e9, '.git/'),
      ...files(11, 1e8, 'node_modules/'),
    ]);
    expect(skipped.map(({ path }) => path)).toEqual(['node_modules', '.git']);
  });
});

test('an import can be cancelled', async () => {
  const signal = AbortSignal.abort();
  for (const archive of [zipSync({ a: strToU8('a') }), await tgzOf({ name: 'a' })]) {
    await expect(open(archive, { signal })).rejects.toBe(signal.reason);
  }
});

test('a large zip comes in and goes out even if no worker can start', async () => {
  class UnloadableWorker extends EventTarget {
    constructor() {
      super();
      setTimeout(() => this.dispatchEvent(new Event('error')));
    }
    postMessage = (message, transfer) => structuredClone(message, { transfer });
    terminate = vi.fn();
  }
  vi.stubGlobal('Worker', UnloadableWorker);
  vi.stubGlobal('navigator', { hardwareConcurrency: 2, languages: [] });
  onTestFinished(() => void vi.unstubAllGlobals());
  const bytes = randomBytes(2.2e6);
  const zip = await exported(await open(zipSync({ bytes }, { level: 0 })));
  expect(bytes.equals(unzipSync(zip).bytes)).toBe(true);
});

test('import then export gives every byte and mode back, but for the listed skips', async () => {
  const folder = fc.constantFrom('', 'src/', 'src/é ü/', 'node_modules/', 'src/node_modules/x/');
  const name = fc.constantFrom('a.txt', '.env', '.DS_Store', '__proto__.js', '日本.bin');
  const content = fc.oneof(
    fc.uint8Array(),
    // Long enough for the native codec, in both directions.
    fc.noShrink(fc.uint8Array({ minLength: 5000, maxLength: 6000 })),
  );
  const files = fc.uniqueArray(
    fc.record({
      path: fc.tuple(folder, name).map((parts) => parts.join('')),
      content,
      mode: fc.constantFrom(0o644, 0o755, 0o600, 0o444),
    }),
    { selector: ({ path }) => path, maxLength: 6 },
  );
  await fc.assert(
    fc.asyncProperty(files, fc.boolean(), async (given, isTar) => {
      const archive = isTar
        ? gzipSync(
            await packTar([
              { header: { name: 'p/', type: 'directory', size: 0 } },
              ...given.map(({ path, content, mode }) => ({
                header: { name: `p/${path}`, size: content.length, mode },
                body: content,
              })),
            ]),
          )
        : zipSync(
            Object.fromEntries(
              given.map(({ path, content, mode }) => [
                `p/${path}`,
                [content, { os: 3, attrs: (0o100000 | mode) << 16 }],
              ]),
            ),
          );
      const imported = await open(archive);
      const kept = given.filter(
        ({ path }) => !imported.skipped.some((skip) => `${path}/`.startsWith(`${skip.path}/`)),
      );
      expect(kept).toEqual(given.filter(({ path }) => !/node_modules|DS_Store/.test(path)));

      const zip = await exported(imported);
      const out = Object.entries(unzipSync(zip)).filter(([path]) => !path.endsWith('/'));
      expect(new Map(out)).toEqual(new Map(kept.map(({ path, content }) => [path, content])));
      const entries = await new ZipReader(new Uint8ArrayReader(new Uint8Array(zip))).getEntries();
      const modes = new Map(entries.map(({ filename, unixMode }) => [filename, unixMode & 0o777]));
      for (const { path, mode } of kept) expect(modes.get(path)).toBe(mode);
    }),
    { numRuns: 25 },
  );
});
