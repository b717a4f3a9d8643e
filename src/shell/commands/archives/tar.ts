import { gzipSync } from 'fflate';
import { packTar, type TarHeader } from 'modern-tar';
import { readTar } from '../../../archive/tar/tar';
import type { Bytes } from '../../../base/hash';
import { toBytes, toText } from '../../../base/utf8';
import { DEFAULT_MODE } from '../../../fs/tree';
import { CommandError, reasonOf, unsupported } from '../../kernel/errors';
import type { Command, Process } from '../../kernel/process';
import { parseOptions, type Options } from '../options';
import { wildcard } from '../regex';
import { assertFits, extract, gather, minuteOf, type Gathering, type Member } from './members';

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

/** Each `-C` starts from where the one before it led. */
const entered = (folder: string, next: string): string =>
  next.startsWith('/') || folder === '.' ? next : `${folder}/${next}`;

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
    if (option === 'C') folder = entered(folder, value);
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
  const folder = options.all('C').reduce(entered, '.');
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
