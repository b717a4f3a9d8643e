// Reads a GNU sed script.
import { CommandError, unsupported } from '../../kernel/errors';
import { byteText } from '../format';
import { characterEscape, Regex, translate } from '../regex';

/** A pattern that is `null` stands for the last one used. */
export type Address =
  | { readonly type: 'line' | 'count' | 'multiple'; readonly number: number }
  | { readonly type: 'step'; readonly number: number; readonly step: number }
  | { readonly type: 'last' }
  | { readonly type: 'pattern'; readonly regex: Regex | null };

/** Text, the number of a group, or a change of case. */
export type Replacement = readonly (string | number | { readonly case: string })[];

export interface Substitution {
  readonly regex: Regex | null;
  readonly replacement: Replacement;
  readonly occurrence: number;
  readonly isGlobal: boolean;
  readonly prints: boolean;
}

export interface Instruction {
  readonly from?: Address;
  readonly to?: Address;
  readonly isNegated: boolean;
  readonly letter: string;
  /** Its text, label, file or number. */
  argument: string;
  /** Where a branch goes, or a block ends. */
  target: number;
  substitution?: Substitution;
  mapping?: ReadonlyMap<string, string>;
}

const BYTE_ESCAPE = /^\\x([89a-fA-F][\da-fA-F])/;

export function parseScript(source: string, isExtended: boolean): Instruction[] {
  return new ScriptReader(source, isExtended).read();
}

class ScriptReader {
  private at = 0;

  constructor(
    private readonly source: string,
    private readonly isExtended: boolean,
  ) {}

  read(): Instruction[] {
    const instructions: Instruction[] = [];
    const blocks: Instruction[] = [];
    for (this.take(/([\s;]|#.*)*/y); this.at < this.source.length; this.take(/([\s;]|#.*)*/y)) {
      const instruction = this.instruction();
      if (instruction.letter === '{') blocks.push(instruction);
      if (instruction.letter === '}')
        (blocks.pop() ?? this.fail("unexpected `}'")).target = instructions.length;
      instructions.push(instruction);
    }
    if (blocks.length > 0) this.fail("unmatched `{'");
    for (const branch of instructions.filter(({ letter }) => 'btT'.includes(letter))) {
      const label = instructions.findIndex(
        (it) => it.letter === ':' && it.argument === branch.argument,
      );
      if (label < 0 && branch.argument)
        this.fail(`can't find label for jump to \`${branch.argument}'`);
      branch.target = label < 0 ? instructions.length : label;
    }
    return instructions;
  }

  private instruction(): Instruction {
    const from = this.address();
    const to =
      from && this.take(/\s*,\s*/y)
        ? (this.endAddress() ?? this.fail("unexpected `,'"))
        : undefined;
    if (from?.type === 'line' && from.number === 0 && to?.type !== 'pattern') {
      this.fail('invalid usage of line address 0');
    }
    const isNegated = this.take(/[ \t!]*/y).includes('!');
    const letter = this.take(/[^\n;]/y) || this.fail('missing command');
    const instruction: Instruction = { from, to, isNegated, letter, argument: '', target: 0 };

    if (letter === '{') return instruction;
    if (letter === 'e') throw unsupported('The command e', 1);
    if ('aic'.includes(letter)) instruction.argument = this.text();
    else if ('rRwW'.includes(letter)) instruction.argument = this.fileName();
    else if (':btT'.includes(letter)) instruction.argument = this.take(/[ \t]*[^\s;}]*/y).trim();
    else if ('qQl'.includes(letter)) instruction.argument = this.take(/[ \t]*\d*/y).trim();
    else if (letter === 's') this.substitution(instruction);
    else if (letter === 'y') instruction.mapping = this.mapping();
    else if (!'}=dDFgGhHnNpPxz'.includes(letter)) this.fail(`unknown command: \`${letter}'`);
    if (letter === ':' && !instruction.argument) this.fail('":" lacks a label');
    if (letter !== ':' && !/^[ \t]*([;}#\n]|$)/.test(this.source.slice(this.at))) {
      this.fail(letter === 's' ? "unknown option to `s'" : 'extra characters after command');
    }
    return instruction;
  }

  private address(): Address | undefined {
    const [number, step] = this.take(/\d+(~\d+)?/y).split('~');
    if (Number(step) > 0) return { type: 'step', number: Number(number), step: Number(step) };
    if (number) return { type: 'line', number: Number(number) };
    if (this.take(/\$/y)) return { type: 'last' };
    const delimiter = this.take(/\/|\\./y).at(-1);
    if (!delimiter) return undefined;
    const pattern = this.delimited(delimiter, true) ?? this.fail('unterminated address regex');
    return { type: 'pattern', regex: this.regex(pattern, this.take(/[IM]*/y)) };
  }

  private endAddress(): Address | undefined {
    const relative = this.take(/[+~]\d+/y);
    if (!relative) return this.address();
    return {
      type: relative.startsWith('+') ? 'count' : 'multiple',
      number: Number(relative.slice(1)),
    };
  }

  private regex(pattern: string, flags: string): Regex | null {
    if (pattern === '') return null;
    try {
      const source = translate(
        withCharacters(pattern),
        this.isExtended ? 'extended' : 'basic',
        'sed',
      );
      if (!/m/i.test(flags)) return new Regex(source, /i/i.test(flags) ? 'i' : '');
      // JavaScript's own flag would take a carriage return for the end of a line too.
      const anchors: Record<string, string> = {
        '^': '(?<![^\\n])',
        $: '(?![^\\n])',
        '.': '[^\\n]',
      };
      const linewise = source.replace(/\\.|\[(?:\\.|[^\]])*\]|[$^.]/gs, (it) => anchors[it] ?? it);
      return new Regex(linewise, /i/i.test(flags) ? 'i' : '');
    } catch (error) {
      throw error instanceof CommandError ? new CommandError(error.message, 1) : error;
    }
  }

  /** Up to the next delimiter, which a backslash makes plain, as do brackets in a pattern. */
  private delimited(delimiter: string, isPattern: boolean): string | null {
    let text = '';
    while (this.source.charAt(this.at) !== delimiter) {
      const token =
        (isPattern && this.take(/\[\^?\]?(\[:\w+:\]|[^\]\n])*\]/y)) || this.take(/\\[^]|[^\n]/y);
      if (token === '') return null;
      text += token === `\\${delimiter}` && (isPattern || delimiter !== '&') ? delimiter : token;
    }
    this.at++;
    return text;
  }

  private substitution(instruction: Instruction): void {
    const unterminated = (): never => this.fail("unterminated `s' command");
    const delimiter = this.take(/[^\n\\]/y) || unterminated();
    const pattern = this.delimited(delimiter, true) ?? unterminated();
    const replacement = replacementOf(this.delimited(delimiter, false) ?? unterminated());
    const flags = this.take(/[gpiImMe\d ]*/y);
    if (flags.includes('e')) throw unsupported('The flag e', 1);
    if (this.take(/w/y)) instruction.argument = this.fileName();
    const regex = this.regex(pattern, flags);
    const highest = Math.max(0, ...replacement.filter((part) => typeof part === 'number'));
    if (regex && highest > 0 && highest > regex.groupCount) {
      this.fail(`invalid reference \\${highest} on \`s' command's RHS`);
    }
    const occurrence =
      Number(/\d+/.exec(flags)?.[0] ?? 1) ||
      this.fail("number option to `s' command may not be zero");
    instruction.substitution = {
      regex,
      replacement,
      occurrence,
      isGlobal: flags.includes('g'),
      prints: flags.includes('p'),
    };
  }

  private mapping(): Map<string, string> {
    const delimiter = this.take(/[^\n\\]/y);
    const side = (): string[] =>
      Array.from(plain(this.delimited(delimiter, false) ?? this.fail("unterminated `y' command")));
    const [from, to] = [side(), side()];
    if (from.length !== to.length) this.fail("strings for `y' command are different lengths");
    return new Map(from.map((character, index) => [character, to[index] ?? '']));
  }

  /** After `a`, `i` or `c`. Blanks before it are dropped, unless a backslash stands before them. */
  private text(): string {
    const opening = this.take(/[ \t]*(\\\n|\\)?/y);
    if (!opening.includes('\\') && this.at === this.source.length)
      this.fail("expected \\ after `a', `c' or `i'");
    if (this.at === this.source.length && !opening.endsWith('\n')) return '';
    return `${plain(this.take(/(\\[^]|[^\n])*/y))}\n`;
  }

  private fileName(): string {
    return this.take(/[^\n]*/y).trimStart() || this.fail('missing filename in r/R/w/W commands');
  }

  private take(pattern: RegExp): string {
    pattern.lastIndex = this.at;
    const text = pattern.exec(this.source)?.[0] ?? '';
    this.at += text.length;
    return text;
  }

  private fail(why: string): never {
    throw new CommandError(`-e expression #1, char ${this.at}: ${why}`, 1);
  }
}

/** Puts the character for the escaped bytes that spell one, as in `\xEF\xBB\xBF`. */
function withCharacters(pattern: string): string {
  return pattern.replace(/\\\\|\\x[c-fC-F][\da-fA-F](\\x[89abAB][\da-fA-F])+/g, (escapes) =>
    escapes === '\\\\' ? escapes : decodeURIComponent(escapes.replaceAll('\\x', '%')),
  );
}

/** The first character or escape of a text, and its length. */
function firstOf(text: string): [string, number] {
  const byte = BYTE_ESCAPE.exec(text);
  if (byte) return [byteText(parseInt(byte[1] ?? '', 16)), byte[0].length];
  const isQuoted = text.startsWith('\\');
  return characterEscape(text, 'sed') ?? [text.charAt(Number(isQuoted)), isQuoted ? 2 : 1];
}

function plain(text: string): string {
  return replacementOf(
    text.replace(/\\([^])|&/g, (whole, next?: string) => {
      return next === undefined ? '\\&' : /[\dULEul]/.test(next) ? next : whole;
    }),
  )
    .filter((part) => typeof part === 'string')
    .join('');
}

function replacementOf(text: string): Replacement {
  const parts: Replacement[number][] = [];
  for (let at = 0; at < text.length;) {
    const [special] = /^(&|\\[\dULEul])/.exec(text.slice(at, at + 2)) ?? [];
    const [character, length] = special
      ? [special.slice(1), special.length]
      : firstOf(text.slice(at, at + 5));
    const last = parts.at(-1);
    if (special) parts.push(/[A-Za-z]/.test(character) ? { case: character } : Number(character));
    else if (typeof last === 'string') parts[parts.length - 1] = last + character;
    else parts.push(character);
    at += length;
  }
  return parts;
}
