// A part: deflate, zlib and gzip streams, on pako's port of zlib's own functions.
import CRC32 from 'crc-32';
import {
  Z_BUF_ERROR,
  Z_DATA_ERROR,
  Z_FINISH,
  Z_NEED_DICT,
  Z_OK,
  Z_STREAM_END,
  ZStream,
  zlibDeflate,
  zlibDeflateInit2,
  zlibDeflateReset,
  zlibDeflateSetDictionary,
  zlibInflate,
  zlibInflateInit2,
  zlibInflateReset,
  zlibInflateSetDictionary,
  type Z_FlushMode,
  type Z_Strategy,
} from 'pako';
import { CUT_SHORT, nameOf, type Codec, type Constants, type Failure, type Step } from './codec';

export interface DeflateSettings {
  /** The name of one of Node's constants, such as `GZIP` or `INFLATERAW`. */
  readonly mode: string;
  readonly windowBits: number;
  readonly level: number;
  readonly memLevel: number;
  readonly strategy: Z_Strategy;
  readonly dictionary: Uint8Array | undefined;
}

/** What zlib's `deflateParams` changes in a stream's state. pako lacks that function. */
interface Tuning {
  level: number;
  strategy: number;
  max_lazy_match: number;
  good_match: number;
  nice_match: number;
  max_chain_length: number;
  readonly head: Uint16Array;
}

type TunedStream = Omit<ZStream, 'state'> & { state: Tuning };

const DEFLATED = 8;
const GZIP_FIRST_BYTE = 0x1f;
const STATUS_NAMES = /^Z_(OK|NEED_DICT|ERRNO|\w+_ERROR)$/;

export function crc32(bytes: Uint8Array, seed: number): number {
  return CRC32.buf(bytes, seed) >>> 0;
}

export function createCodec(settings: DeflateSettings, constants: Constants): Codec {
  const compresses = ['DEFLATE', 'DEFLATERAW', 'GZIP'].includes(settings.mode);
  return compresses ? new Deflater(settings, constants) : new Inflater(settings, constants);
}

/** zlib reads the kind of header from the window's size. */
function windowBitsOf({ mode, windowBits }: DeflateSettings): number {
  if (mode.endsWith('RAW')) return -windowBits;
  if (mode === 'UNZIP') return windowBits + 32;
  return mode === 'GZIP' || mode === 'GUNZIP' ? windowBits + 16 : windowBits;
}

abstract class ZlibCodec implements Codec {
  protected readonly stream: TunedStream = new ZStream();

  constructor(
    protected readonly settings: DeflateSettings,
    private readonly constants: Constants,
  ) {}

  abstract reset(): void;

  /** Gives zlib's status. */
  protected abstract work(flush: Z_FlushMode): number;

  step(flush: Z_FlushMode, input: Uint8Array, output: Uint8Array<ArrayBuffer>): Step | Failure {
    const { stream } = this;
    Object.assign(stream, { input, next_in: 0, avail_in: input.length });
    Object.assign(stream, { output, next_out: 0, avail_out: output.length });
    const status = this.work(flush);

    const isUnfinished = status === Z_OK || status === Z_BUF_ERROR;
    if (isUnfinished && flush === Z_FINISH && stream.avail_out > 0) return CUT_SHORT;
    if (isUnfinished || status === Z_STREAM_END) {
      return { read: stream.next_in, written: stream.next_out };
    }
    const code = nameOf(this.constants, STATUS_NAMES, status);
    return { message: this.describe(status), errno: status, code };
  }

  private describe(status: number): string {
    if (status !== Z_NEED_DICT) return this.stream.msg || 'zlib error';
    return this.settings.dictionary ? 'Bad dictionary' : 'Missing dictionary';
  }
}

class Deflater extends ZlibCodec {
  constructor(settings: DeflateSettings, constants: Constants) {
    super(settings, constants);
    const { level, memLevel, strategy } = settings;
    zlibDeflateInit2(this.stream, level, DEFLATED, windowBitsOf(settings), memLevel, strategy);
    this.setDictionary();
  }

  reset(): void {
    zlibDeflateReset(this.stream);
    this.setDictionary();
  }

  tune(level: number, strategy: Z_Strategy): void {
    const { state } = this.stream;
    const model: TunedStream = new ZStream();
    zlibDeflateInit2(model, level, DEFLATED, 9, 1, strategy);
    // Level 0 moves the window without keeping the table of matches up to date.
    if (state.level === 0) state.head.fill(0);
    state.level = model.state.level;
    state.strategy = model.state.strategy;
    state.max_lazy_match = model.state.max_lazy_match;
    state.good_match = model.state.good_match;
    state.nice_match = model.state.nice_match;
    state.max_chain_length = model.state.max_chain_length;
  }

  protected work(flush: Z_FlushMode): number {
    return zlibDeflate(this.stream, flush);
  }

  private setDictionary(): void {
    const { mode, dictionary } = this.settings;
    if (dictionary && mode !== 'GZIP') zlibDeflateSetDictionary(this.stream, dictionary);
  }
}

class Inflater extends ZlibCodec {
  /** Only gzip may hold several members. `UNZIP` learns the format from the first byte. */
  private isGzip: boolean | undefined;

  constructor(settings: DeflateSettings, constants: Constants) {
    super(settings, constants);
    if (settings.mode !== 'UNZIP') this.isGzip = settings.mode === 'GUNZIP';
    zlibInflateInit2(this.stream, windowBitsOf(settings));
    this.reset();
  }

  reset(): void {
    const { mode, dictionary } = this.settings;
    zlibInflateReset(this.stream);
    // A raw stream has no header with which to ask for its dictionary.
    if (dictionary && mode === 'INFLATERAW') zlibInflateSetDictionary(this.stream, dictionary);
  }

  protected work(flush: Z_FlushMode): number {
    const { stream } = this;
    const { dictionary } = this.settings;
    if (stream.avail_in > 0) this.isGzip ??= stream.input[0] === GZIP_FIRST_BYTE;

    let status = zlibInflate(stream, flush);
    if (status === Z_NEED_DICT && dictionary) {
      if (zlibInflateSetDictionary(stream, dictionary) === Z_DATA_ERROR) return Z_NEED_DICT;
      status = zlibInflate(stream, flush);
    }
    // Zeros after a member are padding. Anything else must be another member.
    while (this.isGzip && status === Z_STREAM_END && stream.input[stream.next_in]) {
      this.reset();
      status = zlibInflate(stream, flush);
    }
    return status;
  }
}
