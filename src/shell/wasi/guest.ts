// A program's side of its system calls. The host never touches the program's memory: it is given
// copies, and answers with what to write back. So it can as well be on another thread.
// This file imports nothing, so that a thread can be started from its text alone.

/** One letter a parameter: `n`umber, `b`ytes, `g`athered buffers to write, or `r`oom to read into. */
export type Signatures = Readonly<Record<string, string>>;

export type Argument = number | Uint8Array<ArrayBuffer>;

export interface Call {
  readonly name: string;
  readonly args: readonly Argument[];
}

export interface Answer {
  readonly result: number;
  readonly writes: readonly (readonly [address: number, bytes: Uint8Array])[];
}

/** The calls that return 64 bits. */
const WIDE_RESULTS = ['fd_size', 'path_size', 'path_rdev'];

type Raw = readonly (number | bigint)[];

export class Guest {
  private memory: Pick<WebAssembly.Memory, 'buffer'> = { buffer: new ArrayBuffer(0) };

  constructor(
    private readonly module: WebAssembly.Module,
    private readonly signatures: Signatures,
  ) {}

  /** Gives the program's entry point. `importOf` makes the function behind each of its imports. */
  instantiate(importOf: (name: string) => WebAssembly.ImportValue): () => unknown {
    const imports: Record<string, WebAssembly.ModuleImports> = {};
    for (const { module, name } of WebAssembly.Module.imports(this.module)) {
      (imports[module] ??= {})[name] = importOf(name);
    }
    const { memory, _start: start } = new WebAssembly.Instance(this.module, imports).exports;
    if (!(memory instanceof WebAssembly.Memory) || !isEntryPoint(start)) {
      throw new Error('This is not a WASI program.');
    }
    this.memory = memory;
    return start;
  }

  callOf(name: string, raw: Raw): Call {
    const rest = raw.map((value) => (typeof value === 'bigint' ? Number(value) : value >>> 0));
    const args: Argument[] = [];
    for (const letter of this.signatures[name] ?? '') {
      const [first = 0, second = 0] = rest.splice(0, letter === 'n' ? 1 : 2);
      if (letter === 'n') args.push(first);
      else if (letter === 'b') args.push(this.copy(first, second));
      else if (letter === 'g') args.push(this.gather(this.buffers(first, second)));
      else args.push(...(this.buffers(first, second).find(([, length]) => length > 0) ?? [0, 0]));
    }
    return { name, args: [...args, ...rest] };
  }

  accept(name: string, { result, writes }: Answer): number | bigint {
    const memory = new Uint8Array(this.memory.buffer);
    for (const [address, bytes] of writes) memory.set(bytes, address);
    return WIDE_RESULTS.includes(name) ? BigInt(result) : result;
  }

  private copy(address: number, length: number): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.memory.buffer, address, length).slice();
  }

  private buffers(address: number, count: number): [address: number, length: number][] {
    const view = new DataView(this.memory.buffer, address);
    return Array.from({ length: count }, (_, index) => [
      view.getUint32(index * 8, true),
      view.getUint32(index * 8 + 4, true),
    ]);
  }

  private gather(buffers: readonly [number, number][]): Uint8Array<ArrayBuffer> {
    const bytes = new Uint8Array(buffers.reduce((sum, [, length]) => sum + length, 0));
    let offset = 0;
    for (const [address, length] of buffers) {
      bytes.set(new Uint8Array(this.memory.buffer, address, length), offset);
      offset += length;
    }
    return bytes;
  }
}

function isEntryPoint(value: unknown): value is () => unknown {
  return typeof value === 'function';
}

/** What a thread is sent to run. It posts each `Call`, and at the end why it stopped, or `null`. */
export interface Launch {
  readonly module: WebAssembly.Module;
  readonly signatures: Signatures;
  readonly mailbox: SharedArrayBuffer;
}

/** A mailbox holds its state, the result, and the count of writes. Then come the writes. */
const HEADER_BYTES = 20;
const [WAITING, ANSWERED, ENDED] = [0, 1, 2];

/** Wakes a thread with its answer. `null` ends its program. */
export function deliver(mailbox: SharedArrayBuffer, answer: Answer | null): void {
  const view = new DataView(mailbox);
  view.setFloat64(8, answer?.result ?? 0);
  view.setUint32(16, answer?.writes.length ?? 0);
  let offset = HEADER_BYTES;
  for (const [address, bytes] of answer?.writes ?? []) {
    view.setUint32(offset, address);
    view.setUint32(offset + 4, bytes.length);
    new Uint8Array(mailbox).set(bytes, offset + 8);
    offset += 8 + bytes.length;
  }
  const state = new Int32Array(mailbox, 0, 1);
  Atomics.store(state, 0, answer ? ANSWERED : ENDED);
  Atomics.notify(state, 0);
}

function collect(mailbox: SharedArrayBuffer): Answer {
  const view = new DataView(mailbox);
  let offset = HEADER_BYTES;
  const writes = Array.from({ length: view.getUint32(16) }, () => {
    const address = view.getUint32(offset);
    const bytes = new Uint8Array(mailbox, offset + 8, view.getUint32(offset + 4));
    offset += 8 + bytes.length;
    return [address, bytes] as const;
  });
  return { result: view.getFloat64(8), writes };
}

/** Runs a program on this thread, which sleeps through each call. */
export function runBlocking(
  { module, signatures, mailbox }: Launch,
  post: (message: Call | string | null) => void,
): void {
  const state = new Int32Array(mailbox, 0, 1);
  const guest = new Guest(module, signatures);
  try {
    guest.instantiate((name) => (...raw: Raw) => {
      Atomics.store(state, 0, WAITING);
      post(guest.callOf(name, raw));
      while (Atomics.load(state, 0) === WAITING) Atomics.wait(state, 0, WAITING);
      if (Atomics.load(state, 0) === ENDED) throw new Error('It has exited.');
      return guest.accept(name, collect(mailbox));
    })();
    post(null);
  } catch (error) {
    post(String(error));
  }
}
