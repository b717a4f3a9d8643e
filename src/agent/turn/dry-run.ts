// A dry run is a turn on a fork of the project. It ends in a proposal, to apply or discard.
import { firstOf } from '../../base/wording';
import type { Amendment } from '../../fs/amend';
import type { Branch } from '../../fs/branch';
import { stalePaths, type ChangeSet } from '../../fs/change-set';
import { StaleError } from '../../fs/errors';
import { newCause, type Cause } from '../../fs/journal';
import { CONTINUE, type EventOf, type SessionEvent } from '../../session/events';
import type { SessionLog } from '../../session/log';
import type { Sandbox } from '../../shell/sandbox';
import type { Project } from '../../store/project';
import { amendWithCommits } from '../pipeline/amendments';

const GIT_MOVED =
  'The dry run changed the git repository, and so has something else since. Run the request again.';

const MAX_PATHS_NAMED = 40;

/** A conversation's dry runs. The last one keeps its packages and its jobs until it is settled. */
export class DryRuns {
  /** The last one's branch. A reload leaves only its stored diff. */
  branch: Branch | null = null;

  constructor(
    private readonly project: Project,
    private readonly sandbox: Sandbox,
    private readonly log: SessionLog,
  ) {}

  /** The branch for the dry run that has just begun. Only Continue, or an answer, takes up the one before. */
  async begin(cause: Cause): Promise<Branch> {
    const { project, log } = this;
    const events = log.branch();
    const asked = events.findLast(({ type }) => type === 'question' || type === 'user-message');
    if (asked?.type === 'question') return this.reopen(cause);
    const unfinished = turnContinued(events);
    const proposal = unfinished?.findLast((event) => event.type === 'proposal');
    if (proposal) await this.supersede(proposal);
    if (unfinished) return this.reopen(cause);
    await this.close();
    const branch = project.lastingFork(log.id);
    // Storing an empty diff is the end of an abandoned one.
    await branch.commit({ changes: [], contents: new Map() }, cause);
    return (this.branch = branch);
  }

  /** The last one's branch. After a reload it is made again, from as much of its diff as still fits. */
  async reopen(cause: Cause): Promise<Branch> {
    if (this.branch) return this.branch;
    const { changes = [], repository = [] } = (await this.project.storedFork(this.log.id)) ?? {};
    const branch = this.project.lastingFork(this.log.id);
    const fits = stalePaths(branch.repository, repository).length === 0;
    const fitting = { changes, repository: fits ? repository : [], contents: new Map() };
    const { conflicts } = await branch.merge(fitting, cause);
    if (conflicts.length > 0 || !fits) {
      const text = lossesInWords(conflicts, !fits);
      await this.log.append({ type: 'notice', subject: 'lost-changes', text });
    }
    return (this.branch = branch);
  }

  /** Logs all that the dry run would change. */
  async propose(changeSet: ChangeSet): Promise<void> {
    const { changes, repository } = changeSet;
    await this.log.append({ type: 'proposal', changes, ...(repository?.length && { repository }) });
  }

  /**
   * Applies or discards a `proposal` event. If the project has moved under it, the merged diff is
   * proposed in its place. Gives what landed, if it was applied.
   *
   * @param owner The conversation whose turn it is in the journal.
   */
  async settle(
    eventId: string,
    apply: boolean,
    amendments: readonly Amendment[] = [],
    owner = this.log.id,
  ): Promise<ChangeSet | null> {
    const { project, sandbox, log } = this;
    const events = log.branch();
    const proposal = events.find(({ id }) => id === eventId);
    if (proposal?.type !== 'proposal' || isSettled(events, eventId)) {
      throw new Error('That dry run is already settled.');
    }
    const isLast = proposal === events.findLast((event) => event.type === 'proposal');
    const branch = isLast && !hasDryRunAfter(events, proposal) ? this.branch : null;
    const { changes, repository } = proposal;
    const proposed = { changes, repository, contents: new Map() };
    const { changeSet: chosen } = await amendWithCommits(proposed, amendments, project.main);

    if (apply) {
      const asked = events.slice(0, events.indexOf(proposal));
      const label = asked.findLast((event) => event.type === 'user-message')?.text ?? '';
      // What a running job has changed counts against the pre-images too.
      await sandbox.sync();
      try {
        await project.main.commit(chosen, newCause(label, { conversationId: owner }));
      } catch (error) {
        if (!(error instanceof StaleError)) throw error;
        await this.proposeMerged(proposal, chosen);
        return null;
      }
      if (branch) {
        // Its jobs were allowed for the dry run alone.
        await sandbox.mount(branch).stopAll();
        await sandbox.mount(branch).land(branch);
      }
    }
    if (branch) await this.close();
    const landed = apply && amendments.length > 0 && { landed: chosen.changes };
    await log.append({ type: 'proposal-settled', proposal: eventId, applied: apply, ...landed });
    return apply ? chosen : null;
  }

  async close(): Promise<void> {
    const { branch } = this;
    this.branch = null;
    if (branch) await this.sandbox.mount(branch).close();
  }

  private async proposeMerged(proposal: EventOf<'proposal'>, chosen: ChangeSet): Promise<void> {
    const { main } = this.project;
    if (stalePaths(main.repository, chosen.repository ?? []).length > 0) throw new Error(GIT_MOVED);
    const { mergeChanges } = await import('../../fs/merge');
    const { conflicts, ...merged } = await mergeChanges(main, chosen, 'keep');
    if (conflicts.length > 0) {
      const stale = new StaleError(conflicts.map(({ path }) => path));
      throw new Error(
        `${stale.message} Reject those parts, undo that edit, or run the request again.`,
      );
    }
    await this.project.keep(merged.contents);
    await this.supersede(proposal);
    await this.propose({ ...merged, repository: chosen.repository });
  }

  private async supersede({ id }: EventOf<'proposal'>): Promise<void> {
    await this.log.append({
      type: 'proposal-settled',
      proposal: id,
      applied: false,
      isSuperseded: true,
    });
  }
}

function lossesInWords(conflicts: readonly string[], isGitLost: boolean): string {
  return [
    "After a reload, the dry run's copy was made again from the project as it now is.",
    conflicts.length > 0 &&
      `These files had changed in the same places, so they lack your changes: ${firstOf(conflicts, MAX_PATHS_NAMED)}. Read them, and redo what is still wanted.`,
    isGitLost && 'The git repository had changed too, so your commits and staging are gone.',
  ]
    .filter(Boolean)
    .join(' ');
}

/** The events of the dry run that the last message continues, if that broke off and is not settled. */
function turnContinued(events: readonly SessionEvent[]): SessionEvent[] | undefined {
  const [before, last] = events.filter((event) => event.type === 'user-message').slice(-2);
  if (!before?.dryRun || last?.text.trim().toLowerCase() !== CONTINUE.toLowerCase())
    return undefined;
  const turn = events.slice(events.indexOf(before), events.indexOf(last));
  const isOver = turn.some(
    (event) =>
      event.type === 'restored' ||
      (event.type === 'turn-ended' && event.reason === 'done') ||
      (event.type === 'proposal-settled' && !event.isSuperseded),
  );
  return isOver ? undefined : turn;
}

function isSettled(events: readonly SessionEvent[], proposal: string): boolean {
  return events.some((event) => event.type === 'proposal-settled' && event.proposal === proposal);
}

function hasDryRunAfter(events: readonly SessionEvent[], proposal: SessionEvent): boolean {
  const later = events.slice(events.indexOf(proposal));
  return later.some((event) => event.type === 'user-message' && event.dryRun);
}
