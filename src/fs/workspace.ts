import { applyChanges, type ChangeSet } from './change-set';
import type { Bytes, Hash } from '../base/hash';
import { decodeText } from './text';
import { EMPTY_TREE, lookup, type Tree } from './tree';

/** A tree with the bytes behind it. */
export interface Snapshot {
  readonly tree: Tree;
  read(hash: Hash): Promise<Bytes>;
}

/** A tree that moves. `commit` is the one door through which every change passes. */
export interface Workspace extends Snapshot {
  /** Whether it stands in for the project, and all that lands in it will be thrown away. */
  readonly isCopy?: boolean;
  /** Resolves once all of it is kept. Rejects with a `StaleError`, having changed nothing. */
  commit(changeSet: ChangeSet): Promise<void>;
}

export const EMPTY_SNAPSHOT: Snapshot = {
  tree: EMPTY_TREE,
  read: (hash) => Promise.reject(new Error(`No content has the hash ${hash}.`)),
};

/** The text of the file at a normal path, or `null` if there is none, or it is binary. */
export async function textAt(snapshot: Snapshot, path: string): Promise<string | null> {
  const node = lookup(snapshot.tree, path);
  if (node?.kind !== 'file') return null;
  return decodeText(await snapshot.read(node.hash))?.text ?? null;
}

/** A workspace in memory. It starts as `base` is now, and nothing done to it reaches `base`. */
export class ScratchWorkspace implements Workspace {
  tree: Tree;
  readonly contents = new Map<Hash, Bytes>();

  constructor(private readonly base: Snapshot = EMPTY_SNAPSHOT) {
    this.tree = base.tree;
  }

  async read(hash: Hash): Promise<Bytes> {
    return this.contents.get(hash) ?? (await this.base.read(hash));
  }

  commit({ changes, contents }: ChangeSet): Promise<void> {
    return new Promise((resolve) => {
      this.tree = applyChanges(this.tree, changes);
      for (const [hash, bytes] of contents) this.contents.set(hash, bytes);
      resolve();
    });
  }
}

/** A scratch workspace on which programs run. It keeps them apart from those on the project. */
export class ProjectCopy extends ScratchWorkspace {
  readonly isCopy = true;
}
