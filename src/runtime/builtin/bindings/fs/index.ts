import { concatBytes } from '../../../../base/bytes';
import { OPEN_FLAGS, type FileKind } from '../../abi';
import { SystemError } from '../../errno';
import type { Target } from '../../kernel/file-calls';
import { absolute, type System } from '../../process/system';
import { codedError } from '../../process/values';
import { bytesOf, decode, encode, encodingNamed } from '../codecs';
import { mainResolver } from '../loading/modules';
import { USER_ID } from '../os';
import { newAsyncId } from '../streams/stream';
import {
  BLOCK_BYTES,
  encodedName,
  located,
  packed,
  perform,
  performNow,
  respond,
  STAT_FIELDS,
  statFields,
  textOf,
  type How,
  type Path,
  type Subject,
} from './calls';
import { copyBindings } from './copy';
import { statWatcher } from './watch';

type Position = number | bigint | null | undefined;

const DIRENT_TYPES: Record<FileKind, number> = {
  file: 1,
  directory: 2,
  symlink: 3,
  pipe: 4,
  device: 6,
};
const CREATING = OPEN_FLAGS.O_WRONLY | OPEN_FLAGS.O_CREAT;

/** Anything but a whole number from 0 up means the descriptor's own place. */
function offsetOf(position: unknown): number | null {
  const offset = typeof position === 'bigint' ? Number(position) : position;
  return typeof offset === 'number' && Number.isInteger(offset) && offset >= 0 ? offset : null;
}

export function fsBinding(system: System): object {
  const { kernel, lookups, node } = system;
  const statValues = new Float64Array(2 * STAT_FIELDS);
  const masked = (mode: number): number => mode & ~system.umask & 0o777;

  function checked(fd: number): number {
    node.require('internal/validators').validateInt32(fd, 'fd', 0);
    return fd;
  }

  /** Runs a system call on a path or a descriptor. */
  function on<T extends Path | number>(
    subject: T,
    syscall: string,
    how: How,
    work: (target: T extends number ? number : string) => unknown,
  ): unknown;
  function on(
    subject: Path | number,
    syscall: string,
    how: How,
    work: (target: never) => unknown,
  ): unknown {
    const isPath = typeof subject === 'string' || subject instanceof Uint8Array;
    // Those that take only a descriptor have checked it.
    const target = (): Target => (isPath ? located(system, subject) : subject);
    return perform(system, how, isPath ? [syscall, textOf(subject)] : [syscall], () =>
      work(target() as never),
    );
  }

  function onBoth(
    from: Path,
    to: Path,
    syscall: string,
    how: How,
    work: (from: string, to: string) => void,
  ): unknown {
    const subject: Subject = [syscall, textOf(from), textOf(to)];
    return perform(system, how, subject, () => work(located(system, from), located(system, to)));
  }

  function stat(
    subject: Path | number,
    syscall: string,
    isBig: boolean,
    how: How,
    mustExist = true,
  ): unknown {
    return on(subject, syscall, how, (target) => {
      try {
        const fields = statFields(lookups.stat(target, syscall !== 'lstat'));
        // `realpath` reads the last status from here.
        statValues.set(fields);
        return packed(fields, isBig);
      } catch (error) {
        const isAbsent = error instanceof SystemError && /ENOENT|ENOTDIR/.test(error.code);
        if (mustExist || !isAbsent) throw error;
        return undefined;
      }
    });
  }

  /** A pipe may have nothing yet, so an asynchronous read is a request to the kernel. */
  function read(fd: number, targets: Uint8Array[], position: Position, how: How): unknown {
    const length = targets.reduce((sum, target) => sum + target.length, 0);
    const args: [number, number, number | null] = [checked(fd), length, offsetOf(position)];
    const spread = (bytes: Uint8Array): number => {
      let offset = 0;
      for (const target of targets) target.set(bytes.subarray(offset, (offset += target.length)));
      return bytes.length;
    };
    if (how === undefined) return on(fd, 'read', how, () => spread(kernel.call('read', ...args)));
    return respond(system, how, ['read'], (settle) => {
      kernel.request('read', args, (result) => settle(() => spread(result())));
    });
  }

  function write(fd: number, bytes: Uint8Array, position: Position, how: How): unknown {
    return on(checked(fd), 'write', how, () => {
      const offset = offsetOf(position);
      if (how === undefined) kernel.write(fd, bytes, offset);
      else kernel.call('write', fd, bytes.slice(), offset);
      return bytes.length;
    });
  }

  const open = (path: string, flags: number, mode: number): number =>
    kernel.call('open', path, flags, masked(mode));

  function setTimes(syscall: string, follow = true) {
    return (subject: Path | number, accessed: number, modified: number, how: How) =>
      on(subject, syscall, how, (target) =>
        kernel.call('touch', target, accessed * 1000, modified * 1000, follow),
      );
  }

  /** There is one user, who cannot give a file away. */
  function chown(subject: Path | number, syscall: string, ids: number[], how: How): unknown {
    return on(subject, syscall, how, (target) => {
      kernel.call('stat', target, syscall !== 'lchown');
      if (ids.some((id) => id !== USER_ID && id >>> 0 !== 2 ** 32 - 1))
        throw new SystemError('EPERM');
    });
  }

  function checkedMode(mode: unknown, name: string): number {
    if (mode === null || mode === undefined) return 0;
    if (typeof mode !== 'number')
      throw codedError(
        'ERR_INVALID_ARG_TYPE',
        `${name} must be int32 or null/undefined`,
        TypeError,
      );
    if (mode >= 0 && mode < 8) return Math.trunc(mode);
    throw codedError(
      'ERR_OUT_OF_RANGE',
      `${name} is out of range: >= 0 && <= 7. Received ${mode}`,
      RangeError,
    );
  }

  class FileHandle {
    readonly #asyncId = newAsyncId(system);

    constructor(public fd: number) {}

    getAsyncId(): number {
      return this.#asyncId;
    }

    close(): unknown {
      return on(this.releaseFD(), 'close', node.symbols.fs_use_promises_symbol, (fd) =>
        kernel.call('close', fd),
      );
    }

    releaseFD(): number {
      const { fd } = this;
      this.fd = -1;
      return fd;
    }
  }

  const sync = (syscall: string) => (fd: number, how: How) =>
    on(checked(fd), syscall, how, () => void kernel.call('stat', fd, true));

  return {
    ...copyBindings(system),
    FSReqCallback: class FSReqCallback {
      oncomplete: unknown;
    },
    FileHandle,
    StatWatcher: statWatcher(system),
    legacyMainResolve: mainResolver(system),
    kUsePromises: node.symbols.fs_use_promises_symbol,
    statValues,

    open: (path: Path, flags: number, mode: number, how: How) =>
      on(path, 'open', how, (at) => open(at, flags, mode)),
    openFileHandle: (path: Path, flags: number, mode: number, how: How) =>
      on(path, 'open', how, (at) => new FileHandle(open(at, flags, mode))),
    close: (fd: number, how: How) => on(checked(fd), 'close', how, () => kernel.call('close', fd)),
    fsync: sync('fsync'),
    fdatasync: sync('fdatasync'),

    read: (
      fd: number,
      view: ArrayBufferView,
      offset: number,
      length: number,
      position: Position,
      how: How,
    ) => read(fd, [bytesOf(view).subarray(offset, offset + length)], position, how),
    readBuffers: (fd: number, views: ArrayBufferView[], position: Position, how: How) =>
      read(fd, views.map(bytesOf), position, how),
    readFileUtf8(subject: Path | number, flags: number) {
      const read = (target: Target): string =>
        decode(kernel.call('readFile', target, flags), 'utf8');
      return on(subject, typeof subject === 'number' ? 'read' : 'open', undefined, (target) => {
        try {
          return read(target);
        } catch (error) {
          // A folder opens. It is the read that fails.
          if (!(error instanceof SystemError) || error.code !== 'EISDIR') throw error;
          return performNow(system, ['read'], () => read(target));
        }
      });
    },

    writeBuffer(
      fd: number,
      view: ArrayBufferView,
      offset: number | null,
      length: number | null,
      position: Position,
      how: How,
    ) {
      return write(
        fd,
        bytesOf(view)
          .subarray(offset ?? 0)
          .subarray(0, length ?? undefined),
        position,
        how,
      );
    },
    writeBuffers: (fd: number, views: ArrayBufferView[], position: Position, how: How) =>
      write(fd, concatBytes(views.map(bytesOf)), position, how),
    writeString: (fd: number, text: string, position: Position, encoding: unknown, how: How) =>
      write(fd, encode(text, encodingNamed(encoding)), position, how),
    writeFileUtf8: (subject: Path | number, text: string, flags: number, mode: number) =>
      on(subject, typeof subject === 'number' ? 'write' : 'open', undefined, (target) =>
        kernel.call('writeFile', target, new TextEncoder().encode(text), flags, masked(mode)),
      ),
    ftruncate: (fd: number, size: number, how: How) =>
      on(checked(fd), 'ftruncate', how, () => kernel.call('truncate', fd, size)),

    stat: (path: Path, isBig: boolean, how: How, mustExist?: boolean) =>
      stat(path, 'stat', isBig, how, mustExist),
    lstat: (path: Path, isBig: boolean, how: How, mustExist?: boolean) =>
      stat(path, 'lstat', isBig, how, mustExist),
    fstat: (fd: number, isBig: boolean, how: How) => stat(checked(fd), 'fstat', isBig, how),
    statfs: (path: Path, isBig: boolean, how: How) =>
      on(path, 'statfs', how, (at) => {
        kernel.call('stat', at, true);
        const [TMPFS, count] = [0x01021994, 2 ** 20];
        return packed([TMPFS, BLOCK_BYTES, BLOCK_BYTES, count, count, count, count, count], isBig);
      }),
    access(path: Path, mode: unknown, how: How) {
      const bits = checkedMode(mode, 'mode');
      return on(path, 'access', how, (at) => kernel.call('access', at, bits));
    },
    existsSync: (path: Path) =>
      path.length > 0 && lookups.probe(absolute(system, textOf(path))) !== null,
    /** 0 for a file, 1 for a folder. */
    internalModuleStat(path: string) {
      const kind = lookups.probe(absolute(system, path));
      return kind === null ? -2 : Number(kind === 'directory');
    },
    /** 1 for wasm. */
    getFormatOfExtensionlessFile: (path: string) =>
      Number(decode(kernel.call('readFile', path, 0).subarray(0, 4), 'latin1') === '\0asm'),

    chmod: (path: Path, mode: number, how: How) =>
      on(path, 'chmod', how, (at) => kernel.call('chmod', at, mode)),
    fchmod: (fd: number, mode: number, how: How) =>
      on(checked(fd), 'fchmod', how, () => kernel.call('chmod', fd, mode)),
    chown: (path: Path, uid: number, gid: number, how: How) =>
      chown(path, 'chown', [uid, gid], how),
    lchown: (path: Path, uid: number, gid: number, how: How) =>
      chown(path, 'lchown', [uid, gid], how),
    fchown: (fd: number, uid: number, gid: number, how: How) =>
      chown(checked(fd), 'fchown', [uid, gid], how),
    utimes: setTimes('utime'),
    lutimes: setTimes('lutime', false),
    futimes: (fd: number, accessed: number, modified: number, how: How) =>
      setTimes('futime')(checked(fd), accessed, modified, how),

    readdir: (path: Path, encoding: unknown, withTypes: boolean, how: How) =>
      on(path, 'scandir', how, (at) => {
        const entries = kernel.call('readdir', at);
        const names = entries.map(([name]) => encodedName(system, name, encoding));
        return withTypes ? [names, entries.map(([, kind]) => DIRENT_TYPES[kind])] : names;
      }),
    mkdir: (path: Path, mode: number, isRecursive: boolean, how: How) =>
      on(path, 'mkdir', how, (at) => {
        const first = kernel.call('mkdir', at, masked(mode), isRecursive);
        // As the program wrote it.
        return first?.slice(at.length - textOf(path).length);
      }),
    mkdtemp(prefix: Path, encoding: unknown, how: How) {
      const letters = decode(crypto.getRandomValues(new Uint8Array(30)), 'base64').replace(
        /\W/g,
        '',
      );
      const path = textOf(prefix) + letters.slice(0, 6);
      return on(path, 'mkdtemp', how, (at) => {
        kernel.call('mkdir', at, 0o700, false);
        return encodedName(system, path, encoding);
      });
    },
    rmdir: (path: Path, how: How) =>
      on(path, 'rmdir', how, (at) => kernel.call('remove', at, 'empty-directory')),
    unlink: (path: Path, how: How) =>
      on(path, 'unlink', how, (at) => kernel.call('remove', at, 'file')),
    rmSync: (path: Path) =>
      on(path, 'rm', undefined, (at) => {
        if (stat(at, 'lstat', false, undefined, false)) kernel.call('remove', at, 'anything');
      }),
    rename: (from: Path, to: Path, how: How) =>
      onBoth(from, to, 'rename', how, (...both) => kernel.call('rename', ...both)),
    copyFile(from: Path, to: Path, given: unknown, how: How) {
      const EXCLUSIVE = 1;
      const flags = checkedMode(given, 'mode') & EXCLUSIVE ? OPEN_FLAGS.O_EXCL : OPEN_FLAGS.O_TRUNC;
      return onBoth(from, to, 'copyfile', how, (source, target) => {
        const { mode } = kernel.call('stat', source, true);
        kernel.call(
          'writeFile',
          target,
          kernel.call('readFile', source, 0),
          CREATING | flags,
          mode,
        );
        kernel.call('chmod', target, mode);
      });
    },

    // A project's tree has no hard links, and Linux answers so on a file system without them.
    link: (from: Path, to: Path, how: How) =>
      onBoth(from, to, 'link', how, (source, target) => {
        kernel.call('stat', source, false);
        throw new SystemError(kernel.call('probe', target) ? 'EEXIST' : 'EPERM');
      }),
    symlink: (target: Path, path: Path, _type: number, how: How) =>
      onBoth(target, path, 'symlink', how, (_, at) => kernel.call('symlink', textOf(target), at)),
    readlink: (path: Path, encoding: unknown, how: How) =>
      on(path, 'readlink', how, (at) => encodedName(system, kernel.call('readlink', at), encoding)),
    realpath: (path: Path, encoding: unknown, how: How) =>
      on(path, 'realpath', how, (at) => encodedName(system, kernel.call('realpath', at), encoding)),
  };
}

export function dirBinding(system: System): object {
  function opendir(path: Path, _encoding?: unknown, how?: How): unknown {
    return perform(system, how, ['opendir', textOf(path)], () => {
      const entries = system.kernel.call('readdir', located(system, path));
      const take = (encoding: unknown, count: number): unknown[] =>
        entries
          .splice(0, count)
          .flatMap(([name, kind]) => [encodedName(system, name, encoding), DIRENT_TYPES[kind]]);
      return {
        read: (encoding: unknown, count: number, reading: How) =>
          perform(system, reading, ['readdir'], () =>
            entries.length > 0 ? take(encoding, count) : null,
          ),
        close: (closing: How) => perform(system, closing, ['closedir'], () => undefined),
      };
    });
  }
  return { opendir, opendirSync: (path: Path) => opendir(path) };
}
