// GNU grep. ripgrep's build has no back-references and no `-P`, so this is not translated onto it.
import type { Bytes } from '../../base/hash';
import { toBytes, toText } from '../../base/utf8';
import { nameOf } from '../../fs/paths';
import { OpenFile, type Descriptor } from '../kernel/descriptors';
import { codeOf, CommandError, reasonOf, unsupported } from '../kernel/errors';
import type { Command, Process } from '../kernel/process';
import { parseOptions, type Options } from './options';
import {
  escapeRegex,
  Regex,
  requiredTexts,
  translate,
  wildcard,
  WORD,
  type Dialect,
} from './regex';
import { Output } from './text';

const OPTIONS = `
  E|extended-regexp F|fixed-strings G|basic-regexp P|perl-regexp e|regexp= f|file=
  i|y|ignore-case no-ignore-case v|invert-match w|word-regexp x|line-regexp z|null-data
  c|count l|files-with-matches L|files-without-match m|max-count= o|only-matching q|quiet|silent
  s|no-messages b|byte-offset H|with-filename h|no-filename label= n|line-number Z|null
  A|after-context= B|before-context= C|context= group-separator= no-group-separator
  a|text I binary-files= U|binary r|recursive R|dereference-recursive d|directories=
  include= exclude= exclude-dir= line-buffered color|colour?`;

const DIALECTS: Readonly<Record<string, Dialect>> = {
  E: 'extended',
  F: 'fixed',
  G: 'basic',
  P: 'perl',
};
const IMPLIED: Readonly<Record<string, string>> = { egrep: 'E', fgrep: 'F' };

/** How many of a folder's files are asked for before their turn. */
const READ_AHEAD = 32;

const NOT_UTF8 = /[\udc80-\udcff]/u;

export const grep: Command = async (process) => {
  const takesValue = /^-[a-zA-Z]*[efmABC]$|^--$/;
  const args = process.args.map((arg, index) =>
    takesValue.test(process.args[index - 1] ?? '')
      ? arg
      : arg.replace(/^-([a-zA-Z]*?)(?<![efmABC].*)(\d+)$/, '-$1C$2'),
  );
  const options = parseOptions({ name: process.name, args }, OPTIONS);
  if (options.get('color') === 'always') throw unsupported('--color=always');
  const operands = [...options.operands];
  const given = options.has('e', 'f') ? options.all('e') : operands.splice(0, 1);
  if (!options.has('e', 'f') && given.length === 0)
    throw new CommandError('no pattern was given', 2);
  const patterns = given.flatMap((pattern) => pattern.split('\n'));
  for (const file of options.all('f')) {
    const bytes = await process.read(file, 2);
    if (bytes.length > 0) patterns.push(...toText(bytes).replace(/\n$/, '').split('\n'));
  }
  return new Search(process, options, patterns).run(operands);
};

class Search {
  private readonly regex: Regex;
  /** Finds the lines that are worth trying, much faster than the pattern could. */
  private readonly hint: RegExp | null;
  private readonly texts: string[] | null;
  private readonly ignoresCase: boolean;
  private readonly output: Output;
  private readonly isRecursive: boolean;
  private readonly filters: { includes: boolean; pattern: RegExp }[];
  private readonly excludedFolders: RegExp[];
  private showsNames = false;
  private hasPrinted = false;
  private hasMatched = false;
  private hasFailed = false;

  constructor(
    private readonly process: Process,
    private readonly options: Options,
    patterns: readonly string[],
  ) {
    const dialect =
      DIALECTS[options.last('E', 'F', 'G', 'P') ?? IMPLIED[process.name] ?? 'G'] ?? 'basic';
    const hasCaseFlag = dialect === 'perl' && patterns.every((it) => it.startsWith('(?i)'));
    const sources = patterns.map((pattern) =>
      translate(
        dialect === 'perl' ? pattern.replace(hasCaseFlag ? /^\(\?i\)/ : /^\(\?s\)/, '') : pattern,
        dialect,
        'grep',
      ),
    );
    if (sources.length > 1 && sources.some((source) => /\(\?:\\[1-9]\)/.test(source))) {
      throw unsupported('A back-reference among several patterns');
    }
    const source = sources.length > 0 ? sources.join('|') : '(?!)';
    const bounded = options.has('x')
      ? `^(?:${source})$`
      : options.has('w')
        ? `(?<!${WORD})(?:${source})(?!${WORD})`
        : source;
    // Perl's dot stops at a newline, which only a record of `-z` can hold.
    const isLinewise = dialect === 'perl' && options.has('z') && !patterns[0]?.startsWith('(?s)');
    const final = isLinewise
      ? bounded.replace(/\\.|\[(?:\\.|[^\]])*\]|\./gs, (it) => (it === '.' ? '[^\\n]' : it))
      : bounded;
    this.ignoresCase = hasCaseFlag || options.last('i', 'no-ignore-case') === 'i';
    this.regex = new Regex(final, this.ignoresCase ? 'i' : '', dialect !== 'perl');
    this.texts = options.has('v') ? null : requiredTexts(source);
    this.hint =
      this.texts &&
      new RegExp(this.texts.map(escapeRegex).join('|'), this.ignoresCase ? 'giu' : 'g');
    this.output = new Output(process);
    this.isRecursive = options.has('r', 'R') || options.get('d') === 'recurse';
    this.filters = options.entries
      .filter(([name]) => name === 'include' || name === 'exclude')
      .map(([name, pattern]) => ({ includes: name === 'include', pattern: wildcard(pattern) }));
    this.excludedFolders = options.all('exclude-dir').map((it) => wildcard(it.replace(/\/+$/, '')));
  }

  async run(operands: readonly string[]): Promise<number> {
    const { options, process } = this;
    const { texts, ignoresCase } = this;
    for (const operand of operands.length > 0 ? operands : [this.isRecursive ? '' : '-']) {
      const status =
        operand === '-' ? null : await process.fs.find(operand || '.').catch(() => null);
      const isFolder = status?.kind === 'directory';
      this.showsNames =
        (options.last('H', 'h') ?? (operands.length > 1 || isFolder ? 'H' : 'h')) === 'H';
      if (isFolder && this.isRecursive && (operand !== '' || operands.length === 0)) {
        if (texts && !options.has('c', 'L'))
          await process.fs.narrow(status.path, { texts, ignoresCase });
        if (operand === '' || !this.excludedFolders.some((it) => matchesEnd(it, operand)))
          await this.walk(operand, []);
      } else if (isFolder && options.get('d') === 'skip') continue;
      else if (operand === '-' || this.isIncluded(operand)) await this.searchFile(operand);
      if (this.isDone) return 0;
    }
    await this.output.flush();
    return this.hasFailed ? 2 : Number(!this.hasMatched);
  }

  private get isDone(): boolean {
    return this.hasMatched && this.options.has('q');
  }

  /** The last filter that matches decides. If none does, the first says what is wanted. */
  private isIncluded(path: string): boolean {
    const deciding = this.filters.findLast(({ pattern }) => matchesEnd(pattern, path));
    return deciding?.includes ?? !this.filters[0]?.includes;
  }

  private async walk(folder: string, above: readonly string[]): Promise<void> {
    const { fs } = this.process;
    const prefix = folder === '' || folder.endsWith('/') ? folder : `${folder}/`;
    const followsLinks = this.options.has('R');
    const here = followsLinks ? (await fs.status(folder || '.')).path : folder;
    if (above.includes(here))
      return this.process.warn(`${folder}: warning: recursive directory loop`);
    const entries = await fs.list(folder || '.');
    const files = entries.filter(({ name, kind }) => kind === 'file' && this.isIncluded(name));
    const opened = new Map<string, Promise<Descriptor>>();
    for (const { name, kind } of entries) {
      if (this.isDone) return;
      if (kind === 'symlink' && !followsLinks) continue;
      const path = prefix + name;
      const real = kind === 'symlink' ? (await fs.find(path).catch(() => null))?.kind : kind;
      if (real === 'directory') {
        if (!this.excludedFolders.some((it) => it.test(name)))
          await this.walk(path, [...above, here]);
      } else if (this.isIncluded(name)) {
        for (const next of files.splice(0, READ_AHEAD - opened.size)) {
          const opening = this.process.open(prefix + next.name);
          opening.catch(() => undefined);
          opened.set(next.name, opening);
        }
        await this.searchFile(path, opened.get(name));
        opened.delete(name);
      }
    }
  }

  private async searchFile(path: string, opening = this.process.open(path)): Promise<void> {
    const { options, process, output } = this;
    const name = path === '-' ? (options.get('label') ?? '(standard input)') : path;
    let count: number;
    try {
      const input = await opening;
      const { stdout } = process;
      const isOutput =
        input instanceof OpenFile && stdout instanceof OpenFile && input.path === stdout.path;
      if (isOutput && !options.has('q', 'l', 'L', 'c'))
        throw new Error('input file is also the output');
      count = await this.scan(input, name);
    } catch (error) {
      if (process.signal.aborted || codeOf(error) === 'EPIPE') throw error;
      this.hasFailed = true;
      await output.flush();
      if (!options.has('s') || codeOf(error) === 'EACCES')
        await process.warn(`${name}: ${reasonOf(error)}`);
      return;
    }
    this.hasMatched ||= count > 0;
    if (options.has('q')) return;
    const listing = options.last('l', 'L');
    if (listing === (count > 0 ? 'l' : 'L'))
      await output.write(name + (options.has('Z') ? '\0' : '\n'));
    if (!listing && options.has('c')) await output.write(`${this.nameBefore(name, ':')}${count}\n`);
  }

  private nameBefore(name: string, mark: string): string {
    return this.showsNames ? name + (this.options.has('Z') ? '\0' : mark) : '';
  }

  /** Prints what is to be printed of one file, and counts the lines that are selected. */
  private async scan(input: Descriptor, name: string): Promise<number> {
    const { options, output, regex } = this;
    const ending = options.has('z') ? '\0' : '\n';
    const [isInverted, isPartial] = [options.has('v'), options.has('o')];
    const [showsNumbers, showsOffsets] = [options.has('n'), options.has('b')];
    const isSilent = options.has('q', 'l', 'L', 'c');
    const limit = Math.min(
      options.number('m') ?? Infinity,
      options.has('q', 'l', 'L') ? 1 : Infinity,
    );
    const before = isSilent ? 0 : (options.number('B') ?? options.number('C') ?? 0);
    const after = isSilent ? 0 : (options.number('A') ?? options.number('C') ?? 0);
    const separates = options.has('A', 'B', 'C') && !options.has('no-group-separator');
    const binaryFiles = options.has('a')
      ? 'text'
      : options.has('I')
        ? 'without-match'
        : options.get('binary-files');
    const hint = before > 0 || showsOffsets ? null : this.hint;

    // Nothing of a binary file is printed, so its bytes need not survive, which would be slow.
    const mayBeBinary = binaryFiles !== 'text' && ending === '\n';
    const decode = (bytes: Bytes): string =>
      mayBeBinary && bytes.includes(0) ? new TextDecoder().decode(bytes) : toText(bytes);

    const held: Line[] = [];
    let [count, number, offset, owed, lastPrinted] = [0, 0, 0, 0, -1];
    let [isBinary, hasHidden] = [false, false];

    const print = (line: Line, mark: string): string => {
      const startsGroup = separates && this.hasPrinted && line.number !== lastPrinted + 1;
      let text = startsGroup ? `${options.get('group-separator') ?? '--'}\n` : '';
      [this.hasPrinted, lastPrinted] = [true, line.number];
      const parts = isPartial
        ? [...regex.findAll(line.text)].filter((it) => it.end > it.start)
        : [{ start: 0, end: undefined }];
      for (const { start, end } of parts) {
        const part = line.text.slice(start, end);
        if (binaryFiles !== 'text' && NOT_UTF8.test(part)) {
          hasHidden = true;
          continue;
        }
        text += this.nameBefore(name, mark) + (showsNumbers ? `${line.number}${mark}` : '');
        if (showsOffsets)
          text += `${line.offset + toBytes(line.text.slice(0, start)).length}${mark}`;
        text += part + ending;
      }
      return text;
    };

    for await (const piece of limit === 0 ? [] : this.process.pieces(input, ending, decode)) {
      isBinary ||= mayBeBinary && piece.includes('\0');
      if (isBinary && binaryFiles === 'without-match') return 0;
      let printed = '';
      for (let at = 0; at < piece.length && (count < limit || owed > 0);) {
        if (hint && owed === 0) {
          hint.lastIndex = at;
          const found = hint.exec(piece);
          const start = found ? piece.lastIndexOf(ending, found.index) + 1 : piece.length;
          for (; at < start; number++) at = piece.indexOf(ending, at) + 1 || piece.length;
          if (!found) break;
        }
        const end = piece.indexOf(ending, at);
        const line = { text: piece.slice(at, end < 0 ? undefined : end), number: ++number, offset };
        at += line.text.length + 1;
        if (showsOffsets) offset += toBytes(line.text).length + 1;
        if (count < limit && regex.test(line.text) !== isInverted) {
          count++;
          if (isSilent) continue;
          hasHidden ||= isBinary;
          if (isBinary) break;
          for (const earlier of held.splice(0)) printed += print(earlier, '-');
          printed += print(line, ':');
          owed = after;
        } else if (owed > 0) {
          owed--;
          printed += print(line, '-');
        } else if (before > 0 && held.push(line) > before) held.shift();
      }
      await output.write(printed);
      if (input.kind !== 'file') await output.flush();
      if ((count >= limit && owed === 0) || (isBinary && hasHidden)) break;
    }
    if (hasHidden && binaryFiles !== 'without-match') {
      await output.flush();
      await this.process.warn(`${name}: binary file matches`);
    }
    return count;
  }
}

interface Line {
  readonly text: string;
  readonly number: number;
  readonly offset: number;
}

function matchesEnd(pattern: RegExp, path: string): boolean {
  return pattern.test(path) || pattern.test(nameOf(path));
}
