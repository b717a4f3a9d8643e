// Follows the files through a conversation.
import { diffTrees, type Change } from '../fs/change-set';
import type { Hash } from '../base/hash';
import { EMPTY_TREE, entryOf, lookup, withEntries, type Tree } from '../fs/tree';
import type { SessionEvent } from '../session/events';
import { treeAfter, type Placing, type Timeline } from './timeline';

export interface KeptTrees {
  readonly tree: Tree;
  treeAt(hash: Hash): Tree;
}

export function traceFiles(branch: readonly SessionEvent[], project: KeptTrees): Timeline {
  const landed = landedChanges(branch, project.tree);
  const keptTree = (event: SessionEvent): Tree | null =>
    'tree' in event && event.tree ? project.treeAt(event.tree) : null;

  // A turn whose tree is not known has left only its changes, which are undone to find the start.
  const firstKept = branch.find(keptTree);
  const unkept = landed.slice(0, firstKept && branch.indexOf(firstKept)).flat();
  const start = withEntries(
    (firstKept && keptTree(firstKept)) ?? project.tree,
    unkept.toReversed().map(({ path, before }) => [path, before]),
  );

  let tree = start;
  const steps = branch.map((event, index) => {
    const kept = keptTree(event);
    const files = (kept ? diffTrees(tree, kept) : (landed[index] ?? [])).map(placingOf);
    if (files.length > 0) tree = withEntries(tree, files);
    return { event, files };
  });
  return {
    start: diffTrees(EMPTY_TREE, start).map(placingOf),
    steps,
    later: diffTrees(tree, project.tree).map(placingOf),
  };
}

/** Leaves out of the start what neither the conversation changed nor differs from `cloned`. */
export function changedOnly(timeline: Timeline, cloned?: Tree): Timeline {
  const start = treeAfter(timeline, 0);
  const paths = new Set([
    ...(cloned ? diffTrees(cloned, start) : []).map(({ path }) => path),
    ...[...timeline.steps.flatMap((step) => step.files), ...timeline.later].map(([path]) => path),
  ]);
  return {
    ...timeline,
    start: [...paths].sort().map((path) => [path, entryOf(lookup(start, path))]),
  };
}

function placingOf({ path, after }: Change): Placing {
  return [path, after];
}

/** What each event did to the project. A dry run's calls did nothing to it. */
function landedChanges(branch: readonly SessionEvent[], now: Tree): (readonly Change[])[] {
  let isDryRun = false;
  return branch.map((event) => {
    switch (event.type) {
      case 'user-message':
        isDryRun = event.dryRun;
        return [];
      case 'job-report':
        isDryRun = false;
        return [];
      case 'tool-result':
        return isDryRun ? [] : event.changes;
      case 'job-changes':
        return event.changes;
      case 'proposal-settled': {
        const proposal = branch.find(({ id }) => id === event.proposal);
        return event.applied && proposal?.type === 'proposal'
          ? (event.landed ?? proposal.changes)
          : [];
      }
      case 'plan': {
        const { path } = event;
        return path ? [{ path, before: null, after: entryOf(lookup(now, path)) }] : [];
      }
      default:
        return [];
    }
  });
}
