// GNU patch, for unified diffs.
import { toBytes, toText } from '../../base/utf8';
import { nameOf, parentOf } from '../../fs/paths';
import { CommandError, unsupported } from '../kernel/errors';
import { FileSystem } from '../kernel/file-system';
import type { Command } from '../kernel/process';
import { parseOptions, type Options } from './options';
import { linesOf } from './text';

const OPTIONS = `p|strip= i|input= d|directory= o|output= r|reject-file= F|fuzz= R|reverse N|forward
  f|force t|batch s|silent|quiet b|backup u|unified E|remove-empty-files l|ignore-whitespace dry-run
  no-backup-if-mismatch binary`;

interface Hunk {
  /** The lines that its header gives for the old text and the new, counted from 1. */
  readonly starts: readonly [number, number];
  /** Each with its mark. */
  readonly lines: readonly string[];
  readonly heading: string;
}

interface FilePatch {
  /** The old name and the new. `null` is a file that is not there. */
  readonly names: readonly [string | null, string | null];
  readonly hunks: readonly Hunk[];
  readonly isRename: boolean;
  readonly modes: readonly [number | undefined, number | undefined];
}

const fatal = (why: string): Error => new CommandError(`**** ${why}`, 2);
const side = ({ lines }: Hunk, without: string): string[] =>
  lines.filter((line) => !line.startsWith(without)).map((line) => line.slice(1));

function nameIn(header: string): string | null {
  const [name = '', time = ''] = header.slice(4).trimEnd().split('\t');
  if (name.startsWith('"')) throw unsupported('A quoted file name');
  return name === '/dev/null' || time.startsWith('1970-01-01 00:00:00') ? null : name;
}

function parsePatch(text: string): FilePatch[] {
  const lines = linesOf(text);
  const patches: FilePatch[] = [];
  let at = 0;

  function hunk(header: RegExpExecArray): Hunk {
    const [, from, count = '1', newFrom, newCount = '1', heading = ''] = header;
    const body: string[] = [];
    for (let [old, fresh] = [Number(count), Number(newCount)]; old > 0 || fresh > 0;) {
      // Editors strip the blank that marks an empty line, and the empty lines at a patch's end.
      const written = lines[++at] ?? (old === fresh && old < 4 ? '\n' : '');
      const line = /^(\r?\n|\t)/.test(written) ? ` ${written}` : written;
      if (!line.startsWith('+')) old--;
      if (!line.startsWith('-')) fresh--;
      if (!/^[-+ ].*\n/s.test(line) || old < 0 || fresh < 0)
        throw fatal(`malformed patch at line ${at + 1}: ${written.trimEnd()}`);
      body.push(lines[at + 1]?.startsWith('\\') && ++at ? line.slice(0, -1) : line);
    }
    at++;
    return { starts: [Number(from), Number(newFrom)], lines: body, heading };
  }

  while (at < lines.length) {
    const git = /^diff --git (\S+) (\S+)/.exec(lines[at] ?? '');
    let extended = '';
    while (
      git &&
      /^(old|new|deleted|similarity|dissimilarity|rename|copy|index|GIT|Binary) /.test(
        lines[++at] ?? '',
      )
    )
      extended += lines[at] ?? '';
    if (/^(copy|GIT|Binary) /m.test(extended))
      throw unsupported('A copy or a binary file in a patch');
    if (lines[at]?.startsWith('***************')) throw unsupported('A context diff');
    const hasNames = lines[at]?.startsWith('--- ') && lines[at + 1]?.startsWith('+++ ');
    if (!git && !hasNames) {
      at++;
      continue;
    }
    const names = hasNames
      ? ([nameIn(lines[at++] ?? ''), nameIn(lines[at++] ?? '')] as const)
      : ([
          /^new file/m.test(extended) ? null : (git?.[1] ?? ''),
          /^deleted/m.test(extended) ? null : (git?.[2] ?? ''),
        ] as const);
    const hunks: Hunk[] = [];
    const header = (): RegExpExecArray | null =>
      /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@(.*)/.exec(lines[at] ?? '');
    for (let found = header(); found; found = header()) hunks.push(hunk(found));
    const mode = (pattern: RegExp): number | undefined =>
      parseInt(pattern.exec(extended)?.[1] ?? '', 8) || undefined;
    if (/mode 120000/.test(extended)) throw unsupported('A symlink in a patch');
    const modes = [
      mode(/^(?:old|deleted file) mode 100(\d+)/m),
      mode(/^new (?:file )?mode 100(\d+)/m),
    ] as const;
    if (git || hunks.length > 0)
      patches.push({ names, hunks, isRename: /^rename/m.test(extended), modes });
  }
  if (patches.length === 0 && text !== '')
    throw fatal('Only garbage was found in the patch input. It must be a unified diff.');
  return patches;
}

function reversedHunk({ starts, lines, heading }: Hunk): Hunk {
  const flip = (mark: string): string => (mark === '+' ? '-' : '+');
  return {
    starts: [starts[1], starts[0]],
    lines: lines.map((line) => line.replace(/^[-+]/, flip)),
    heading,
  };
}

function reversed({ names, hunks, isRename, modes }: FilePatch): FilePatch {
  return {
    names: [names[1], names[0]],
    hunks: hunks.map(reversedHunk),
    isRename,
    modes: [modes[1], modes[0]],
  };
}

export const patch: Command = async (process) => {
  const options = parseOptions(process, OPTIONS);
  const cwd = (await process.fs.status(options.get('d') ?? '.')).path;
  const fs = new FileSystem(process.kernel.mounts, cwd, process.descriptors);
  const source = options.get('i') ?? options.operands[1] ?? '-';
  const input = await (source === '-' ? process.read(source) : fs.read(source)).catch(() => {
    throw fatal(`Can't open patch file ${source}`);
  });
  let exitCode = 0;
  for (const each of parsePatch(toText(input))) {
    const patcher = new Patcher(fs, options);
    if (!(await patcher.apply(options.has('R') ? reversed(each) : each))) exitCode = 1;
    await process.print(patcher.report.map((line) => `${line}\n`).join(''));
  }
  return exitCode;
};

const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** Patches one file. */
class Patcher {
  readonly report: string[] = [];
  private isExact = true;

  constructor(
    private readonly fs: FileSystem,
    private readonly options: Options,
  ) {}

  async apply(filePatch: FilePatch): Promise<boolean> {
    const { fs, options } = this;
    const { names, hunks, isRename, modes } = filePatch;
    const paths = names.map((name) => name && (options.operands[0] ?? this.stripped(name)));
    let source: string | undefined;
    for (const path of paths) if (path && !source && (await fs.find(path))) source = path;
    const isNew = names[0] === null || (hunks.length === 1 && hunks[0]?.starts[0] === 0);
    const path = isRename || !source ? (paths[1] ?? paths[0]) : source;
    if (!path || (!source && !isNew)) {
      this.report.push("can't find file to patch", 'No file to patch.  Skipping patch.');
      return this.reject(hunks, hunks, 'ignored');
    }

    const lines = source ? linesOf(toText(await fs.read(source))) : [];
    if (names[0] === null && lines.length > 0) {
      this.report.push(
        `The next patch would create the file ${path},`,
        'which already exists!  Skipping patch.',
      );
      return this.reject(hunks, hunks, 'ignored');
    }
    const output = options.get('o');
    const origin = isRename ? ` (renamed from ${source})` : output ? ` (read from ${path})` : '';
    this.tell(
      `${options.has('dry-run') ? 'checking' : 'patching'} file ${output ?? path}${origin}`,
    );
    const looksReversed =
      !options.has('f') && hunks[0] !== undefined && this.looksReversed(hunks[0], lines);
    if (looksReversed) {
      const what = `${options.has('R') ? 'Unreversed' : 'Reversed (or previously applied)'} patch detected!  `;
      const answer = options.has('N')
        ? 'Skipping patch.'
        : options.has('t')
          ? 'Assuming -R.'
          : `${options.has('R') ? 'Ignore' : 'Assume'} -R? [n] \nApply anyway? [n] \nSkipping patch.`;
      this.report.push(what + answer);
      if (answer.endsWith('patch.')) return this.reject(hunks, hunks, 'ignored', path);
      this.isExact = false;
    }

    const { text, failed } = this.patched(lines, looksReversed ? hunks.map(reversedHunk) : hunks);
    if (!options.has('dry-run')) {
      const wantsBackup =
        options.has('b') || (!this.isExact && !options.has('no-backup-if-mismatch'));
      if (wantsBackup && !output) await fs.write(`${path}.orig`, toBytes(lines.join('')));
      if (text === '' && !output && (names[1] === null || options.has('E')))
        await this.remove(path);
      else
        await this.write(
          output ?? path,
          text,
          modes[1] ?? (source ? (await fs.status(source)).mode : undefined),
        );
      if (isRename && source && source !== path) await this.remove(source);
    }
    return failed.length === 0 || this.reject(failed, hunks, 'FAILED', output ?? path);
  }

  private stripped(name: string): string | null {
    const count = this.options.number('p');
    const path = count === undefined ? nameOf(name) : name.split(/\/+/).slice(count).join('/');
    return path === '' || path.startsWith('/') || path.split('/').includes('..') ? null : path;
  }

  private tell(line: string): void {
    if (!this.options.has('s')) this.report.push(line);
  }

  private get fuzzes(): number[] {
    return [...Array(1 + Math.min(this.options.number('F') ?? 2, 10)).keys()];
  }

  private looksReversed(hunk: Hunk, lines: readonly string[]): boolean {
    for (const fuzz of this.fuzzes) {
      if (this.locate(hunk, lines, 0, 0, fuzz) !== null) return false;
      if (this.locate(reversedHunk(hunk), lines, 0, 0, fuzz) !== null) return true;
    }
    return false;
  }

  /** The index of the line at which a hunk fits, nearest to where it is expected. */
  private locate(
    hunk: Hunk,
    lines: readonly string[],
    offset: number,
    earliest: number,
    fuzz: number,
  ): number | null {
    const old = side(hunk, '+');
    const expected = hunk.starts[0] - Math.sign(old.length) + offset;
    const isChange = (line: string): boolean => !line.startsWith(' ');
    const [leading, trailing] = [
      hunk.lines.findIndex(isChange),
      hunk.lines.toReversed().findIndex(isChange),
    ];
    const context = Math.max(leading, trailing);
    if (old.length === 0) return Math.min(expected, lines.length);
    if (fuzz > context) return null;
    // With less context on one side, it was made at that end of the file.
    const [head, tail] = [fuzz + leading - context, fuzz + trailing - context];
    const key = (line: string): string =>
      this.options.has('l') ? line.replace(/[ \t]+/g, ' ').trimEnd() : line;
    const fits = (start: number): boolean =>
      start >= 0 &&
      start + leading >= earliest &&
      old.every(
        (line, at) =>
          at < head || at >= old.length - tail || key(lines[start + at] ?? '\0') === key(line),
      );
    if (head < 0 && hunk.starts[0] <= 1)
      return fits(0) && (tail >= 0 || old.length === lines.length) ? 0 : null;
    if (tail < 0) return fits(lines.length - old.length) ? lines.length - old.length : null;
    for (let distance = 0; distance <= Math.max(expected, lines.length); distance++) {
      const start = [expected + distance, expected - distance].find(fits);
      if (start !== undefined) return start;
    }
    return null;
  }

  private patched(
    lines: readonly string[],
    hunks: readonly Hunk[],
  ): { text: string; failed: Hunk[] } {
    const failed: Hunk[] = [];
    let [text, done, offset, growth] = ['', 0, 0, 0];
    for (const [index, hunk] of hunks.entries()) {
      const fuzz = this.fuzzes.find((it) => this.locate(hunk, lines, offset, done, it) !== null);
      const start = fuzz === undefined ? null : this.locate(hunk, lines, offset, done, fuzz);
      if (start === null) {
        const endings =
          lines[0]?.endsWith('\r\n') === hunk.lines[0]?.endsWith('\r\n')
            ? ''
            : ' (different line endings)';
        this.tell(`Hunk #${index + 1} FAILED at ${hunk.starts[0] + growth}${endings}.`);
        failed.push({ ...hunk, starts: [hunk.starts[0] + growth, hunk.starts[1] + growth] });
        this.isExact = false;
        continue;
      }
      const size = side(hunk, '+').length;
      offset = start + Math.sign(size) - hunk.starts[0];
      if (offset !== 0 || fuzz) {
        const how =
          (fuzz ? ` with fuzz ${fuzz}` : '') +
          (offset ? ` (offset ${plural(offset, 'line')})` : '');
        this.tell(`Hunk #${index + 1} succeeded at ${start + 1 + growth}${how}.`);
        this.isExact = false;
      }
      let at = start;
      for (const line of hunk.lines) {
        if (!line.startsWith(' ')) {
          text += lines.slice(done, at).join('') + (line.startsWith('+') ? line.slice(1) : '');
          done = line.startsWith('-') ? at + 1 : at;
        }
        if (!line.startsWith('+')) at++;
      }
      growth += side(hunk, '-').length - size;
    }
    return { text: text + lines.slice(done).join(''), failed };
  }

  private async write(path: string, text: string, mode: number | undefined): Promise<void> {
    if (path === '-') return this.fs.write('/dev/stdout', toBytes(text));
    await this.fs.makeDirectory(parentOf(this.fs.absolute(path)), true);
    await this.fs.write(path, toBytes(text));
    if (mode !== undefined) await this.fs.setMode(path, mode);
  }

  /** With the folders that this leaves empty. */
  private async remove(path: string): Promise<void> {
    await this.fs.remove(path);
    const folder = parentOf(path);
    if (folder && (await this.fs.list(folder)).length === 0) await this.remove(folder);
  }

  private async reject(
    failed: readonly Hunk[],
    all: readonly Hunk[],
    how: string,
    path?: string,
  ): Promise<false> {
    const file = this.options.get('r') ?? `${path}.rej`;
    const isSaved = path !== undefined && file !== '-' && !this.options.has('dry-run');
    this.report.push(
      `${failed.length} out of ${plural(all.length, 'hunk')} ${how}${isSaved ? ` -- saving rejects to file ${file}` : ''}`,
    );
    const range = (start: number, { length }: string[]): string =>
      length === 1 ? `${start}` : `${start},${length}`;
    const texts = failed.map(
      (it) =>
        `@@ -${range(it.starts[0], side(it, '+'))} +${range(it.starts[1], side(it, '-'))} @@${it.heading}\n${it.lines.join('')}`,
    );
    if (isSaved) await this.fs.write(file, toBytes(`--- ${path}\n+++ ${path}\n${texts.join('')}`));
    return false;
  }
}
