// How the tree that the disk is known to hold moves on as the page writes.
import type { Change } from '../fs/change-set';
import { entryOf, isSameEntry, lookup, withEntries, type Entry, type Tree } from '../fs/tree';
import type { DiskState } from '../store/disk';

const EXECUTABLE = 0o100;

/** The state once these steps are on disk. A file that is rewritten keeps the mode that it has there. */
export function advanced(state: DiskState, steps: readonly Change[]): DiskState {
  const unmarked = steps
    .filter(({ before, after }) => isExecutable(after) && !isExecutable(before))
    .map(({ path }) => path);
  return {
    ...state,
    known: withEntries(state.known, entriesOf(steps)),
    notExecutable: [...new Set([...state.notExecutable, ...unmarked])],
  };
}

/** How far a change had got when its write was cut short, unless the disk shows no sign of it. */
export function ownWorkAt(change: Change, disk: Tree): Change | undefined {
  const { before, after } = change;
  const found = entryOf(lookup(disk, change.path));
  const isRewrite = before?.kind === after?.kind;
  if (found?.kind === 'file' && after?.kind === 'file') {
    const isOwn = found.hash === after.hash || (!isRewrite && found.size === 0);
    return isOwn ? { ...change, after: { ...found, mode: after.mode } } : undefined;
  }
  const isOwn = found ? isSameEntry(found, after) : before && !isRewrite;
  return isOwn ? { ...change, after: found } : undefined;
}

export function entriesOf(changes: readonly Change[]): [string, Entry | null][] {
  return changes.map(({ path, after }) => [path, after]);
}

export function isExecutable(entry: Entry | null): boolean {
  return entry?.kind === 'file' && (entry.mode & EXECUTABLE) !== 0;
}
