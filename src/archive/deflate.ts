// The browser's own Deflate and CRC are several times as fast as any in JavaScript, but each use
// costs a stream, so only large files get them. They are reached by dressing the data as gzip.
import CRC32 from 'crc-32';
import { deflateSync, inflateSync, zlibSync } from 'fflate';
import { concatBytes } from '../base/bytes';
import type { Bytes } from '../base/hash';

const NATIVE_INFLATE_FROM = 4 * 1024;
const NATIVE_DEFLATE_FROM = 2 * 1024;
const SMALL_TABLE_BELOW = 16 * 1024;
/** A stream inflates all that it is given at once, which can be a thousand times as much. */
const FEED_BYTES = 64 * 1024;

const GZIP_HEADER = Uint8Array.of(0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff);
/** The CRC, then the size. */
const GZIP_TRAILER_LENGTH = 8;

export const STORED = 0;
export const DEFLATED = 8;

/** A file as a zip holds it. */
export interface Packed {
  readonly method: number;
  readonly data: Bytes;
  readonly size: number;
  readonly crc: number;
}

function checksumOf(bytes: Bytes): number {
  return CRC32.buf(bytes) >>> 0;
}

export function stored(data: Bytes): Packed {
  return { method: STORED, data, size: data.length, crc: checksumOf(data) };
}

export async function deflate(bytes: Bytes): Promise<Packed> {
  const size = bytes.length;
  if (size < NATIVE_DEFLATE_FROM)
    return { method: DEFLATED, data: deflateSync(bytes, { mem: 0 }), size, crc: checksumOf(bytes) };
  const chunks: Bytes[] = [];
  await through(new CompressionStream('gzip'), [bytes], (chunk) => chunks.push(chunk));
  const gzip = concatBytes(chunks);
  const end = gzip.length - GZIP_TRAILER_LENGTH;
  const crc = new DataView(gzip.buffer).getUint32(end, true);
  return { method: DEFLATED, data: gzip.subarray(GZIP_HEADER.length, end), size, crc };
}

/** As git compresses a new object. The browser's own has no light level, and is slower for it. */
export function zlib(bytes: Uint8Array): Bytes {
  // Left to itself, fflate makes a hash table of up to 2 MB for each file, and spends a third of its time on that.
  return zlibSync(bytes, { level: 1, mem: bytes.length < SMALL_TABLE_BELOW ? 0 : 2 });
}

/** Fills `bytes`, and takes no more room. Throws unless the data gives the stated size and checksum. */
export async function inflate({ method, data, size, crc }: Packed, bytes: Bytes): Promise<void> {
  if (method === STORED || data.length < NATIVE_INFLATE_FROM) {
    if (method === STORED) bytes.set(data.subarray(0, size));
    else if (size > 0) inflateSync(data, { out: bytes });
    if (checksumOf(bytes) !== crc) throw new Error('its checksum is wrong');
    return;
  }
  const trailer = new DataView(new ArrayBuffer(GZIP_TRAILER_LENGTH));
  trailer.setUint32(0, crc, true);
  trailer.setUint32(4, size, true);
  const gzip = concatBytes([GZIP_HEADER, data, new Uint8Array(trailer.buffer)]);

  let length = 0;
  await through(new DecompressionStream('gzip'), slicesOf(gzip), (chunk) => {
    if (length + chunk.length > size) throw new Error('it is larger than it says');
    bytes.set(chunk, length);
    length += chunk.length;
  });
}

async function through(
  stream: CompressionStream | DecompressionStream,
  input: Iterable<Bytes>,
  onChunk: (chunk: Bytes) => void,
): Promise<void> {
  async function feed(): Promise<void> {
    const writer = stream.writable.getWriter();
    for (const chunk of input) await writer.write(chunk);
    await writer.close();
  }
  // The reader meets the same failure.
  feed().catch(() => undefined);
  const reader = stream.readable.getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) onChunk(next.value);
}

function* slicesOf(bytes: Bytes): Generator<Bytes> {
  for (let at = 0; at < bytes.length; at += FEED_BYTES) yield bytes.subarray(at, at + FEED_BYTES);
}
