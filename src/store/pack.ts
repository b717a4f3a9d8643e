// A pack is file contents, end to end, stored as one value. A new version of a large file is stored
// as what lies between the start and the end that it shares with the version before.
import { concatBytes } from '@noble/hashes/utils.js';
import { z } from 'zod';
import type { Bytes } from '../base/hash';

/** One value a file makes IndexedDB slow to fill and reopen; one value for all, slow to change. */
const PACK_BYTES = 8 * 1024 * 1024;
/** A `Blob` gets a file of its own, which takes longer than all the rest of a small save. */
const INLINE_BYTES = 60 * 1024;
/** Where less is shared a content is stored whole, since that is quicker to read. */
export const MIN_SHARED_BYTES = 8 * 1024;

export const packSchema = z.union([z.instanceof(Blob), z.instanceof(ArrayBuffer)]);

export const locationSchema = z.object({
  hash: z.string(),
  pack: z.string(),
  offset: z.number(),
  size: z.number(),
  /** The content whose first `head` and last `tail` bytes stand around those in the pack. */
  base: z.object({ hash: z.string(), head: z.number(), tail: z.number() }).optional(),
});

export type Pack = z.infer<typeof packSchema>;
export type Location = Readonly<z.infer<typeof locationSchema>>;

/** What goes into a pack for one content. */
export interface Piece extends Pick<Location, 'hash' | 'base'> {
  readonly bytes: Bytes;
}

export function sizeOf(pack: Pack): number {
  return pack instanceof Blob ? pack.size : pack.byteLength;
}

export function bufferOf(pack: Pack): Promise<ArrayBuffer> {
  return pack instanceof Blob ? pack.arrayBuffer() : Promise.resolve(pack);
}

/** Lays pieces out in new packs, in the order given. */
export function pack(pieces: readonly Piece[]): {
  packs: [id: string, pack: Pack][];
  locations: Location[];
} {
  const groups: { readonly id: string; readonly parts: Bytes[]; size: number }[] = [];
  const locations = pieces.map(({ hash, bytes, base }): Location => {
    let last = groups.at(-1);
    if (!last || last.size + bytes.length > PACK_BYTES) {
      groups.push((last = { id: crypto.randomUUID(), parts: [], size: 0 }));
    }
    const offset = last.size;
    append(last.parts, bytes);
    last.size += bytes.length;
    return { hash, pack: last.id, offset, size: bytes.length, ...(base && { base }) };
  });
  const packs = groups.map(({ id, parts, size }): [string, Pack] => [
    id,
    size > INLINE_BYTES ? new Blob(parts) : concatBytes(...parts).buffer,
  ]);
  return { packs, locations };
}

/** An import's files lie side by side in memory, and a `Blob` is quicker to make of a few long parts. */
function append(parts: Bytes[], bytes: Bytes): void {
  const last = parts.at(-1);
  if (last?.buffer === bytes.buffer && last.byteOffset + last.length === bytes.byteOffset) {
    parts[parts.length - 1] = new Uint8Array(
      last.buffer,
      last.byteOffset,
      last.length + bytes.length,
    );
  } else parts.push(bytes);
}

/** A whole content as its difference from another, if they share enough to be worth a link. */
export function against(whole: Piece, base: Piece): Piece {
  const [now, old] = [whole.bytes, base.bytes];
  const most = Math.min(now.length, old.length);
  let [head, tail] = [0, 0];
  while (head < most && now[head] === old[head]) head++;
  while (head + tail < most && now[now.length - 1 - tail] === old[old.length - 1 - tail]) tail++;
  if (head + tail < MIN_SHARED_BYTES) return whole;
  const bytes = now.subarray(head, now.length - tail);
  return { hash: whole.hash, bytes, base: { hash: base.hash, head, tail } };
}

export function lengthOf({ size, base }: Location): number {
  return size + (base ? base.head + base.tail : 0);
}

/**
 * Puts a content together from its own piece, then its base's, and so on down to a whole one. Each
 * byte is copied once, however long the chain.
 */
export function assemble(chain: readonly Piece[]): Bytes {
  const lengths = chain.map(({ bytes, base }) => bytes.length + (base ? base.head + base.tail : 0));
  const result = new Uint8Array(lengths[0] ?? 0);
  /** What is still to be found: a range of the version in hand, and where in the result it goes. */
  let gaps = [{ from: 0, to: result.length, at: 0 }];

  for (const [index, { bytes, base }] of chain.entries()) {
    const head = base?.head ?? 0;
    const end = head + bytes.length;
    const tailShift = (lengths[index + 1] ?? 0) - (lengths[index] ?? 0);
    gaps = gaps.flatMap(({ from, to, at }) => {
      const [ownFrom, ownTo] = [Math.max(from, head), Math.min(to, end)];
      if (ownFrom < ownTo) {
        result.set(bytes.subarray(ownFrom - head, ownTo - head), at + ownFrom - from);
      }
      const tailFrom = Math.max(from, end);
      return [
        { from, to: Math.min(to, head), at },
        { from: tailFrom + tailShift, to: to + tailShift, at: at + tailFrom - from },
      ].filter((gap) => gap.from < gap.to);
    });
  }
  return result;
}
