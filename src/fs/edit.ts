import { lineIndexAt, splitLines, withoutLineNumbers, type Line } from './edit/lines';
import { exactMatches, tolerantMatches, type Match } from './edit/match';

export interface Edit {
  readonly old: string;
  readonly new: string;
  /** Replace every match, left to right. By default more than one match is an error. */
  readonly replaceAll?: boolean | undefined;
}

type EditError = 'empty-old' | 'no-change' | 'not-found' | 'ambiguous';

export type EditResult =
  | { readonly text: string }
  /** `lines` comes with `ambiguous`: the line of each match, from 1. */
  | { readonly error: EditError; readonly lines?: number[] };

/**
 * Replaces `old` with `new`, which takes the line ending and indentation in use at the match.
 * Nothing outside the match changes. Only slips of copying are forgiven, never a likeness.
 */
export function applyEdit(text: string, edit: Edit): EditResult {
  if (edit.old === '') return { error: 'empty-old' };
  if (edit.old === edit.new) return { error: 'no-change' };

  const lines = splitLines(text);
  let matches = findMatches(text, lines, edit.old, edit.new);
  const unnumbered = withoutLineNumbers(edit.old);
  if (matches.length === 0 && unnumbered !== edit.old) {
    matches = findMatches(text, lines, unnumbered, withoutLineNumbers(edit.new));
  }

  if (matches.length === 0) return { error: 'not-found' };
  if (matches.length > 1 && !edit.replaceAll) {
    return { error: 'ambiguous', lines: matches.map(({ start }) => lineIndexAt(lines, start) + 1) };
  }
  return { text: replace(text, lines, matches, /\r\n|\n|\r/.exec(edit.new)?.[0] ?? '\n') };
}

function findMatches(text: string, lines: Line[], old: string, replacement: string): Match[] {
  let matches = exactMatches(text, old, replacement);
  // What is exact in an LF file is exact in its CRLF twin, and wins there too.
  if (matches.length === 0 && lines.every(({ ending }) => ending !== '\n')) {
    matches = exactMatches(text, old.replace(/\r?\n/g, '\r\n'), replacement);
  }
  return matches.length > 0 ? matches : tolerantMatches(text, lines, old, replacement);
}

/** `defaultEnding` serves a text of one line, which has no ending of its own. */
function replace(text: string, lines: Line[], matches: Match[], defaultEnding: string): string {
  let result = '';
  let done = 0;
  for (const { start, end, replacement } of matches) {
    if (start < done) continue;
    const index = Math.min(lineIndexAt(lines, start), lines.length - 2);
    result += text.slice(done, start) + replacement().join(lines[index]?.ending ?? defaultEnding);
    done = end;
  }
  return result + text.slice(done);
}
