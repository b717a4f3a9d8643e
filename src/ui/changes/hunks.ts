import type { Chunk } from '@codemirror/merge';
import type { Text } from '@codemirror/state';
import type { Hunk } from '../../fs/merge';
import type { Lines } from './comment-places';

/** A chunk in lines, which a file shares with its diff, whatever characters the diff spells out. */
export function hunkOf(chunk: Chunk, before: Text, after: Text): Hunk {
  // A chunk that takes in the last line ends one past the text.
  const lineAt = (text: Text, position: number): number =>
    position > text.length ? text.lines : text.lineAt(position).number - 1;
  return {
    before: [lineAt(before, chunk.fromA), lineAt(before, chunk.toA)],
    after: [lineAt(after, chunk.fromB), lineAt(after, chunk.toB)],
  };
}

/** The lines that a hunk brings, or else those that it removes. */
export function linesOf(hunk: Hunk): Lines {
  const side = hunk.after[0] < hunk.after[1] ? 'after' : 'before';
  return { side, first: hunk[side][0] + 1, last: hunk[side][1] };
}

/** Lines of the earlier side as lines of the later one, unless a hunk changes them. */
export function asTheyStand(lines: Lines, hunks: readonly Hunk[]): Lines {
  const { first, last } = lines;
  const { before, after } = hunks.findLast((hunk) => hunk.before[0] < last) ?? {
    before: [0, 0],
    after: [0, 0],
  };
  if (before[1] >= first) return lines;
  const shift = after[1] - before[1];
  return { side: 'after', first: first + shift, last: last + shift };
}
