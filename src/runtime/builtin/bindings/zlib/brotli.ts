// A part: Brotli streams, on brotli-wasm.
import { BrotliStreamResultCode, compress, DecompressStream } from 'brotli-wasm';
import {
  CUT_SHORT,
  FINISH,
  nameOf,
  WholeEncoder,
  type Codec,
  type Constants,
  type Failure,
  type Step,
} from './codec';

/** The four bits that open a stream with the default window of 4 MB. */
const STREAM_HEADER = 0b1011;

const AFTER_THE_END: Failure = {
  message: 'Compression failed',
  errno: -1,
  code: 'ERR_BROTLI_COMPRESSION_FAILED',
};

export function createEncoder(quality: number): Codec {
  return new WholeEncoder({
    compress: (bytes) => compress(bytes, { quality }),
    storedHeader(length, isFirst) {
      // From the lowest bit: not the last block, a length of 16 bits, that length, uncompressed.
      const block = ((length - 1) << 3) | (1 << 19);
      const bits = isFirst ? (block << 4) | STREAM_HEADER : block;
      return Uint8Array.of(bits, bits >> 8, bits >> 16);
    },
    lastBlock: Uint8Array.of(0b11),
    refuse: (_length, _isWhole, hasFinished) => (hasFinished ? AFTER_THE_END : undefined),
  });
}

/** The library copies all the input that it is offered, on every call. */
const OFFERED_BYTES = 1 << 16;

export class Decoder implements Codec {
  private stream = new DecompressStream();
  private hasEnded = false;

  constructor(private readonly constants: Constants) {}

  step(flush: number, input: Uint8Array, output: Uint8Array): Step | Failure {
    let read = 0;
    let written = 0;
    try {
      while (!this.hasEnded && written < output.length) {
        const offered = input.subarray(read, read + OFFERED_BYTES);
        const result = this.stream.decompress(offered, output.length - written);
        const { buf: bytes, input_offset: taken } = result;
        this.hasEnded = result.code === BrotliStreamResultCode.ResultSuccess.valueOf();
        result.free();
        output.set(bytes, written);
        written += bytes.length;
        read += taken;
        if (read === input.length) break;
      }
    } catch (error) {
      return this.failure(error);
    }
    const isCutShort = flush === FINISH && !this.hasEnded && written < output.length;
    return isCutShort ? CUT_SHORT : { read, written };
  }

  reset(): void {
    this.close();
    this.stream = new DecompressStream();
    this.hasEnded = false;
  }

  close(): void {
    this.stream.free();
  }

  private failure(error: unknown): Failure {
    const errno = Number(/Error code (-\d+)/.exec(String(error))?.[1]);
    if (Number.isNaN(errno)) throw error;
    const name = nameOf(this.constants, /^BROTLI_DECODER_ERROR/, errno);
    return { message: 'Decompression failed', errno, code: name.replace('BROTLI_DECODER', 'ERR_') };
  }
}
