import { concatBytes } from '../../../base/bytes';
import type { Bytes } from '../../../base/hash';
import type { TerminalSize } from '../../port';
import { OPEN_FLAGS } from '../abi';
import { SystemError } from '../errno';
import { Queue } from './queue';
import { contentOf, type Inode, type Volume } from './volume';

/** How far a writer may get ahead of its reader before it is made to wait, as on Linux. */
export const MAX_UNREAD_BYTES = 2 ** 18;
export const [READABLE, WRITABLE] = [0o400, 0o200];

/** A user's terminal, as one job has it. The page edits lines and echoes them; raw mode stops that. */
export interface Terminal {
  size: TerminalSize;
  /** As in libuv, raw mode ends with the process that asked for it. */
  setRawMode(isRaw: boolean, processEnded: AbortSignal): void;
}

/** What a file descriptor refers to. A child that inherits one shares it with its parent. */
export interface Handle {
  readonly node?: Inode;
  /** Whether it is `/dev/null` or a terminal. */
  readonly isDevice?: boolean;
  readonly terminal?: Terminal;
  /** On a pipe or socket, what has arrived. */
  readonly incoming?: Queue<Bytes>;
  /** On a socket that listens, the connections that wait. */
  readonly backlog?: Queue<Handle>;
  /** On a TCP connection, its two ends. */
  addresses?: { readonly local: Endpoint; readonly remote: Endpoint };
  /** Whether someone is typing what arrives. */
  readonly interactive?: boolean;
  /** Never waits. No bytes mean the end, and `null` that there are none yet. */
  read?(length: number, position: number | null): Bytes | null;
  /** Takes all of the bytes. Gives `true` if the writer should now wait for `flush`. */
  write?(bytes: Bytes, position: number | null): boolean | undefined;
  /** On a file: moves its offset as `lseek(2)` does, and gives that. */
  seek?(offset: number, whence: number): number;
  /** Resolves when the reader has caught up. */
  flush?(): Promise<unknown>;
  /** Ends the writing half. */
  shutdown?(): void;
  /** Makes the other end's next read fail. */
  reset?(): void;
  /** Its process has moved to another mount, where it is to go on with what has the same path. */
  moveTo?(volume: Volume): void;
  close?(): void;
  users?: number;
}

export interface Endpoint {
  readonly host: string;
  readonly port: number;
}

export class Descriptors {
  private readonly handles = new Map<number, Handle>();

  /** Gives the handle the lowest free number. */
  add(handle: Handle): number {
    let fd = 0;
    while (this.handles.has(fd)) fd++;
    handle.users = (handle.users ?? 0) + 1;
    this.handles.set(fd, handle);
    return fd;
  }

  get(fd: number): Handle {
    const handle = this.handles.get(fd);
    if (!handle) throw new SystemError('EBADF');
    return handle;
  }

  close(fd: number): void {
    const handle = this.get(fd);
    this.handles.delete(fd);
    handle.users = (handle.users ?? 1) - 1;
    if (handle.users === 0) handle.close?.();
  }

  all(): Handle[] {
    return [...this.handles.values()];
  }

  closeAll(): void {
    for (const fd of this.handles.keys()) this.close(fd);
  }
}

export function nullDevice(): Handle {
  return { isDevice: true, read: () => new Uint8Array(), write: () => undefined };
}

/** Reads what is put in a queue. */
export function readerOf(incoming: Queue<Bytes>): Handle & Pick<Required<Handle>, 'read'> {
  return {
    incoming,
    read(length) {
      const chunks: Bytes[] = [];
      for (let left = length, chunk; left > 0 && (chunk = incoming.poll()); left -= chunk.length) {
        if (chunk.length > left) incoming.putBack(chunk.subarray(left));
        chunks.push(chunk.subarray(0, left));
      }
      return chunks.length > 0 || incoming.ended || length === 0 ? concatBytes(chunks) : null;
    },
  };
}

/** One direction of a connection. */
interface Direction {
  readonly queue: Queue<Bytes>;
  unread: number;
  isReset: boolean;
}

/**
 * The two ends of a pipe or a socket. Each reads what the other writes. Over TCP a writer learns
 * that the other end has gone only from its second write, since the first is what finds out.
 */
export function connectedPair(isTcp = false): [Handle, Handle] {
  function end(incoming: Direction, outgoing: Direction): Handle {
    const reader = readerOf(incoming.queue);
    let isUnaware = isTcp;
    return {
      ...reader,
      read(length, position) {
        if (incoming.isReset) {
          incoming.isReset = false;
          throw new SystemError('ECONNRESET');
        }
        const bytes = reader.read(length, position);
        incoming.unread -= bytes?.length ?? 0;
        return bytes;
      },
      write(bytes) {
        if (bytes.length === 0) return false;
        if (outgoing.queue.ended && !isUnaware) throw new SystemError('EPIPE');
        if (outgoing.queue.ended) return (isUnaware = false);
        outgoing.queue.push(bytes);
        outgoing.unread += bytes.length;
        return outgoing.unread > MAX_UNREAD_BYTES;
      },
      async flush() {
        await outgoing.queue.emptied();
        if (outgoing.queue.length > 0) throw new SystemError(isTcp ? 'ECONNRESET' : 'EPIPE');
      },
      shutdown() {
        isUnaware = false;
        outgoing.queue.end();
      },
      reset: () => void (outgoing.isReset = true),
      close() {
        outgoing.queue.end();
        incoming.queue.end();
      },
    };
  }
  const direction = (): Direction => ({ queue: new Queue(), unread: 0, isReset: false });
  const [there, back] = [direction(), direction()];
  return [end(back, there), end(there, back)];
}

/** Every process is the owner of every file. */
export function requirePermission(node: Inode, bits: number): void {
  if ((node.mode & bits) !== bits) throw new SystemError('EACCES');
}

export function openFile(volume: Volume, path: string, flags: number, mode: number): Handle {
  const has = (flag: number): boolean => (flags & flag) !== 0;
  const writes = has(OPEN_FLAGS.O_WRONLY | OPEN_FLAGS.O_RDWR);
  const place = volume.locate(path, !has(OPEN_FLAGS.O_EXCL | OPEN_FLAGS.O_NOFOLLOW));
  if (place.node && has(OPEN_FLAGS.O_EXCL) && has(OPEN_FLAGS.O_CREAT))
    throw new SystemError('EEXIST');
  if (!place.node && !has(OPEN_FLAGS.O_CREAT)) throw new SystemError('ENOENT');
  if (!place.node && path.endsWith('/')) throw new SystemError('EISDIR');
  const needed = writes || !place.node ? WRITABLE : READABLE;
  requirePermission(place.node ?? place.parent, needed);
  const node = place.node ?? volume.createFile(place, mode);

  if (node.kind === 'symlink') throw new SystemError('ELOOP');
  if (node.kind === 'directory') {
    if (writes) throw new SystemError('EISDIR');
    return {
      node,
      read() {
        throw new SystemError('EISDIR');
      },
    };
  }
  if (has(OPEN_FLAGS.O_DIRECTORY)) throw new SystemError('ENOTDIR');
  if (has(OPEN_FLAGS.O_TRUNC) && node.size > 0) volume.truncate(node, 0);

  let [file, offset] = [node, 0];
  const read: Handle['read'] = (length, position) => {
    const start = position ?? offset;
    const bytes = contentOf(file).slice(start, start + length);
    if (position === null) offset += bytes.length;
    return bytes;
  };
  const write: Handle['write'] = (bytes, position) => {
    const start = has(OPEN_FLAGS.O_APPEND) ? file.size : (position ?? offset);
    volume.write(file, bytes, start);
    if (position === null) offset = start + bytes.length;
    return false;
  };
  return {
    get node() {
      return file;
    },
    read: has(OPEN_FLAGS.O_WRONLY) ? undefined : read,
    write: writes ? write : undefined,
    seek(distance, whence) {
      const target = ([0, offset, file.size][whence] ?? NaN) + distance;
      if (!(target >= 0)) throw new SystemError('EINVAL');
      return (offset = target);
    },
    moveTo(next) {
      const namesake = next.find(volume.pathOf(file) ?? '');
      if (namesake?.kind === 'file') [volume, file] = [next, namesake];
    },
  };
}

/** Waits until there is something to read, or never will be. */
export async function readWaiting(
  handle: Handle,
  length: number,
  ended?: AbortSignal,
): Promise<Bytes> {
  if (!handle.read) throw new SystemError('EBADF');
  // What a process that has ended waited for is left to others.
  while (!ended?.aborted) {
    const bytes = handle.read(length, null);
    if (bytes) return bytes;
    await handle.incoming?.ready();
  }
  return new Uint8Array();
}

/** Reads to the end, or until more than `limit` bytes have come. */
export async function readAll(
  handle: Handle,
  limit = Infinity,
  ended?: AbortSignal,
): Promise<Bytes> {
  const chunks: Bytes[] = [];
  for (let size = 0; size <= limit;) {
    const chunk = await readWaiting(handle, Infinity, ended);
    if (chunk.length === 0) break;
    chunks.push(chunk);
    size += chunk.length;
  }
  return chunks.length === 1 && chunks[0] ? chunks[0] : concatBytes(chunks);
}
