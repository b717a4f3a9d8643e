// Reads tars, for imports and for the shell. `modern-tar` parses them, and sparse files are filled in
// here. npm's builds of libarchive know those, but give no modes, or spoil names beyond ASCII.
import { createTarDecoder, type ParsedTarEntry, type TarHeader } from 'modern-tar';
import { toLatin1 } from '../../base/bytes';
import type { Bytes } from '../../base/hash';
import { chunksOf, streamOf } from '../../base/streams';
import { decompressed } from './decompress';
import { padded, standardized } from './dialects';

export interface TarEntry {
  readonly header: TarHeader;
  /** Only before the next entry is asked for. An entry that is not read takes no memory. */
  readonly read: () => Promise<Bytes>;
}

/** Takes a tar that is plain, or compressed with gzip or xz. Throws if it is cut short or damaged. */
export async function* readTar(
  file: Blob,
  onRead?: (position: number) => void,
): AsyncGenerator<TarEntry, void> {
  const blocks = streamOf(standardized(decompressed(file, onRead)));
  for await (const entry of chunksOf(blocks.pipeThrough(createTarDecoder({ strict: true })))) {
    const { pax = {}, name } = entry.header;
    const realSize = pax['GNU.sparse.realsize'] ?? pax['GNU.sparse.size'];
    if (realSize === undefined) {
      yield { header: entry.header, read: () => bodyOf(entry) };
    } else {
      const size = countOf(realSize);
      const header = { ...entry.header, name: pax['GNU.sparse.name'] ?? name, size };
      yield { header, read: async () => withHoles(await bodyOf(entry), header) };
    }
    // Cancelling a body that has already ended would cancel the next entry's.
    if (!entry.body.locked) await entry.body.pipeTo(new WritableStream());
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

/** A sparse file is stored as its regions of data, with a map of where each starts and how long it is. */
function withHoles(stored: Bytes, { name, size, pax = {} }: TarHeader): Bytes {
  const listed = pax['GNU.sparse.map']?.split(',');
  if (!listed && pax['GNU.sparse.major'] !== '1') {
    throw new Error(`${name} is sparse in a form that tar no longer writes`);
  }
  const { map, data } = listed ? { map: listed, data: stored } : afterMap(stored);
  const bytes = new Uint8Array(size);
  let used = 0;
  for (let index = 0; index + 1 < map.length; index += 2) {
    const [start, length] = [countOf(map[index]), countOf(map[index + 1])];
    if (start + length > size) throw new Error(`${name} is larger than it says`);
    bytes.set(data.subarray(used, (used += length)), start);
  }
  if (used !== data.length) throw new Error(`the map of the holes in ${name} is damaged`);
  return bytes;
}

/** In the newest form the map fills the first blocks: a count of regions, then a number a line. */
function afterMap(stored: Bytes): { map: string[]; data: Bytes } {
  let at = 0;
  function line(): string {
    const end = stored.indexOf('\n'.charCodeAt(0), at);
    if (end < 0) throw new Error('a map of holes has no end');
    const text = toLatin1(stored.subarray(at, end));
    at = end + 1;
    return text;
  }
  const map: string[] = [];
  for (let left = 2 * countOf(line()); left > 0; left--) map.push(line());
  return { map, data: stored.subarray(padded(at)) };
}

function countOf(text = ''): number {
  if (!/^\d+$/.test(text)) throw new Error('a sparse file has a size that is no number');
  return Number(text);
}
