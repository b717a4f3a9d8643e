// GNU diff and cmp.
import { editsBetween, type Edit } from '../../git/patch/edits';
import { grouped, hunkOf, marked } from '../../git/patch/hunks';
import type { Bytes } from '../../base/hash';
import { toText } from '../../base/utf8';
import { nameOf } from '../../fs/paths';
import { NO_BYTES } from '../kernel/descriptors';
import { codeOf, CommandError, reasonOf, unsupported } from '../kernel/errors';
import type { Command, Process } from '../kernel/process';
import { parseOptions, type Options } from './options';
import { wildcard } from './regex';
import { linesOf } from './text';

const OPTIONS = `u unified? U= q|brief s|report-identical-files r|recursive N|new-file a|text
  i|ignore-case w|ignore-all-space b|ignore-space-change Z|ignore-trailing-space B|ignore-blank-lines
  strip-trailing-cr x|exclude= label|L= color? normal`;

/** What a file that `-N` takes for empty is dated, by which `patch` knows it. */
const EPOCH = new Date(0);

export const diff: Command = async (process) => {
  const args = process.args.map((arg) => arg.replace(/^-u(?=\d+$)/, '-U'));
  const options = parseOptions({ name: 'diff', args }, OPTIONS);
  if (options.get('color') === 'always') throw unsupported('--color=always');
  const [left, right, ...others] = options.operands;
  if (left === undefined || right === undefined || others.length > 0) {
    throw new CommandError('exactly two operands are needed', 2);
  }
  return new Comparison(process, options).ofPaths(left, right, true);
};

class Comparison {
  constructor(
    private readonly process: Process,
    private readonly options: Options,
  ) {}

  async ofPaths(left: string, right: string, isTop: boolean): Promise<number> {
    const { process, options } = this;
    const kindOf = async (path: string): Promise<string | undefined> =>
      path === '-' ? 'file' : (await process.fs.find(path).catch(() => null))?.kind;
    const kinds = [await kindOf(left), await kindOf(right)];
    const missing = [left, right].filter((_, side) => !kinds[side]);
    if (missing.length > Number(options.has('N'))) {
      for (const path of missing) await process.warn(`${path}: No such file or directory`);
      return 2;
    }
    const [isLeftFolder, isRightFolder] = kinds.map(
      (kind) => (kind ?? kinds.find(Boolean)) === 'directory',
    );
    if (isLeftFolder && isRightFolder) {
      if (isTop || options.has('r')) return this.ofFolders(left, right);
      return this.report(`Common subdirectories: ${left} and ${right}`, 0);
    }
    if (isTop && isLeftFolder) return this.ofPaths(inside(left, nameOf(right)), right, true);
    if (isTop && isRightFolder) return this.ofPaths(left, inside(right, nameOf(left)), true);
    if (isLeftFolder || isRightFolder) {
      const [first, second] = isLeftFolder
        ? ['directory', 'regular file']
        : ['regular file', 'directory'];
      return this.report(`File ${left} is a ${first} while file ${right} is a ${second}`, 1);
    }
    try {
      const [before, after] = [
        kinds[0] ? await process.read(left) : null,
        kinds[1] ? await process.read(right) : null,
      ];
      return await this.ofFiles([left, right], [before, after], isTop);
    } catch (error) {
      if (codeOf(error) === 'EPIPE') throw error;
      await process.warn(reasonOf(error));
      return 2;
    }
  }

  private async ofFolders(left: string, right: string): Promise<number> {
    const excluded = this.options.all('x').map(wildcard);
    const namesIn = async (path: string): Promise<Set<string>> => {
      const entries = (await this.process.fs.find(path)) ? await this.process.fs.list(path) : [];
      return new Set(
        entries.map(({ name }) => name).filter((name) => !excluded.some((it) => it.test(name))),
      );
    };
    const [ours, theirs] = [await namesIn(left), await namesIn(right)];
    let worst = 0;
    for (const name of [...new Set([...ours, ...theirs])].sort()) {
      const isPaired = (ours.has(name) && theirs.has(name)) || this.options.has('N');
      const exitCode = isPaired
        ? await this.ofPaths(inside(left, name), inside(right, name), false)
        : await this.report(`Only in ${ours.has(name) ? left : right}: ${name}`, 1);
      worst = Math.max(worst, exitCode);
    }
    return worst;
  }

  private async ofFiles(
    paths: readonly string[],
    contents: readonly (Bytes | null)[],
    isTop: boolean,
  ): Promise<number> {
    const { options, process } = this;
    const labels = options.all('label');
    const names = paths.map((path, side) => labels[side] ?? path).join(' and ');
    const texts = contents.map((bytes) => toText(bytes ?? NO_BYTES));
    const isBinary = !options.has('a') && texts.some((text) => text.includes('\0'));
    const [before = [], after = []] = texts.map((text) =>
      linesOf(options.has('strip-trailing-cr') ? text.replaceAll('\r\n', '\n') : text),
    );
    const isUnified = options.has('u', 'U', 'unified');
    const context = isUnified ? (options.number('U') ?? Number(options.get('unified') || 3)) : 0;
    const edits =
      texts[0] === texts[1] ? [] : editsBetween(this.keysOf(before), this.keysOf(after), 'last');
    const isBlank = ({ from, to, newFrom, newTo }: Edit): boolean =>
      this.keysOf([...before.slice(from, to), ...after.slice(newFrom, newTo)]).every((line) =>
        /^\n?$/.test(line),
      );
    const hunks = grouped(edits, context).filter(
      (hunk) => !options.has('B') || !hunk.every(isBlank),
    );

    if (hunks.length === 0)
      return options.has('s') ? this.report(`Files ${names} are identical`, 0) : 0;
    if (options.has('q')) return this.report(`Files ${names} differ`, 1);
    if (isBinary) return this.report(`Binary files ${names} differ`, 1);
    const switches = process.args.filter((arg) => !options.operands.includes(arg));
    let text = isTop ? '' : `${['diff', ...switches, ...paths].join(' ')}\n`;
    for (const [side, mark] of isUnified ? ['---', '+++'].entries() : []) {
      const time = (contents[side] ? new Date() : EPOCH)
        .toISOString()
        .replace('T', ' ')
        .replace('Z', '000000 +0000');
      text += `${mark} ${labels[side] ?? `${paths[side]}\t${time}`}\n`;
    }
    for (const hunk of hunks) {
      if (isUnified) {
        const { header, body } = hunkOf(hunk, before, after, { context, keeps: 'before' });
        text += `${header}\n${body}`;
      } else text += hunk.map((edit) => normal(edit, before, after)).join('');
    }
    await process.print(text);
    return 1;
  }

  /** The lines as they are compared. */
  private keysOf(lines: readonly string[]): readonly string[] {
    const { options } = this;
    const cased = options.has('i') ? lines.map((line) => line.toLowerCase()) : lines;
    if (options.has('w')) return cased.map((line) => line.replace(/[ \t-\r]/g, ''));
    if (options.has('b')) return cased.map((line) => line.replace(/[ \t-\r]+/g, ' ').trimEnd());
    return options.has('Z') ? cased.map((line) => line.trimEnd()) : cased;
  }

  private async report(line: string, exitCode: number): Promise<number> {
    await this.process.print(`${line}\n`);
    return exitCode;
  }
}

const inside = (folder: string, name: string): string => `${folder.replace(/\/$/, '')}/${name}`;

function normal(
  { from, to, newFrom, newTo }: Edit,
  before: readonly string[],
  after: readonly string[],
): string {
  const range = (start: number, end: number): string =>
    end > start + 1 ? `${start + 1},${end}` : `${end}`;
  const letter = from === to ? 'a' : newFrom === newTo ? 'd' : 'c';
  const [removed, added] = [
    marked('< ', before.slice(from, to)),
    marked('> ', after.slice(newFrom, newTo)),
  ];
  return `${range(from, to)}${letter}${range(newFrom, newTo)}\n${removed}${letter === 'c' ? '---\n' : ''}${added}`;
}

export const cmp: Command = async (process) => {
  const options = parseOptions(process, 's|silent|quiet l|verbose n|bytes=');
  const [left, right = '-', skip] = options.operands;
  if (left === undefined) throw new CommandError('missing operand', 2);
  if (skip !== undefined) throw unsupported('Skipping bytes');
  const read = async (path: string): Promise<Bytes> => {
    const bytes = await process.read(path, 2);
    return bytes.subarray(0, options.number('n'));
  };
  const [a, b] = [await read(left), await read(right)];
  const common = a.subarray(0, b.length);
  const first = common.findIndex((byte, at) => byte !== b[at]);
  if (first < 0 && a.length === b.length) return 0;
  if (options.has('s')) return 1;

  const lineAt = (at: number): number => a.subarray(0, at).filter((byte) => byte === 10).length + 1;
  if (options.has('l')) {
    const octal = (byte = 0): string => byte.toString(8).padStart(3);
    const width = String(common.length).length;
    const rows = Array.from(common, (byte, at) =>
      byte === b[at] ? '' : `${String(at + 1).padStart(width)} ${octal(byte)} ${octal(b[at])}\n`,
    );
    await process.print(rows.join(''));
  } else if (first >= 0) {
    await process.print(`${left} ${right} differ: byte ${first + 1}, line ${lineAt(first)}\n`);
    return 1;
  }
  const where = common.length === 0 ? 'which is empty' : `after byte ${common.length}`;
  if (a.length !== b.length)
    await process.warn(`EOF on ${a.length < b.length ? left : right} ${where}`);
  return 1;
};
