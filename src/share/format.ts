// The bytes of a session file, which a link holds in base64url. `docs/storage.md` lays them out.
// A stored format: add to it, never change it.
import { z } from 'zod';
import { jsonIn } from '../base/parsing';
import { concatBytes } from '../base/bytes';
import type { Bytes } from '../base/hash';
import { chunksOf } from '../base/streams';
import { entrySchema } from '../fs/records';
import { originSchema } from '../store/catalog';
import { sessionEventSchema } from '../session/events';
import type { SharedSession } from './timeline';

/** Raised whenever an older build would misread what is written. */
const SHARE_VERSION = 1;

const MB = 1024 * 1024;
/** The reader holds all of it in memory, and may be a phone. */
export const MAX_INFLATED_BYTES = 200 * MB;
/** Parsed, JSON takes many times its own size. */
const MAX_MANIFEST_BYTES = 40 * MB;

const MAGIC = new TextEncoder().encode('SLRK');
const LENGTH_BYTES = 4;
const HEADER_BYTES = MAGIC.length + 1 + LENGTH_BYTES;
/** Deflate inflates at most a thousandfold, so this much at a time overshoots the limit by little. */
const SLICE_BYTES = 16 * 1024;

const placingsSchema = z.array(z.tuple([z.string(), entrySchema.nullable()]));

const stepSchema = z.object({ event: sessionEventSchema, files: placingsSchema });

const anyStepSchema = z.object({
  event: z.looseObject({ type: z.string(), id: z.unknown() }),
  files: placingsSchema,
});

/**
 * A link may have a `checkpoint` event before a turn's first change. Its files are those that the
 * turn began on, and an event that cites it cites the one before.
 */
function withoutCheckpoints(steps: z.infer<typeof anyStepSchema>[]): unknown[] {
  const kept: typeof steps = [];
  const standIns = new Map<unknown, unknown>();
  let opening: (typeof steps)[number] | undefined;
  for (const step of steps) {
    const { event, files } = step;
    if (event.type === 'checkpoint') {
      if (opening) opening.files = [...opening.files, ...files];
      standIns.set(event.id, kept.at(-1)?.event.id);
      continue;
    }
    if (event.type === 'user-message' || event.type === 'job-report') opening = step;
    for (const field of ['parent', 'through']) {
      if (standIns.has(event[field])) event[field] = standIns.get(event[field]);
    }
    kept.push(step);
  }
  return kept;
}

const manifestSchema = z.object({
  name: z.string(),
  scope: z.enum(['full', 'changes']),
  scripted: z.boolean(),
  origin: originSchema.optional(),
  leftOut: z.object({ count: z.int().nonnegative(), paths: z.array(z.string()) }).optional(),
  start: placingsSchema,
  steps: z.array(anyStepSchema).transform(withoutCheckpoints).pipe(z.array(stepSchema)),
  later: placingsSchema,
  /** The key and the size of each content that follows, in order. */
  contents: z.array(z.tuple([z.string(), z.int().nonnegative()])),
});

/** In place of its hash, each file has a short key into `contents`. */
export interface SessionFile {
  readonly session: SharedSession;
  readonly contents: ReadonlyMap<string, Bytes>;
}

const PROBLEMS = {
  foreign: 'This is not a Sandlark session. Check that you have the right link or file.',
  cut: 'This session is cut short: its end is missing. Chat apps cut long links, so ask the sender for the session file.',
  corrupt:
    'This session is corrupt: it was altered on the way. Ask the sender for a new link, or for the session file.',
  newer:
    'This session was made by a newer version of Sandlark. Reload to update, or open it where the sender made it.',
  oversized: `This session is too large to open: the limit is ${MAX_INFLATED_BYTES / MB} MB unpacked, with 50,000 files. Ask the sender to share the changes only.`,
};

export class UnreadableSession extends Error {
  override readonly name = 'UnreadableSession';

  constructor(readonly problem: keyof typeof PROBLEMS) {
    super(PROBLEMS[problem]);
  }
}

export function tooLargeToShare(): Error {
  return new Error(
    `This is too large to share: the limit is ${MAX_INFLATED_BYTES / MB} MB, with 50,000 files. Share the changes only, or export a zip.`,
  );
}

export async function writeSessionFile({ session, contents }: SessionFile): Promise<Blob> {
  const sizes = [...contents].map(([key, bytes]) => [key, bytes.length]);
  const manifest = new Blob([JSON.stringify({ ...session, contents: sizes })]);
  const body = new Blob([lengthBytes(manifest.size), manifest, ...contents.values()]);
  if (manifest.size > MAX_MANIFEST_BYTES || body.size > MAX_INFLATED_BYTES) throw tooLargeToShare();
  const packed = await new Response(
    body.stream().pipeThrough(new CompressionStream('gzip')),
  ).blob();
  return new Blob([MAGIC, Uint8Array.of(SHARE_VERSION), lengthBytes(packed.size), packed]);
}

/** Checks the form alone. What the session says is still a stranger's word. */
export async function readSessionFile(file: Blob): Promise<SessionFile> {
  const body = await inflate(await packedPartOf(file));
  if (body.length < LENGTH_BYTES) throw new UnreadableSession('corrupt');
  let offset = LENGTH_BYTES + lengthAt(body, 0);
  if (offset > LENGTH_BYTES + MAX_MANIFEST_BYTES) throw new UnreadableSession('oversized');
  const { contents: sizes, ...session } = parseManifest(body.subarray(LENGTH_BYTES, offset));

  const contents = new Map<string, Bytes>();
  for (const [key, size] of sizes) contents.set(key, body.slice(offset, (offset += size)));
  if (offset !== body.length) throw new UnreadableSession('corrupt');
  return { session, contents };
}

async function packedPartOf(file: Blob): Promise<Blob> {
  const header = new Uint8Array(await file.slice(0, HEADER_BYTES).arrayBuffer());
  if (header.subarray(0, MAGIC.length).some((byte, index) => byte !== MAGIC[index])) {
    throw new UnreadableSession('foreign');
  }
  if ((header[MAGIC.length] ?? 0) > SHARE_VERSION) throw new UnreadableSession('newer');
  if (header.length < HEADER_BYTES) throw new UnreadableSession('cut');
  const end = HEADER_BYTES + lengthAt(header, MAGIC.length + 1);
  if (file.size < end) throw new UnreadableSession('cut');
  return file.slice(HEADER_BYTES, end);
}

/** Stops at the limit, whatever size the data claims. Gzip's checksum finds any damage. */
async function inflate(packed: Blob): Promise<Bytes> {
  if (packed.size > MAX_INFLATED_BYTES) throw new UnreadableSession('oversized');
  const bytes = new Uint8Array(await packed.arrayBuffer());
  let offset = 0;
  const slices = new ReadableStream<BufferSource>({
    pull(controller) {
      controller.enqueue(bytes.subarray(offset, (offset += SLICE_BYTES)));
      if (offset >= bytes.length) controller.close();
    },
  });
  return collect(slices.pipeThrough(new DecompressionStream('gzip'))).catch((error: unknown) => {
    throw error instanceof UnreadableSession ? error : new UnreadableSession('corrupt');
  });
}

/** All of a stream, unless it is more than any session may be. */
export async function collect(stream: ReadableStream<Uint8Array>): Promise<Bytes> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunksOf(stream)) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MAX_INFLATED_BYTES) throw new UnreadableSession('oversized');
  }
  return concatBytes(chunks);
}

function parseManifest(bytes: Bytes): z.infer<typeof manifestSchema> {
  const { data, error } = manifestSchema.safeParse(jsonIn(new TextDecoder().decode(bytes)));
  if (data) return data;
  // It arrived whole, so a kind of event that this build has never heard of is a later build's.
  const isNewer = error.issues.every(
    ({ code, path }) =>
      path.includes('event') && (code === 'invalid_union' || code === 'invalid_value'),
  );
  throw new UnreadableSession(isNewer ? 'newer' : 'corrupt');
}

function lengthBytes(length: number): ArrayBuffer {
  const view = new DataView(new ArrayBuffer(LENGTH_BYTES));
  view.setUint32(0, length);
  return view.buffer;
}

function lengthAt(bytes: Bytes, offset: number): number {
  return new DataView(bytes.buffer, bytes.byteOffset).getUint32(offset);
}
