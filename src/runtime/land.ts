import { stalePaths, type ChangeSet } from '../fs/change-set';
import { StaleError } from '../fs/errors';
import { entryOf, isSameEntry, lookup } from '../fs/tree';
import type { Workspace } from '../fs/workspace';

/**
 * Commits what a line or a program changed. Where the tree has moved meanwhile, the tree wins.
 *
 * @returns The paths at which it won.
 */
export async function land(workspace: Workspace, changeSet: ChangeSet): Promise<string[]> {
  const { tree } = workspace;
  const conflicts: string[] = [];
  let changes = changeSet.changes.filter(
    ({ path, after }) => !isSameEntry(entryOf(lookup(tree, path)), after),
  );
  // Leaving one change out can strand another, such as the removal of its folder.
  for (let stale = stalePaths(tree, changes); stale.length > 0; stale = stalePaths(tree, changes)) {
    const dropped = new Set(stale);
    changes = changes.filter(({ path }) => !dropped.has(path));
    conflicts.push(...stale);
  }
  if (changes.length === 0) return conflicts;

  try {
    await workspace.commit({ changes, contents: changeSet.contents });
    return conflicts;
  } catch (error) {
    // Another commit got in first.
    if (error instanceof StaleError && workspace.tree !== tree) return land(workspace, changeSet);
    throw error;
  }
}
