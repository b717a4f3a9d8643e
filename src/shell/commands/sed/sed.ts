// GNU sed.
import { toBytes, toText } from '../../../base/utf8';
import { nameOf, parentOf } from '../../../fs/paths';
import { MAX_HELD_BYTES } from '../../kernel/descriptors';
import { codeOf, CommandError, reasonOf } from '../../kernel/errors';
import { WRITING } from '../../kernel/file-system';
import { captured, type Command, type Process } from '../../kernel/process';
import { CONTROL_ESCAPES } from '../format';
import { parseOptions, type Options } from '../options';
import type { Match, Regex } from '../regex';
import { linesOf, Output, Records } from '../text';
import {
  parseScript,
  type Address,
  type Instruction,
  type Replacement,
  type Substitution,
} from './script';

const OPTIONS = `n|quiet|silent e|expression= f|file= E|r|regexp-extended i|in-place? s|separate
  z|null-data u|unbuffered follow-symlinks`;

const LISTING_WIDTH = 70;

export const sed: Command = async (process) => {
  const options = parseOptions(process, OPTIONS);
  const files = [...options.operands];
  const parts = options.has('e', 'f') ? [] : files.splice(0, 1);
  for (const [name, value] of options.entries) {
    if (name === 'e') parts.push(value);
    if (name === 'f') parts.push(toText(await process.read(value)).replace(/\n$/, ''));
  }
  if (parts.length === 0) throw new CommandError('no script was given', 1);
  if (options.has('i') && files.length === 0) throw new CommandError('no input files', 1);
  const source = parts.join('\n');
  const isQuiet = options.has('n') || source.startsWith('#n\n');
  return new Editor(process, options, parseScript(source, options.has('E')), isQuiet).run(files);
};

/** An output that adds the newline that a last line lacked, should more follow. */
class Sink extends Output {
  private owed = '';

  put(text: string, ending: string, missing = ''): Promise<void> | undefined {
    const whole = this.owed + text + ending;
    this.owed = missing;
    return this.write(whole);
  }
}

/** How a cycle ends: with the line printed, without, or by starting over on what is left of it. */
type Ending = 'print' | 'delete' | 'restart';

class Editor {
  private readonly separator: string;
  private readonly stdout: Sink;
  private output: Sink;
  private readonly written = new Map<string, Sink>();
  private readonly unreadLines = new Map<string, string[]>();
  /** The line at which each range that is open began. */
  private readonly ranges = new Map<Instruction, number>();
  private readonly begun = new Set<Instruction>();
  private appended: (() => Promise<string>)[] = [];
  private waitingFiles: string[] = [];
  private records: Records | null = null;
  private fileName = '-';
  private line = 0;
  private pattern = '';
  private hold = '';
  private hasEnding = true;
  private hasReplaced = false;
  private lastRegex: Regex | null = null;
  private quitCode: number | null = null;
  private exitCode = 0;

  constructor(
    private readonly process: Process,
    private readonly options: Options,
    private readonly script: readonly Instruction[],
    private readonly isQuiet: boolean,
  ) {
    this.separator = options.has('z') ? '\0' : '\n';
    this.output = this.stdout = new Sink(process);
    this.written.set('/dev/stdout', this.stdout);
  }

  async run(files: readonly string[]): Promise<number> {
    for (const { letter, argument } of this.script) {
      if (!'wWs'.includes(letter) || !argument || this.written.has(argument)) continue;
      this.written.set(
        argument,
        new Sink(this.process, await this.process.fs.open(argument, WRITING)),
      );
    }
    const inputs = files.length > 0 ? files : ['-'];
    for (const group of this.options.has('i', 's') ? inputs.map((it) => [it]) : [inputs]) {
      if (this.quitCode !== null) break;
      await (this.options.has('i') ? this.editInPlace(group.join()) : this.edit(group));
    }
    for (const sink of this.written.values()) {
      await sink.flush();
      if (sink !== this.stdout) await sink.descriptor.close();
    }
    return this.quitCode || this.exitCode;
  }

  /** The file is written only once all has gone well. */
  private async editInPlace(name: string): Promise<void> {
    const { fs } = this.process;
    const status = await fs.find(name).catch(() => null);
    if (status && status.kind !== 'file')
      throw new CommandError(`couldn't edit ${name}: not a regular file`, 4);
    const { text, exitCode: hasFailed } = await captured(async (descriptor) => {
      this.output = new Sink(this.process, descriptor);
      await this.edit([name]);
      await this.output.flush();
      return Number(this.records === null);
    });
    if (hasFailed || !status) return;
    const path = this.options.has('follow-symlinks') ? status.path : name;
    const isLink = (await fs.status(path, 'keep')).kind === 'symlink';
    const suffix = this.options.get('i') ?? '';
    const backup = suffix.includes('*')
      ? suffix.replaceAll('*', nameOf(path))
      : nameOf(path) + suffix;
    if (suffix) await fs.move(path, `${parentOf(fs.absolute(path))}/${backup}`);
    else if (isLink) await fs.remove(path);
    await fs.write(path, toBytes(text));
    if (suffix || isLink) await fs.setMode(path, status.mode);
  }

  /** Runs the script over files as one stream. */
  private async edit(files: readonly string[]): Promise<void> {
    [this.waitingFiles, this.records, this.line] = [[...files], null, 0];
    this.ranges.clear();
    this.begun.clear();
    for (const it of this.script)
      if (it.from?.type === 'line' && it.from.number === 0) this.ranges.set(it, 0);
    let ending: Ending = 'print';
    while (this.quitCode === null && (ending === 'restart' || (await this.readLine()))) {
      ending = await this.cycle();
      if (ending === 'print' && !this.isQuiet) await this.print(this.pattern);
      if (this.appended.length > 0) await this.printAppended();
    }
  }

  private async isAtEnd(): Promise<boolean> {
    while (!this.records || (await this.records.isAtEnd())) {
      const name = this.waitingFiles.shift();
      if (name === undefined) return true;
      try {
        const pieces = this.process.pieces(await this.process.open(name), this.separator);
        this.records = new Records(pieces, () => this.output.flush());
        this.fileName = name;
      } catch (error) {
        await this.output.flush();
        await this.process.warn(`can't read ${name}: ${reasonOf(error)}`);
        this.exitCode = codeOf(error) === 'EISDIR' ? 4 : 2;
      }
    }
    return false;
  }

  private async readLine(prefix = ''): Promise<boolean> {
    const record = (await this.isAtEnd()) ? null : await this.records?.next(this.separator);
    if (!record) return false;
    this.line++;
    this.pattern = prefix + record.text;
    this.hasEnding = record.ending !== '';
    this.hasReplaced = false;
    return true;
  }

  private print(text: string, sink = this.output): Promise<void> | undefined {
    const { separator } = this;
    return this.hasEnding ? sink.put(text, separator) : sink.put(text, '', separator);
  }

  private async printAppended(): Promise<void> {
    for (const textOf of this.appended.splice(0)) await this.output.put(await textOf(), '');
  }

  private regexOr(regex: Regex | null): Regex {
    this.lastRegex = regex ?? this.lastRegex;
    if (!this.lastRegex) throw new CommandError('no previous regular expression', 1);
    return this.lastRegex;
  }

  /** @param start The line at which the range began, for the address that ends one. */
  private matches(address: Address, start?: number): boolean | Promise<boolean> {
    const { line } = this;
    switch (address.type) {
      case 'line':
        return start === undefined ? line === address.number : line >= address.number;
      case 'step':
        return line >= address.number && (line - address.number) % address.step === 0;
      case 'count':
        return line >= (start ?? 0) + address.number;
      case 'multiple':
        return address.number === 0 || line % address.number === 0;
      case 'last':
        return this.isAtEnd();
      case 'pattern':
        return line !== start && this.regexOr(address.regex).test(this.pattern);
    }
  }

  private async selects(instruction: Instruction, from: Address): Promise<boolean> {
    const { to } = instruction;
    if (!to) return this.matches(from);
    const open = this.ranges.get(instruction);
    // `N` or `n` may have gone past the end.
    const isPassed = open !== undefined && to.type === 'line' && this.line > to.number;
    if (isPassed) this.ranges.delete(instruction);
    if (open === undefined || isPassed) {
      // A range whose first line went by unseen, as when it was deleted, starts at the next.
      const isLate =
        from.type === 'line' &&
        this.line > from.number &&
        !this.begun.has(instruction) &&
        (to.type !== 'line' || this.line <= to.number);
      if (!isLate && !(await this.matches(from))) return false;
    }
    const start = this.ranges.get(instruction) ?? this.line;
    this.begun.add(instruction);
    if (await this.matches(to, start)) this.ranges.delete(instruction);
    else this.ranges.set(instruction, start);
    return true;
  }

  private async cycle(): Promise<Ending> {
    for (let at = 0, next = this.script[0]; next; next = this.script[++at]) {
      const { from, letter, isNegated, target } = next;
      const isSelected = (from ? await this.selects(next, from) : true) !== isNegated;
      if (!isSelected) {
        if (letter === '{') at = target;
      } else if ('btT'.includes(letter)) {
        if (letter === 'b' || this.hasReplaced === (letter === 't')) at = target - 1;
        if (letter !== 'b') this.hasReplaced = false;
        await this.process.breathe();
      } else {
        const ending = await this.perform(next);
        if (ending) return ending;
      }
      if (this.pattern.length + this.hold.length > MAX_HELD_BYTES)
        throw new Error('The text is too long to hold.');
    }
    return 'print';
  }

  private async perform(instruction: Instruction): Promise<Ending | undefined> {
    const { letter, argument, substitution, mapping } = instruction;
    const { pattern, hold, separator, output } = this;
    const firstLine = (): string => pattern.split(separator, 1).join('');
    switch (letter) {
      case 's':
        if (!substitution || !this.substitute(substitution)) return;
        if (substitution.prints) await this.print(this.pattern);
        if (argument) await this.print(this.pattern, this.written.get(argument));
        return;
      case 'y':
        this.pattern = Array.from(pattern)
          .map((it) => mapping?.get(it) ?? it)
          .join('');
        return;
      case 'd':
        return 'delete';
      case 'D':
        if (!pattern.includes(separator)) return 'delete';
        this.pattern = pattern.slice(firstLine().length + 1);
        await this.process.breathe();
        return 'restart';
      case 'n':
      case 'N':
        if (await this.isAtEnd()) return 'print';
        if (letter === 'n' && !this.isQuiet) await this.print(pattern);
        await this.printAppended();
        await this.readLine(letter === 'N' ? pattern + separator : '');
        return;
      case 'q':
      case 'Q':
        this.quitCode = Number(argument);
        if (letter === 'Q') this.appended = [];
        return letter === 'q' ? 'print' : 'delete';
      case 'a':
        this.appended.push(() => Promise.resolve(argument));
        return;
      case 'r':
        this.appended.push(() => this.contentsOf(argument));
        return;
      case 'R': {
        const lines = this.unreadLines.get(argument) ?? linesOf(await this.contentsOf(argument));
        const line = this.unreadLines.set(argument, lines).get(argument)?.shift();
        if (line) this.appended.push(() => Promise.resolve(line));
        return;
      }
      case 'i':
        await output.put(argument, '');
        return;
      case 'c':
        if (!this.ranges.has(instruction) || instruction.isNegated) await output.put(argument, '');
        return 'delete';
      case 'p':
      case 'w':
        await this.print(pattern, this.written.get(argument));
        return;
      case 'P':
      case 'W':
        if (!pattern.includes(separator)) await this.print(pattern, this.written.get(argument));
        else await (this.written.get(argument) ?? output).put(firstLine(), separator);
        return;
      case '=':
        await output.put(String(this.line), '\n');
        return;
      case 'F':
        await output.put(this.fileName, '\n');
        return;
      case 'l':
        await output.put(listing(pattern, Number(argument || LISTING_WIDTH)), '\n');
        return;
    }
    if ('gx'.includes(letter)) this.pattern = hold;
    if ('hx'.includes(letter)) this.hold = pattern;
    if (letter === 'G') this.pattern += separator + hold;
    if (letter === 'H') this.hold += separator + pattern;
    if (letter === 'z') this.pattern = '';
    return undefined;
  }

  /** A file that is missing counts as empty. One that a rule guards does not. */
  private contentsOf(name: string): Promise<string> {
    return this.process.fs.read(name).then(toText, (error: unknown) => {
      if (codeOf(error) === 'EACCES') throw error;
      return '';
    });
  }

  private substitute({ regex, replacement, occurrence, isGlobal }: Substitution): boolean {
    const { pattern } = this;
    let [result, done, count] = ['', 0, 0];
    for (const match of this.regexOr(regex).findAll(pattern)) {
      if (++count < occurrence) continue;
      result += pattern.slice(done, match.start) + replaced(replacement, match);
      done = match.end;
      if (!isGlobal) break;
    }
    if (count < occurrence) return false;
    this.pattern = result + pattern.slice(done);
    return (this.hasReplaced = true);
  }
}

function inCase(text: string, letter: string): string {
  return /u/i.test(letter) ? text.toUpperCase() : /l/i.test(letter) ? text.toLowerCase() : text;
}

function replaced(replacement: Replacement, { groups }: Match): string {
  let [result, lasting, once] = ['', '', ''];
  for (const part of replacement) {
    if (typeof part === 'object') {
      if (/[ul]/.test(part.case)) once = part.case;
      else lasting = part.case;
      continue;
    }
    const whole = typeof part === 'string' ? part : (groups[part] ?? '');
    const text = lasting ? inCase(whole, lasting) : whole;
    result += once ? text.replace(/^./su, (first) => inCase(first, once)) : text;
    if (text !== '') once = '';
  }
  return result;
}

/** What `l` prints: every byte unmistakably, in lines of at most `width`. */
function listing(text: string, width: number): string {
  const names = new Map(
    Object.entries({ ...CONTROL_ESCAPES, '\\': '\\' }).map(([name, it]) => [
      it.charCodeAt(0),
      name,
    ]),
  );
  let [result, column] = ['', 0];
  for (const byte of toBytes(text)) {
    const escape =
      names.get(byte) ?? (byte < 32 || byte > 126 ? byte.toString(8).padStart(3, '0') : '');
    const shown = escape ? `\\${escape}` : String.fromCharCode(byte);
    if (width > 1 && column + shown.length >= width) [result, column] = [`${result}\\\n`, 0];
    result += shown;
    column += shown.length;
  }
  return `${result}$`;
}
