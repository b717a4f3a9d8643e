import { concatBytes } from '../../base/bytes';
import type { Bytes } from '../../base/hash';
import { toBytes, toText } from '../../base/utf8';
import { unlessAborted } from '../../base/waiting';
import type { ShellHost } from '../interpreter/protocol';
import {
  borrowed,
  CHUNK_BYTES,
  CLOSED,
  MAX_HELD_BYTES,
  Pipe,
  readAll,
  type Descriptor,
  type Descriptors,
} from './descriptors';
import { CommandError, reasonOf, systemError } from './errors';
import { FileSystem, READING, type Mounts } from './file-system';

export type Environment = Readonly<Record<string, string>>;

/** What a process inherits. */
export interface Inheritance {
  readonly cwd: string;
  readonly env: Environment;
  readonly descriptors: Descriptors;
  /** Aborted when it is to end, as by `timeout`. */
  readonly signal: AbortSignal;
  /** It runs for a Makefile, which was approved as a whole. */
  readonly isInRecipe: boolean;
}

/** How a WebAssembly program is started. */
export interface Start {
  readonly argv: readonly [program: string, ...args: string[]];
  /** The folders that it starts with, by the name that it knows each by. */
  readonly preopens?: Readonly<Record<string, string>>;
  readonly umask?: number;
  /** For a program that knows no other kind of file. */
  readonly seesStreamsAsFiles?: boolean;
}

export interface WasmRunner {
  module(process: Process, name: string): Promise<WebAssembly.Module>;
  /** Runs the program that `start` names first, as `process`. Resolves with its exit code. */
  run(process: Process, start: Start): Promise<number>;
}

/** What all the processes of a line run on. */
export interface Kernel {
  readonly host: ShellHost;
  readonly mounts: Mounts;
  readonly wasm: WasmRunner;
  /** The line's own input and its two outputs. */
  readonly streams: Readonly<Record<'stdin' | 'stdout' | 'stderr', Descriptor>>;
  /** Runs a command, once the host has allowed it. Resolves with its exit code. */
  spawn(argv: readonly string[], inherited: Inheritance): Promise<number>;
  /** Lets timers and messages in, if it is time to. Whatever may loop for long calls this. */
  breathe(): Promise<void> | undefined;
}

/** Resolves with its exit code. What it throws is printed after its name. */
export type Command = (process: Process) => Promise<number>;

/** One run of one command. */
export class Process implements Inheritance {
  readonly cwd: string;
  readonly env: Environment;
  readonly descriptors: Descriptors;
  readonly signal: AbortSignal;
  readonly isInRecipe: boolean;
  readonly fs: FileSystem;

  constructor(
    readonly kernel: Kernel,
    readonly name: string,
    readonly args: readonly string[],
    inherited: Inheritance,
  ) {
    ({ cwd: this.cwd, env: this.env, descriptors: this.descriptors } = inherited);
    ({ signal: this.signal, isInRecipe: this.isInRecipe } = inherited);
    this.fs = new FileSystem(kernel.mounts, this.cwd, this.descriptors);
  }

  get stdin(): Descriptor {
    return this.descriptors.get(0) ?? CLOSED;
  }

  get stdout(): Descriptor {
    return this.descriptors.get(1) ?? CLOSED;
  }

  get stderr(): Descriptor {
    return this.descriptors.get(2) ?? CLOSED;
  }

  /** Waits for something that a killed process must not wait for. */
  async wait<T>(promise: Promise<T>): Promise<T> {
    const [result] = await Promise.all([
      unlessAborted(promise, this.signal),
      this.kernel.breathe(),
    ]);
    return result;
  }

  /** For a loop that may go on for long without any input or output. */
  breathe(): Promise<void> | undefined {
    this.signal.throwIfAborted();
    return this.kernel.breathe();
  }

  async print(output: string | Bytes, to = this.stdout): Promise<void> {
    if (output.length === 0) return;
    await this.wait(to.write(typeof output === 'string' ? toBytes(output) : output));
  }

  async warn(message: string): Promise<void> {
    await this.stderr.write(toBytes(`${this.name}: ${message}\n`)).catch(() => undefined);
  }

  /** As commands take an operand: `-` is the standard input. */
  open(operand: string): Promise<Descriptor> {
    return operand === '-' ? Promise.resolve(borrowed(this.stdin)) : this.fs.open(operand, READING);
  }

  /** Like `open`, but gives all of it, and names the operand in an error. */
  async read(operand: string, exitCode = 1): Promise<Bytes> {
    try {
      return await this.wait(operand === '-' ? readAll(this.stdin) : this.fs.read(operand));
    } catch (cause) {
      throw new CommandError(`${operand}: ${reasonOf(cause)}`, exitCode);
    }
  }

  /** Text as it arrives, in pieces that end with `delimiter`, but for the last. */
  async *pieces(
    descriptor: Descriptor,
    delimiter = '\n',
    decode: (bytes: Bytes) => string = toText,
  ): AsyncGenerator<string, void> {
    let held: Bytes[] = [];
    for (let length = 0; length <= MAX_HELD_BYTES;) {
      const chunk = await this.wait(descriptor.read(CHUNK_BYTES));
      const end = chunk.lastIndexOf(delimiter.charCodeAt(0)) + 1;
      if (end > 0 || chunk.length === 0) {
        const text = decode(concatBytes([...held, chunk.subarray(0, end)]));
        if (text !== '') yield text;
        if (chunk.length === 0) return;
        [held, length] = [[], 0];
      }
      held.push(chunk.subarray(end));
      length += chunk.length - end;
    }
    throw systemError('EFBIG', 'A line of the input is too long to hold.');
  }

  async spawn(argv: readonly string[], changes: Partial<Inheritance> = {}): Promise<number> {
    return this.kernel.spawn(argv, this.with(changes)).finally(() => this.fs.forget());
  }

  /** Loads code that it needs. A slow first use must not cost a card its rehearsal. */
  async loading<Code>(load: () => Promise<Code>): Promise<Code> {
    void this.kernel.host.setLoading(true);
    try {
      return await load();
    } finally {
      void this.kernel.host.setLoading(false);
    }
  }

  /** The same command, in other surroundings. */
  with(changes: Partial<Inheritance>, name = this.name): Process {
    const { cwd, env, descriptors, signal, isInRecipe } = this;
    return new Process(this.kernel, name, this.args, {
      cwd,
      env,
      descriptors,
      signal,
      isInRecipe,
      ...changes,
    });
  }

  /** Its descriptors, with one of them changed. */
  redirected(number: number, descriptor: Descriptor): Descriptors {
    return new Map(this.descriptors).set(number, descriptor);
  }

  /** Runs a command for what it prints. */
  capture(argv: readonly string[], changes: Partial<Inheritance> = {}): Promise<Captured> {
    return captured((stdout) =>
      this.spawn(argv, { ...changes, descriptors: this.redirected(1, stdout) }),
    );
  }
}

export interface Captured {
  readonly exitCode: number;
  readonly text: string;
}

export async function captured(run: (stdout: Descriptor) => Promise<number>): Promise<Captured> {
  const { reader, writer } = new Pipe();
  const [exitCode, bytes] = await Promise.all([
    run(writer).finally(() => writer.close()),
    readAll(reader).finally(() => reader.close()),
  ]);
  return { exitCode, text: toText(bytes) };
}
