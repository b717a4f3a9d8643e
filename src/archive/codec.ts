// The heavy part of reading and writing zips and git's packs, a batch at a time, in a form that a worker can run.
import { transfer } from 'comlink';
import { concatBytes } from '../base/bytes';
import { messageOf } from '../base/errors';
import type { Bytes } from '../base/hash';
import { hashed, type Content } from './content';
import { deflate, inflate, zlib, type Packed } from './deflate';

export const codec = {
  async inflateAll(batch: readonly (Packed & { readonly path: string })[]): Promise<Content[]> {
    const all = new Uint8Array(batch.reduce((sum, { size }) => sum + size, 0));
    let at = 0;
    const contents = batch.map(async (packed) => {
      const bytes = all.subarray(at, (at += packed.size));
      try {
        await inflate(packed, bytes);
        return await hashed(bytes);
      } catch (cause) {
        throw new Error(`${packed.path} (${messageOf(cause)})`, { cause });
      }
    });
    return transfer(await Promise.all(contents), [all.buffer]);
  },

  async deflateAll(batch: readonly { readonly data: Bytes }[]): Promise<Packed[]> {
    return movable(await Promise.all(batch.map(({ data }) => deflate(data))));
  },

  zlibAll(batch: readonly { readonly data: Bytes }[]): Promise<{ data: Bytes }[]> {
    return Promise.resolve(movable(batch.map(({ data }) => ({ data: zlib(data) }))));
  },
};

export type Codec = typeof codec;

/** The items with all their data in one buffer, which a message moves instead of copying. */
export function movable<Item extends { readonly data: Uint8Array }>(
  items: readonly Item[],
): (Item & { readonly data: Bytes })[] {
  const all = concatBytes(items.map(({ data }) => data));
  let at = 0;
  const views = items.map((item) => ({
    ...item,
    data: all.subarray(at, (at += item.data.length)),
  }));
  return transfer(views, [all.buffer]);
}
