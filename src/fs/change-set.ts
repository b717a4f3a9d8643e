import { StaleError } from './errors';
import type { Bytes, Hash } from '../base/hash';
import { joinPath, parentOf } from './paths';
import {
  EMPTY_TREE,
  entryOf,
  isSameEntry,
  lookup,
  withEntries,
  type Entry,
  type Tree,
  type TreeNode,
} from './tree';

/** One path's pre-image and post-image. `null` means that nothing stands there. */
export interface Change {
  readonly path: string;
  readonly before: Entry | null;
  readonly after: Entry | null;
}

/** Changes that land together or not at all, with the bytes of the files that they bring. */
export interface ChangeSet {
  readonly changes: readonly Change[];
  /** May leave out content that the project already holds, as after a move. */
  readonly contents: ReadonlyMap<Hash, Bytes>;
  /** What changes in `.git`, with paths relative to it. */
  readonly repository?: readonly Change[];
  /** The files that were only appended to. A merge adds that to whatever they hold by then. */
  readonly appended?: ReadonlySet<string>;
}

export const NO_CHANGES: ChangeSet = { changes: [], contents: new Map() };

/** What turns `before` into `after`, in order, each folder before its children. */
export function diffTrees(before: Tree, after: Tree): Change[] {
  return [...diffFolders(before, after, '')];
}

/** The same as a change set, with those of `written` that it brings. */
export function changeSetBetween(
  before: Tree,
  after: Tree,
  written: ChangeSet['contents'],
): ChangeSet {
  const changes = diffTrees(before, after);
  const used = new Set(changes.map(({ after }) => after?.kind === 'file' && after.hash));
  return { changes, contents: new Map([...written].filter(([hash]) => used.has(hash))) };
}

function* diffFolders(before: Tree, after: Tree, folder: string): Generator<Change> {
  if (before === after) return;
  for (const name of [...new Set([...before.children.keys(), ...after.children.keys()])].sort()) {
    const [was, is] = [before.children.get(name), after.children.get(name)];
    if (was === is) continue;
    const change = { path: joinPath(folder, name), before: entryOf(was), after: entryOf(is) };
    if (!isSameEntry(change.before, change.after)) yield change;
    yield* diffFolders(asFolder(was), asFolder(is), change.path);
  }
}

function asFolder(node: TreeNode | undefined): Tree {
  return node?.kind === 'directory' ? node : EMPTY_TREE;
}

/** The paths at which applying `changes` would do something other than what they describe. */
export function stalePaths(tree: Tree, changes: readonly Change[]): string[] {
  const changed = new Set(changes.map((change) => change.path));

  function isStale({ path, before, after }: Change): boolean {
    const node = lookup(tree, path);
    if (!before && after?.kind === 'directory' && node?.kind === 'directory') return false;
    if (!isSameEntry(entryOf(node), before)) return true;
    // A folder that goes must not take along a file that arrived since.
    if (node?.kind === 'directory') {
      return [...node.children.keys()].some((name) => !changed.has(joinPath(path, name)));
    }
    const parent = parentOf(path);
    return !changed.has(parent) && lookup(tree, parent)?.kind !== 'directory';
  }

  return changes.filter(isStale).map((change) => change.path);
}

/** Those of `changes` that apply to `tree` just as they are, without the others. */
export function fittingChanges(tree: Tree, changes: readonly Change[]): readonly Change[] {
  const stale = new Set(stalePaths(tree, changes));
  if (stale.size === 0) return changes;
  return fittingChanges(
    tree,
    changes.filter(({ path }) => !stale.has(path)),
  );
}

/** Applies all of `changes`, or throws a `StaleError` if any pre-image has moved. */
export function applyChanges(tree: Tree, changes: readonly Change[]): Tree {
  if (changes.length === 0) return tree;
  const stale = stalePaths(tree, changes);
  if (stale.length > 0) throw new StaleError(stale);
  return withChanges(tree, changes);
}

/** The tree with each path as its change leaves it, whatever stands there now. */
export function withChanges(tree: Tree, changes: readonly Pick<Change, 'path' | 'after'>[]): Tree {
  return withEntries(
    tree,
    changes.map(({ path, after }) => [path, after]),
  );
}

/** The net effect of lists of changes, one after another, in path order. */
export function sumChanges(lists: readonly (readonly Change[])[]): Change[] {
  const net = new Map<string, Change>();
  for (const change of lists.flat()) {
    const { before } = net.get(change.path) ?? change;
    net.set(change.path, { ...change, before });
  }
  return [...net.values()]
    .filter(({ before, after }) => !isSameEntry(before, after))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}
