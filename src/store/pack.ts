// A pack is file contents, end to end, stored as one value.
import { concatBytes } from '@noble/hashes/utils.js';
import { z } from 'zod';
import type { Bytes, Hash } from '../base/hash';

/** One value a file makes IndexedDB slow to fill and reopen; one value for all, slow to change. */
const PACK_BYTES = 8 * 1024 * 1024;
/** A `Blob` gets a file of its own, which takes longer than all the rest of a small save. */
const INLINE_BYTES = 60 * 1024;

export const packSchema = z.union([z.instanceof(Blob), z.instanceof(ArrayBuffer)]);

export type Pack = z.infer<typeof packSchema>;

export interface Location {
  readonly hash: Hash;
  readonly pack: string;
  readonly offset: number;
  readonly size: number;
}

export function sizeOf(pack: Pack): number {
  return pack instanceof Blob ? pack.size : pack.byteLength;
}

export function bufferOf(pack: Pack): Promise<ArrayBuffer> {
  return pack instanceof Blob ? pack.arrayBuffer() : Promise.resolve(pack);
}

/** Lays contents out in new packs, in the order given. */
export function pack(contents: readonly (readonly [Hash, Bytes])[]): {
  packs: [id: string, pack: Pack][];
  locations: Location[];
} {
  const groups: { readonly id: string; readonly parts: Bytes[]; size: number }[] = [];
  const locations = contents.map(([hash, bytes]): Location => {
    let last = groups.at(-1);
    if (!last || last.size + bytes.length > PACK_BYTES) {
      groups.push((last = { id: crypto.randomUUID(), parts: [], size: 0 }));
    }
    const offset = last.size;
    last.parts.push(bytes);
    last.size += bytes.length;
    return { hash, pack: last.id, offset, size: bytes.length };
  });
  const packs = groups.map(({ id, parts, size }): [string, Pack] => [
    id,
    size > INLINE_BYTES ? new Blob(parts) : concatBytes(...parts).buffer,
  ]);
  return { packs, locations };
}
