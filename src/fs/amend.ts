// What is left of a change set once the user has rejected or edited parts of it on its card.
import { hashOf, type Bytes } from '../base/hash';
import type { ChangeSet } from './change-set';
import { parentOf } from './paths';
import {
  EMPTY_TREE,
  entryOf,
  isSameEntry,
  lookup,
  withEntries,
  type Entry,
  type Tree,
} from './tree';

export interface Amendment {
  readonly path: string;
  /** The file as the user wants it, less a hunk or with an edit. `null` rejects all of its change. */
  readonly bytes: Bytes | null;
}

/**
 * It touches no path that `changeSet` did not, and keeps every pre-image. A folder stays where a
 * file in it does, and a new one goes if all that it was to hold is rejected.
 */
export function amend(changeSet: ChangeSet, amendments: readonly Amendment[]): ChangeSet {
  if (amendments.length === 0) return changeSet;
  const { changes } = changeSet;
  const amended = new Map(amendments.map(({ path, bytes }) => [path, bytes]));
  const contents = new Map(changeSet.contents);

  const proposed = changes.map(({ path, after }): [string, Entry | null] => {
    const bytes = amended.get(path);
    if (!bytes || after?.kind !== 'file') return [path, after];
    const hash = hashOf(bytes);
    contents.set(hash, bytes);
    return [path, { ...after, hash, size: bytes.length }];
  });
  const rejected = changes.filter(({ path }) => amended.get(path) === null);
  let result = withEntries(EMPTY_TREE, [
    ...proposed,
    ...rejected.map(({ path, before }) => [path, before] as const),
  ]);

  const earlier = new Map(changes.map(({ path, before }) => [path, before]));
  for (const { path } of rejected) {
    for (let folder = parentOf(path); isEmpty(result, folder); folder = parentOf(folder)) {
      const was = earlier.get(folder);
      if (was === undefined || was?.kind === 'directory') break;
      result = withEntries(result, [[folder, was]]);
    }
  }
  const left = changes
    .map((change) => ({ ...change, after: entryOf(lookup(result, change.path)) }))
    .filter(({ before, after }) => !isSameEntry(before, after));
  return { ...changeSet, changes: left, contents };
}

function isEmpty(tree: Tree, folder: string): boolean {
  const node = lookup(tree, folder);
  return node?.kind === 'directory' && node.children.size === 0;
}
