import type { Bytes, Hash } from '../base/hash';
import { decodeText } from './text';
import { EMPTY_TREE, lookup, type Tree } from './tree';

/** A tree with the bytes behind it. */
export interface Snapshot {
  readonly tree: Tree;
  read(hash: Hash): Promise<Bytes>;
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

/** A tree with the contents of a snapshot that has them. It stays as it is when that one moves on. */
export function snapshotOf(source: Snapshot, tree = source.tree): Snapshot {
  return { tree, read: (hash) => source.read(hash) };
}
