// What the stream handles ask of a compression library. Each library is a part of its own.
import { concatBytes } from '../../../../base/bytes';
export interface Step {
  /** How many bytes of the input were taken. */
  readonly read: number;
  readonly written: number;
}

/** Why a stream cannot go on, in the three values that Node puts on its error. */
export interface Failure {
  readonly message: string;
  readonly errno: number;
  readonly code: string;
}

export interface Codec {
  /** Works until the input is used up or the output is full. A full output means "call again". */
  step(flush: number, input: Uint8Array, output: Uint8Array<ArrayBuffer>): Step | Failure;
  reset(): void;
  /** Changes how the rest of a deflate stream is compressed. Node flushes first. */
  tune?(level: number, strategy: number): void;
  /** Frees what the garbage collector cannot. */
  close?(): void;
}

export const CUT_SHORT: Failure = {
  message: 'unexpected end of file',
  errno: -5,
  code: 'Z_BUF_ERROR',
};

export type Constants = Readonly<Record<string, number>>;

/** The name of the constant with this value, among those that match. */
export function nameOf(constants: Constants, names: RegExp, value: number): string {
  const name = Object.keys(constants).find((key) => names.test(key) && constants[key] === value);
  return name ?? String(value);
}

// Streaming over a library that compresses only whole inputs, or cannot flush.

/** Brotli and Zstandard number their operations alike, with "flush" between these. */
export const [CONTINUE, FINISH] = [0, 2];

/** Brotli writes a block's length in 16 bits. */
const STORED_BLOCK_BYTES = 2 ** 16;

export interface Format {
  compress(bytes: Uint8Array): Uint8Array;
  /** What goes before bytes that are not compressed. The first also opens the stream. */
  storedHeader(length: number, isFirst: boolean): Uint8Array;
  /** Ends a stream of such blocks. */
  readonly lastBlock: Uint8Array;
  /** The failure of a stream that would hold this many bytes, if it may not. */
  refuse(length: number, isWhole: boolean, hasFinished: boolean): Failure | undefined;
}

/** Output that waits for room. */
export class Backlog {
  private readonly chunks: Uint8Array[] = [];

  get isEmpty(): boolean {
    return this.chunks.length === 0;
  }

  add(...chunks: Uint8Array[]): void {
    this.chunks.push(...chunks);
  }

  /** Gives the number of bytes moved. */
  moveTo(output: Uint8Array): number {
    let written = 0;
    for (let chunk; written < output.length && (chunk = this.chunks.shift());) {
      const fitting = chunk.subarray(0, output.length - written);
      output.set(fitting, written);
      written += fitting.length;
      if (fitting.length < chunk.length) this.chunks.unshift(chunk.subarray(fitting.length));
    }
    return written;
  }
}

/**
 * Holds the input, and compresses it at its end. A stream that is flushed before that, as
 * server-sent events are, goes out in the format's uncompressed blocks.
 */
export class WholeEncoder implements Codec {
  private held: Uint8Array[] = [];
  private length = 0;
  private backlog = new Backlog();
  private state: 'holding' | 'storing' | 'finished' = 'holding';

  constructor(private readonly format: Format) {}

  step(flush: number, input: Uint8Array, output: Uint8Array): Step | Failure {
    if (this.state !== 'finished' || input.length > 0) {
      this.length += input.length;
      const failure = this.format.refuse(this.length, flush === FINISH, this.state === 'finished');
      if (failure) return failure;
      if (this.state === 'finished') this.state = 'holding';
      this.held.push(input.slice());
      if (flush === FINISH) this.finish();
      else if (flush !== CONTINUE) this.store();
    }
    return { read: input.length, written: this.backlog.moveTo(output) };
  }

  reset(): void {
    this.held = [];
    this.length = 0;
    this.backlog = new Backlog();
    this.state = 'holding';
  }

  private finish(): void {
    if (this.state === 'holding') {
      this.backlog.add(this.format.compress(concatBytes(this.held.splice(0))));
    } else {
      this.store();
      this.backlog.add(this.format.lastBlock);
    }
    this.state = 'finished';
  }

  private store(): void {
    const bytes = concatBytes(this.held.splice(0));
    for (let start = 0; start < bytes.length; start += STORED_BLOCK_BYTES) {
      const block = bytes.subarray(start, start + STORED_BLOCK_BYTES);
      this.backlog.add(this.format.storedHeader(block.length, this.state === 'holding'), block);
      this.state = 'storing';
    }
  }
}
