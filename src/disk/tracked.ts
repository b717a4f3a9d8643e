// What the API cannot tell of a checkout, and git's index can: modes, symlinks, the files whose
// names the browser hides, and those that are tracked in an ignored folder.
import type { Bytes, Hash } from '../base/hash';
import { EMPTY_SNAPSHOT, type Snapshot } from '../fs/snapshot';
import { DEFAULT_MODE, EMPTY_TREE, withEntries, type Entry, type Tree } from '../fs/tree';
import type { Repository } from '../git/repository';
import { decodeIndex } from '../git/store/index-file';
import { isUnsafeName } from '../git/store/names';
import { EXECUTABLE, SUBMODULE } from '../git/version';

export interface Tracked {
  /** Of the index that it was read from. */
  readonly hash?: Hash;
  /** Each file or symlink is a file here, with git's mode, and its blob's id for a hash. */
  readonly tree: Tree;
}

export const NOTHING_TRACKED: Tracked = { tree: EMPTY_TREE };

/** Gives `former` if the index is the same, or cannot be read. Each git command will say why. */
export async function readTracked(repository: Snapshot, former: Tracked): Promise<Tracked> {
  const index = repository.tree.children.get('index');
  if (index?.kind !== 'file' || index.hash === former.hash) return former;
  try {
    const entries = decodeIndex(await repository.read(index.hash))
      .filter(({ mode, isSkipped }) => mode !== SUBMODULE && !isSkipped)
      .filter(({ path }) => !path.split('/').some(isUnsafeName))
      .map(({ path, oid, mode }): [string, Entry] => [
        path,
        { kind: 'file', hash: oid, mode, size: 0 },
      ]);
    return { hash: index.hash, tree: withEntries(EMPTY_TREE, entries) };
  } catch {
    return former;
  }
}

export function permissionsOf(gitMode: number | undefined): number {
  return gitMode === EXECUTABLE ? 0o755 : DEFAULT_MODE;
}

/** Reads blobs by their ids. It holds on to the packs that it has opened. */
export function blobsOf(repository: Snapshot): (mode: number, oid: string) => Promise<Bytes> {
  let opened: Promise<Repository> | undefined;
  return async (mode, oid) => {
    opened ??= import('../git/repository').then(({ Repository }) => {
      const cache = { packs: {}, oids: new Map() };
      return new Repository({ files: EMPTY_SNAPSHOT, repository, cache });
    });
    return new Uint8Array(await (await opened).objects.version(mode, oid).read());
  };
}
