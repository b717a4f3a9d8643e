import { transfer } from 'comlink';
import { concatBytes } from '../../base/bytes';
import type { Bytes } from '../../base/hash';
import { Queue } from '../../base/queue';
import { unlessAborted } from '../../base/waiting';
import type { ChangeSet } from '../../fs/change-set';
import { coverMatcher } from '../../fs/glob';
import { absolutePathOf, isWithin, ownerOf, parentOf, projectPathOf } from '../../fs/paths';
import type { Snapshot } from '../../fs/snapshot';
import type { Files, Listed, Narrowed, Sought } from '../interpreter/protocol';
import { systemError } from '../kernel/errors';
import type { ProcessGroup } from '../mounts/process-group';
import type { LineGuard, Refusal } from '../sandbox';
import { ProjectVolume } from './project';
import { FileTable, type AccessCheck } from './table';

/** The files and links below a folder, less those that are known to hold none of some texts. */
interface Candidates {
  readonly likely: readonly string[];
  readonly unknown: readonly string[];
}

/** How much of the likely files is sent ahead. The rest is read one by one. */
const MAX_SENT_BYTES = 32 * 2 ** 20;

export type TextIndex = (
  snapshot: Snapshot,
  query: Sought & { readonly path: string; readonly guarded: readonly string[] },
) => Promise<Candidates>;

/** The files of one line. Its changes to the tree wait in a draft until `land`. */
export interface LineFiles {
  readonly files: Files;
  readonly check: AccessCheck;
  /** Lands the draft and looks at the tree afresh. */
  land(): Promise<void>;
  /** Commits past the draft, all of it or nothing. */
  commit(changeSet: ChangeSet): Promise<void>;
  /** Lands the draft for the last time. Nothing can be changed afterwards. */
  close(): Promise<void>;
}

export function lineFiles(
  group: ProcessGroup,
  check: AccessCheck,
  guarded: readonly string[],
  index?: TextIndex,
): LineFiles {
  const project = new ProjectVolume(group);
  const table = new FileTable(project, () => group.mount.temp, check);
  // A change made while its draft is being committed would be lost.
  const queue = new Queue();
  let isClosed = false;
  const change = (work: () => Promise<void>): Promise<void> =>
    isClosed ? Promise.reject(new Error('It was stopped.')) : queue.run(work);
  return {
    check,
    land: () => change(() => project.land()),
    commit: (changeSet) => change(() => group.commit(changeSet)),
    close() {
      isClosed = true;
      return queue.run(() => project.land());
    },
    files: {
      status: (...args) => table.status(...args),
      list: (...args) => table.list(...args),
      read: (...args) => table.read(...args),
      readLink: (...args) => table.readLink(...args),
      assertReadable: (...args) => table.assertReadable(...args),
      async narrow(folder, sought) {
        const path = projectPathOf(folder);
        if (path === null || ownerOf(path) !== 'tree') return null;
        // A search is only slower without the index.
        const found = await index?.(project.snapshot, { ...sought, path, guarded }).catch(
          () => null,
        );
        return found ? narrowedTo(found, folder, table) : null;
      },
      programNames: () => group.mount.programNames(),
      write: (...args) => change(() => table.write(...args)),
      makeDirectory: (...args) => change(() => table.makeDirectory(...args)),
      makeLink: (...args) => change(() => table.makeLink(...args)),
      setMode: (...args) => change(() => table.setMode(...args)),
      remove: (...args) => change(() => table.remove(...args)),
      move: (...args) => change(() => table.move(...args)),
    },
  };
}

export function accessCheckOf(guard: LineGuard, ended: AbortSignal): AccessCheck {
  const matchers = guard.guardedPaths.map(coverMatcher);
  // An answer may have come from the user, who is not asked twice in a line.
  const answers = new Map<string, Promise<Refusal>>();

  return async (absolute, access) => {
    const path = projectPathOf(absolute);
    if (path === null) return;
    if (access === 'write' && guard.readOnly) {
      throw systemError(
        'EACCES',
        `${path || '.'} was not changed: this line was allowed only to read. Make the change in a command of its own.`,
      );
    }
    if (!matchers.some((covers) => covers(path))) return;
    const key = `${access} ${path}`;
    const answer = answers.get(key) ?? guard.allowPath(path, access);
    answers.set(key, answer);
    const refusal = await unlessAborted(answer, ended);
    if (refusal !== null) throw systemError('EACCES', refusal);
  };
}

async function narrowedTo(found: Candidates, folder: string, table: FileTable): Promise<Narrowed> {
  const kept = new Set([...found.likely, ...found.unknown].map(absolutePathOf));
  const folders = new Set<string>();
  for (const path of kept) {
    const parent = parentOf(path);
    if (!isWithin(parent, folder)) continue;
    folders.add(parent);
    kept.add(parent);
  }
  const listings = new Map<string, Listed[]>();
  for (const path of folders) listings.set(path, await table.list(path, (it) => kept.has(it)));

  const read = new Map<string, Bytes>();
  let room = MAX_SENT_BYTES;
  for (const path of found.likely.map(absolutePathOf)) {
    const bytes = await table.read(path);
    if ((room -= bytes.length) < 0) break;
    read.set(path, bytes);
  }
  // One buffer moves to the shell's worker as it is, where many would be copied twice on the way.
  const all = concatBytes([...read.values()]);
  let at = 0;
  const contents = new Map<string, Bytes>();
  for (const [path, { length }] of read) contents.set(path, all.subarray(at, (at += length)));
  return transfer({ kept, listings, contents }, [all.buffer]);
}
