// The images of messages that are not sent yet, by a key that their tab holds.
import { createStore, del, delMany, entries, get, set } from 'idb-keyval';
import { z } from 'zod';
import { messageOf } from '../../base/errors';
import { imageSchema, type PastedImage } from '../../session/content/message';

/** Nothing tells a closed tab from one that will be back, so what it left is dropped after a week. */
const KEPT_MS = 7 * 24 * 60 * 60 * 1000;

/** A stored format: add to it, never change it. */
const keptSchema = z.object({ time: z.number(), images: z.array(imageSchema) });

const drafts = createStore('sandlark-drafts', 'images');

export async function keptImages(key: string): Promise<PastedImage[]> {
  return keptSchema.safeParse(await get(key, drafts)).data?.images ?? [];
}

export async function keepImages(key: string, images: readonly PastedImage[]): Promise<void> {
  const time = Date.now();
  if (images.length === 0) return del(key, drafts);
  await set(key, { time, images }, drafts).catch((cause: unknown) => {
    throw new Error(
      `The images could not be stored (${messageOf(cause)}). Send them before you reload.`,
      { cause },
    );
  });
  const isStale = (kept: unknown): boolean =>
    time - (keptSchema.safeParse(kept).data?.time ?? 0) > KEPT_MS;
  const stale = (await entries(drafts)).filter(([, kept]) => isStale(kept));
  await delMany(
    stale.map(([each]) => each),
    drafts,
  );
}
