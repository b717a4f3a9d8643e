import type { Bytes } from '../../base/hash';
import { isWithin, ownerOf, parentOf } from '../../fs/paths';
import { Queue } from '../../base/queue';
import type { Snapshot } from '../../fs/snapshot';
import type { Surroundings } from '../lines/line';
import type { Owner } from '../lines/programs';
import type { Files, Listed, Narrowed, Sought } from '../interpreter/protocol';
import type { AccessCheck } from './access';
import { absolutePathOf, projectPathOf, ProjectVolume } from './project';
import { MountTable } from './table';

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

/** The mounts of one line. Its changes to the tree wait in a draft until `land`. */
export interface LineFiles {
  readonly files: Files;
  readonly check: AccessCheck;
  /** Commits the draft and looks at the tree afresh. */
  land(): Promise<void>;
}

export function lineFiles(
  line: Pick<Owner, 'branch' | 'cause' | 'onConflicts'>,
  { programs, temp, index }: Surroundings,
  check: AccessCheck,
  guarded: readonly string[],
): LineFiles {
  const project = new ProjectVolume(line.branch, line.cause, programs);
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
      async narrow(folder, sought) {
        const path = projectPathOf(folder);
        if (path === null || ownerOf(path) !== 'tree') return null;
        // A search is only slower without the index.
        const found = await index?.(project.snapshot, { ...sought, path, guarded }).catch(
          () => null,
        );
        return found ? narrowedTo(found, folder, table) : null;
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

async function narrowedTo(found: Candidates, folder: string, table: MountTable): Promise<Narrowed> {
  const kept = new Set([...found.likely, ...found.unknown].map(absolutePathOf));
  const listings = new Map<string, Listed[]>();
  for (const path of kept) {
    const parent = parentOf(path);
    if (listings.has(parent) || !isWithin(parent, folder)) continue;
    listings.set(parent, await table.list(parent));
    kept.add(parent);
  }
  const contents = new Map<string, Bytes>();
  let sent = 0;
  for (const path of found.likely.map(absolutePathOf)) {
    const bytes = await table.read(path);
    if ((sent += bytes.length) > MAX_SENT_BYTES) break;
    contents.set(path, bytes);
  }
  return { kept, listings, contents };
}
