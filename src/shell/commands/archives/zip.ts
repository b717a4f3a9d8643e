import { deflate, inflate, stored } from '../../../archive/deflate';
import { listZip } from '../../../archive/zip-entries';
import { UNIX, zipOf, type ZipMember } from '../../../archive/zip-writer';
import { concatBytes } from '../../../base/bytes';
import type { Bytes } from '../../../base/hash';
import { nameOf } from '../../../fs/paths';
import { DEFAULT_MODE } from '../../../fs/tree';
import { CommandError, reasonOf, unsupported } from '../../kernel/errors';
import type { Command } from '../../kernel/process';
import { assertFits, extract, gather, minuteOf, type Gathering, type Member } from './members';
import { parseOptions, type Options } from '../options';
import { wildcard } from '../regex';

async function membersOfZip(zip: Bytes): Promise<Member[]> {
  const { entries } = await listZip(zip);
  assertFits(entries.reduce((sum, { size }) => sum + size, 0));
  const members: Member[] = [];
  for (const entry of entries) {
    if (entry.isEncrypted) throw unsupported('An encrypted archive');
    const bytes = new Uint8Array(entry.size);
    await inflate(await entry.packed(), bytes);
    const isLink = (entry.unixMode & UNIX.typeMask) === UNIX.symlink;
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
  const members = new Map<string, ZipMember>();
  for (const { bytes, ...member } of [...kept, ...added]) {
    const packed =
      options.has('0') || member.kind !== 'file' ? stored(bytes) : await deflate(bytes);
    members.set(member.name, { ...member, ...packed });
  }
  await fs.write(file, concatBytes(zipOf([...members.values()])));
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
