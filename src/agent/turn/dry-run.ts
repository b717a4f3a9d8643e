// A dry run's branch, and what the user does with its changes at the end.
import { amend, type Amendment } from '../../fs/amend';
import type { Branch } from '../../fs/branch';
import { applyChanges, stalePaths, type Change } from '../../fs/change-set';
import { StaleError } from '../../fs/errors';
import { newCause } from '../../fs/journal';
import type { SessionEvent } from '../../session/events';
import type { SessionLog } from '../../session/log';
import type { Project } from '../../store/project';

/** It takes over from a dry run that was interrupted, as far as those changes still fit. */
export function dryRunBranch(project: Project, log: SessionLog): Branch {
  const fork = project.lastingFork();
  let { tree } = fork;
  for (const changes of interruptedDryRun(log.branch())) {
    if (stalePaths(tree, changes).length === 0) tree = applyChanges(tree, changes);
  }
  fork.follow({ tree, repository: fork.repository });
  return fork;
}

/** What each call changed, in the dry runs at the end of a branch that never ended. */
function interruptedDryRun(branch: readonly SessionEvent[]): (readonly Change[])[] {
  let withheld: (readonly Change[])[] = [];
  for (const event of branch) {
    if (event.type === 'tool-result' && event.outcome === 'withheld') withheld.push(event.changes);
    const isOver = event.type === 'turn-ended' || event.type === 'proposal';
    if (isOver || (event.type === 'user-message' && !event.dryRun)) withheld = [];
  }
  return withheld;
}

/** Applies or discards a `proposal` event. */
export async function settleProposal(
  log: SessionLog,
  main: Branch,
  eventId: string,
  apply: boolean,
  amendments: readonly Amendment[] = [],
): Promise<void> {
  const branch = log.branch();
  const proposal = branch.find(({ id }) => id === eventId);
  const isSettled = branch.some(
    (event) => event.type === 'proposal-settled' && event.proposal === eventId,
  );
  if (proposal?.type !== 'proposal' || isSettled)
    throw new Error('That dry run is already settled.');

  if (apply) {
    const asked = branch.slice(0, branch.indexOf(proposal));
    const label = asked.findLast((event) => event.type === 'user-message')?.text ?? '';
    await main
      .commit(
        amend(main.tree, { changes: proposal.changes, contents: new Map() }, amendments),
        newCause(label, { conversationId: log.id }),
      )
      .catch((cause: unknown) => {
        if (!(cause instanceof StaleError)) throw cause;
        throw new Error(`${cause.message} Undo that edit, or run the request again.`, { cause });
      });
  }
  await log.append({ type: 'proposal-settled', proposal: eventId, applied: apply });
}
