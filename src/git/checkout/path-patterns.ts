// The patterns that `.gitignore`, `.gitattributes` and a sparse checkout share. Each is asked about
// one path alone, because the three differ in what a match of a folder means for its files.
import { nameOf } from '../../fs/paths';

export type PathTest = (path: string, isFolder: boolean) => boolean;

/** One line of a `.gitignore`, or of a file like it. */
export interface Rule {
  /** The file's path from the root. */
  readonly source: string;
  readonly line: number;
  readonly written: string;
  readonly isNegated: boolean;
  readonly matches: PathTest;
}

const TOKEN =
  /(?<=^|\/)\*{2,}(?:\/|$)|\*+|\[[!^]?(?:\[:\w+:\]|\\.|[^\\])(?:\[:\w+:\]|\\.|[^\]\\])*\]|\\?./gsu;
const MEMBER = /\[:(\w+):\]|\\?(.)(?:-\\?(.))?/gsu;
const NEVER = '(?!)';
const CLASSES = new Map(
  Object.entries({
    alnum: 'a-zA-Z0-9',
    alpha: 'a-zA-Z',
    blank: ' \\t',
    cntrl: '\\0-\\x1f\\x7f',
    digit: '0-9',
    graph: '!-~',
    lower: 'a-z',
    print: ' -~',
    punct: '!-/:-@[-`{-~',
    space: ' \\t\\n\\r',
    upper: 'A-Z',
    xdigit: '0-9a-fA-F',
  }),
);

/** The rules of a file that speaks for `folder`, the last first, which is how they take effect. */
export function rulesIn(
  text: string,
  source: string,
  folder: string,
  ignoresCase: boolean,
): Rule[] {
  const rules = linesIn(text).flatMap((whole, index) => {
    const written = whole.replace(/(\\.)| +$/g, '$1');
    if (written === '' || written.startsWith('#')) return [];
    const isNegated = written.startsWith('!');
    const matches = pathTest(written.slice(isNegated ? 1 : 0), folder, ignoresCase);
    return { source, line: index + 1, written, isNegated, matches };
  });
  return rules.reverse();
}

export function linesIn(text: string): string[] {
  return text.replace(/^\ufeff/, '').split(/\r?\n/);
}

/** A test for paths below `folder`. A pattern with no slash before its end matches at any depth. */
export function pathTest(pattern: string, folder: string, ignoresCase: boolean): PathTest {
  const wantsFolder = pattern.endsWith('/');
  const glob = wantsFolder ? pattern.slice(0, -1) : pattern;
  const isAnchored = glob.includes('/');
  const source = glob.replace(/^\//, '').replace(TOKEN, translate);
  const regex = new RegExp(`^${source}$`, ignoresCase ? 'isu' : 'su');
  const start = folder ? folder.length + 1 : 0;
  return (path, isFolder) =>
    (isFolder || !wantsFolder) && regex.test(isAnchored ? path.slice(start) : nameOf(path));
}

function translate(token: string, at: number, glob: string): string {
  if (token.startsWith('*')) {
    if (token.endsWith('/')) return '(?:.*/)?';
    const isAllBelow = token.length > 1 && glob.slice(at - 1) === `/${token}`;
    return isAllBelow ? '.*' : '[^/]*';
  }
  if (token === '?') return '[^/]';
  if (token === '[' || token === '\\') return NEVER;
  if (!token.startsWith('[')) return literal(token.replace(/^\\/, ''));

  const [, negation, list = ''] = /^\[([!^](?=..))?(.*)\]$/s.exec(token) ?? [];
  const members = [...list.matchAll(MEMBER)].map(([, name, from = '', to = from]) =>
    name ? (CLASSES.get(name) ?? '') : `${literal(from)}-${literal(to < from ? from : to)}`,
  );
  return `(?!/)[${negation ? '^' : ''}${members.join('')}]`;
}

function literal(character: string): string {
  return `\\u{${(character.codePointAt(0) ?? 0).toString(16)}}`;
}
