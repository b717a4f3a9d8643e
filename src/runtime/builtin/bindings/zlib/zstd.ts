// A part: Zstandard streams. No build of the library both streams and starts synchronously, so
// this one works on whole frames, whose ends are found here by the headers of RFC 8878.
import wasm from '@bokuweb/zstd-wasm/zstd.wasm';
import { concatBytes } from '../../../../base/bytes';
import {
  Backlog,
  CONTINUE,
  nameOf,
  WholeEncoder,
  type Codec,
  type Constants,
  type Failure,
  type Step,
} from './codec';

const MAGIC = [0x28, 0xb5, 0x2f, 0xfd];
/** A frame's header with no size, checksum or dictionary, and a window of 2 MB. */
const PLAIN_HEADER = [...MAGIC, 0x00, 0x58];
const LAST_BLOCK = Uint8Array.of(1, 0, 0);
const BLOCK_HEADER_BYTES = 3;
const CHECKSUM_BYTES = 4;
const REPEATED_BYTE_BLOCK = 1;

const ERRORS = { unknownFormat: 10, noMemory: 64, tooLittleRoom: 70, wrongSize: 72 };
const MESSAGES: Readonly<Record<number, string>> = {
  10: 'Unknown frame descriptor',
  20: 'Data corruption detected',
  22: "Restored data doesn't match checksum",
  32: 'Dictionary mismatch',
  64: 'Allocation error : not enough memory',
  72: 'Src size is incorrect',
};

type CFunction = (...args: number[]) => number;

/** The build's exports have one-letter names, so its version is pinned. */
function instantiate(): Record<'compress' | 'decompress', Convert> {
  const grow = (size: number): boolean => {
    try {
      memory.grow(Math.ceil(((size >>> 0) - memory.buffer.byteLength) / 2 ** 16));
      return true;
    } catch {
      return false;
    }
  };
  const abort = (): never => {
    throw new Error('The Zstandard library aborted.');
  };
  const imports = { a: { a: abort, b: abort, c: abort, d: abort, e: grow } };
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(wasm), imports);
  const memory = exports.f instanceof WebAssembly.Memory ? exports.f : abort();
  const named = (name: string): CFunction => {
    const found = exports[name];
    return typeof found === 'function'
      ? (...args) => Number(Reflect.apply(found, null, args))
      : abort();
  };
  const [malloc, free] = [named('s'), named('t')];
  named('g')();

  /** `call` is `ZSTD_compress_usingDict` or its inverse. */
  function converter(call: CFunction, context: number): Convert {
    return (room, input, dictionary, ...rest) => {
      const start = malloc(room + input.length + dictionary.length) >>> 0;
      if (start === 0) return ERRORS.noMemory;
      const [source, known] = [start + room, start + room + input.length];
      new Uint8Array(memory.buffer).set(input, source);
      new Uint8Array(memory.buffer).set(dictionary, known);
      const spans = [start, room, source, input.length, known, dictionary.length];
      const size = call(context, ...spans, ...rest);
      const output = size < 0 ? -size : new Uint8Array(memory.buffer, start, size).slice();
      free(start);
      return output;
    };
  }

  return {
    compress: converter(named('l'), named('j')()),
    decompress: converter(named('q'), named('n')()),
  };
}

/** Gives the output, or the number of an error. */
type Convert = (
  room: number,
  input: Uint8Array,
  dictionary: Uint8Array,
  ...level: number[]
) => Uint8Array | number;

const { compress, decompress } = instantiate();

function failureOf(errno: number, constants: Constants): Failure {
  const code = nameOf(constants, /^ZSTD_error_/, errno);
  return { message: MESSAGES[errno] ?? code, errno, code };
}

export interface ZstdSettings {
  readonly level: number;
  readonly dictionary: Uint8Array;
  readonly pledgedSize: number | undefined;
}

export function createEncoder(settings: ZstdSettings, constants: Constants): Codec {
  const { level, dictionary, pledgedSize } = settings;
  return new WholeEncoder({
    compress(bytes) {
      const room = bytes.length + (bytes.length >>> 7) + 512;
      const output = compress(room, bytes, dictionary, level);
      if (typeof output === 'number') throw new RangeError(failureOf(output, constants).message);
      return output;
    },
    storedHeader: (length, isFirst) =>
      Uint8Array.of(...(isFirst ? PLAIN_HEADER : []), length << 3, length >> 5, length >> 13),
    lastBlock: LAST_BLOCK,
    refuse(length, isWhole) {
      const isWrong = isWhole && pledgedSize !== undefined && length !== pledgedSize;
      return isWrong ? failureOf(ERRORS.wrongSize, constants) : undefined;
    },
  });
}

/** A frame as it arrives. It takes each header, then as many bytes as that announces. */
class Frame {
  private readonly parts: Uint8Array[] = [];
  private readonly reader = this.read();
  private wanted = this.reader.next().value ?? 0;
  private partial: Uint8Array[] = [];
  /** How many of the parts are the frame's header, and where its whole blocks end. */
  private blocks = { from: 0, to: 0 };
  state: 'open' | 'whole' | 'foreign' = 'open';

  /** Whether it has stopped between two blocks, as it does when its writer flushes. */
  get isBetweenBlocks(): boolean {
    return this.blocks.to === this.parts.length && this.partial.length === 0;
  }

  /** Gives the number of bytes taken. */
  take(input: Uint8Array): number {
    let read = 0;
    while (this.state === 'open' && (read < input.length || this.wanted === 0)) {
      const piece = input.slice(read, read + this.wanted);
      this.partial.push(piece);
      read += piece.length;
      this.wanted -= piece.length;
      if (this.wanted > 0) break;
      const part = concatBytes(this.partial.splice(0));
      this.parts.push(part);
      this.wanted = this.reader.next(part).value ?? 0;
    }
    return read;
  }

  /** The frame, or while it is open, a frame of its whole blocks. */
  bytes(): Uint8Array {
    if (this.state === 'whole') return concatBytes(this.parts);
    const { from, to } = this.blocks;
    return concatBytes([Uint8Array.from(PLAIN_HEADER), ...this.parts.slice(from, to), LAST_BLOCK]);
  }

  /** Yields a number of bytes, and is given them. */
  private *read(): Generator<number, undefined, Uint8Array> {
    const magic = numberOf(yield MAGIC.length);
    const isSkippable = magic >>> 4 === 0x184d2a5;
    if (isSkippable) yield numberOf(yield 4);
    else if (magic === numberOf(MAGIC)) yield* this.readContent();
    else return void (this.state = 'foreign');
    this.state = 'whole';
    return undefined;
  }

  private *readContent(): Generator<number, void, Uint8Array> {
    const flags = numberOf(yield 1);
    const hasNoWindow = (flags >> 5) & 1;
    const sizeBytes = flags >> 6 === 0 ? hasNoWindow : 1 << (flags >> 6);
    const dictionaryBytes = (1 << (flags & 3)) >> 1;
    yield 1 - hasNoWindow + dictionaryBytes + sizeBytes;

    const from = this.parts.length;
    for (let isLast = false; !isLast;) {
      this.blocks = { from, to: this.parts.length };
      const header = numberOf(yield BLOCK_HEADER_BYTES);
      isLast = (header & 1) === 1;
      yield ((header >> 1) & 3) === REPEATED_BYTE_BLOCK ? 1 : header >> 3;
    }
    if (flags & 0b100) yield CHECKSUM_BYTES;
  }
}

function numberOf(littleEndian: Iterable<number>): number {
  return [...littleEndian].reduceRight((sum, byte) => sum * 256 + byte, 0);
}

export class Decoder implements Codec {
  private frame = new Frame();
  /** How much of the frame's content has been given out. */
  private given = 0;
  private backlog = new Backlog();

  constructor(
    private readonly dictionary: Uint8Array,
    private readonly constants: Constants,
  ) {}

  step(flush: number, input: Uint8Array, output: Uint8Array): Step | Failure {
    // As in Node, a write gives one frame at most.
    if (!this.backlog.isEmpty) return { read: 0, written: this.backlog.moveTo(output) };
    const { frame } = this;
    const read = frame.take(input);
    if (frame.state === 'foreign') return failureOf(ERRORS.unknownFormat, this.constants);

    const isWanted = flush !== CONTINUE || (read > 0 && frame.isBetweenBlocks);
    if (frame.state === 'whole' || isWanted) {
      const content = this.decode(frame.bytes());
      if (typeof content === 'number') return failureOf(content, this.constants);
      this.backlog.add(content.subarray(this.given));
      this.given = content.length;
    }
    if (frame.state === 'whole') {
      this.frame = new Frame();
      this.given = 0;
    }
    return { read, written: this.backlog.moveTo(output) };
  }

  reset(): void {
    this.frame = new Frame();
    this.given = 0;
    this.backlog = new Backlog();
  }

  /** A frame need not say how large its content is. */
  private decode(frame: Uint8Array): Uint8Array | number {
    for (let room = this.given + 8 * frame.length; room < 2 ** 31; room *= 4) {
      const content = decompress(room, frame, this.dictionary);
      if (content !== ERRORS.tooLittleRoom) return content;
    }
    return ERRORS.noMemory;
  }
}
