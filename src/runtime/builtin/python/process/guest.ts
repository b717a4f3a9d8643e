// The state that Linux keeps for a process and our kernel does not: the folder, the table that `dup`
// works on, and the timer. Every wait goes through here, so that a signal can end it.
import type { Bytes } from '../../../../base/hash';
import { TEMP_ROOT } from '../../../../fs/paths';
import { OPEN_FLAGS, type Launch, type Signal, type Status } from '../../abi';
import { SystemError } from '../../errno';
import { openFile, type Endpoint, type Handle } from '../../kernel/descriptors';
import { contentOf, statusOf, Volume, type File } from '../../kernel/volume';
import type { BlockingClient } from '../../process/kernel-client';
import type { Memory } from './memory';

export const O_NONBLOCK = 0o4000;
const SIGALRM = 14;

/** What the interpreter imports, by name. Each gives its result, or throws a `SystemError`. */
export type Calls = Readonly<Record<string, (...args: never[]) => unknown>>;

export interface Socket {
  readonly family: number;
  local?: Endpoint;
  remote?: Endpoint;
  isListening?: boolean;
}

/** What one or more descriptors refer to. */
export interface OpenFile {
  /** The kernel's descriptor. A socket has none until it listens or connects. */
  fd?: number;
  /** It stands in for `fd` until that is asked for. */
  private?: PrivateFile;
  flags: number;
  readonly path?: string;
  readonly socket?: Socket;
  /** A standard stream, whose reader may make the process wait. */
  readonly isInherited?: boolean;
  /** Closing it leaves the kernel's descriptor open. */
  readonly isBorrowed?: boolean;
  /** Of a folder that is being listed: the entries that are still to come. */
  unlisted?: (readonly [name: string, type: number])[];
}

export class Guest {
  /** The interpreter is instantiated before the worker has a program. */
  launch: Launch = { program: 'python', argv: [], cwd: '/', env: {}, pid: 0, ppid: 0 };
  /** When `SIGALRM` is due, by `performance.now()`. */
  alarm = Infinity;
  /** Set when a wait has ended for a signal, which the interpreter is then to take at once. */
  isInterrupted = false;
  /** Shell lines take their input whole, so each is held back until the process first waits. */
  readonly heldBack = new Set<number>();
  private readonly files = new Map<number, OpenFile>();

  constructor(
    readonly kernel: BlockingClient,
    readonly memory: Memory,
    /** Where the process is, and its mask for new files. Node keeps these itself. */
    readonly state = { cwd: '/', umask: 0o022 },
  ) {
    for (const fd of [0, 1, 2]) this.add({ fd, flags: OPEN_FLAGS.O_RDWR, isInherited: true });
  }

  start(launch: Launch): void {
    [this.launch, this.state.cwd] = [launch, launch.cwd];
  }

  add(file: OpenFile, lowest = 0): number {
    let number = lowest;
    while (this.files.has(number)) number++;
    this.files.set(number, file);
    return number;
  }

  has(number: number): boolean {
    return this.files.has(number);
  }

  file(number: number): OpenFile {
    const file = this.files.get(number);
    if (!file) throw new SystemError('EBADF');
    return file;
  }

  /** The kernel's descriptor for one of the process's. */
  fd(number: number): number {
    const file = this.file(number);
    if (file.private) [file.fd, file.private] = [file.private.moveTo(this.kernel), undefined];
    if (file.fd === undefined) throw new SystemError('ENOTCONN');
    return file.fd;
  }

  close(number: number): void {
    const file = this.file(number);
    this.files.delete(number);
    const isShared = file.isBorrowed ?? [...this.files.values()].includes(file);
    if (!isShared && file.fd !== undefined) this.kernel.notify('close', file.fd);
  }

  /** Repeats `attempt` until it gives something, and meanwhile waits for input on a descriptor. */
  whenReady<T>(number: number, attempt: (fd: number) => T | null, mayWait = true): T {
    const fd = this.fd(number);
    for (;;) {
      const result = attempt(fd);
      if (result !== null) return result;
      if (!mayWait || this.file(number).flags & O_NONBLOCK) throw new SystemError('EAGAIN');
      this.select([fd], -1);
    }
  }

  read(number: number, length: number, mayWait = true): Bytes {
    const own = this.file(number).private?.handle.read?.(length, null);
    if (own) return own;
    return this.whenReady(number, (fd) => this.kernel.call('readNow', fd, length), mayWait);
  }

  /** The process's own pipes and sockets take any amount, as it has no thread to drain them. */
  write(number: number, bytes: Bytes, position: number | null = null): number {
    const file = this.file(number);
    if (file.private) file.private.handle.write?.(bytes.slice(), position);
    else if (this.kernel.call('write', this.fd(number), bytes, position) && file.isInherited)
      this.kernel.call('flush', this.fd(number));
    return bytes.length;
  }

  /** Takes and gives the kernel's descriptors. A negative timeout is none. */
  select(fds: readonly number[], timeoutMs: number): readonly number[] {
    if (timeoutMs !== 0) this.release();
    const limit = Math.min(timeoutMs < 0 ? Infinity : timeoutMs, this.alarm - performance.now());
    const wait = limit === Infinity ? -1 : Math.max(0, Math.ceil(limit));
    const { ready, isInterrupted } = this.kernel.call('select', fds, wait);
    this.isInterrupted = isInterrupted || performance.now() >= this.alarm;
    if (this.isInterrupted && ready.length === 0) throw new SystemError('EINTR');
    return ready;
  }

  release(): void {
    for (const pid of this.heldBack) this.kernel.notify('release', pid);
    this.heldBack.clear();
  }

  /** 0 if there is none. */
  takeSignal(): Signal {
    this.isInterrupted = false;
    if (performance.now() < this.alarm) return this.kernel.call('takeSignal') ?? 0;
    this.alarm = Infinity;
    return SIGALRM;
  }
}

const { O_CREAT, O_EXCL, O_RDWR } = OPEN_FLAGS;
const [SEEK_SET, SEEK_CUR] = [0, 1];
const MODE = 0o600;

/**
 * A temporary file without a name, which stays in this worker until a child or a rarer call needs it.
 * pytest captures output in such files, which would take some thirty calls to the kernel for each test.
 */
export class PrivateFile {
  private readonly volume = new Volume();
  private readonly node: File = this.volume.createFile(this.volume.locate('/file', false), MODE);
  readonly handle: Handle = openFile(this.volume, '/file', O_RDWR, MODE);

  get status(): Status {
    // Its number is beyond those of the kernel's files.
    return { ...statusOf(this.node), ino: 2 ** 40 + this.node.ino };
  }

  truncate(size: number): void {
    this.volume.truncate(this.node, size);
  }

  /** Gives the kernel's descriptor for a file that takes its place. */
  moveTo(kernel: BlockingClient): number {
    const path = `${TEMP_ROOT}/.${Math.random().toString(36).slice(2)}`;
    const fd = kernel.call('open', path, O_RDWR | O_CREAT | O_EXCL, MODE);
    kernel.call('remove', path, 'file');
    kernel.call('write', fd, contentOf(this.node).slice(), null);
    kernel.call('seek', fd, this.handle.seek?.(0, SEEK_CUR) ?? 0, SEEK_SET);
    return fd;
  }
}
