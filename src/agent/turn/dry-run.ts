// A dry run's scratch tree, and what the user does with its changes at the end.
import {
  applyChanges,
  diffTrees,
  stalePaths,
  type Change,
  type ChangeSet,
} from '../../fs/change-set';
import { StaleError } from '../../fs/errors';
import type { Project } from '../../store/project';
import { ScratchWorkspace } from '../../fs/workspace';
import type { SessionEvent } from '../../session/events';
import type { SessionLog } from '../../session/log';
import type { Bench } from './turn';
import { CheckpointedWorkspace } from './turn-workspace';

/** Its contents are stored, so that its diffs outlast a reload. */
export class DryRunWorkspace extends ScratchWorkspace {
  private readonly start = this.tree;

  /** It takes over from a dry run that was interrupted, as far as those changes still fit. */
  constructor(
    private readonly project: Project,
    log: SessionLog,
  ) {
    super(project);
    for (const changes of interruptedDryRun(log.branch())) {
      if (stalePaths(this.tree, changes).length === 0) this.tree = applyChanges(this.tree, changes);
    }
  }

  override async commit({ changes, contents }: ChangeSet): Promise<void> {
    if (contents.size > 0) await this.project.keep(contents);
    await super.commit({ changes, contents: new Map() });
  }

  changes(): Change[] {
    return diffTrees(this.start, this.tree);
  }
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
  { project, sandbox }: Bench,
  eventId: string,
  apply: boolean,
): Promise<void> {
  const branch = log.branch();
  const proposal = branch.find(({ id }) => id === eventId);
  const isSettled = branch.some(
    (event) => event.type === 'proposal-settled' && event.proposal === eventId,
  );
  if (proposal?.type !== 'proposal' || isSettled)
    throw new Error('That dry run is already settled.');

  if (apply) {
    // What a running job has changed counts against the pre-images too.
    await sandbox.sync();
    await new CheckpointedWorkspace(project, log)
      .commit({ changes: proposal.changes, contents: new Map() })
      .catch((cause: unknown) => {
        if (!(cause instanceof StaleError)) throw cause;
        throw new Error(`${cause.message} Undo that edit, or run the request again.`, { cause });
      });
  }
  await log.append({ type: 'proposal-settled', proposal: eventId, applied: apply });
}
