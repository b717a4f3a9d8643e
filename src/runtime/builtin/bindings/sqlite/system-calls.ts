// What the WebAssembly build imports. It is Emscripten's, as Python's is, and so shares Python's calls
// on files. What is here is the shared memory of a write-ahead log, and what Python has from Pyodide.
import type { Bytes } from '../../../../base/hash';
import type { FileLock } from '../../abi';
import { SystemError } from '../../errno';
import { noop } from '../../process/values';
import { descriptorCalls, F_SETLK, lockAt, pathCalls, USER_ID } from '../../python/process/files';
import type { Calls, Guest } from '../../python/process/guest';

/** Emscripten numbers errors as WASI does. */
const ERRNO: Readonly<Record<string, number>> = {
  EACCES: 2,
  EAGAIN: 6,
  EBADF: 8,
  EEXIST: 20,
  EINVAL: 28,
  EISDIR: 31,
  ELOOP: 32,
  ENOENT: 44,
  ENOTDIR: 54,
  EPERM: 63,
};
const [EIO, ENOSYS] = [29, 52];
const PAGE_BYTES = 1 << 16;
/** The bytes of a `-shm` file on which SQLite locks the write-ahead log. */
const LOG_LOCKS = { start: 120, end: 128 };

/**
 * The index of a write-ahead log, which SQLite maps as memory that processes share. Ours share
 * none. So they take turns at it: each reads the file as its turn begins, and writes its changes.
 */
class LogIndex {
  private readonly regions: { address: number; offset: number; saved: Bytes }[] = [];
  private readonly heldBytes = new Set<number>();

  constructor(
    private readonly guest: Guest,
    private readonly fd: number,
  ) {}

  map(address: number, length: number, offset: number): void {
    const saved = this.guest.memory.bytes(address, length).slice();
    // The header is saved last, so that it never points to what a killed process did not write.
    this.regions.unshift({ address, offset, saved });
  }

  unmap(address: number): void {
    const index = this.regions.findIndex((region) => region.address === address);
    if (index !== -1) this.regions.splice(index, 1);
  }

  /** Fails if it is another process's turn. */
  lock({ kind, start, end }: FileLock): 0 {
    if (kind !== 'none' && this.heldBytes.size === 0) {
      if (this.lockLog('write') !== 'none') throw new SystemError('EAGAIN');
      this.load();
    }
    for (let byte = start; byte < end; byte++) {
      if (kind === 'none') this.heldBytes.delete(byte);
      else this.heldBytes.add(byte);
    }
    if (kind !== 'none') return 0;
    this.save();
    if (this.heldBytes.size === 0) this.lockLog('none');
    return 0;
  }

  /** Takes in what others wrote. */
  load(): void {
    for (const region of this.regions) {
      const stored = this.read(region.saved.length, region.offset);
      if (areEqual(stored, region.saved)) continue;
      this.guest.memory.bytes(region.address, stored.length).set(stored);
      region.saved = stored;
    }
  }

  private save(): void {
    for (const region of this.regions) {
      const current = this.guest.memory.bytes(region.address, region.saved.length);
      if (areEqual(current, region.saved)) continue;
      region.saved = current.slice();
      this.guest.write(this.fd, region.saved, region.offset);
    }
  }

  private read(length: number, offset: number): Bytes {
    const bytes = new Uint8Array(length);
    bytes.set(this.guest.kernel.call('read', this.guest.fd(this.fd), length, offset));
    return bytes;
  }

  private lockLog(kind: FileLock['kind']): FileLock['kind'] {
    return this.guest.kernel.call('lock', this.guest.fd(this.fd), { kind, ...LOG_LOCKS }, false);
  }
}

function areEqual(a: Uint8Array, b: Uint8Array): boolean {
  const words = (bytes: Uint8Array): Int32Array =>
    new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
  const [left, right] = [words(a), words(b)];
  for (let i = 0; i < left.length; i++) if (left[i] !== right[i]) return false;
  return true;
}

/** @param allocate Gives memory that starts at a multiple of `alignment`. */
export function systemCalls(
  module: WebAssembly.Module,
  heap: WebAssembly.Memory,
  guest: Guest,
  allocate: (alignment: number, size: number) => number,
): WebAssembly.Imports {
  const { memory } = guest;
  const shared = {
    ...pathCalls(guest),
    ...descriptorCalls(guest, (size) => allocate(PAGE_BYTES, size)),
  };
  const pass = (name: string, ...args: unknown[]): unknown =>
    Reflect.apply(shared[name] ?? noop, undefined, args);
  const indexes = new Map<number, LogIndex>();
  /** SQLite seeks from the start before each read and write, which need not cost a call of its own. */
  let position = 0n;

  const calls: Calls = {
    ...shared,
    fd_seek(_fd: number, offset: bigint, _whence: number, result: number) {
      memory.at(result).setBigInt64(0, (position = offset), true);
    },
    fd_read: (fd: number, vectors: number, count: number, done: number) =>
      pass('fd_pread', fd, vectors, count, position, done),
    fd_write: (fd: number, vectors: number, count: number, done: number) =>
      pass('fd_pwrite', fd, vectors, count, position, done),
    __syscall_openat(...args: number[]) {
      const fd = Number(pass('__syscall_openat', ...args));
      if (guest.file(fd).path?.endsWith('-shm')) indexes.set(fd, new LogIndex(guest, fd));
      return fd;
    },
    fd_close(fd: number) {
      indexes.delete(fd);
      guest.close(fd);
    },
    __syscall_fcntl64(fd: number, command: number, rest: number) {
      const [wanted, index] = [
        command === F_SETLK && lockAt(memory.at(memory.int(rest))),
        indexes.get(fd),
      ];
      if (wanted && index && wanted.end <= LOG_LOCKS.end) return index.lock(wanted);
      const result = pass('__syscall_fcntl64', fd, command, rest);
      // With a whole database to itself, as when it closes, SQLite reads the index without a lock.
      if (wanted && wanted.kind === 'write') for (const each of indexes.values()) each.load();
      return result;
    },
    _mmap_js(...args: [number, number, number, number, bigint, number, number]) {
      const [length, , , fd, offset, , result] = args;
      pass('_mmap_js', ...args);
      indexes.get(fd)?.map(memory.int(result), length, Number(offset));
    },
    _munmap_js(address: number) {
      for (const index of indexes.values()) index.unmap(address);
    },

    __syscall_geteuid32: () => USER_ID,
    emscripten_resize_heap(size: number): boolean {
      const { byteLength } = heap.buffer;
      try {
        heap.grow(Math.ceil(Math.max((size >>> 0) - byteLength, byteLength / 8) / PAGE_BYTES));
        return true;
      } catch {
        return false;
      }
    },
    emscripten_date_now: Date.now,
    _tzset_js: noop,
    _localtime_js(seconds: bigint, to: number) {
      const date = new Date(Number(seconds) * 1000);
      const time = [date.getSeconds(), date.getMinutes(), date.getHours()];
      memory.setInts(to, ...time, date.getDate(), date.getMonth(), date.getFullYear() - 1900);
    },
    clock_time_get: (_clock: number, _precision: bigint, to: number) =>
      memory.at(to).setBigInt64(0, BigInt(Date.now()) * 1_000_000n, true),
    environ_sizes_get(count: number, size: number) {
      for (const address of [count, size]) memory.setInts(address, 0);
    },
  };

  /** The two modules give an error's number with opposite signs. */
  function importsOf(name: string, sign: number): WebAssembly.ModuleImports {
    const wanted = WebAssembly.Module.imports(module).filter((entry) => entry.module === name);
    return Object.fromEntries(
      wanted.map((entry) => [entry.name, returningErrors(calls[entry.name], sign)]),
    );
  }
  return {
    env: { ...importsOf('env', -1), memory: heap },
    wasi_snapshot_preview1: importsOf('wasi_snapshot_preview1', 1),
  };
}

function returningErrors(call: Calls[string] | undefined, sign: number): Calls[string] {
  if (!call) return () => sign * ENOSYS;
  return (...args) => {
    try {
      return call(...args) ?? 0;
    } catch (error) {
      // The kernel's client is another script's, whose `SystemError` is not this one.
      if (!(error instanceof Error && 'code' in error)) throw error;
      return sign * (ERRNO[String(error.code)] ?? EIO);
    }
  };
}
