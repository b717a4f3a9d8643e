// All the work of a diff, which is done in a worker: decoding, spelling out, and finding the changes.
import { diff } from '@codemirror/merge';
import { diffLines } from 'diff';
import { decodeText } from '../../fs/text';
import { counted } from '../page/wording';
import { textDiffOf, type TextDiff } from './describe-change';
import { spellingOf, type Spelling } from './spelling';

/** For finding the changed lines. Past it, all from the first to the last are marked. */
const LINES_LIMIT_MS = 1000;
/** For finding the changed words in those lines. Past it, the lines are marked whole. */
const WORDS_LIMIT_MS = 300;

/** The editor draws only the new lines that are in view, but every removed line of a hunk. */
const MAX_REMOVED_LINES = 10_000;
const MAX_REMOVED_LENGTH = 1_000_000;

export interface LineCounts {
  readonly added: number;
  readonly removed: number;
}

/** Characters of the earlier text (A) that give way to characters of the later (B). */
export interface Span {
  readonly fromA: number;
  readonly toA: number;
  readonly fromB: number;
  readonly toB: number;
}

export interface TextComparison extends TextDiff {
  readonly kind: 'text';
  readonly spans: readonly Span[];
  /** `null` if the time ran out. */
  readonly counts: LineCounts | null;
  /** `null` if an edit of the later text could not be written back exactly. */
  readonly spelling: Spelling | null;
}

export type Comparison =
  TextComparison | { readonly kind: 'described'; readonly description: string };

export interface Contents {
  /** `null` stands for a side on which there is no file. */
  readonly before: Uint8Array | null;
  readonly after: Uint8Array | null;
  /** Their sizes, in words. */
  readonly sizes: string;
}

export function compare(contents: Contents, limitMs = LINES_LIMIT_MS): Comparison {
  const { sizes } = contents;
  const [was, is] = [contents.before, contents.after].map((bytes) => bytes && decodeText(bytes));
  if ((contents.before && !was) || (contents.after && !is)) {
    return { kind: 'described', description: `Binary content: ${sizes}` };
  }
  const shown = textDiffOf(was ?? null, is ?? null);
  const { before, after } = shown;
  const spelling = is ? spellingOf(was ?? null, is) : null;
  if (!before || !after) {
    const counts = { added: countLines(after), removed: countLines(before) };
    return { kind: 'text', ...shown, spans: [], counts, spelling };
  }

  const exact = changedLines(before, after, limitMs);
  const hunks = exact ?? [differingMiddle(before, after)];
  const removed = hunks.map(({ fromA, toA }) => before.slice(fromA, toA)).join('');
  const added = hunks.map(({ fromB, toB }) => after.slice(fromB, toB)).join('');
  const counts = { added: countLines(added), removed: countLines(removed) };
  if (counts.removed > MAX_REMOVED_LINES || removed.length > MAX_REMOVED_LENGTH) {
    const summary = `${exact ? '' : 'Up to '}${counted(counts.removed, 'line')} removed and ${counts.added.toLocaleString('en')} added`;
    const description = [`Too many changes to show as a diff: ${sizes}`, summary, ...shown.notes];
    return { kind: 'described', description: description.join('. ') };
  }
  const spans = changedWords(before, after, hunks);
  return { kind: 'text', ...shown, spans, counts: exact && counts, spelling };
}

function changedLines(before: string, after: string, timeout: number): Span[] | null {
  const parts = diffLines(before, after, { timeout });
  if (!parts) return null;
  const hunks: Span[] = [];
  let [toA, toB] = [0, 0];
  let open: Span | undefined;
  for (const { added, removed, value } of parts) {
    const [fromA, fromB] = [toA, toB];
    if (!added) toA += value.length;
    if (!removed) toB += value.length;
    if (open && (added || removed)) hunks.pop();
    open = added || removed ? { fromA, fromB, ...open, toA, toB } : undefined;
    if (open) hunks.push(open);
  }
  return hunks;
}

/** The lines from the first that differs to the last. */
function differingMiddle(before: string, after: string): Span {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  const from = before.slice(0, head).lastIndexOf('\n') + 1;
  while (tail < shorter - from && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const end = before.indexOf('\n', before.length - tail);
  const kept = end < 0 ? 0 : before.length - end - 1;
  return { fromA: from, toA: before.length - kept, fromB: from, toB: after.length - kept };
}

function changedWords(before: string, after: string, hunks: readonly Span[]): Span[] {
  const deadline = performance.now() + WORDS_LIMIT_MS;
  return hunks.flatMap((hunk): Span[] => {
    const { fromA, toA, fromB, toB } = hunk;
    const timeout = deadline - performance.now();
    if (timeout <= 0) return [hunk];
    return diff(before.slice(fromA, toA), after.slice(fromB, toB), { timeout }).map((span) => ({
      fromA: fromA + span.fromA,
      toA: fromA + span.toA,
      fromB: fromB + span.fromB,
      toB: fromB + span.toB,
    }));
  });
}

function countLines(text: string): number {
  return text.split('\n').length - Number(text === '' || text.endsWith('\n'));
}
