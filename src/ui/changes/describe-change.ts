// Puts in words all that a diff of lines would not show.
import type { Change } from '../../fs/change-set';
import type { TextFile } from '../../fs/text';
import type { Entry } from '../../fs/tree';
import { formatEncoding, formatSize, reveal } from '../page/wording';

/** A change, or a removal and an addition of the same content joined into one. */
export interface ShownChange extends Change {
  readonly movedFrom?: string;
}

export type Verb = 'Added' | 'Deleted' | 'Changed' | 'Moved';

export function verbOf({ before, after, movedFrom }: ShownChange): Verb {
  if (movedFrom !== undefined) return 'Moved';
  if (!before) return 'Added';
  return after ? 'Changed' : 'Deleted';
}

export function joinMoves(changes: readonly Change[]): ShownChange[] {
  const removed = new Map<string, Change[]>();
  for (const change of changes) {
    const { before, after } = change;
    // Empty files are all alike, so two of them are no sign of a move.
    if (before?.kind !== 'file' || after || before.size === 0) continue;
    const alike = removed.get(before.hash) ?? [];
    alike.push(change);
    removed.set(before.hash, alike);
  }
  const joined = new Set<Change>();
  return changes
    .map((change): ShownChange => {
      const isNewFile = !change.before && change.after?.kind === 'file';
      const source = isNewFile ? removed.get(change.after.hash)?.shift() : undefined;
      if (!source) return change;
      joined.add(source);
      return { ...change, before: source.before, movedFrom: source.path };
    })
    .filter((change) => !joined.has(change));
}

export function changesContent({ before, after }: Change): boolean {
  const hashOf = (entry: Entry | null): string => (entry?.kind === 'file' ? entry.hash : '');
  return hashOf(before) !== hashOf(after);
}

/** Past this many diffs, the list of paths is the thing to see. */
const MAX_OPEN_DIFFS = 4;

/** The paths whose diffs start open. Of a deleted file among others, the name says enough. */
export function openAtFirst(rows: readonly Change[]): Set<string> {
  const telling = rows.filter((row) => changesContent(row) && (row.after ?? rows.length === 1));
  return new Set(telling.slice(0, MAX_OPEN_DIFFS).map(({ path }) => path));
}

/** What the entries alone tell: kinds, link targets and modes. */
export function entryNote({ before, after }: Change): string | null {
  if (before?.kind === 'file' && after?.kind === 'file') {
    if (before.mode === after.mode) return null;
    return `mode ${before.mode.toString(8)} → ${after.mode.toString(8)}`;
  }
  if (before && after) return `${describeEntry(before)} → ${describeEntry(after)}`;
  const only = before ?? after;
  const note = only && describeEntry(only);
  return note === 'file' ? null : note;
}

function describeEntry(entry: Entry): string {
  if (entry.kind === 'directory') return 'folder';
  if (entry.kind === 'symlink') return `link to ${reveal(entry.target)}`;
  if (entry.size === 0) return 'empty file';
  return entry.mode & 0o111 ? 'executable file' : 'file';
}

/** "3 bytes → 1.2 KB", or the one size where there is one file. */
export function sizesOf({ before, after }: Change): string {
  return [before, after]
    .flatMap((entry) => (entry?.kind === 'file' ? formatSize(entry.size) : []))
    .join(' → ');
}

export interface TextDiff {
  /** Both sides as they are shown, with hidden characters spelled out. */
  readonly before: string;
  readonly after: string;
  readonly notes: readonly string[];
}

export const LAST_BREAK_NOTE = 'The line break at the end is';

/** `null` stands for a side on which there is no file. */
export function textDiffOf(before: TextFile | null, after: TextFile | null): TextDiff {
  const notes: string[] = [];
  if (before && after && formatEncoding(before) !== formatEncoding(after)) {
    notes.push(`Encoding: ${formatEncoding(before)} → ${formatEncoding(after)}`);
  }

  const [was, is] = [before?.text ?? '', after?.text ?? ''];
  const [oldEndings, newEndings] = [endingsOf(was), endingsOf(is)];
  const endingsChange = oldEndings && newEndings && oldEndings !== newEndings;
  if (endingsChange) notes.push(`Line endings: ${oldEndings} → ${newEndings}`);
  if (was && is && was.endsWith('\n') !== is.endsWith('\n')) {
    notes.push(`${LAST_BREAK_NOTE} ${is.endsWith('\n') ? 'added' : 'removed'}`);
  }

  const isMarked = marksReturns(was, is);
  const show = (text: string): string =>
    reveal(isMarked ? text : text.replaceAll('\r\n', '\n'), '\n\t');
  return { before: show(was), after: show(is), notes };
}

/** Where every line ends alike, a mark on each would only be noise. */
export function marksReturns(before: string, after: string): boolean {
  return endingsOf(`${before} ${after}`) === 'mixed';
}

function endingsOf(text: string): 'LF' | 'CRLF' | 'mixed' | null {
  const hasBareFeed = /(?<!\r)\n/.test(text);
  if (text.includes('\r\n')) return hasBareFeed ? 'mixed' : 'CRLF';
  return hasBareFeed ? 'LF' : null;
}
