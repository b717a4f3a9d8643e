import { isInPackage, type Call, type FileKind, type Reply, type Status } from '../abi';
import { statusOf, SystemError } from '../errno';
import type { SystemCalls } from '../kernel/kernel';
import { awaitReply } from '../reply-buffer';
import type { Loop } from './loop';

type Name = keyof SystemCalls;
type Args<N extends Name> = Parameters<SystemCalls[N]>;
type Result<N extends Name> = Awaited<ReturnType<SystemCalls[N]>>;

/** A process's line to the kernel. A call that fails gives a `SystemError`. */
export class BlockingClient {
  constructor(
    protected readonly send: (call: Call) => void,
    private readonly replies: SharedArrayBuffer,
  ) {}

  /** Blocks until the kernel replies. */
  call<N extends Name>(name: N, ...args: Args<N>): Result<N> {
    this.send(['sync', name, args]);
    return this.valueOf<N>(awaitReply(this.replies) as Reply);
  }

  /** Waits for nothing, and hears of no failure. */
  notify<N extends Name>(name: N, ...args: Args<N>): void {
    this.send(['notice', name, args]);
  }

  /** Writes, and waits for a reader that has fallen behind. That keeps a flood stoppable. */
  write(fd: number, bytes: Uint8Array, position: number | null = null): void {
    if (this.call('write', fd, new Uint8Array(bytes), position)) this.call('flush', fd);
  }

  /** Writes a report of the runtime's own, whether or not anyone is left to read it. */
  print(fd: 1 | 2, text: string): void {
    statusOf(() => this.write(fd, new TextEncoder().encode(text)));
  }

  /** The kernel ends this worker instead of replying. */
  exit(code: number): never {
    for (;;) this.call('exit', code);
  }

  /** Fails the whole job, for a fault that is the runtime's and not the program's. */
  fault(message: string): never {
    for (;;) this.call('fault', message);
  }

  /** The kernel is built from the same `SystemCalls`, which is what vouches for the type. */
  protected valueOf<N extends Name>(reply: Reply): Result<N> {
    if ('failure' in reply) throw new SystemError(reply.failure);
    if ('fault' in reply) this.fault(reply.fault);
    return reply.value as Result<N>;
  }
}

/** The same for a process with an event loop, which need not wait for a reply. */
export class KernelClient extends BlockingClient {
  private readonly waiting = new Map<number, (reply: Reply) => void>();
  private lastId = 0;

  constructor(
    send: (call: Call) => void,
    replies: SharedArrayBuffer,
    private readonly loop: Loop,
  ) {
    super(send, replies);
  }

  receive(id: number, reply: Reply): void {
    this.waiting.get(id)?.(reply);
    this.waiting.delete(id);
  }

  /**
   * Calls back in the loop's I/O phase, with a function that gives the result or throws. It does not
   * keep the process alive.
   */
  request<N extends Name>(
    name: N,
    args: Args<N>,
    callback: (result: () => Result<N>) => void,
  ): void {
    const inContext = this.loop.bind(callback);
    this.waiting.set(++this.lastId, (reply) => {
      this.loop.report(() => inContext(() => this.valueOf<N>(reply)));
    });
    this.send([this.lastId, name, args]);
  }

  /** Keeps the process alive until it settles. */
  async promise<N extends Name>(name: N, ...args: Args<N>): Promise<Result<N>> {
    const reply = new Promise<() => Result<N>>((resolve) => this.request(name, args, resolve));
    return (await this.loop.track(reply))();
  }
}

/**
 * Says what stands at a path. Finding a program's modules takes thousands of such questions, nearly
 * all about installed packages, and a system call costs far more than its answer does. So a
 * package's folder is asked for whole, and kept until any package changes.
 */
export class Lookups {
  private readonly folders = new Map<string, ReadonlyMap<string, Status> | null>();
  private version = 0;

  /** @param packageVersion One number, which the kernel raises whenever a package changes. */
  constructor(
    private readonly kernel: KernelClient,
    private readonly packageVersion: Int32Array,
  ) {}

  /** What a path leads to, or `null`. */
  probe(path: string): FileKind | null {
    const known = this.known(path);
    return known === undefined ? this.kernel.call('probe', path) : (known?.kind ?? null);
  }

  stat(target: string | number, follow: boolean): Status {
    const known = typeof target === 'string' ? this.known(target) : undefined;
    return known ?? this.kernel.call('stat', target, follow);
  }

  /** Gives `null` if nothing is there, and `undefined` if only the kernel can tell. */
  private known(path: string): Status | null | undefined {
    const slash = path.lastIndexOf('/');
    const name = path.slice(slash + 1);
    if (!isInPackage(path) || ['', '.', '..'].includes(name)) return undefined;
    const entries = this.entriesOf(path.slice(0, slash));
    const status = entries ? (entries.get(name) ?? null) : undefined;
    return status?.kind === 'symlink' ? undefined : status;
  }

  private entriesOf(folder: string): ReadonlyMap<string, Status> | null | undefined {
    const version = Atomics.load(this.packageVersion, 0);
    if (version !== this.version) this.folders.clear();
    this.version = version;
    if (!this.folders.has(folder)) {
      const entries = this.kernel.call('statChildren', folder);
      this.folders.set(folder, entries && new Map(entries));
    }
    return this.folders.get(folder);
  }
}
