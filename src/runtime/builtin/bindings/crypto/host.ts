// What the parts of the binding need from the process, and how values cross between them and Node.
import { bytesOf, encode, encodingNamed } from '../codecs';
import type { Binary, NativeKeyObject } from './key';
import { JobMode } from './openssl';

export interface Host {
  /** Node's `Buffer`. */
  readonly Buffer: typeof Buffer;
  readonly NativeKeyObject: typeof NativeKeyObject;
  /** The file that `NODE_EXTRA_CA_CERTS` names. It is empty if there is none. */
  readonly readExtraRoots: () => Uint8Array;
  /** Runs a callback on a later turn of the event loop, and keeps the process alive until then. */
  readonly enqueue: (task: () => void) => void;
}

/** Bytes, or text in one of Node's encodings. An encoding that Node does not know is UTF-8. */
export function inputBytes(data: string | Binary, encoding?: string): Uint8Array {
  return typeof data === 'string' ? encode(data, encodingNamed(encoding)) : bytesOf(data);
}

/** A copy that a program may keep and change. */
export function toArrayBuffer(bytes: Uint8Array): ArrayBuffer {
  return new Uint8Array(bytes).buffer;
}

export function toBuffer(host: Host, bytes: Uint8Array): Buffer {
  return host.Buffer.from(toArrayBuffer(bytes));
}

type Outcome = [error: unknown, result: unknown];

interface Job {
  ondone?: (...outcome: Outcome) => void;
  run(): Outcome | undefined;
}

export type JobClass = new (mode: number, ...args: never) => Job;

/**
 * One of the classes that Node runs on its thread pool. What `prepare` throws is thrown to the
 * caller, and what the work throws goes to the callback. The work is done at once, before the
 * program can change its inputs, and only the answer waits.
 */
export function jobClass(host: Host, prepare: (...args: never) => () => unknown): JobClass {
  return class CryptoJob implements Job {
    ondone?: (...outcome: Outcome) => void;
    readonly #mode: number;
    readonly #work: () => unknown;

    constructor(mode: number, ...args: never) {
      this.#mode = mode;
      this.#work = prepare(...args);
    }

    run(): Outcome | undefined {
      const outcome = outcomeOf(this.#work);
      if (this.#mode === JobMode.kCryptoJobSync) return outcome;
      host.enqueue(() => this.ondone?.(...outcome));
      return undefined;
    }
  };
}

function outcomeOf(work: () => unknown): Outcome {
  try {
    const result = work();
    return [undefined, result instanceof Uint8Array ? toArrayBuffer(result) : result];
  } catch (error) {
    return [error, undefined];
  }
}

/** The most that `getRandomValues` fills at once. */
const MAX_RANDOM_BYTES = 2 ** 16;

export function fillRandom(target: Uint8Array): void {
  for (let start = 0; start < target.length; start += MAX_RANDOM_BYTES) {
    // Through a copy, because `getRandomValues` refuses shared memory.
    const size = Math.min(MAX_RANDOM_BYTES, target.length - start);
    target.set(crypto.getRandomValues(new Uint8Array(size)), start);
  }
}

export function randomBytes(length: number): Uint8Array {
  const bytes = new Uint8Array(length);
  fillRandom(bytes);
  return bytes;
}
