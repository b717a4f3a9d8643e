import type { Bytes } from '../../../base/hash';
import { OPEN_FLAGS, type FileKind, type FileLock, type NewFile, type Status } from '../abi';
import { SystemError } from '../errno';
import {
  nullDevice,
  openFile,
  readAll,
  readWaiting,
  requirePermission,
  WRITABLE,
  type Handle,
} from './descriptors';
import type { Process } from './process';
import { Queue } from './queue';
import {
  statusOf,
  timesOfBirth,
  type Inode,
  type Place,
  type Volume,
  type VolumeListener,
} from './volume';

/** A path, or an open file by its descriptor. */
export type Target = string | number;

const STANDARD_STREAMS = ['/dev/stdin', '/dev/stdout', '/dev/stderr'];
const NAMELESS = { ino: 0, mode: 0o666, size: 0, ...timesOfBirth() };

export interface FileCalls {
  open(path: string, flags: number, mode: number): number;
  close(fd: number): void;
  read(fd: number, length: number, position: number | null): Bytes | Promise<Bytes>;
  /** Resolves once a read or an accept would not have to wait. */
  poll(fd: number): Promise<void> | undefined;
  /** Gives `null` rather than wait. */
  readNow(fd: number, length: number): Bytes | null;
  /** Gives whether the writer should wait for `flush`. */
  write(fd: number, bytes: Bytes, position: number | null): boolean;
  flush(fd: number): Promise<unknown> | undefined;
  shutdown(fd: number): void;
  reset(fd: number): void;
  readFile(target: Target, flags: number): Promise<Bytes>;
  writeFile(target: Target, bytes: Bytes, flags: number, mode: number): void;
  /** Creates files and their folders in one call, since a call costs more than a small file does. */
  createFiles(files: readonly NewFile[]): void;
  stat(target: Target, follow: boolean): Status;
  /** The status of all that a folder holds, or `null` unless this is the real path of one. */
  statChildren(path: string): [name: string, status: Status][] | null;
  /** What a path leads to, or `null`. */
  probe(path: string): FileKind | null;
  /** `bits` are those of `access(2)`. */
  access(path: string, bits: number): void;
  realpath(path: string): string;
  readdir(path: string): [name: string, kind: FileKind][];
  readlink(path: string): string;
  mkdir(path: string, mode: number, recursive: boolean): string | undefined;
  symlink(target: string, path: string): void;
  rename(from: string, to: string): void;
  remove(path: string, what: 'file' | 'empty-directory' | 'anything'): void;
  truncate(target: Target, size: number): void;
  chmod(target: Target, mode: number): void;
  touch(target: Target, atimeMs: number, mtimeMs: number, follow: boolean): void;
}

/** The system calls on files, for one process. Paths are absolute. */
export function fileCalls({ descriptors, ended, job }: Process): FileCalls {
  // A process can move to another mount.
  const volume = (): Volume => job.mount.volume;

  function handleOf(target: Target, flags: number, mode: number): Handle {
    if (typeof target === 'number') return descriptors.get(target);
    if (target === '/dev/null') return nullDevice();
    if (STANDARD_STREAMS.includes(target)) return descriptors.get(STANDARD_STREAMS.indexOf(target));
    return openFile(volume(), target, flags, mode);
  }

  function nodeOf(target: Target, follow = true): Inode {
    const node =
      typeof target === 'string' ? volume().get(target, follow) : descriptors.get(target).node;
    if (!node) throw new SystemError('EINVAL');
    return node;
  }

  function toRead(handle: Handle): Handle {
    if (handle.node) job.mount.noteRead(job.group, handle.node);
    return handle;
  }

  function write(handle: Handle, bytes: Bytes, position: number | null): boolean {
    if (!handle.write) throw new SystemError('EBADF');
    return handle.write(bytes, position) ?? false;
  }

  function isSpecial(target: Target): boolean {
    if (typeof target === 'number') return !descriptors.get(target).node;
    return target === '/dev/null' || STANDARD_STREAMS.includes(target);
  }

  /** A place where a name is about to come or go. */
  function changing(path: string): Place {
    const place = volume().locate(path, false);
    requirePermission(place.parent, WRITABLE);
    return place;
  }

  return {
    open: (path, flags, mode) => descriptors.add(handleOf(path, flags, mode)),
    close: (fd) => descriptors.close(fd),
    read(fd, length, position) {
      const handle = toRead(descriptors.get(fd));
      return handle.read?.(length, position) ?? readWaiting(handle, length, ended);
    },
    poll(fd) {
      const { incoming, backlog } = descriptors.get(fd);
      return (incoming ?? backlog)?.ready();
    },
    readNow(fd, length) {
      const handle = descriptors.get(fd);
      if (!handle.read) throw new SystemError('ENOTCONN');
      return handle.read(length, null);
    },
    write: (fd, bytes, position) => write(descriptors.get(fd), bytes, position),
    flush: (fd) => descriptors.get(fd).flush?.(),
    shutdown: (fd) => descriptors.get(fd).shutdown?.(),
    reset: (fd) => descriptors.get(fd).reset?.(),
    readFile: (target, flags) => readAll(toRead(handleOf(target, flags, 0o644)), Infinity, ended),
    writeFile: (target, bytes, flags, mode) =>
      void write(handleOf(target, flags, mode), bytes, null),
    createFiles(files) {
      const { O_WRONLY, O_CREAT, O_TRUNC } = OPEN_FLAGS;
      for (const { path, bytes, mode } of files) {
        volume().createDirectories(path.slice(0, path.lastIndexOf('/')));
        write(handleOf(path, O_WRONLY | O_CREAT | O_TRUNC, mode), bytes, null);
      }
    },
    stat(target, follow) {
      if (!isSpecial(target)) return statusOf(nodeOf(target, follow));
      return { ...NAMELESS, kind: handleOf(target, 0, 0).isDevice ? 'device' : 'pipe' };
    },
    statChildren(path) {
      const node = volume().find(path);
      if (node?.kind !== 'directory' || volume().pathOf(node) !== path) return null;
      return volume()
        .list(node)
        .map(([name, child]) => [name, statusOf(child)]);
    },
    probe: (path) => (isSpecial(path) ? 'device' : (volume().find(path)?.kind ?? null)),
    access(path, bits) {
      if (!isSpecial(path)) requirePermission(volume().get(path), bits << 6);
    },
    realpath: (path) => volume().pathOf(volume().get(path)) ?? path,
    readdir(path) {
      const node = volume().get(path);
      if (node.kind !== 'directory') throw new SystemError('ENOTDIR');
      const children = volume()
        .list(node)
        .sort(([a], [b]) => (a < b ? -1 : 1));
      return children.map(([name, child]) => [name, child.kind]);
    },
    readlink(path) {
      const node = volume().get(path, false);
      if (node.kind !== 'symlink') throw new SystemError('EINVAL');
      return node.target;
    },
    mkdir(path, mode, recursive) {
      if (recursive) return volume().createDirectories(path, mode);
      volume().createDirectory(changing(path), mode);
      return undefined;
    },
    symlink: (target, path) => volume().createSymlink(changing(path), target),
    rename: (from, to) => volume().move(volume().get(from, false), changing(to)),
    remove(path, what) {
      const { node } = changing(path);
      if (!node) throw new SystemError('ENOENT');
      if (what === 'file' && node.kind === 'directory') throw new SystemError('EISDIR');
      if (what === 'empty-directory') {
        if (node.kind !== 'directory') throw new SystemError('ENOTDIR');
        if (volume().list(node).length > 0) throw new SystemError('ENOTEMPTY');
      }
      volume().remove(node);
    },
    truncate(target, size) {
      const node = nodeOf(target);
      if (node.kind !== 'file') throw new SystemError('EISDIR');
      volume().truncate(node, size);
    },
    chmod(target, mode) {
      const node = nodeOf(target);
      volume().touch(node, { mode: mode & 0o777, mtimeMs: node.mtimeMs });
    },
    touch: (target, atimeMs, mtimeMs, follow) =>
      volume().touch(nodeOf(target, follow), { atimeMs, mtimeMs }),
  };
}

export interface LockCalls {
  /** Gives the kind of another's lock that is in the way, and then changes nothing. */
  lock(fd: number, lock: FileLock, onlyTest: boolean): FileLock['kind'];
}

interface Held extends FileLock {
  readonly holder: Process;
  /** It ends when this is closed. */
  readonly handle: Handle;
}

/** Advisory locks on ranges of a file, as `fcntl` has them. SQLite keeps processes apart by these. */
export class FileLocks {
  private readonly held = new WeakMap<Inode, readonly Held[]>();

  callsFor(holder: Process): LockCalls {
    return {
      lock: (fd, wanted, onlyTest) => {
        const handle = holder.descriptors.get(fd);
        const { node } = handle;
        if (!node) throw new SystemError('EINVAL');
        const locks = (this.held.get(node) ?? []).filter(
          (lock) => !lock.holder.ended.aborted && lock.handle.users !== 0,
        );
        const obstacle = locks.find((lock) => lock.holder !== holder && excludes(lock, wanted));
        if (obstacle || onlyTest) return obstacle?.kind ?? 'none';

        const rest = locks.flatMap((lock) =>
          lock.holder === holder ? without(lock, wanted) : lock,
        );
        this.held.set(
          node,
          wanted.kind === 'none' ? rest : [...rest, { ...wanted, holder, handle }],
        );
        return 'none';
      },
    };
  }
}

function excludes(held: FileLock, wanted: FileLock): boolean {
  const overlaps = held.start < wanted.end && wanted.start < held.end;
  return overlaps && wanted.kind !== 'none' && (held.kind === 'write' || wanted.kind === 'write');
}

/** What is left of a lock on either side of a range. */
function without(lock: Held, range: FileLock): Held[] {
  const before = { ...lock, end: Math.min(lock.end, range.start) };
  const after = { ...lock, start: Math.max(lock.start, range.end) };
  return [before, after].filter(({ start, end }) => start < end);
}

export type WatchEvent = readonly [event: 'rename' | 'change', name: string];

export interface WatchCalls {
  /** Gives a descriptor. Closing it ends the watch. */
  watch(path: string, recursive: boolean): number;
  nextWatchEvent(fd: number): Promise<WatchEvent | null> | null;
}

export function watchCalls({ descriptors, job }: Process): WatchCalls {
  const watches = new Map<number, Queue<WatchEvent>>();
  return {
    watch(path, recursive) {
      let { volume } = job.mount;
      const node = volume.get(path);
      const watched = volume.pathOf(node) ?? path;
      const events = new Queue<WatchEvent>();
      const listener: VolumeListener = (event, changed) => {
        if (job.hides?.(changed)) return;
        const name = changed.slice(watched.length + 1);
        if (changed === watched) events.push([event, node.name]);
        else if (changed.startsWith(`${watched}/`) && (recursive || !name.includes('/'))) {
          events.push([event, name]);
        }
      };
      volume.listeners.add(listener);
      const fd = descriptors.add({
        moveTo(next) {
          volume.listeners.delete(listener);
          volume = next;
          volume.listeners.add(listener);
        },
        close() {
          volume.listeners.delete(listener);
          watches.delete(fd);
          events.end();
        },
      });
      watches.set(fd, events);
      return fd;
    },
    nextWatchEvent: (fd) => watches.get(fd)?.take() ?? null,
  };
}
