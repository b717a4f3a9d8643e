import type { Chunk } from '@codemirror/merge';
import type { Text } from '@codemirror/state';
import type { Hunk } from '../../fs/merge';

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
