// The Changes tab's rows: what each shows, and what reverting it takes in.
import type { Change } from '../../fs/change-set';
import { isWithin, parentOf } from '../../fs/paths';
import { entryOf, isSameEntry, lookup, type Tree } from '../../fs/tree';
import type { PastChange } from '../../fs/journal';
import { joinMoves, type ShownChange } from './describe-change';

/** A folder that came or went with its files needs no row of its own. */
export function rowsOf(changes: readonly Change[]): ShownChange[] {
  const parents = new Set(changes.map(({ path }) => parentOf(path)));
  return joinMoves(
    changes.filter(({ path, before, after }) => !parents.has(path) || (before && after)),
  );
}

/** A row's own changes, both ends of a move, and those of the folders above and the paths below. */
export function changesBehind(row: ShownChange, changes: readonly Change[]): Change[] {
  const paths = [row.path, row.movedFrom ?? row.path];
  return changes.filter((change) =>
    paths.some((path) => isWithin(path, change.path) || isWithin(change.path, path)),
  );
}

export type Standing = 'current' | 'reverted' | 'changed-since';

export function standingOf(row: ShownChange & PastChange, tree: Tree): Standing {
  const { path, before, after, movedFrom, isReverted } = row;
  if (isSameEntry(entryOf(lookup(tree, path)), after)) return 'current';
  return isReverted || isSameEntry(entryOf(lookup(tree, movedFrom ?? path)), before)
    ? 'reverted'
    : 'changed-since';
}
