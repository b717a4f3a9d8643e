import type { Hash } from '../base/hash';
import { joinPath, segmentsOf } from './paths';

export const DEFAULT_MODE = 0o644;

export interface FileEntry {
  readonly kind: 'file';
  readonly hash: Hash;
  readonly size: number;
  /** Permission bits, such as `0o755`. */
  readonly mode: number;
}

export interface SymlinkEntry {
  readonly kind: 'symlink';
  readonly target: string;
}

/** What stands at one path, without what is below it. */
export type Entry = FileEntry | SymlinkEntry | { readonly kind: 'directory' };

/**
 * An immutable folder. Trees share every folder that a change left alone, so keeping one costs
 * nothing and comparing two costs only their difference. Plain data: it can be posted to a worker.
 */
export interface Tree {
  readonly kind: 'directory';
  readonly children: ReadonlyMap<string, TreeNode>;
}

export type TreeNode = FileEntry | SymlinkEntry | Tree;

export const DIRECTORY: Entry = { kind: 'directory' };
export const EMPTY_TREE: Tree = { kind: 'directory', children: new Map() };

/** The node at a normal path (`''` is the root). Follows no symlink: see `resolvePath`. */
export function lookup(tree: Tree, path: string): TreeNode | undefined {
  let node: TreeNode | undefined = tree;
  for (const name of segmentsOf(path)) {
    node = node?.kind === 'directory' ? node.children.get(name) : undefined;
  }
  return node;
}

export function entryOf(node: TreeNode | undefined): Entry | null {
  return node?.kind === 'directory' ? DIRECTORY : (node ?? null);
}

export function isSameEntry(a: Entry | null, b: Entry | null): boolean {
  if (a?.kind === 'file' && b?.kind === 'file') return a.hash === b.hash && a.mode === b.mode;
  if (a?.kind === 'symlink' && b?.kind === 'symlink') return a.target === b.target;
  return a?.kind === b?.kind;
}

/** A folder's children in code-unit order, which is the same in every locale. */
export function sortedChildren(tree: Tree): [name: string, node: TreeNode][] {
  return [...tree.children].sort(([a], [b]) => (a < b ? -1 : 1));
}

/** Every node below a folder, in order, each folder before its children. */
export function* walk(tree: Tree, prefix = ''): Generator<[path: string, node: TreeNode]> {
  for (const [name, node] of sortedChildren(tree)) {
    const path = joinPath(prefix, name);
    yield [path, node];
    if (node.kind === 'directory') yield* walk(node, path);
  }
}

/**
 * A tree with each path set to its entry, in order, or removed (`null`) with all below it.
 * Missing parents are created. Setting a folder where one stands keeps its children.
 */
export function withEntries(
  tree: Tree,
  entries: Iterable<readonly [path: string, entry: Entry | null]>,
): Tree {
  // Each folder is copied once, however many of its children change.
  const copies = new Map<TreeNode | undefined, Map<string, TreeNode>>();

  function open(parent: Map<string, TreeNode>, name: string): Map<string, TreeNode> {
    const node = parent.get(name);
    const copied = copies.get(node);
    if (copied) return copied;
    const children = new Map(node?.kind === 'directory' ? node.children : []);
    const copy: Tree = { kind: 'directory', children };
    parent.set(name, copy);
    copies.set(copy, children);
    return children;
  }

  const children = new Map(tree.children);
  const result: Tree = { kind: 'directory', children };
  for (const [path, entry] of entries) {
    const folders = segmentsOf(path);
    const name = folders.pop();
    if (name === undefined || (!entry && !lookup(result, path))) continue;
    const parent = folders.reduce(open, children);
    if (!entry) parent.delete(name);
    else if (entry.kind === 'directory') open(parent, name);
    else parent.set(name, entry);
  }
  return result;
}
