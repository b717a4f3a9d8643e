import { hashOf, type Hash } from '../base/hash';
import type { FolderRecord } from '../fs/records';
import { encodeText } from '../fs/text';
import { sortedChildren, type Tree, type TreeNode } from '../fs/tree';

/** Turns trees into one record a folder, named by its hash, and back. Equal folders share one. */
export class Folders {
  private readonly records = new Map<Hash, FolderRecord>();
  private readonly hashes = new WeakMap<Tree, Hash>();

  add(records: Iterable<readonly [Hash, FolderRecord]>): void {
    for (const [hash, record] of records) this.records.set(hash, record);
  }

  all(): [Hash, FolderRecord][] {
    return [...this.records];
  }

  forget(hash: Hash): void {
    this.records.delete(hash);
  }

  subfolders(hash: Hash): Hash[] {
    const children = this.records.get(hash) ?? [];
    return children.flatMap(([, child]) => (child.kind === 'directory' ? child.hash : []));
  }

  /** Every hash that `roots` reach, of files too. */
  reachedFrom(roots: Iterable<Hash>): Set<Hash> {
    const reached = new Set(roots);
    // A set's iteration takes in what is added on the way.
    for (const hash of reached) {
      for (const [, child] of this.records.get(hash) ?? []) {
        if (child.kind !== 'symlink') reached.add(child.hash);
      }
    }
    return reached;
  }

  /** A tree's hash. Those of its records that were never added are put in `missing`. */
  hash(tree: Tree, missing: Map<Hash, FolderRecord>): Hash {
    const known = this.hashes.get(tree);
    if (known && (this.records.has(known) || missing.has(known))) return known;

    const record: FolderRecord = sortedChildren(tree).map(([name, node]) => {
      // Spelled out, since the order of the fields is part of the hash.
      switch (node.kind) {
        case 'file':
          return [name, { kind: 'file', hash: node.hash, size: node.size, mode: node.mode }];
        case 'symlink':
          return [name, { kind: 'symlink', target: node.target }];
        case 'directory':
          return [name, { kind: 'directory', hash: this.hash(node, missing) }];
      }
    });
    const hash = hashOf(encodeText(JSON.stringify(record)));
    this.hashes.set(tree, hash);
    if (!this.records.has(hash)) missing.set(hash, record);
    return hash;
  }

  /** The tree with this hash, sharing with `like` every folder in which they do not differ. */
  tree(hash: Hash, like?: TreeNode): Tree {
    const similar = like?.kind === 'directory' ? like : undefined;
    if (similar && this.hashes.get(similar) === hash) return similar;

    const record = this.records.get(hash);
    if (!record)
      throw new Error("That version of the project is gone from this browser's storage.");
    const children = record.map(([name, child]): [string, TreeNode] => [
      name,
      child.kind === 'directory' ? this.tree(child.hash, similar?.children.get(name)) : child,
    ]);
    const tree: Tree = { kind: 'directory', children: new Map(children) };
    this.hashes.set(tree, hash);
    return tree;
  }
}
