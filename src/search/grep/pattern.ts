import { RegExpParser, visitRegExpAST, type AST } from '@eslint-community/regexpp';
import { messageOf } from '../../base/errors';
import { escapePattern, forUnicode, fromRipgrep } from './dialect';

const ANY_CASE = '(?i)';
const NON_ASCII = /[\u0080-\uffff]/;

export interface PatternQuery {
  readonly pattern: string;
  readonly literal: boolean;
  readonly ignoreCase: boolean;
}

type LineMatcher = (line: string) => readonly [from: number, to: number] | null;

export interface Pattern {
  /** Run over a whole text, it stops in every line that can match. */
  readonly candidates: RegExp | null;
  /** Tells whether a line matches, sooner than `find` tells where. */
  readonly test: LineMatcher;
  readonly find: LineMatcher;
}

export async function compile({ pattern, literal, ignoreCase }: PatternQuery): Promise<Pattern> {
  if (!literal && pattern.startsWith(ANY_CASE)) {
    return compile({ pattern: pattern.slice(ANY_CASE.length), literal, ignoreCase: true });
  }
  const source = literal ? escapePattern(pattern) : fromRipgrep(pattern);
  const caseFlag = ignoreCase ? 'i' : '';
  const unicode = /\\[pu]\{/i.test(source) && !literal;
  const { regex, syntax } = parse(source, `s${caseFlag}`, unicode);

  const literals = requiredLiterals(syntax.alternatives);
  if (literals?.every((text) => text.includes('\n'))) {
    throw new Error(
      'A pattern is matched against one line at a time, so it cannot hold a newline.',
    );
  }
  const linear = mayExplode(syntax) ? await linearMatcher(source, ignoreCase) : null;
  const core = parse(coreOf(syntax), `s${caseFlag}`, unicode);
  return {
    candidates: literals && new RegExp(literals.map(escapePattern).join('|'), `g${caseFlag}`),
    test: linear ?? nativeMatcher(core.regex, forUnicode(core.syntax)),
    find: linear ?? nativeMatcher(regex, forUnicode(syntax)),
  };
}

function parse(
  source: string,
  flags: string,
  unicode: boolean,
): { regex: RegExp; syntax: AST.Pattern } {
  try {
    return {
      regex: new RegExp(source, unicode ? `${flags}u` : flags),
      syntax: new RegExpParser().parsePattern(source, 0, source.length, { unicode }),
    };
  } catch (cause) {
    throw new Error(`${messageOf(cause)}. Mend the pattern, or set literal to true.`, { cause });
  }
}

/** Unicode classes are slow, so they are used only on the lines where they can differ. */
function nativeMatcher(ascii: RegExp, unicodeSource: string): LineMatcher {
  let unicode = ascii;
  try {
    unicode = new RegExp(unicodeSource, `${ascii.flags.replace('u', '')}u`);
  } catch {
    // A pattern such as `[\w-.]` has no Unicode form.
  }
  return (line) => {
    const match = (NON_ASCII.test(line) ? unicode : ascii).exec(line);
    return match && [match.index, match.index + match[0].length];
  };
}

/** Whether a repetition holds a choice, which backtracking can take exponential time to try. */
function mayExplode(syntax: AST.Pattern): boolean {
  let loops = 0;
  let explodes = false;
  visitRegExpAST(syntax, {
    onQuantifierEnter({ min, max }) {
      explodes ||= loops > 0 && min < max;
      if (max > 1) loops++;
    },
    onQuantifierLeave({ max }) {
      if (max > 1) loops--;
    },
    onAlternativeEnter({ parent }) {
      explodes ||= loops > 0 && parent.alternatives.length > 1;
    },
  });
  return explodes;
}

/** RE2 is slower on most patterns and never slow on any. It has no back-references or look-around. */
async function linearMatcher(source: string, ignoreCase: boolean): Promise<LineMatcher | null> {
  const { RE2JS } = await import('re2js');
  try {
    const regex = RE2JS.compile(source, ignoreCase ? RE2JS.CASE_INSENSITIVE : 0);
    return (line) => {
      const matcher = regex.matcher(line);
      return matcher.find() ? [matcher.start(), matcher.end()] : null;
    };
  } catch {
    return null;
  }
}

/**
 * A pattern that matches the same lines, with the repetition at each end cut to its minimum: a line
 * holds `\w+Error.*` just when it holds `\wError`. A leading loop is tried from every character and
 * hides the literal behind it from the engine, so this is many times quicker on a long line.
 */
function coreOf({ alternatives }: AST.Pattern): string {
  return alternatives
    .map(({ elements }) =>
      elements
        .map((element, index) =>
          index === 0 || index === elements.length - 1 ? fewestOf(element) : element.raw,
        )
        .join(''),
    )
    .join('|');
}

/** A group is left alone, since a back-reference may depend on what it took. */
function fewestOf(element: AST.Element): string {
  if (element.type !== 'Quantifier' || !element.element.type.startsWith('Character')) {
    return element.raw;
  }
  return `${element.element.raw}{${element.min}}`;
}

/**
 * Texts of which every match holds at least one, or `null` if none are known. Finding these first
 * spares the engine from trying a pattern such as `\w+Error\(` at every letter of a project.
 */
function requiredLiterals(alternatives: readonly AST.Alternative[]): string[] | null {
  const each = alternatives.map(({ elements }) => bestIn(elements));
  return each.every((literals) => literals !== null) ? each.flat() : null;
}

function bestIn(elements: readonly AST.Element[]): string[] | null {
  const choices: string[][] = [];
  let run = '';
  for (const element of elements) {
    if (element.type === 'Character') {
      run += String.fromCodePoint(element.value);
      continue;
    }
    choices.push([run]);
    run = '';
    const inner = within(element);
    if (inner) choices.push(inner);
  }
  const best = choices.reduce((a, b) => (shortestOf(b) > shortestOf(a) ? b : a), [run]);
  return shortestOf(best) > 0 ? best : null;
}

function within(element: AST.Element): string[] | null {
  if (element.type === 'Quantifier') return element.min > 0 ? bestIn([element.element]) : null;
  // A group such as `(?i:…)` matches more than it spells.
  const isPlain =
    element.type === 'CapturingGroup' || (element.type === 'Group' && !element.modifiers);
  return isPlain ? requiredLiterals(element.alternatives) : null;
}

function shortestOf(literals: readonly string[]): number {
  return Math.min(...literals.map(({ length }) => length));
}
