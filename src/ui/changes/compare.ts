import { diffLines } from 'diff';
import type { Change } from '../../fs/change-set';
import { decodeText, type TextFile } from '../../fs/text';
import type { Entry } from '../../fs/tree';
import type { Commands } from '../../protocol/protocol';
import { sizesOf, textDiffOf, type TextDiff } from './describe-change';

/** Both sides are decoded and compared on the page's thread. */
const MAX_COMPARED_BYTES = 5_000_000;

/** Counting grows with the square of the changed lines. Past this, no counts are shown. */
const MAX_COUNTED_LINES = 1500;

export interface LineCounts {
  readonly added: number;
  readonly removed: number;
}

export type Comparison =
  | ({ readonly kind: 'text'; readonly counts: LineCounts | null } & TextDiff)
  | { readonly kind: 'described'; readonly description: string };

export async function compare(
  change: Change,
  files: Pick<Commands, 'readContent'>,
): Promise<Comparison> {
  const sides = [change.before, change.after];
  if (sides.some((entry) => entry?.kind === 'file' && entry.size > MAX_COMPARED_BYTES)) {
    return { kind: 'described', description: `Too large to show as a diff: ${sizesOf(change)}` };
  }

  async function read(entry: Entry | null): Promise<TextFile | 'binary' | null> {
    if (entry?.kind !== 'file') return null;
    return decodeText(await files.readContent(entry.hash)) ?? 'binary';
  }

  const [before, after] = await Promise.all([read(change.before), read(change.after)]);
  if (before === 'binary' || after === 'binary') {
    return { kind: 'described', description: `Binary content: ${sizesOf(change)}` };
  }
  const diff = textDiffOf(before, after);
  return { kind: 'text', ...diff, counts: countLines(diff) };
}

function countLines({ before, after }: TextDiff): LineCounts | null {
  // With one side empty the diff is trivial, however long the other is.
  const maxEditLength = before && after ? MAX_COUNTED_LINES : Infinity;
  const parts = diffLines(before, after, { maxEditLength });
  if (!parts) return null;
  const total = (side: keyof LineCounts): number =>
    parts.reduce((sum, part) => sum + (part[side] ? part.count : 0), 0);
  return { added: total('added'), removed: total('removed') };
}
