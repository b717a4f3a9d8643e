// What pipes, sockets and terminals share: libuv's handles and streams, over the kernel's descriptors.
import { concatBytes } from '../../../../base/bytes';
import { statusOf, uvError } from '../../errno';
import type { Hold, Task } from '../../process/loop';
import type { System } from '../../process/system';
import { bytesOf, encode, encodingNamed } from '../codecs';

/** As libuv reads: this much at a time, and so many times before other work gets a turn. */
const [READ_BYTES, READS_IN_A_TURN] = [2 ** 16, 32];

/** In `streamState`. The first is followed by the bytes' offset. */
const [READ_RESULT, BYTES_WRITTEN, WAS_ASYNC] = [0, 2, 3];
/** How the library is told the outcome of the read or write in hand. */
const streamState = new Int32Array(4);

export interface Request {
  oncomplete(status: number, ...more: unknown[]): void;
}

export function streamBinding(): object {
  return { streamBaseState: streamState, WriteWrap: Object, ShutdownWrap: Object };
}

export function newAsyncId({ context }: System): number {
  const COUNTER = 2;
  return (context.ids[COUNTER] = (context.ids[COUNTER] ?? 0) + 1);
}

/** Something open. It keeps the process alive while it is both active and referenced. */
export class Handle {
  readonly #system: System;
  readonly #hold: Hold;
  readonly #asyncId: number;
  #isReferenced = true;
  #isActive = false;
  #isClosed = false;

  /** `kind` is what `process.getActiveResourcesInfo` calls it. */
  constructor(system: System, kind: string) {
    this.#system = system;
    this.#asyncId = newAsyncId(system);
    this.#hold = system.loop.hold(kind, this);
    this.#hold.setReferenced(false);
  }

  protected get system(): System {
    return this.#system;
  }

  get isClosed(): boolean {
    return this.#isClosed;
  }

  protected setActive(isActive: boolean): void {
    this.#isActive = isActive;
    this.#hold.setReferenced(isActive && this.#isReferenced);
  }

  ref(): void {
    this.#isReferenced = true;
    this.setActive(this.#isActive);
  }

  unref(): void {
    this.#isReferenced = false;
    this.setActive(this.#isActive);
  }

  hasRef(): boolean {
    return this.#isReferenced && !this.#isClosed;
  }

  getAsyncId(): number {
    return this.#asyncId;
  }

  getProviderType(): number {
    return 0;
  }

  close(callback?: Task): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#hold.release();
    this.#system.loop.enqueueClosing(() => callback?.call(this));
  }
}

export class Stream extends Handle {
  fd = -1;
  bytesRead = 0;
  bytesWritten = 0;
  /** How much has been written that the reader is not yet ready for. */
  writeQueueSize = 0;
  /** Gives a new buffer to read into, if the program reads into its own. */
  declare onread: (buffer?: ArrayBufferLike) => Uint8Array | undefined;
  /** Takes the place of `onread` while TLS runs over this stream. It gets bytes, or how they ended. */
  consumer: ((input: Uint8Array | number) => void) | undefined;
  /** TLS needs the first. The second keeps HTTP's parser from reading the stream by itself. */
  readonly isStreamBase = true;
  readonly _consumed = true;
  #isReading = false;
  #isPolling = false;
  #isBlocking = false;
  #userBuffer: Uint8Array | undefined;
  /** The writes that wait for the reader. */
  readonly #waiting = new Set<(status: number) => void>();
  #inContext = this.system.loop.bind((task: Task) => task());

  open(fd: number): number {
    this.fd = fd;
    // A program's output is written before the call returns, as to a terminal or a file.
    this.#isBlocking = fd === 1 || fd === 2;
    return 0;
  }

  /** An agent's socket is about to serve another request. */
  asyncReset(): void {
    this.#inContext = this.system.loop.bind((task: Task) => task());
  }

  setBlocking(isBlocking: boolean): number {
    this.#isBlocking = isBlocking;
    return 0;
  }

  useUserBuffer(buffer: Uint8Array): void {
    this.#userBuffer = buffer;
  }

  readStart(): number {
    if (this.fd < 0) return uvError('ENOTCONN');
    this.#isReading = true;
    this.setActive(true);
    this.#poll();
    return 0;
  }

  readStop(): number {
    this.#isReading = false;
    this.setActive(false);
    return 0;
  }

  /** Hands on what has arrived. Bytes leave the kernel only now, so a pause never strands any. */
  readAvailable(): void {
    for (let count = 0; count < READS_IN_A_TURN && this.#isReading; count++) {
      const size = this.#userBuffer?.length ?? READ_BYTES;
      const read: { bytes?: Uint8Array | null } = {};
      const status = statusOf(
        () => (read.bytes = this.system.kernel.call('readNow', this.fd, size)),
      );
      if (read.bytes === null) return;
      if (read.bytes?.length) this.deliver(read.bytes);
      else {
        this.readStop();
        this.deliverEnd(status || uvError('EOF'));
      }
      // A short read has emptied it. An end that follows is for the next turn.
      if ((read.bytes?.length ?? 0) < size) return;
    }
  }

  writeBuffer(request: Request, data: ArrayBufferView): number {
    return this.write(request, new Uint8Array(bytesOf(data)));
  }

  writeUtf8String(request: Request, text: string): number {
    return this.write(request, encode(text, 'utf8'));
  }

  writeLatin1String(request: Request, text: string): number {
    return this.write(request, encode(text, 'latin1'));
  }

  writeAsciiString(request: Request, text: string): number {
    return this.writeLatin1String(request, text);
  }

  writeUcs2String(request: Request, text: string): number {
    return this.write(request, encode(text, 'utf16le'));
  }

  /** Unless all are buffers, each chunk is followed by its encoding. */
  writev(request: Request, items: (string | Uint8Array)[], areBuffers: boolean): number {
    const chunks = items.flatMap((item, index) => {
      if (!areBuffers && index % 2 === 1) return [];
      return typeof item === 'string' ? [encode(item, encodingNamed(items[index + 1]))] : [item];
    });
    return this.write(request, concatBytes(chunks));
  }

  /** A write of the runtime's own. `done` is called in a later task. */
  send(bytes: Uint8Array, done: (status: number) => void): void {
    const status = this.write({ oncomplete: done }, bytes);
    if (status || !streamState[WAS_ASYNC]) this.system.loop.enqueue(() => done(status));
  }

  shutdown(request: Request): number {
    const { kernel, loop } = this.system;
    if (this.fd < 0) return uvError('ENOTCONN');
    kernel.notify('shutdown', this.fd);
    loop.enqueue(() => request.oncomplete(0));
    return 0;
  }

  override close(callback?: Task): void {
    if (this.isClosed) return;
    this.#isReading = false;
    for (const finish of this.#waiting)
      this.system.loop.enqueueClosing(() => finish(uvError('ECANCELED')));
    // Like libuv, it leaves the standard streams open.
    if (this.fd > 2) this.system.kernel.notify('close', this.fd);
    this.fd = -1;
    super.close(callback);
  }

  #poll(): void {
    if (this.#isPolling || !this.#isReading) return;
    this.#isPolling = true;
    this.system.kernel.request('poll', [this.fd], () => {
      try {
        this.readAvailable();
      } finally {
        this.#isPolling = false;
        this.#poll();
      }
    });
  }

  protected deliver(bytes: Uint8Array): void {
    this.bytesRead += bytes.length;
    this.#inContext(() => (this.consumer ? this.consumer(bytes) : this.#emit(bytes)));
  }

  #emit(bytes: Uint8Array): void {
    for (let rest = bytes; rest.length > 0;) {
      const piece = rest.subarray(0, this.#userBuffer?.length);
      rest = rest.subarray(piece.length);
      this.#userBuffer?.set(piece);
      streamState.set([piece.length, piece.byteOffset], READ_RESULT);
      const next = this.onread(this.#userBuffer ? undefined : piece.buffer);
      if (this.#userBuffer && next) this.#userBuffer = next;
    }
  }

  protected deliverEnd(status: number): void {
    streamState[READ_RESULT] = status;
    this.#inContext(() => (this.consumer ? this.consumer(status) : this.onread()));
  }

  /** What `write` returns when it has taken the bytes and will complete the request later. */
  protected wroteLater({ length }: Uint8Array): number {
    this.bytesWritten += length;
    streamState.set([length, 1], BYTES_WRITTEN);
    return 0;
  }

  protected write(request: Request, bytes: Uint8Array): number {
    const { kernel, loop } = this.system;
    const outcome = { isCongested: false };
    const status = statusOf(() => {
      outcome.isCongested = kernel.call('write', this.fd, bytes as Uint8Array<ArrayBuffer>, null);
      if (outcome.isCongested && this.#isBlocking) kernel.call('flush', this.fd);
    });
    const isAsync = status === 0 && outcome.isCongested && !this.#isBlocking;
    this.bytesWritten += bytes.length;
    streamState.set([bytes.length, Number(isAsync)], BYTES_WRITTEN);
    if (!isAsync) return status;

    const hold = loop.hold('SimpleWriteReq', request);
    const finish = (result: number): void => {
      if (!this.#waiting.delete(finish)) return;
      hold.release();
      this.writeQueueSize -= bytes.length;
      request.oncomplete(result);
    };
    this.writeQueueSize += bytes.length;
    this.#waiting.add(finish);
    kernel.request('flush', [this.fd], (result) => finish(statusOf(result)));
    return 0;
  }
}

/** A stream whose bytes come from, and go to, a `Duplex`. TLS runs over one when it has no socket. */
export function jsStreamBinding(system: System): object {
  class JSStream extends Stream {
    declare onreadstart: () => number;
    declare onreadstop: () => number;
    declare onshutdown: (request: Request) => number;
    declare onwrite: (request: Request, chunks: Buffer[]) => number;

    constructor() {
      super(system, 'JSStream');
    }

    override readStart(): number {
      return this.onreadstart();
    }

    override readStop(): number {
      return this.onreadstop();
    }

    override shutdown(request: Request): number {
      return this.onshutdown(request);
    }

    readBuffer(data: ArrayBufferView): void {
      this.deliver(bytesOf(data).slice());
    }

    emitEOF(): void {
      this.deliverEnd(uvError('EOF'));
    }

    finishWrite(request: Request, status: number): void {
      request.oncomplete(status);
    }

    finishShutdown(request: Request, status: number): void {
      request.oncomplete(status);
    }

    protected override write(request: Request, bytes: Uint8Array): number {
      return this.onwrite(request, [system.node.buffer(bytes)]) || this.wroteLater(bytes);
    }
  }
  return { JSStream };
}
