// Advisory locks on ranges of a file, as `fcntl` has them. SQLite keeps processes apart by these.
import type { FileLock } from '../abi';
import { SystemError } from '../errno';
import type { Handle } from './descriptors';
import type { Process } from './process';
import type { Inode } from './volume';

export interface LockCalls {
  /** Gives the kind of another's lock that is in the way, and then changes nothing. */
  lock(fd: number, lock: FileLock, onlyTest: boolean): FileLock['kind'];
}

interface Held extends FileLock {
  readonly holder: Process;
  /** It ends when this is closed. */
  readonly handle: Handle;
}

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
