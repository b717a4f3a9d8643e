// What an import found out about the git that made the checkout. That git's global settings and its
// filter programs do not come along, so what they did is noted in `.git`.
import { z } from 'zod';
import { fatal } from '../errors';
import type { GitFolder } from '../store/folder';

export const ORIGIN_FILE = 'sandlark.json';

const originSchema = z.object({
  /** What `core.autocrlf` must have been, where the repository's config does not set it. */
  autocrlf: z.union([z.boolean(), z.literal('input')]),
  /** Clean files that were converted in a way that cannot be repeated here, and the blob of each. */
  converted: z.array(z.object({ path: z.string(), hash: z.string(), oid: z.string() })),
});

export type Origin = z.infer<typeof originSchema>;

export const PLAIN_ORIGIN: Origin = { autocrlf: false, converted: [] };

export async function readOrigin(folder: GitFolder): Promise<Origin> {
  const text = await folder.text(ORIGIN_FILE);
  try {
    return text === undefined ? PLAIN_ORIGIN : originSchema.parse(JSON.parse(text));
  } catch {
    throw fatal(`.git/${ORIGIN_FILE} is damaged. Delete it, and import the project again.`);
  }
}

export function writeOrigin(folder: GitFolder, origin: Origin): void {
  if (!origin.autocrlf && origin.converted.length === 0) folder.delete(ORIGIN_FILE);
  else folder.write(ORIGIN_FILE, `${JSON.stringify(origin, null, 2)}\n`);
}
