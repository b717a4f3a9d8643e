import { createTarDecoder, type ParsedTarEntry } from 'modern-tar';
import { messageOf } from '../base/errors';
import type { Bytes } from '../base/hash';
import { encodeText } from '../fs/text';
import { importItems, type Imported, type ImportOptions, type Incoming } from './import';
import { MAX_TOTAL_BYTES, refuse, Tally } from './limits';
import { Pace } from './pace';
import { dependenciesIn, normalPath } from './selection';

/** What is left out must still be inflated to get past it. */
const MAX_PASSED_BYTES = 4 * MAX_TOTAL_BYTES;

/** A `.git` at the root, or in a wrapping folder. */
const HISTORY = /^([^/]+\/)?\.git\//;

const NOTHING: Bytes = new Uint8Array();

/** A tar has no directory, so its limits are checked as it streams by. */
export async function importTar(
  file: File,
  isGzipped: boolean,
  options: ImportOptions = {},
): Promise<Imported> {
  let position = 0;
  const counted = file.stream().pipeThrough(
    new TransformStream<Bytes, Bytes>({
      transform(chunk, controller) {
        position += chunk.length;
        controller.enqueue(chunk);
      },
    }),
  );
  const tar = isGzipped ? counted.pipeThrough(new DecompressionStream('gzip')) : counted;
  const reader = tar.pipeThrough(createTarDecoder({ strict: true })).getReader();

  function damaged(cause: unknown): never {
    options.signal?.throwIfAborted();
    throw new Error(
      `${file.name} is not a tar archive, or is cut short (${messageOf(cause)}). Download or pack it again.`,
      { cause },
    );
  }

  const items: Incoming[] = [];
  const files = new Map<string, Incoming>();
  const tallies = { files: new Tally(), history: new Tally() };
  const pace = new Pace(options);
  let passed = 0;
  try {
    for (;;) {
      await pace.at(position, file.size);
      const { value: entry } = await reader.read().catch(damaged);
      if (!entry) break;
      const path = normalPath(entry.header.name);
      const item = itemOf(path, entry, files);
      passed += item.size;
      if (passed > MAX_PASSED_BYTES) refuse(`${file.name} unpacks to over 4 GB`);

      const tally = HISTORY.test(path) ? tallies.history : tallies.files;
      const isWanted = item.kind !== 'directory' && !dependenciesIn(path);
      if (isWanted) tally.add(path, item.size);
      tallies.files.assertWithin();
      // `importItems` reads nothing that is over a limit.
      if (isWanted && !tally.excess && entry.header.type === 'file') {
        const bytes = await bodyOf(entry).catch(damaged);
        item.read = () => Promise.resolve(bytes);
        files.set(path, item);
      } else {
        // Cancelling a body that has already ended would cancel the next entry's.
        await entry.body.pipeTo(new WritableStream(), { signal: options.signal }).catch(damaged);
      }
      items.push(item);
    }
  } finally {
    reader.cancel().catch(() => undefined);
  }
  return importItems(items, { signal: options.signal });
}

function itemOf(
  path: string,
  { header }: ParsedTarEntry,
  files: ReadonlyMap<string, Incoming>,
): Incoming {
  const { type, size, linkname = '' } = header;
  const mode = (header.mode ?? 0) & 0o777 || undefined;
  const item = { path, size, mode, read: () => Promise.resolve(NOTHING) };
  switch (type) {
    case 'file':
    case 'directory':
      return { ...item, kind: type };
    case 'symlink':
      return { ...item, kind: type, read: () => Promise.resolve(encodeText(linkname)) };
    case 'link':
      // A hard link is one more name for an earlier file.
      return { ...item, kind: 'special', ...files.get(normalPath(linkname)), path };
    default:
      return { ...item, kind: 'special' };
  }
}

async function bodyOf({ header, body }: ParsedTarEntry): Promise<Bytes> {
  const bytes = new Uint8Array(header.size);
  const reader = body.getReader();
  let length = 0;
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    bytes.set(next.value, length);
    length += next.value.length;
  }
  return bytes;
}
