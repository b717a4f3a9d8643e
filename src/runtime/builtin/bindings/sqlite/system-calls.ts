// What the WebAssembly build imports: Emscripten's system calls, here over the process's files.
import type * as Fs from 'node:fs';
import type { FileLock } from '../../abi';

export interface Files {
  readonly fs: typeof Fs;
  cwd(): string;
  /** Takes or gives up a lock. Gives the kind of another process's lock that is in the way. */
  lock(fd: number, lock: FileLock, onlyTest: boolean): FileLock['kind'];
}

/** The memory of the instance that makes the calls. */
export interface Heap {
  readonly c: { emscripten_builtin_memalign(alignment: number, length: number): number };
  readonly view: DataView;
  bytes(address: number, length?: number): Uint8Array<ArrayBuffer>;
  pointerAt(address: number): number;
  text(address: number): string;
  encode(text: string): Uint8Array;
}

/** Emscripten numbers errors as WASI does. */
const ERRNO: Readonly<Record<string, number>> = {
  EACCES: 2,
  EBADF: 8,
  EEXIST: 20,
  EINVAL: 28,
  EISDIR: 31,
  ELOOP: 32,
  ENOENT: 44,
  ENOTDIR: 54,
  EPERM: 63,
};
const [EAGAIN, EIO, ENOSYS] = [6, 29, 52];

/** The access mode, `O_CREAT`, `O_EXCL` and `O_TRUNC`, which have Linux's values. */
const KNOWN_OPEN_FLAGS = 0o1303;
const [F_GETLK, F_SETLK] = [12, 13];
const LOCK_KINDS = ['read', 'write', 'none'] as const;
const PAGE_BYTES = 1 << 16;
const USER_ID = 1000;

/** The bytes of a `-shm` file on which SQLite locks the write-ahead log. */
const LOG_LOCKS = { start: 120, end: 128 };

interface OpenFile {
  position: number;
  readonly index?: LogIndex;
}

/**
 * The index of a write-ahead log, which SQLite maps as memory that processes share. Ours share
 * none. So they take turns at it: each reads the file as its turn begins, and writes its changes.
 */
class LogIndex {
  private readonly regions: { address: number; offset: number; saved: Uint8Array }[] = [];
  private readonly heldBytes = new Set<number>();

  constructor(
    private readonly heap: Heap,
    private readonly files: Files,
    private readonly fd: number,
  ) {}

  map(address: number, length: number, offset: number): void {
    const saved = this.read(length, offset);
    this.heap.bytes(address, length).set(saved);
    // The header is saved last, so that it never points to what a killed process did not write.
    this.regions.unshift({ address, offset, saved });
  }

  unmap(address: number): void {
    const index = this.regions.findIndex((region) => region.address === address);
    if (index !== -1) this.regions.splice(index, 1);
  }

  /** False if it is another process's turn. */
  lock({ kind, start, end }: FileLock): boolean {
    if (kind !== 'none' && this.heldBytes.size === 0) {
      if (this.files.lock(this.fd, { kind: 'write', ...LOG_LOCKS }, false) !== 'none') return false;
      this.load();
    }
    for (let byte = start; byte < end; byte++) {
      if (kind === 'none') this.heldBytes.delete(byte);
      else this.heldBytes.add(byte);
    }
    if (kind !== 'none') return true;
    this.save();
    if (this.heldBytes.size === 0) this.files.lock(this.fd, { kind, ...LOG_LOCKS }, false);
    return true;
  }

  /** Takes in what others wrote. */
  load(): void {
    for (const region of this.regions) {
      const stored = this.read(region.saved.length, region.offset);
      if (areEqual(stored, region.saved)) continue;
      this.heap.bytes(region.address, stored.length).set(stored);
      region.saved = stored;
    }
  }

  private save(): void {
    for (const region of this.regions) {
      const current = this.heap.bytes(region.address, region.saved.length);
      if (areEqual(current, region.saved)) continue;
      region.saved = current.slice();
      this.files.fs.writeSync(this.fd, region.saved, 0, current.length, region.offset);
    }
  }

  private read(length: number, offset: number): Uint8Array {
    const bytes = new Uint8Array(length);
    this.files.fs.readSync(this.fd, bytes, 0, length, offset);
    return bytes;
  }
}

function areEqual(a: Uint8Array, b: Uint8Array): boolean {
  const words = (bytes: Uint8Array): Int32Array =>
    new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
  const [left, right] = [words(a), words(b)];
  for (let i = 0; i < left.length; i++) if (left[i] !== right[i]) return false;
  return true;
}

export function systemCalls(
  module: WebAssembly.Module,
  heap: Heap,
  memory: WebAssembly.Memory,
  files: Files,
): WebAssembly.Imports {
  const { fs } = files;
  const opened = new Map<number, OpenFile>();

  function fileOf(fd: number): OpenFile {
    const file = opened.get(fd);
    if (!file) throw Object.assign(new Error('Not open.'), { code: 'EBADF' });
    return file;
  }

  function putStatus(address: number, status: Fs.Stats): number {
    heap.bytes(address, 96).fill(0);
    const { view } = heap;
    view.setUint32(address + 4, status.mode, true);
    view.setUint32(address + 8, status.nlink, true);
    view.setBigInt64(address + 24, BigInt(status.size), true);
    view.setUint32(address + 32, status.blksize, true);
    view.setBigInt64(address + 88, BigInt(status.ino), true);
    return 0;
  }

  function putText(text: string, address: number, room: number): number {
    const bytes = heap.encode(text).subarray(0, room);
    heap.bytes(address).set(bytes);
    return bytes.length;
  }

  /** `address` is that of a `struct flock`. */
  function lock(fd: number, address: number, onlyTest: boolean): number {
    const { view } = heap;
    const kind = LOCK_KINDS[view.getInt16(address, true)] ?? 'none';
    const start = Number(view.getBigInt64(address + 8, true));
    const end = start + (Number(view.getBigInt64(address + 16, true)) || Infinity);
    const { index } = fileOf(fd);
    if (index && !onlyTest && end <= LOG_LOCKS.end) {
      return index.lock({ kind, start, end }) ? 0 : -EAGAIN;
    }

    const obstacle = files.lock(fd, { kind, start, end }, onlyTest);
    if (onlyTest) view.setInt16(address, LOCK_KINDS.indexOf(obstacle), true);
    else if (obstacle !== 'none') return -EAGAIN;
    // With a whole database to itself, as when it closes, SQLite reads the index without a lock.
    else if (kind === 'write') for (const file of opened.values()) file.index?.load();
    return 0;
  }

  function transfer(move: (fd: number, bytes: Uint8Array, position: number) => number) {
    return (fd: number, vectors: number, count: number, total: number): number => {
      const file = fileOf(fd);
      const from = file.position;
      for (let vector = vectors; vector < vectors + count * 8; vector += 8) {
        const bytes = heap.bytes(heap.pointerAt(vector), heap.pointerAt(vector + 4));
        file.position += move(fd, bytes, file.position);
      }
      heap.view.setUint32(total, file.position - from, true);
      return 0;
    };
  }

  // SQLite makes every path absolute, so the folder that the `at` calls start from is not needed.
  const env = {
    __syscall_openat(_folder: number, address: number, flags: number): number {
      const path = heap.text(address);
      const fd = fs.openSync(path, flags & KNOWN_OPEN_FLAGS, 0o644);
      const index = path.endsWith('-shm') ? new LogIndex(heap, files, fd) : undefined;
      opened.set(fd, { position: 0, index });
      return fd;
    },
    __syscall_fcntl64(fd: number, command: number, rest: number): number {
      const isLock = command === F_GETLK || command === F_SETLK;
      return isLock ? lock(fd, heap.pointerAt(rest), command === F_GETLK) : 0;
    },
    __syscall_stat64: (path: number, to: number) => putStatus(to, fs.statSync(heap.text(path))),
    __syscall_lstat64: (path: number, to: number) => putStatus(to, fs.lstatSync(heap.text(path))),
    __syscall_fstat64: (fd: number, to: number) => putStatus(to, fs.fstatSync(fd)),
    __syscall_faccessat: (_folder: number, path: number, mode: number) =>
      fs.accessSync(heap.text(path), mode),
    __syscall_ftruncate64: (fd: number, size: bigint) => fs.ftruncateSync(fd, Number(size)),
    __syscall_unlinkat: (_folder: number, path: number) => fs.unlinkSync(heap.text(path)),
    __syscall_readlinkat: (_folder: number, path: number, to: number, room: number) =>
      putText(fs.readlinkSync(heap.text(path)), to, room),
    __syscall_getcwd: (to: number, room: number) => putText(`${files.cwd()}\0`, to, room),
    __syscall_geteuid32: () => USER_ID,

    _mmap_js(...args: [number, number, number, number, bigint, number, number]): number {
      const [length, , , fd, offset, isAllocated, result] = args;
      const address = heap.c.emscripten_builtin_memalign(PAGE_BYTES, length);
      fileOf(fd).index?.map(address, length, Number(offset));
      heap.view.setUint32(isAllocated, 1, true);
      heap.view.setUint32(result, address, true);
      return 0;
    },
    _munmap_js(address: number): void {
      for (const file of opened.values()) file.index?.unmap(address);
    },
    emscripten_resize_heap(size: number): boolean {
      const needed = (size >>> 0) - memory.buffer.byteLength;
      try {
        memory.grow(Math.ceil(Math.max(needed, memory.buffer.byteLength / 8) / PAGE_BYTES));
        return true;
      } catch {
        return false;
      }
    },

    emscripten_date_now: Date.now,
    _tzset_js: () => undefined,
    _localtime_js(seconds: bigint, to: number): void {
      const date = new Date(Number(seconds) * 1000);
      const time = [date.getSeconds(), date.getMinutes(), date.getHours()];
      const day = [date.getDate(), date.getMonth(), date.getFullYear() - 1900];
      new Int32Array(memory.buffer, to).set([...time, ...day]);
    },
  };

  const wasi = {
    fd_read: transfer((fd, bytes, at) => fs.readSync(fd, bytes, 0, bytes.length, at)),
    fd_write: transfer((fd, bytes, at) => fs.writeSync(fd, bytes, 0, bytes.length, at)),
    /** SQLite seeks only from a file's start. */
    fd_seek(fd: number, offset: bigint, _whence: number, result: number): void {
      fileOf(fd).position = Number(offset);
      heap.view.setBigInt64(result, offset, true);
    },
    fd_close(fd: number): void {
      files.lock(fd, { kind: 'none', start: 0, end: Infinity }, false);
      opened.delete(fd);
      fs.closeSync(fd);
    },
    fd_sync: () => 0,
    clock_time_get: (_clock: number, _precision: bigint, to: number) =>
      heap.view.setBigInt64(to, BigInt(Date.now()) * 1_000_000n, true),
    environ_sizes_get(count: number, size: number): void {
      for (const address of [count, size]) heap.view.setUint32(address, 0, true);
    },
  };

  /** The two modules give an error's number with opposite signs. */
  function importsOf(name: string, calls: Calls, sign: number): WebAssembly.ModuleImports {
    const wanted = WebAssembly.Module.imports(module).filter((entry) => entry.module === name);
    return Object.fromEntries(
      wanted.map((entry) => [entry.name, returningErrors(calls[entry.name], sign)]),
    );
  }

  return {
    env: { ...importsOf('env', env, -1), memory },
    wasi_snapshot_preview1: importsOf('wasi_snapshot_preview1', wasi, 1),
  };
}

type Call = (...args: never[]) => unknown;
type Calls = Readonly<Record<string, Call>>;

function returningErrors(call: Call | undefined, sign: number): Call {
  if (!call) return () => sign * ENOSYS;
  return (...args) => {
    try {
      return call(...args) ?? 0;
    } catch (error) {
      const code = error instanceof Error && 'code' in error ? String(error.code) : '';
      return sign * (ERRNO[code] ?? EIO);
    }
  };
}
