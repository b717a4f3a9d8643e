// The system calls on files, as Emscripten's C library makes them, served by the kernel.
// `node:sqlite` runs on them too.
import { concatBytes } from '../../../../base/bytes';
import type { Bytes } from '../../../../base/hash';
import { parentOf } from '../../../../fs/paths';
import type { TerminalSize } from '../../../port';
import { FILE_TYPES, OPEN_FLAGS, type FileKind, type FileLock, type Status } from '../../abi';
import { SystemError, type ErrorCode } from '../../errno';
import { isCached, isStaleBytecode, placeOf } from './caches';
import { O_NONBLOCK, PrivateFile, type Calls, type Guest } from './guest';

export const USER_ID = 1000;

const [AT_FDCWD, AT_SYMLINK_NOFOLLOW, AT_REMOVEDIR] = [-100, 0x100, 0x200];
const [UTIME_NOW, UTIME_OMIT] = [2 ** 30 - 1, 2 ** 30 - 2];
const [F_DUPFD, F_GETFL, F_SETFL, F_DUPFD_CLOEXEC] = [0, 3, 4, 1030];
/** `F_GETFD` and `F_SETFD`. A child gets only the three standard streams, whatever they say. */
const DESCRIPTOR_FLAGS = [1, 2];
const [TIOCGWINSZ, FIONBIO, FIONCLEX, FIOCLEX] = [0x5413, 0x5421, 0x5450, 0x5451];
const [POLLIN, POLLOUT, POLLNVAL] = [1, 4, 32];
const [PROT_WRITE, MAP_PRIVATE] = [2, 2];
const O_TMPFILE = 0o20000000;
const ACCESS_MODE = 3;
const W_OK = 2;
const BLOCK_BYTES = 4096;
const DIRENT_BYTES = 280;
const WASI_TYPES = { terminal: 2, other: 4 };
const S_IFSOCK = 0o140000;

function refuse(code: ErrorCode): never {
  throw new SystemError(code);
}

/** `d_type` is the top of a mode. */
const direntType = (kind: FileKind): number => FILE_TYPES[kind] >> 12;

/** The calls that name a file by its path. */
export function pathCalls(guest: Guest): Calls {
  const { kernel, memory } = guest;

  function pathAt(folder: number, pointer: number): string {
    const path = memory.text(pointer) || refuse('ENOENT');
    if (path.startsWith('/')) return placeOf(path);
    const base =
      folder === AT_FDCWD ? guest.state.cwd : (guest.file(folder).path ?? refuse('ENOTDIR'));
    return placeOf(`${base}/${path}`);
  }
  const pathOf = (pointer: number): string => pathAt(AT_FDCWD, pointer);

  function stat(path: string, buffer: number, follow: boolean): void {
    writeStatus(memory.at(buffer), kernel.call('stat', path, follow));
  }

  function chdir(path: string): void {
    if (kernel.call('stat', path, true).kind !== 'directory') refuse('ENOTDIR');
    guest.state.cwd = kernel.call('realpath', path);
  }

  function timeAt(pointer: number, unchanged: number): number {
    const nanoseconds = memory.int(pointer + 8);
    if (nanoseconds === UTIME_OMIT) return unchanged;
    if (nanoseconds === UTIME_NOW) return Date.now();
    return Number(memory.at(pointer).getBigInt64(0, true)) * 1000 + nanoseconds / 1e6;
  }

  return {
    __syscall_openat(folder: number, pointer: number, flags: number, rest: number) {
      const path = pathAt(folder, pointer);
      if (flags & O_TMPFILE) {
        if (flags & OPEN_FLAGS.O_APPEND) refuse('EOPNOTSUPP');
        kernel.call('access', `${path}/.`, W_OK);
        return guest.add({ flags: flags & ACCESS_MODE, private: new PrivateFile() });
      }
      if ((flags & ACCESS_MODE) === 0 && isStaleBytecode(kernel, path)) refuse('ENOENT');
      const mode = flags & OPEN_FLAGS.O_CREAT ? memory.int(rest) & 0o777 & ~guest.state.umask : 0;
      return guest.add({ fd: kernel.call('open', path, flags, mode), flags, path });
    },
    __syscall_stat64: (path: number, buffer: number) => stat(pathOf(path), buffer, true),
    __syscall_lstat64: (path: number, buffer: number) => stat(pathOf(path), buffer, false),
    __syscall_newfstatat: (folder: number, path: number, buffer: number, flags: number) =>
      stat(pathAt(folder, path), buffer, !(flags & AT_SYMLINK_NOFOLLOW)),
    __syscall_faccessat: (folder: number, path: number, bits: number) =>
      kernel.call('access', pathAt(folder, path), bits),
    __syscall_chdir: (path: number) => chdir(pathOf(path)),
    __syscall_fchdir: (number: number) => chdir(guest.file(number).path ?? refuse('ENOTDIR')),
    __syscall_getcwd: (buffer: number, size: number) =>
      memory.setText(buffer, guest.state.cwd, size),
    __syscall_mkdirat(folder: number, pointer: number, mode: number) {
      const path = pathAt(folder, pointer);
      if (isCached(path)) kernel.call('mkdir', parentOf(path), 0o755, true);
      kernel.call('mkdir', path, mode & 0o777 & ~guest.state.umask, false);
    },
    __syscall_rmdir: (path: number) => kernel.call('remove', pathOf(path), 'empty-directory'),
    __syscall_unlinkat: (folder: number, path: number, flags: number) =>
      kernel.call(
        'remove',
        pathAt(folder, path),
        flags & AT_REMOVEDIR ? 'empty-directory' : 'file',
      ),
    __syscall_renameat: (fromFolder: number, from: number, toFolder: number, to: number) =>
      kernel.call('rename', pathAt(fromFolder, from), pathAt(toFolder, to)),
    __syscall_symlinkat: (target: number, folder: number, path: number) =>
      kernel.call('symlink', memory.text(target), pathAt(folder, path)),
    __syscall_readlinkat(folder: number, path: number, buffer: number, size: number) {
      const target = kernel.call('readlink', pathAt(folder, path));
      const bytes = new TextEncoder().encode(target).subarray(0, size);
      memory.bytes(buffer, size).set(bytes);
      return bytes.length;
    },
    __syscall_chmod: (path: number, mode: number) => kernel.call('chmod', pathOf(path), mode),
    __syscall_fchmodat2: (folder: number, path: number, mode: number) =>
      kernel.call('chmod', pathAt(folder, path), mode),
    __syscall_fchownat(folder: number, path: number, user: number, group: number) {
      kernel.call('stat', pathAt(folder, path), false);
      keepOwner(user, group);
    },
    __syscall_truncate64: (path: number, size: bigint) =>
      kernel.call('truncate', pathOf(path), Number(size)),
    __syscall_utimensat(folder: number, path: number, times: number, flags: number) {
      const target = path ? pathAt(folder, path) : guest.fd(folder);
      const follow = !(flags & AT_SYMLINK_NOFOLLOW);
      const { atimeMs, mtimeMs } = kernel.call('stat', target, follow);
      const accessed = times ? timeAt(times, atimeMs) : Date.now();
      const modified = times ? timeAt(times + 16, mtimeMs) : Date.now();
      kernel.call('touch', target, accessed, modified, follow);
    },
    __syscall_umask_js(mask: number) {
      const before = guest.state.umask;
      guest.state.umask = mask & 0o777;
      return before;
    },
    __syscall_getuid32_js: () => USER_ID,
    __syscall_mknodat: () => refuse('EPERM'),
    __syscall_statfs64: () => refuse('ENOSYS'),
  };
}

/** The calls on open files. @param allocate Gives memory that starts on a page. */
export function descriptorCalls(guest: Guest, allocate: (size: number) => number): Calls {
  const { kernel, memory } = guest;

  function readInto(buffers: Bytes[], read: (length: number) => Bytes): number {
    const bytes = read(buffers.reduce((sum, { length }) => sum + length, 0));
    let done = 0;
    for (const buffer of buffers) buffer.set(bytes.subarray(done, (done += buffer.length)));
    return bytes.length;
  }

  const readAt = (number: number, length: number, position: bigint): Bytes =>
    kernel.call('read', guest.fd(number), length, Number(position));

  /** Only a standard stream can be one, which spares a call for each file that is opened. */
  function terminalOf(number: number): TerminalSize | null {
    return guest.file(number).isInherited ? kernel.call('terminalSize', guest.fd(number)) : null;
  }

  function sync(
    start: number,
    size: number,
    access: number,
    flags: number,
    ...at: [number, bigint]
  ): void {
    if (!(access & PROT_WRITE) || flags & MAP_PRIVATE) return;
    guest.write(at[0], memory.bytes(start, size).slice(), Number(at[1]));
  }

  return {
    fd_close: (number: number) => guest.close(number),
    fd_read(number: number, vectors: number, count: number, done: number) {
      if ((guest.file(number).flags & ACCESS_MODE) === OPEN_FLAGS.O_WRONLY) refuse('EBADF');
      const read = (length: number): Bytes => guest.read(number, length);
      memory.setInts(done, readInto(memory.vectors(vectors, count), read));
    },
    fd_pread(number: number, vectors: number, count: number, position: bigint, done: number) {
      const read = (length: number): Bytes => readAt(number, length, position);
      memory.setInts(done, readInto(memory.vectors(vectors, count), read));
    },
    fd_write(number: number, vectors: number, count: number, done: number) {
      memory.setInts(done, guest.write(number, concatBytes(memory.vectors(vectors, count))));
    },
    fd_pwrite(number: number, vectors: number, count: number, position: bigint, done: number) {
      const bytes = concatBytes(memory.vectors(vectors, count));
      memory.setInts(done, guest.write(number, bytes, Number(position)));
    },
    fd_seek(number: number, offset: bigint, whence: number, result: number) {
      const file = guest.file(number);
      const isRewind = file.unlisted && offset === 0n;
      if (isRewind) file.unlisted = undefined;
      const position = isRewind
        ? 0
        : (file.private?.handle.seek?.(Number(offset), whence) ??
          kernel.call('seek', guest.fd(number), Number(offset), whence));
      memory.at(result).setBigInt64(0, BigInt(position), true);
    },
    fd_fdstat_get(number: number, buffer: number) {
      memory.bytes(buffer, 24).fill(0)[0] = WASI_TYPES[terminalOf(number) ? 'terminal' : 'other'];
    },
    fd_sync: (number: number) => void guest.file(number),
    __syscall_fdatasync: (number: number) => void guest.file(number),
    __syscall_fstat64(number: number, buffer: number) {
      const isSocket = guest.file(number).socket !== undefined;
      const status =
        guest.file(number).private?.status ??
        kernel.call('stat', isSocket ? '/dev/null' : guest.fd(number), true);
      writeStatus(memory.at(buffer), status, isSocket ? S_IFSOCK : undefined);
    },
    __syscall_fchmod: (number: number, mode: number) =>
      kernel.call('chmod', guest.fd(number), mode),
    __syscall_fchown32: (_number: number, user: number, group: number) => keepOwner(user, group),
    __syscall_ftruncate64(number: number, size: bigint) {
      const own = guest.file(number).private;
      if (size < 0) refuse('EINVAL');
      if (own) own.truncate(Number(size));
      else kernel.call('truncate', guest.fd(number), Number(size));
    },
    __syscall_fallocate: () => refuse('EOPNOTSUPP'),
    __syscall_fstatfs64: () => refuse('ENOSYS'),
    __syscall_getdents64(number: number, buffer: number, size: number) {
      const file = guest.file(number);
      file.unlisted ??= kernel
        .call('readdir', file.path ?? refuse('ENOTDIR'))
        .map(([name, kind]) => [name, direntType(kind)]);
      const entries = file.unlisted.splice(0, Math.floor(size / DIRENT_BYTES));
      for (const [index, [name, type]] of entries.entries()) {
        const start = buffer + index * DIRENT_BYTES;
        // The inode and the offset, each in two halves, then the entry's length and its type.
        memory.setInts(start, 1, 0, 0, 0, DIRENT_BYTES | (type << 16));
        memory.setText(start + 19, name, DIRENT_BYTES - 19);
      }
      return entries.length * DIRENT_BYTES;
    },
    __syscall_dup: (number: number) => guest.add(guest.file(number)),
    __syscall_dup3(from: number, to: number) {
      const file = guest.file(from);
      if (from === to || to < 0) refuse('EINVAL');
      if (guest.has(to)) guest.close(to);
      return guest.add(file, to);
    },
    __syscall_pipe(result: number) {
      const [reader, writer] = kernel.call('pipe');
      const readEnd = guest.add({ fd: reader, flags: OPEN_FLAGS.O_RDONLY });
      memory.setInts(result, readEnd, guest.add({ fd: writer, flags: OPEN_FLAGS.O_WRONLY }));
    },
    __syscall_fcntl64(number: number, command: number, rest: number) {
      const file = guest.file(number);
      if (command === F_GETFL) return file.flags;
      if (command === F_DUPFD || command === F_DUPFD_CLOEXEC)
        return guest.add(file, memory.int(rest));
      if (command === F_SETFL)
        file.flags = (file.flags & ~O_NONBLOCK) | (memory.int(rest) & O_NONBLOCK);
      else if (!DESCRIPTOR_FLAGS.includes(command)) lock(guest, number, command, memory.int(rest));
      return 0;
    },
    __syscall_ioctl(number: number, request: number, rest: number) {
      const file = guest.file(number);
      if (request === FIONBIO) {
        const isOn = memory.int(memory.int(rest)) !== 0;
        file.flags = isOn ? file.flags | O_NONBLOCK : file.flags & ~O_NONBLOCK;
      } else if (request !== FIOCLEX && request !== FIONCLEX) {
        const size = (request === TIOCGWINSZ ? terminalOf(number) : null) ?? refuse('ENOTTY');
        memory.setInts(memory.int(rest), size.rows | (size.columns << 16), 0);
      }
    },
    __syscall_poll(list: number, count: number, timeoutMs: number) {
      const entries = Array.from({ length: count }, (_, index) => {
        const view = memory.at(list + 8 * index);
        const [number, wanted] = [view.getInt32(0, true), view.getInt16(4, true)];
        const file = guest.has(number) ? guest.file(number) : undefined;
        const always = file?.private ? POLLIN | POLLOUT : POLLOUT;
        const found = file ? wanted & always : number < 0 ? 0 : POLLNVAL;
        return { view, found, awaited: wanted & POLLIN ? file?.fd : undefined };
      });
      const fds = entries.flatMap(({ awaited }) => awaited ?? []);
      const ready = guest.select(fds, entries.some(({ found }) => found) ? 0 : timeoutMs);
      return entries.filter(({ view, found, awaited = -1 }) => {
        const events = found | (ready.includes(awaited) ? POLLIN : 0);
        view.setInt16(6, events, true);
        return events !== 0;
      }).length;
    },
    _mmap_js(size: number, _access: number, _flags: number, number: number, ...rest: MapResult) {
      const [position, isAllocated, result] = rest;
      const bytes = readAt(number, size, position);
      const start = allocate(size) || refuse('ENOMEM');
      memory.bytes(start, size).fill(0).set(bytes);
      memory.setInts(isAllocated, 1);
      memory.setInts(result, start);
    },
    _msync_js: sync,
    _munmap_js: sync,
  };
}

type MapResult = [position: bigint, isAllocated: number, result: number];

/** Every file belongs to the one user. */
function keepOwner(...ids: number[]): void {
  if (ids.some((id) => id !== -1 && id !== USER_ID)) refuse('EPERM');
}

function writeStatus(view: DataView, status: Status, type = FILE_TYPES[status.kind]): void {
  const links = status.kind === 'directory' ? 2 : 1;
  [1, type | status.mode, links, USER_ID, USER_ID, 0].forEach((value, index) =>
    view.setUint32(4 * index, value, true),
  );
  view.setBigInt64(24, BigInt(status.size), true);
  view.setInt32(32, BLOCK_BYTES, true);
  view.setInt32(36, Math.ceil(status.size / 512), true);
  [status.atimeMs, status.mtimeMs, status.ctimeMs].forEach((ms, index) => {
    const seconds = Math.floor(ms / 1000);
    view.setBigInt64(40 + 16 * index, BigInt(seconds), true);
    view.setUint32(48 + 16 * index, Math.floor((ms - seconds * 1000) * 1000) * 1000, true);
  });
  view.setBigInt64(88, BigInt(status.ino), true);
}

export const [F_GETLK, F_SETLK, F_SETLKW] = [12, 13, 14];
const LOCK_KINDS = ['read', 'write', 'none'] as const;
/** How often a process that waits for a lock tries again. */
const LOCK_RETRY_MS = 20;

/** Reads a `struct flock`. */
export function lockAt(view: DataView): FileLock {
  const kind = LOCK_KINDS[view.getInt16(0, true)] ?? refuse('EINVAL');
  const [start, length] = [Number(view.getBigInt64(8, true)), Number(view.getBigInt64(16, true))];
  return { kind, start, end: length ? start + length : Infinity };
}

/** The advisory locks with which SQLite keeps two processes from corrupting one database. */
function lock(guest: Guest, number: number, command: number, pointer: number): void {
  if (![F_GETLK, F_SETLK, F_SETLKW].includes(command)) refuse('EINVAL');
  const view = guest.memory.at(pointer);
  const wanted = lockAt(view);
  for (;;) {
    const obstacle = guest.kernel.call('lock', guest.fd(number), wanted, command === F_GETLK);
    if (command === F_GETLK) view.setInt16(0, LOCK_KINDS.indexOf(obstacle), true);
    if (command === F_GETLK || obstacle === 'none') return;
    if (command === F_SETLK) refuse('EAGAIN');
    guest.select([], LOCK_RETRY_MS);
  }
}
