// tar, zip, unzip and gzip.
import { gzipSync, zipSync, type Zippable } from 'fflate';
import { packTar, type TarHeader } from 'modern-tar';
import { inflate } from '../../archive/deflate';
import { formatOf } from '../../archive/formats';
import { decompressed } from '../../archive/tar/decompress';
import { readTar } from '../../archive/tar/tar';
import { listZip } from '../../archive/zip-entries';
import { concatBytes } from '../../base/bytes';
import type { Bytes } from '../../base/hash';
import { toBytes, toText } from '../../base/utf8';
import { nameOf } from '../../fs/paths';
import { DEFAULT_MODE } from '../../fs/tree';
import { MAX_HELD_BYTES, NO_BYTES } from '../kernel/descriptors';
import { codeOf, CommandError, reasonOf, unsupported } from '../kernel/errors';
import type { FileSystem } from '../kernel/file-system';
import type { Command, Process } from '../kernel/process';
import { parseOptions, type Options } from './options';
import { wildcard } from './regex';

interface Member {
  /** A folder's ends with a slash. */
  readonly name: string;
  readonly kind: 'file' | 'directory' | 'symlink';
  readonly mode: number;
  /** A symlink's are its target. */
  readonly bytes: Bytes;
}

const UNIX_TYPES = { file: 0o100000, directory: 0o040000, symlink: 0o120000 };
const UNIX_SYSTEM = 3;

function assertFits(bytes: number): void {
  if (bytes > MAX_HELD_BYTES)
    throw new CommandError(
      `It holds over ${MAX_HELD_BYTES / 2 ** 20} MB, which is too much for this shell.`,
      2,
    );
}

async function gunzip(bytes: Bytes): Promise<Bytes> {
  const file = new Blob([bytes]);
  if ((await formatOf(file)) !== 'gzip') throw new Error('not in gzip format');
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of decompressed(file)) {
    assertFits((length += chunk.length));
    chunks.push(chunk);
  }
  return concatBytes(chunks);
}

interface Gathering {
  readonly isDeep: boolean;
  readonly links: 'follow' | 'keep';
  isLeftOut(name: string, realPath: string): boolean;
}

/** Adds what stands at `folder/name` to `members`, under `name`. */
async function gather(
  fs: FileSystem,
  folder: string,
  name: string,
  how: Gathering,
  members: Member[],
): Promise<void> {
  let total = members.reduce((sum, { bytes }) => sum + bytes.length, 0);
  await (async function visit(at: string): Promise<void> {
    const path = at === '' || at.startsWith('/') ? at : `${folder}/${at}`;
    const { kind, mode, path: realPath } = await fs.status(path, how.links);
    if (kind === 'directory') {
      const prefix = at.replace(/\/*$/, '/');
      if (how.isLeftOut(prefix, realPath)) return;
      members.push({ name: prefix, kind, mode, bytes: NO_BYTES });
      for (const child of how.isDeep ? await fs.list(path) : []) await visit(prefix + child.name);
    } else if (!how.isLeftOut(at, realPath)) {
      const bytes = kind === 'symlink' ? toBytes(await fs.readLink(path)) : await fs.read(path);
      assertFits((total += bytes.length));
      members.push(
        kind === 'symlink'
          ? { name: at, kind, mode: 0o777, bytes }
          : { name: at, kind: 'file', mode, bytes },
      );
    }
  })(name);
}

/** Nothing lands outside `folder`: not by `..`, and not through a link. */
async function extract(
  fs: FileSystem,
  folder: string,
  { name, kind, mode, bytes }: Member,
): Promise<void> {
  const segments = name.split('/').filter((it) => it !== '' && it !== '.');
  if (segments.includes('..')) throw new Error(`${name}: Member name contains '..'`);
  let path = folder;
  for (const [index, segment] of segments.entries()) {
    path += `/${segment}`;
    const standing = await fs.find(path, 'keep');
    const isFolder = index < segments.length - 1 || kind === 'directory';
    if (isFolder && standing && standing.kind !== 'directory')
      throw new Error(`${name}: ${segment} is not a folder`);
    if (isFolder && !standing) await fs.makeDirectory(path);
    if (!isFolder && standing && (standing.kind === 'symlink' || kind === 'symlink'))
      await fs.remove(path);
  }
  if (kind === 'symlink') await fs.makeLink(path, toText(bytes));
  if (kind !== 'file') return;
  await fs.write(path, bytes);
  await fs.setMode(path, mode);
}

const TAR_OPTIONS = `c|create x|extract|get t|list f|file= z|gzip|gunzip J|xz a|auto-compress v|verbose C|directory=
  O|to-stdout T|files-from= h|dereference p|preserve-permissions k|keep-old-files exclude= exclude-vcs
  strip-components= wildcards overwrite no-same-owner`;

/** tar's first word may be letters without a dash, whose values follow in order. */
function tarArguments([first = '', ...rest]: readonly string[]): string[] {
  if (first.startsWith('-')) return [first, ...rest];
  return [
    ...Array.from(first).flatMap((letter) => [
      `-${letter}`,
      ...rest.splice(0, Number('fCT'.includes(letter))),
    ]),
    ...rest,
  ];
}

export const tar: Command = async (process) => {
  const options = parseOptions({ name: 'tar', args: tarArguments(process.args) }, TAR_OPTIONS);
  if (['c', 'x', 't'].filter((it) => options.has(it)).length !== 1)
    throw new CommandError('give one of -c, -x and -t', 2);
  const excluded = [
    ...options.all('exclude'),
    ...(options.has('exclude-vcs') ? ['.git', '.gitignore', '.gitattributes', '.gitmodules'] : []),
  ].map(wildcard);
  // A pattern may match any run of a name's parts.
  const isExcluded = (name: string): boolean => {
    const parts = name.replace(/\/$/, '').split('/');
    const runs = parts.flatMap((_, from) =>
      parts.slice(from).map((_part, count) => parts.slice(from, from + count + 1).join('/')),
    );
    return excluded.some((pattern) => runs.some((run) => pattern.test(run)));
  };
  try {
    return await (options.has('c') ? createTar : extractTar)(process, options, isExcluded);
  } catch (error) {
    throw error instanceof CommandError ? error : new CommandError(reasonOf(error), 2);
  }
};

async function createTar(
  process: Process,
  options: Options,
  isExcluded: (name: string) => boolean,
): Promise<number> {
  const { fs } = process;
  const file = options.get('f') ?? '-';
  if (options.has('J') || (options.has('a') && !/\.(tar|gz|tgz)$/.test(file)))
    throw unsupported(`The compression of ${file}`);
  const archive = file === '-' ? null : await fs.find(file);
  const how: Gathering = {
    isDeep: true,
    links: options.has('h') ? 'follow' : 'keep',
    isLeftOut: (name, realPath) => isExcluded(name) || realPath === archive?.path,
  };
  const members: Member[] = [];
  let [folder, exitCode] = ['.', 0];
  for (const [option, value] of options.everything) {
    if (option === 'C') folder = value.startsWith('/') ? value : `${folder}/${value}`;
    const listed =
      option === 'T'
        ? toText(await process.read(value))
            .split('\n')
            .filter(Boolean)
        : [];
    for (const name of option === '' ? [value] : listed) {
      await gather(fs, folder, name, how, members).catch((error: unknown) => {
        exitCode = 2;
        return process.warn(`${name}: ${reasonOf(error)}`);
      });
    }
  }
  if (members.length === 0 && exitCode === 0)
    throw new Error('Cowardly refusing to create an empty archive');
  const packed = await packTar(
    members.map(({ name, kind, mode, bytes }) => {
      const header = {
        name: name.replace(/^(\.\.\/|\/)+/, '') || './',
        type: kind,
        mode,
        uname: 'user',
        gname: 'user',
      };
      if (kind === 'file') return { header: { ...header, size: bytes.length }, body: bytes };
      return { header: { ...header, size: 0, linkname: toText(bytes) } };
    }),
  );
  const isZipped = options.has('z') || (options.has('a') && file.endsWith('gz'));
  await fs.write(
    file === '-' ? '/dev/stdout' : file,
    new Uint8Array(isZipped ? gzipSync(packed) : packed),
  );
  const listing = options.has('v') ? members.map(({ name }) => `${name}\n`).join('') : '';
  await process.print(listing, file === '-' ? process.stderr : process.stdout);
  return exitCode;
}

function longListing({ name, kind, mode, bytes }: Member, time = new Date()): string {
  const bits = Array.from('rwxrwxrwx')
    .map((letter, at) => (mode & (0o400 >> at) ? letter : '-'))
    .join('');
  const size = String(kind === 'file' ? bytes.length : 0).padStart(9);
  const target = kind === 'symlink' ? ` -> ${toText(bytes)}` : '';
  return `${{ file: '-', directory: 'd', symlink: 'l' }[kind]}${bits} user/user ${size} ${minuteOf(time)} ${name}${target}`;
}

const minuteOf = (time: Date): string => time.toISOString().slice(0, 16).replace('T', ' ');

async function entriesOfTar(tar: Bytes): Promise<{ header: TarHeader; data: Bytes }[]> {
  const entries = [];
  let total = 0;
  try {
    for await (const { header, read } of readTar(new Blob([tar]))) {
      assertFits((total += header.size));
      entries.push({ header, data: await read() });
    }
  } catch (cause) {
    if (cause instanceof CommandError) throw cause;
    throw new Error('This does not look like a tar archive, plain or with gzip or xz', { cause });
  }
  return entries;
}

async function extractTar(
  process: Process,
  options: Options,
  isExcluded: (name: string) => boolean,
): Promise<number> {
  if (options.has('T')) throw unsupported('-T, but with -c,');
  const { fs } = process;
  const entries = await entriesOfTar(await process.read(options.get('f') ?? '-', 2));
  const folder = options.get('C') ?? '.';
  await fs
    .list(folder)
    .catch((error: unknown) =>
      Promise.reject(new Error(`${folder}: Cannot open: ${reasonOf(error)}`)),
    );
  const unfound = new Set(options.operands);
  const problems: string[] = [];
  for (const { header, data } of entries) {
    const { name, type = 'file', linkname = '', mode = DEFAULT_MODE } = header;
    const wanted = options.operands.filter((it) =>
      options.has('wildcards')
        ? wildcard(it).test(name) || wildcard(`${it}/*`).test(name)
        : `${name}/`.startsWith(it.replace(/\/*$/, '/')),
    );
    for (const operand of wanted) unfound.delete(operand);
    if ((wanted.length === 0 && options.operands.length > 0) || isExcluded(name)) continue;
    if (type !== 'file' && type !== 'directory' && type !== 'symlink' && type !== 'link')
      throw unsupported(`${name}, a ${type},`);
    // A hard link becomes a copy.
    const body = type === 'link' ? entries.find((it) => it.header.name === linkname)?.data : data;
    const bytes = type === 'symlink' ? toBytes(linkname) : new Uint8Array(body ?? []);
    const member: Member = { name, kind: type === 'link' ? 'file' : type, mode, bytes };
    const stripped = name
      .split(/\/+/)
      .slice(options.number('strip-components') ?? 0)
      .join('/');
    if (options.has('t'))
      await process.print(`${options.has('v') ? longListing(member, header.mtime) : name}\n`);
    else if (options.has('O')) await process.print(member.kind === 'file' ? bytes : '');
    else if (stripped !== '') {
      if (options.has('v')) await process.print(`${name}\n`);
      const isKept =
        options.has('k') &&
        type !== 'directory' &&
        (await fs.find(`${folder}/${stripped}`, 'keep'));
      if (isKept) problems.push(`${name}: Cannot open: File exists`);
      else await extract(fs, folder, { ...member, name: stripped });
    }
  }
  problems.push(...[...unfound].map((name) => `${name}: Not found in archive`));
  for (const problem of problems) await process.warn(problem);
  return problems.length > 0 ? 2 : 0;
}

async function membersOfZip(zip: Bytes): Promise<Member[]> {
  const { entries } = await listZip(zip);
  assertFits(entries.reduce((sum, { size }) => sum + size, 0));
  const members: Member[] = [];
  for (const entry of entries) {
    if (entry.isEncrypted) throw unsupported('An encrypted archive');
    const bytes = new Uint8Array(entry.size);
    await inflate(await entry.packed(), bytes);
    const isLink = (entry.unixMode & 0o170000) === UNIX_TYPES.symlink;
    const kind = entry.name.endsWith('/') ? 'directory' : isLink ? 'symlink' : 'file';
    members.push({ name: entry.name, kind, mode: entry.unixMode & 0o777 || DEFAULT_MODE, bytes });
  }
  return members;
}

/** For zip and unzip, every operand after `-x` is a pattern to leave out. */
function namesAndExclusions(options: Options): { names: string[]; excluded: RegExp[] } {
  const at = options.everything.findIndex(([name]) => name === 'x');
  const operandsIn = (from: number, to?: number): string[] =>
    options.everything.slice(from, to).flatMap(([name, value]) => (name === '' ? [value] : []));
  return at < 0
    ? { names: operandsIn(0), excluded: [] }
    : { names: operandsIn(0, at), excluded: operandsIn(at).map(wildcard) };
}

/** The exit codes of Info-ZIP. */
const [NOT_AN_ARCHIVE, NO_MATCH, NOTHING_TO_DO] = [9, 11, 12];

export const zip: Command = async (process) => {
  const { fs } = process;
  const options = parseOptions(
    process,
    'r|recurse-paths q|quiet j|junk-paths y|symlinks D X x 0 1 6 9',
  );
  const {
    names: [written, ...names],
    excluded,
  } = namesAndExclusions(options);
  if (!written || written === '-') throw unsupported('Writing to the output');
  const file = nameOf(written).includes('.') ? written : `${written}.zip`;
  const archive = await fs.find(file);
  const how: Gathering = {
    isDeep: options.has('r'),
    links: options.has('y') ? 'keep' : 'follow',
    isLeftOut: (name, path) =>
      path === archive?.path ||
      excluded.some((it) => it.test(name) || it.test(name.replace(/^\.\//, ''))),
  };
  const found: Member[] = [];
  for (const name of names) {
    if (await fs.find(name, how.links)) await gather(fs, '.', name, how, found);
    else await process.warn(`warning: name not matched: ${name}`);
  }
  const added = found
    .filter(({ kind }) => kind !== 'directory' || !options.has('j', 'D'))
    .map((it) => ({
      ...it,
      name: options.has('j') ? nameOf(it.name) : it.name.replace(/^(\.?\/)+/, ''),
    }))
    .filter(({ name }) => name !== '');
  if (added.length === 0) throw new CommandError(`error: Nothing to do! (${file})`, NOTHING_TO_DO);

  const kept = archive ? await membersOfZip(await fs.read(file)) : [];
  const contents: Zippable = {};
  for (const { name, kind, mode, bytes } of [...kept, ...added]) {
    contents[name] = [
      bytes,
      {
        os: UNIX_SYSTEM,
        attrs: (UNIX_TYPES[kind] | mode) * 2 ** 16,
        level: options.has('0') || kind !== 'file' ? 0 : 6,
      },
    ];
  }
  await fs.write(file, new Uint8Array(zipSync(contents)));
  const verb = (name: string): string =>
    kept.some((it) => it.name === name) ? 'updating' : '  adding';
  if (!options.has('q'))
    await process.print(added.map(({ name }) => `${verb(name)}: ${name}\n`).join(''));
  return 0;
};

export const unzip: Command = async (process) => {
  const { fs } = process;
  const options = parseOptions(process, 'l t p q o n j d= x Z 1');
  if (options.has('Z') !== options.has('1')) throw unsupported('-Z, but for -Z1,');
  const {
    names: [written = '', ...patterns],
    excluded,
  } = namesAndExclusions(options);
  const file = (await fs.find(written)) ? written : `${written}.zip`;
  const all = await fs
    .read(file)
    .then(membersOfZip)
    .catch((error: unknown) => {
      throw error instanceof CommandError
        ? error
        : new CommandError(`cannot read ${written}: ${reasonOf(error)}`, NOT_AN_ARCHIVE);
    });
  const isWanted = (name: string): boolean =>
    patterns.length === 0 || patterns.some((it) => wildcard(it).test(name));
  const members = all.filter(({ name }) => isWanted(name) && !excluded.some((it) => it.test(name)));
  const tell = (line: string): Promise<void> =>
    process.print(options.has('q', 'p', 'Z') ? '' : `${line}\n`);
  const folder = options.get('d') ?? '.';
  let exitCode = 0;

  await tell(`Archive:  ${file}`);
  if (options.has('l')) await process.print(zipListing(members));
  else if (options.has('t'))
    await process.print(`No errors detected in compressed data of ${file}.\n`);
  else if (options.has('Z')) await process.print(members.map(({ name }) => `${name}\n`).join(''));
  else if (options.has('p')) await process.print(concatBytes(members.map(({ bytes }) => bytes)));
  else {
    await fs.makeDirectory(folder, true);
    for (const member of members.filter(({ kind }) => kind !== 'directory' || !options.has('j'))) {
      const name = options.has('j') ? nameOf(member.name) : member.name;
      const path = folder === '.' ? name : `${folder.replace(/\/$/, '')}/${name}`;
      const exists = (await fs.find(path, 'keep')) !== null;
      if (exists && (member.kind === 'directory' || options.has('n'))) continue;
      if (exists && !options.has('o')) {
        await process.warn(`${path} exists, and was kept. Use -o to replace it.`);
        exitCode = 1;
        continue;
      }
      await extract(fs, folder, { ...member, name });
      await tell(`${member.kind === 'directory' ? '   creating' : '  inflating'}: ${path}`);
    }
  }
  const unmatched = patterns.find((it) => !all.some(({ name }) => wildcard(it).test(name)));
  if (unmatched) throw new CommandError(`caution: filename not matched:  ${unmatched}`, NO_MATCH);
  return exitCode;
};

function zipListing(members: readonly Member[]): string {
  const size = (bytes: number): string => String(bytes).padStart(9);
  const total = members.reduce((sum, { bytes }) => sum + bytes.length, 0);
  return [
    '  Length      Date    Time    Name',
    '---------  ---------- -----   ----',
    ...members.map(({ name, bytes }) => `${size(bytes.length)}  ${minuteOf(new Date())}   ${name}`),
    '---------                     -------',
    `${size(total)}                     ${members.length} file${members.length === 1 ? '' : 's'}\n`,
  ].join('\n');
}

/** Also `gunzip` and `zcat`. */
export const gzip: Command = async (process) => {
  const { fs, name } = process;
  const options = parseOptions(
    process,
    'c|stdout|to-stdout d|decompress k|keep f|force t|test n|no-name q|quiet 1|fast 2 3 4 5 6 7 8 9|best',
  );
  const expands = name !== 'gzip' || options.has('d', 't');
  const level = ([1, 2, 3, 4, 5, 7, 8, 9] as const).find((it) => options.has(String(it))) ?? 6;
  let exitCode = 0;
  for (const operand of options.operands.length > 0 ? options.operands : ['-']) {
    try {
      const input = await process.read(operand);
      const output = expands
        ? await gunzip(input)
        : new Uint8Array(gzipSync(input, { level, mtime: 0 }));
      if (options.has('t')) continue;
      if (operand === '-' || name === 'zcat' || options.has('c')) {
        await process.print(output);
        continue;
      }
      const target = expands
        ? operand.replace(/\.tgz$/, '.tar').replace(/\.gz$/, '')
        : `${operand}.gz`;
      if (target === operand) throw new CommandError(`${operand}: unknown suffix -- ignored`, 2);
      if (!options.has('f') && (await fs.find(target, 'keep')))
        throw new CommandError(`${target} already exists; not overwritten`, 2);
      await fs.write(target, output);
      await fs.setMode(target, (await fs.status(operand)).mode);
      if (!options.has('k')) await fs.remove(operand);
    } catch (error) {
      if (codeOf(error) === 'EPIPE') throw error;
      await process.warn(reasonOf(error));
      exitCode = error instanceof CommandError ? error.exitCode : 1;
    }
  }
  return exitCode;
};
