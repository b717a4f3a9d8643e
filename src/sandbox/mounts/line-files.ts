import { ownerOf } from '../../fs/paths';
import { Queue } from '../../fs/queue';
import type { Snapshot } from '../../fs/workspace';
import type { Surroundings } from '../line';
import type { Owner } from '../programs';
import type { Files, Sought } from '../shell/protocol';
import type { AccessCheck } from './access';
import { absolutePathOf, projectPathOf, ProjectVolume } from './project';
import { MountTable } from './table';

/** Gives the paths at or below `path` but for the files that it knows to hold none of the texts. */
export type TextIndex = (
  snapshot: Snapshot,
  query: Sought & { readonly path: string; readonly guarded: readonly string[] },
) => Promise<string[]>;

/** The mounts of one line. Its changes to the tree wait in a draft until `land`. */
export interface LineFiles {
  readonly files: Files;
  readonly check: AccessCheck;
  /** Commits the draft and looks at the tree afresh. */
  land(): Promise<void>;
}

export function lineFiles(
  line: Pick<Owner, 'workspace' | 'onConflicts'>,
  { programs, temp, git, index }: Surroundings,
  check: AccessCheck,
  guarded: readonly string[],
): LineFiles {
  const project = new ProjectVolume(line.workspace, programs, git.repository);
  const table = new MountTable(project, temp, check);
  // A change made while its draft is being committed would be lost.
  const queue = new Queue();
  return {
    check,
    land: () => queue.run(async () => line.onConflicts(await project.land())),
    files: {
      status: (...args) => table.status(...args),
      list: (...args) => table.list(...args),
      read: (...args) => table.read(...args),
      readLink: (...args) => table.readLink(...args),
      assertReadable: (...args) => table.assertReadable(...args),
      async candidates(folder, sought) {
        const path = projectPathOf(folder);
        if (path === null || ownerOf(path) !== 'tree') return null;
        // A search is only slower without the index.
        const found = await index?.(project.snapshot, { ...sought, path, guarded }).catch(
          () => null,
        );
        return found?.map(absolutePathOf) ?? null;
      },
      write: (...args) => queue.run(() => table.write(...args)),
      makeDirectory: (...args) => queue.run(() => table.makeDirectory(...args)),
      makeLink: (...args) => queue.run(() => table.makeLink(...args)),
      setMode: (...args) => queue.run(() => table.setMode(...args)),
      remove: (...args) => queue.run(() => table.remove(...args)),
      move: (...args) => queue.run(() => table.move(...args)),
    },
  };
}
