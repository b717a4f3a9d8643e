// Turns a shared session into a project of the reader's own, with its conversation and undo points.
import { journalRecord } from '../store/journal';
import { entriesOfTurns } from '../session/history/turn-entries';
import type { Hash } from '../base/hash';
import type { NewProject, Origin } from '../store/catalog';
import { EMPTY_TREE, withEntries, type Tree } from '../fs/tree';
import { opensTurn, type SessionEvent } from '../session/events';
import { conversationRecords } from '../session/log';
import { openSession } from './open';
import { lastTree, treeAfter, type Step } from './timeline';

/** @param cloneOf Fetches the commit that a changes-only session was made on, if the user agreed. */
export async function forkSession(
  file: Blob,
  cloneOf: (origin: Origin) => Promise<NewProject | null>,
): Promise<NewProject> {
  const { session, contents } = await openSession(file);
  const clone = session.origin && (await cloneOf(session.origin));
  const base = clone?.tree ?? EMPTY_TREE;
  const start = treeAfter(session, 0, base);
  return {
    name: session.name,
    tree: lastTree(session, base),
    imported: clone?.tree ?? start,
    contents: new Map([...(clone?.contents ?? []), ...contents]),
    repository: clone?.repository,
    origin: clone?.origin,
    alongside(projectId, keep) {
      const events = withTrees(session.steps, start, keep);
      const id = crypto.randomUUID();
      return [
        ...conversationRecords({ projectId, id }, events),
        ...entriesOfTurns(id, events).map((entry) => journalRecord(projectId, entry)),
      ];
    },
  };
}

/** The events, each citing the tree of its moment where it has one. */
function withTrees(
  steps: readonly Step[],
  start: Tree,
  keep: (tree: Tree) => Hash,
): SessionEvent[] {
  let tree = start;
  let done = 0;
  function keepAfter(count: number): Hash {
    tree = withEntries(
      tree,
      steps.slice(done, count).flatMap((step) => step.files),
    );
    done = count;
    return keep(tree);
  }
  return steps.map(({ event }, index) => {
    if (opensTurn(event)) {
      return { ...event, tree: keepAfter(index + 1) };
    }
    if (event.type !== 'restored') return event;
    const left = { event: event.parent ?? event.id, tree: keepAfter(index) };
    return { ...event, left, tree: keepAfter(index + 1) };
  });
}
