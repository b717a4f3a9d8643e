import type { TarHeader } from 'modern-tar';
import { messageOf } from '../base/errors';
import type { Bytes } from '../base/hash';
import { encodeText } from '../fs/text';
import { importItems, type Imported, type ImportOptions, type Incoming } from './import';
import { MAX_UNPACKED_BYTES, refuse, Tally } from './limits';
import { Pace } from './pace';
import { dependenciesIn, normalPath } from './selection';
import { readTar } from './tar/tar';

/** A `.git` at the root, or in a wrapping folder. */
const HISTORY = /^([^/]+\/)?\.git\//;

const NOTHING: Bytes = new Uint8Array();

/** A tar has no directory, so its limits are checked as it streams by. */
export async function importTar(file: File, options: ImportOptions = {}): Promise<Imported> {
  function damaged(cause: unknown): never {
    options.signal?.throwIfAborted();
    throw new Error(
      `${file.name} is not a tar archive, or is cut short (${messageOf(cause)}). Download or pack it again.`,
      { cause },
    );
  }

  let position = 0;
  const entries = readTar(file, (reached) => {
    options.signal?.throwIfAborted();
    position = reached;
  });
  const items: Incoming[] = [];
  const files = new Map<string, Incoming>();
  const tallies = { files: new Tally(), history: new Tally() };
  const pace = new Pace(options);
  let passed = 0;
  try {
    for (;;) {
      await pace.at(position, file.size);
      const { value: entry } = await entries.next().catch(damaged);
      if (!entry) break;
      const path = normalPath(entry.header.name);
      const item = itemOf(path, entry.header, files);
      // What is left out must still be inflated to get past it.
      passed += item.size;
      if (passed > MAX_UNPACKED_BYTES) refuse(`${file.name} unpacks to over 4 GB`);

      const tally = HISTORY.test(path) ? tallies.history : tallies.files;
      const isWanted = item.kind !== 'directory' && !dependenciesIn(path);
      if (isWanted) tally.add(item.size);
      tallies.files.assertWithin();
      // `importItems` reads nothing that is over a limit.
      if (isWanted && !tally.excess && entry.header.type === 'file') {
        const bytes = await entry.read().catch(damaged);
        item.read = () => Promise.resolve(bytes);
        files.set(path, item);
      }
      items.push(item);
    }
  } finally {
    await entries.return();
  }
  return importItems(items, { signal: options.signal });
}

function itemOf(path: string, header: TarHeader, files: ReadonlyMap<string, Incoming>): Incoming {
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
