import {
  Z_NO_FLUSH,
  Z_OK,
  Z_STREAM_END,
  ZStream,
  zlibInflate,
  zlibInflateInit2,
  zlibInflateReset,
} from 'pako';
import type { Bytes } from '../../base/hash';
import { chunksOf, streamOf } from '../../base/streams';
import { formatOf } from '../formats';

const GZIP_FIRST_BYTE = 0x1f;
/** zlib's way to ask for gzip's wrapping, with the largest window. */
const GZIP_WINDOW_BITS = 16 + 15;
const OUTPUT_BYTES = 256 * 1024;

/** The file's bytes without their gzip or xz. `onRead` is told how far into the file it has come. */
export async function* decompressed(
  file: Blob,
  onRead?: (position: number) => void,
): AsyncGenerator<Uint8Array, void> {
  async function* packed(): AsyncGenerator<Bytes, void> {
    let position = 0;
    for await (const chunk of chunksOf(file.stream())) {
      onRead?.((position += chunk.length));
      yield chunk;
    }
  }
  const format = await formatOf(file);
  if (format === 'xz') {
    const { XzReadableStream } = await import('xz-decompress');
    yield* chunksOf(new XzReadableStream(streamOf(packed())));
  } else {
    yield* format === 'gzip' ? gunzipped(packed()) : packed();
  }
}

/**
 * As gzip does, it reads every member and passes over what follows the last, such as the zeros
 * that bsdtar pads a pipe with. `DecompressionStream` refuses both.
 */
async function* gunzipped(chunks: AsyncIterable<Bytes>): AsyncGenerator<Bytes, void> {
  const zlib = new ZStream();
  zlibInflateInit2(zlib, GZIP_WINDOW_BITS);
  let status: number = Z_OK;
  for await (const input of chunks) {
    Object.assign(zlib, { input, next_in: 0, avail_in: input.length });
    while (zlib.avail_in > 0) {
      if (status === Z_STREAM_END) {
        if (input[zlib.next_in] !== GZIP_FIRST_BYTE) return;
        zlibInflateReset(zlib);
      }
      const output = new Uint8Array(OUTPUT_BYTES);
      Object.assign(zlib, { output, next_out: 0, avail_out: output.length });
      status = zlibInflate(zlib, Z_NO_FLUSH);
      if (status !== Z_OK && status !== Z_STREAM_END) throw new Error(zlib.msg);
      yield output.subarray(0, zlib.next_out);
    }
  }
  if (status !== Z_STREAM_END) throw new Error('its gzip has no end');
}
