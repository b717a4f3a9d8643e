// What pip may ask of the page. A request names a project or one of its files and never an address,
// so it reaches only the index that the page is configured with, and the places which that names.
import { z } from 'zod';
import type { RegistryReply } from '../../npm/registry/protocol';

/** As PEP 503 normalises it, so it holds nothing that means something in a URL. */
const name = z
  .string()
  .max(200)
  .regex(/^[a-z\d]+(-[a-z\d]+)*$/);

/** Only the cache answers, and a listing has only the wheels that it holds. */
const isOffline = z.boolean().optional();

export const indexRequestSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('python-listing'), name, isOffline }),
  z.object({
    kind: z.enum(['python-wheel', 'python-metadata']),
    name,
    filename: z.string(),
    isOffline,
  }),
]);
export type IndexRequest = z.infer<typeof indexRequestSchema>;

/** A listing is the JSON of an array of these. */
export interface ListedFile {
  readonly filename: string;
  readonly sha256?: string;
  readonly requiresPython?: string;
  readonly isYanked: boolean;
  /** The index serves the wheel's metadata apart (PEP 658), which spares a download. */
  readonly hasMetadata: boolean;
}

export type IndexChannel = (request: IndexRequest) => Promise<RegistryReply>;

/** What is told to the user as it is. Any other error is a fault of the runtime's. */
export class PipError extends Error {}

export function normalName(written: string): string {
  return written.toLowerCase().replace(/[-_.]+/g, '-');
}
