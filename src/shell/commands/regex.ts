// The regular expressions of grep, sed and awk, on JavaScript's engine.
import { CommandError, unsupported } from '../kernel/errors';
import { CONTROL_ESCAPES } from './format';

export type Dialect = 'basic' | 'extended' | 'fixed' | 'perl';

/** grep has no escapes such as `\t`. sed has them in brackets too, and awk has any there. */
export type Escapes = 'grep' | 'sed' | 'awk';

const WORD_CHARACTERS = String.raw`\p{L}\p{N}_`;
export const WORD = `[${WORD_CHARACTERS}]`;
const WORD_START = `(?<!${WORD})(?=${WORD})`;
const WORD_END = `(?<=${WORD})(?!${WORD})`;
const SPACES = String.raw` \t-\r`;

const CLASSES: Readonly<Record<string, string>> = {
  alnum: String.raw`\p{L}0-9`,
  alpha: String.raw`\p{L}`,
  blank: String.raw` \t`,
  cntrl: String.raw`\p{Cc}`,
  digit: '0-9',
  graph: String.raw`\p{L}\p{M}\p{N}\p{P}\p{S}`,
  lower: String.raw`\p{Ll}`,
  print: String.raw`\p{L}\p{M}\p{N}\p{P}\p{S}\p{Zs}`,
  punct: String.raw`\p{P}\p{S}`,
  space: SPACES,
  upper: String.raw`\p{Lu}`,
  xdigit: '0-9A-Fa-f',
};

const GNU_ESCAPES: Readonly<Record<string, string>> = {
  w: WORD,
  W: `[^${WORD_CHARACTERS}]`,
  s: `[${SPACES}]`,
  S: `[^${SPACES}]`,
  b: `(?:${WORD_START}|${WORD_END})`,
  B: `(?!${WORD_START}|${WORD_END})`,
  '<': WORD_START,
  '>': WORD_END,
  '`': '(?<![^])',
  "'": '(?![^])',
};

export function escapeRegex(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}

const inBrackets = (character: string): string => character.replace(/[\\\]^[-]/, '\\$&');

/** The character that an escape such as `\t` or `\x41` stands for, and the escape's length. */
export function characterEscape(text: string, escapes: Escapes): [string, number] | null {
  if (escapes === 'grep') return null;
  const numeric =
    escapes === 'awk'
      ? /^\\(x[\da-fA-F]{1,2}|[0-7]{1,3})/
      : /^\\(x[\da-fA-F]{1,2}|o[0-7]{1,3}|d\d{1,3})/;
  const [escape, code = ''] = numeric.exec(text) ?? [];
  if (escape) {
    const radix = code.startsWith('x') ? 16 : code.startsWith('d') ? 10 : 8;
    const value = parseInt(code.replace(/^[xod]/, ''), radix);
    // Text here is characters, in which the bytes of one cannot be told apart.
    if (value > 0x7f) throw unsupported(`The byte ${escape}`);
    return [String.fromCharCode(value), escape.length];
  }
  const control =
    text.charAt(1) === 'b' && escapes === 'sed' ? null : CONTROL_ESCAPES[text.charAt(1)];
  return text.startsWith('\\') && control ? [control, 2] : null;
}

const invalid = (why: string): Error => new CommandError(why, 2);

/** A bracket expression at the start of `text`, and its length. */
function bracket(text: string, escapes: Escapes): [string, number] {
  let at = text.startsWith('[^') ? 2 : 1;
  let source = text.slice(0, at);
  for (const first = at; text.charAt(at) !== ']' || at === first;) {
    const rest = text.slice(at);
    if (rest === '') throw invalid('Unmatched [, [^, [:, [., or [=');
    const [named, kind, name = ''] = /^\[([:.=])(.*?)\1\]/.exec(rest) ?? [];
    // Up to the last byte stands for "all of them", as in `[\x80-\xff]`.
    const high = escapes === 'grep' ? undefined : /^\\x80-\\x[fF]{2}/.exec(rest)?.[0];
    const escaped = high ? null : characterEscape(rest, escapes);
    let [piece, length] = [inBrackets(rest.charAt(0)), 1];
    if (high) [piece, length] = ['\\x80-\\u{10ffff}', high.length];
    else if (named)
      [piece, length] = [kind === ':' ? (CLASSES[name] ?? '') : inBrackets(name), named.length];
    else if (escaped) [piece, length] = [inBrackets(escaped[0]), escaped[1]];
    else if (rest.startsWith('\\') && escapes === 'awk')
      [piece, length] = [inBrackets(rest.charAt(1)), 2];
    else if (rest.startsWith('\\\\') && escapes === 'sed') length = 2;
    else if (rest.startsWith('-') && at !== first && !rest.startsWith('-]')) piece = '-';
    if (piece === '') throw invalid('Invalid character class name');
    source += piece;
    at += length;
  }
  if (/^\[:[a-z]+:\]/.test(text))
    throw invalid('character class syntax is [[:space:]], not [:space:]');
  return [`${source}]`, at + 1];
}

function translatePosix(pattern: string, isBasic: boolean, escapes: Escapes): string {
  /** The atoms of each open group. A quantifier wraps the last one. */
  const groups: string[][] = [[]];
  for (let at = 0; at < pattern.length;) {
    const rest = pattern.slice(at);
    const atoms = groups.at(-1) ?? [];
    const [token = ''] = /^\\?./su.exec(rest) ?? [];
    // In a basic expression these are operators with a backslash, and text without.
    const operator = /^\\?[(){}|+?]$/.test(token)
      ? token.startsWith('\\') === isBasic && token.at(-1)
      : token.length === 1 && token;
    const isAtStart = ['|', undefined].includes(atoms.at(-1));
    const canRepeat = !isAtStart && atoms.at(-1) !== '^';
    const interval =
      operator === '{' && (isBasic ? /^\\\{(\d*)(,\d*)?\\\}/ : /^\{(\d*)(,\d*)?\}/).exec(rest);
    const escaped = characterEscape(rest, escapes);
    let length = token.length;

    if (operator === '(') groups.push([]);
    else if (operator === ')' && groups.length > 1)
      groups.at(-2)?.push(`(${groups.pop()?.join('')})`);
    else if (operator === ')' && (isBasic || escapes === 'sed'))
      throw invalid('Unmatched ) or \\)');
    else if (operator === '|') atoms.push('|');
    else if (interval && canRepeat) {
      atoms.push(`(?:${atoms.pop()}){${interval[1] || 0}${interval[2] ?? ''}}`);
      length = interval[0].length;
    } else if (operator === '{' && (isBasic || escapes === 'sed')) {
      throw invalid(canRepeat ? 'Unmatched { or \\{' : 'Invalid preceding regular expression');
    } else if (
      operator &&
      '*+?'.includes(operator) &&
      (canRepeat || (!isBasic && escapes !== 'awk'))
    ) {
      if (canRepeat) atoms.push(`(?:${atoms.pop()})${operator}`);
      else if (escapes === 'sed') throw invalid('Invalid preceding regular expression');
    } else if (operator === '[') {
      const [source, size] = bracket(rest, escapes);
      atoms.push(source);
      length = size;
    } else if (operator === '.') atoms.push('.');
    else if (operator === '^' && (!isBasic || isAtStart)) atoms.push('^');
    else if (operator === '$' && (!isBasic || /^\$($|\\[|)])/.test(rest))) atoms.push('$');
    else if (token === '\\') throw invalid('Trailing backslash');
    else if (escaped) {
      atoms.push(escapeRegex(escaped[0]));
      length = escaped[1];
    } else if (/^\\[1-9]$/.test(token)) atoms.push(`(?:${token})`);
    else {
      const character = token.replace(/^\\(?=.)/s, '');
      const name = escapes === 'awk' && character === 'y' ? 'b' : character;
      atoms.push((token.startsWith('\\') && GNU_ESCAPES[name]) || escapeRegex(character));
    }
    at += length;
  }
  if (groups.length > 1) throw invalid('Unmatched ( or \\(');
  return groups.flat().join('');
}

/** What a match reports starts at this group, which stands for Perl's `\K`. */
const KEPT = 'kept';

const PERL_ESCAPES: Readonly<Record<string, string>> = {
  '\\A': '^',
  '\\K': `(?<${KEPT}>)`,
  '\\Z': '$',
  '\\e': '\\x1b',
  '\\h': '[ \\t]',
  '\\z': '$',
  '(?P<': '(?<',
};

/** The two agree but for a few spellings. What else differs, JavaScript refuses to compile. */
function translatePerl(pattern: string): string {
  const tokens =
    /\\Q.*?(?:\\E|$)|\\[pPx]\{[^}]*\}|\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|\(\?P<|\{\d+(?:,\d*)?\}|[{}\]]/gsu;
  const escape = (token: string, inClass: boolean): string => {
    if (token.startsWith('\\x{')) return `\\u${token.slice(2)}`;
    if (!/^\\\W$/u.test(token)) return PERL_ESCAPES[token] ?? token;
    return (inClass ? inBrackets : escapeRegex)(token.slice(1));
  };
  return pattern.replace(tokens, (token) => {
    if (token.startsWith('\\Q')) return escapeRegex(token.slice(2).replace(/\\E$/, ''));
    if (token.length === 1) return `\\${token}`;
    if (!token.startsWith('[')) return escape(token, false);
    const inner = token
      .slice(1, -1)
      .replace(/\[:(\w+):\]|\\x\{\w*\}|(?<=\\[wds])-|\\.|[[\]]/gsu, (part, name?: string) => {
        if (name) return CLASSES[name] ?? part;
        return part.length === 1 ? `\\${part}` : escape(part, true).replace(/^\[(.*)\]$/, '$1');
      });
    return `[${inner}]`;
  });
}

export function translate(pattern: string, dialect: Dialect, escapes: Escapes): string {
  if (dialect === 'fixed') return escapeRegex(pattern);
  if (dialect === 'perl') return translatePerl(pattern);
  return translatePosix(pattern, dialect === 'basic', escapes);
}

export interface Match {
  readonly start: number;
  readonly end: number;
  readonly groups: RegExpExecArray;
}

export class Regex {
  private readonly regex: RegExp;
  private readonly tester: RegExp;
  private readonly mayMatchLonger: boolean;
  private readonly longer = new Map<number, RegExp>();

  /** @param prefersLongest As POSIX does. JavaScript takes the first alternative that matches. */
  constructor(
    private readonly source: string,
    private readonly flags = '',
    prefersLongest = true,
  ) {
    const hasKept = source.includes(`(?<${KEPT}>)`);
    try {
      this.regex = new RegExp(source, `gsu${flags}${hasKept ? 'd' : ''}`);
    } catch (error) {
      const why = String(error).split(': ').at(-1);
      throw invalid(`The pattern is invalid, or not supported in this shell: ${why}`);
    }
    // Whether there is a match does not depend on a repetition at its start, which is costly to try.
    const shortened = source.replace(
      /^\(\?:(\.|\[(?:\\.|[^\]\\])*\])\)([+*])(?![?+*{])/,
      (_, atom: string, how) => (how === '+' ? atom : ''),
    );
    this.tester = new RegExp(shortened, `su${flags}`);
    const shape = source.replaceAll(GNU_ESCAPES.b ?? '', '').replace(/\\./g, '');
    this.mayMatchLonger = prefersLongest && /\||\)\)[*?{]/.test(shape);
  }

  get groupCount(): number {
    return (new RegExp(`${this.source}|`, 'u').exec('')?.length ?? 1) - 1;
  }

  test(text: string): boolean {
    return this.tester.test(text);
  }

  find(text: string, from = 0): Match | null {
    this.regex.lastIndex = from;
    let groups = this.regex.exec(text);
    if (!groups) return null;
    const { index } = groups;
    for (let next: RegExpExecArray | null = groups; next && this.mayMatchLonger;) {
      groups = next;
      next = this.longerThan(groups[0], index, text);
    }
    const start = groups.indices?.groups?.[KEPT]?.[0] ?? index;
    return { start, end: index + groups[0].length, groups };
  }

  /** Every match from left to right. An empty one does not count where another has just ended. */
  *findAll(text: string): Generator<Match> {
    for (let from = 0, last = -1; from <= text.length;) {
      const match = this.find(text, from);
      if (!match) return;
      const isEmpty = match.groups[0] === '';
      if (!isEmpty || match.end !== last) yield match;
      last = match.end;
      from = match.end + (isEmpty ? ((text.codePointAt(match.end) ?? 0) > 0xffff ? 2 : 1) : 0);
    }
  }

  /** Searches a text that starts just before the match, so that a length can be asked for. */
  private longerThan(found: string, index: number, text: string): RegExpExecArray | null {
    if (index + found.length === text.length) return null;
    const before = Array.from(text.slice(Math.max(0, index - 2), index)).at(-1) ?? '';
    const length = Array.from(before + found).length + 1;
    const regex =
      this.longer.get(length) ??
      new RegExp(`(?:${this.source})(?<=[^]{${length}})`, `ysu${this.flags}`);
    this.longer.set(length, regex);
    regex.lastIndex = before.length;
    return regex.exec(text.slice(index - before.length));
  }
}

/** A shell pattern, as `--include` and the like take it, in which `*` matches a slash too. */
export function wildcard(pattern: string): RegExp {
  let source = '';
  for (let at = 0; at < pattern.length;) {
    const rest = pattern.slice(at);
    const [token = ''] = /^(\[[!^]?\]?[^\]]*\]|\\?.)/su.exec(rest) ?? [];
    const [piece, length] =
      token.length > 2 && token.startsWith('[')
        ? bracket(rest.replace(/^\[!/, '[^'), 'grep')
        : [
            { '*': '.*', '?': '.' }[token] ?? escapeRegex(token.replace(/^\\(?=.)/s, '')),
            token.length,
          ];
    source += piece;
    at += length;
  }
  return new RegExp(`^${source}$`, 'su');
}

/**
 * Texts of which every match holds at least one, or `null` if none are known. It reads the syntax
 * that JavaScript and ripgrep share, and looks only at plain ASCII outside any group.
 */
export function requiredTexts(source: string): string[] | null {
  if (/\(\?[a-zA-Z-]/.test(source)) return null;
  const tokens =
    source.match(
      /\\[pPxuUb]\{[^}]*\}|\\[pPxuUck]\w*|\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|\{[^}]*\}|./gs,
    ) ?? [];
  const branches = [['']];
  let depth = 0;
  for (const [index, token] of tokens.entries()) {
    const runs = branches.at(-1) ?? [];
    // ripgrep's classes nest, so this one may not end where it seems to.
    if (/^\[.*\[(?!:)/s.test(token.replace(/\\./gs, ''))) return null;
    if (token === '|' && depth === 0) {
      branches.push(['']);
      continue;
    }
    depth += Number(token === '(') - Number(token === ')');
    const isText =
      depth === 0 && /^(\\[^\w<>]|[^\\^$.*+?()[\]{}|])$/.test(token) && /^[ -~]+$/.test(token);
    if (isText && !/^[*+?{]/.test(tokens[index + 1] ?? ''))
      runs.push(`${runs.pop()}${token.at(-1)}`);
    else runs.push('');
  }
  const longest = branches.map((runs) => runs.reduce((a, b) => (b.length > a.length ? b : a)));
  return longest.includes('') ? null : longest;
}
