// What is left of a change set once the user has rejected or edited parts of it on its card.
import { hashOf, type Bytes } from '../base/hash';
import { diffTrees, type ChangeSet } from './change-set';
import { parentOf } from './paths';
import { entryOf, lookup, withEntries, type Entry, type Tree } from './tree';

export interface Amendment {
  readonly path: string;
  /** The file as the user wants it, less a hunk or with an edit. `null` rejects all of its change. */
  readonly bytes: Bytes | null;
}

/** @param tree Any that has the folders above the changes. */
export function amend(
  tree: Tree,
  changeSet: ChangeSet,
  amendments: readonly Amendment[],
): ChangeSet {
  if (amendments.length === 0) return changeSet;
  const { changes } = changeSet;
  const base = withEntries(
    tree,
    changes.map(({ path, before }) => [path, before]),
  );
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const contents = new Map(changeSet.contents);
  const wanted = new Map<string, Entry | null>(changes.map(({ path, after }) => [path, after]));
  const last: [string, Entry | null][] = [];

  for (const { path, bytes } of amendments) {
    const change = byPath.get(path);
    if (!change) continue;
    if (!bytes) last.push([path, change.before]);
    else if (change.after?.kind === 'file') {
      const hash = hashOf(bytes);
      contents.set(hash, bytes);
      last.push([path, { ...change.after, hash, size: bytes.length }]);
    }
  }

  let result = withEntries(base, [...wanted, ...last]);
  // A folder that was made only to hold rejected files goes with them.
  for (const [path] of last) {
    for (let folder = parentOf(path); isEmpty(result, folder); folder = parentOf(folder)) {
      const was = entryOf(lookup(base, folder));
      if (was?.kind === 'directory') break;
      result = withEntries(result, [[folder, was]]);
    }
  }
  return { ...changeSet, changes: diffTrees(base, result), contents };
}

function isEmpty(tree: Tree, folder: string): boolean {
  const node = lookup(tree, folder);
  return node?.kind === 'directory' && node.children.size === 0;
}
