// `internalBinding('zlib')`: the handles under `node:zlib`. No library loads until one is made.
import type { Z_Strategy } from 'pako';
import type { System } from '../../process/system';
import { codedError, unsupportedError } from '../../process/values';
import { bytesOf, encode } from '../codecs';
import { nameOf, type Codec, type Failure } from './codec';

type Write = [
  flush: number,
  input: ArrayBufferView | null,
  inputOffset: number,
  inputLength: number,
  output: Uint8Array<ArrayBuffer>,
  outputOffset: number,
  outputLength: number,
];

type ZstdInit = [
  params: Uint32Array,
  pledgedSize: number | undefined,
  leftOver: Uint32Array,
  onWritten: () => void,
  dictionary?: ArrayBufferView,
];

/** How Node marks a parameter that was not given. */
const UNSET = 0xffffffff;
const BROTLI_QUALITY = 1;
const BROTLI_BEST_QUALITY = 11;
const BROTLI_CONTEXT_MODELING_FLAG = 4;
const [ZSTD_LEVEL, ZSTD_STRATEGY, ZSTD_LAST_STRATEGY] = [100, 107, 9];
const [ZSTD_MAX_WINDOW_BITS, ZSTD_LEAST_WINDOW_BITS] = [100, 10];
const ZSTD_REFUSAL = 'Setting parameter failed';
const MODE_NAMES = /^((DE|IN)FLATE(RAW)?|GZIP|G?UNZIP)$/;

export function zlibBinding(system: System): object {
  const constants = system.library.facts.constants.zlib;

  abstract class StreamHandle {
    declare onerror: (message: string, errno: number, code: string) => void;
    #codec: Codec | undefined;
    /** Where Node reads how much output space and input a write left over. */
    #leftOver: Uint32Array = new Uint32Array(2);
    #onWritten: (() => void) | undefined;
    #isWriting = false;
    #shouldClose = false;

    protected start(codec: Codec, leftOver: Uint32Array, onWritten: () => void): void {
      this.#codec = codec;
      this.#leftOver = leftOver;
      this.#onWritten = onWritten;
    }

    write(...write: Write): void {
      this.#isWriting = true;
      system.loop.enqueue(() => {
        const failure = this.#step(...write);
        this.#isWriting = false;
        if (failure) this.#fail(failure);
        else this.#onWritten?.();
        if (this.#shouldClose) this.close();
      });
    }

    writeSync(...write: Write): void {
      const failure = this.#step(...write);
      if (failure) this.#fail(failure);
    }

    params(level: number, strategy: number): void {
      this.#codec?.tune?.(level, strategy);
    }

    reset(): void {
      if (this.#isWriting) throw new Error('Cannot reset zlib stream while a write is in progress');
      this.#codec?.reset();
    }

    close(): void {
      this.#shouldClose = true;
      if (this.#isWriting) return;
      this.#codec?.close?.();
      this.#codec = undefined;
    }

    #step(...[flush, input, from, length, output, to, space]: Write): Failure | undefined {
      if (!this.#codec) throw new Error('zlib binding closed');
      const bytes = input ? bytesOf(input).subarray(from, from + length) : new Uint8Array();
      const room = new Uint8Array(output.buffer, output.byteOffset + to, space);
      const step = this.#codec.step(flush, bytes, room);
      if ('errno' in step) return step;
      this.#leftOver.set([space - step.written, bytes.length - step.read]);
      return undefined;
    }

    #fail({ message, errno, code }: Failure): void {
      this.onerror(message, errno, code);
    }
  }

  class Zlib extends StreamHandle {
    readonly #mode: string;

    constructor(mode: number) {
      super();
      this.#mode = nameOf(constants, MODE_NAMES, mode);
    }

    init(
      windowBits: number,
      level: number,
      memLevel: number,
      strategy: Z_Strategy,
      leftOver: Uint32Array,
      onWritten: () => void,
      given?: ArrayBufferView,
    ): void {
      const dictionary = given?.byteLength ? copyOf(given) : undefined;
      const settings = { mode: this.#mode, windowBits, level, memLevel, strategy, dictionary };
      const codec = system.library.load('deflate').createCodec(settings, constants);
      this.start(codec, leftOver, onWritten);
    }
  }

  abstract class BrotliHandle extends StreamHandle {
    protected abstract createCodec(params: Uint32Array): Codec;

    init(
      params: Uint32Array,
      leftOver: Uint32Array,
      onWritten: () => void,
      dictionary?: ArrayBufferView,
    ): void {
      if (dictionary?.byteLength) throw unsupportedError('Brotli with a dictionary');
      this.start(this.createCodec(params), leftOver, onWritten);
    }
  }

  /** Of the parameters only the quality is followed. The rest are hints that no decoder needs. */
  class BrotliEncoder extends BrotliHandle {
    protected createCodec(params: Uint32Array): Codec {
      const flag = params[BROTLI_CONTEXT_MODELING_FLAG] ?? UNSET;
      if (flag > 1 && flag !== UNSET) throw badParameter('Initialization failed');
      const quality = Math.min(params[BROTLI_QUALITY] ?? UNSET, BROTLI_BEST_QUALITY);
      return system.library.load('brotli').createEncoder(quality);
    }
  }

  class BrotliDecoder extends BrotliHandle {
    protected createCodec(): Codec {
      const { Decoder } = system.library.load('brotli');
      return new Decoder(constants);
    }
  }

  /** Of the parameters only the level is followed. */
  class ZstdCompress extends StreamHandle {
    init(...[params, pledgedSize, leftOver, onWritten, dictionary]: ZstdInit): void {
      const [strategy = UNSET, level = UNSET] = [params[ZSTD_STRATEGY], params[ZSTD_LEVEL]];
      if (strategy > ZSTD_LAST_STRATEGY && strategy !== UNSET) throw badParameter(ZSTD_REFUSAL);
      const settings = {
        level: level === UNSET ? 0 : level,
        dictionary: copyOf(dictionary),
        pledgedSize,
      };
      this.start(
        system.library.load('zstd').createEncoder(settings, constants),
        leftOver,
        onWritten,
      );
    }
  }

  class ZstdDecompress extends StreamHandle {
    init(...[params, , leftOver, onWritten, dictionary]: ZstdInit): void {
      const windowBits = params[ZSTD_MAX_WINDOW_BITS] ?? UNSET;
      if (windowBits > 0 && windowBits < ZSTD_LEAST_WINDOW_BITS) throw badParameter(ZSTD_REFUSAL);
      const { Decoder } = system.library.load('zstd');
      this.start(new Decoder(copyOf(dictionary), constants), leftOver, onWritten);
    }
  }

  function crc32(data: string | ArrayBufferView, seed: number): number {
    const bytes = typeof data === 'string' ? encode(data, 'utf8') : bytesOf(data);
    return system.library.load('deflate').crc32(bytes, seed);
  }

  return { Zlib, BrotliEncoder, BrotliDecoder, ZstdCompress, ZstdDecompress, crc32 };
}

function badParameter(message: string): Error {
  return codedError('ERR_ZLIB_INITIALIZATION_FAILED', message);
}

function copyOf(view: ArrayBufferView | undefined): Uint8Array {
  return view ? bytesOf(view).slice() : new Uint8Array();
}
