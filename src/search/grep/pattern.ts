import { RegExpParser, visitRegExpAST, type AST } from '@eslint-community/regexpp';
import { messageOf } from '../../base/errors';
import { coreOf } from './core';
import { escapePattern, forUnicode, fromRipgrep } from './dialect';
import { requiredLiterals } from './literals';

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
