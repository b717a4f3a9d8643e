// What npm may ask of the page. A request names a package and never an address, so the only place
// that it can reach is the registry that the page is configured with.
import { z } from 'zod';
import type { Bytes } from '../../../../base/hash';

/** npm's limit on a package's name. */
const MAX_NAME_LENGTH = 214;
/** semver's limit on a version. */
const MAX_VERSION_LENGTH = 256;

/** No part can start with a dot, and none can hold a character that means something in a URL. */
export function isPackageName(name: string): boolean {
  return name.length <= MAX_NAME_LENGTH && /^(@[\w~-][\w.~-]*\/)?[\w~-][\w.~-]*$/.test(name);
}

const name = z.string().refine(isPackageName);

/** `fresh` falls back on the cache, `cached` falls back on the network, `offline` has no fallback. */
const source = z.enum(['fresh', 'cached', 'offline']);

export const requestSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('packument'),
    name,
    source,
    /** Only the long form of a packument says when each version was published. */
    withTimes: z.boolean().optional(),
  }),
  z.object({
    kind: z.literal('tarball'),
    name,
    version: z
      .string()
      .max(MAX_VERSION_LENGTH)
      .regex(/^\d[\w.+-]*$/),
    integrity: z.string(),
    source,
  }),
]);

export type RegistryRequest = z.infer<typeof requestSchema>;
export type Source = RegistryRequest['source'];

/** A packument's JSON, or a gzipped tarball that matches its integrity. */
export type RegistryReply =
  | { readonly ok: true; readonly bytes: Bytes }
  | { readonly ok: false; readonly code: string; readonly message: string };

export type RegistryChannel = (request: RegistryRequest) => Promise<RegistryReply>;
