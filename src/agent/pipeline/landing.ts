// A program works on a fork. What it changed there passes the gate as a write or a delete, and only
// then lands.
import { amend, type Amendment } from '../../fs/amend';
import type { Branch, Head } from '../../fs/branch';
import { stalePaths, sumChanges, type Change, type ChangeSet } from '../../fs/change-set';
import { StaleError } from '../../fs/errors';
import { isWithin } from '../../fs/paths';
import { isSameEntry } from '../../fs/tree';
import type { ForkOptions } from '../../runtime/port';
import type { SessionEvent } from '../../session/events';
import { resultsOf } from '../../session/views/results';
import { mayBeSecret } from '../../settings/private/secret-files';
import type { Mount } from '../../shell/sandbox';
import type { Subject } from '../gate/rules';
import { amendmentsInWords, amendWithCommits } from './amendments';
import type { Call, Step } from './call';
import type { Result } from './result';

const HAS_RUN = 'It has run on a copy of the project. Nothing of this has landed yet.';
const GIT_MOVED =
  'Another git command changed the repository meanwhile, so nothing of this one was kept. Run it again.';

/** A diff of a fork, with where the fork stood then. Its jobs may have gone on since. */
export interface Diff {
  readonly changeSet: ChangeSet;
  readonly head: Head;
}

/** How a fork's changes fared. */
export interface Fate {
  readonly hasLanded: boolean;
  readonly conflicts: readonly string[];
  /** For the model: why they have not landed, or how the user amended them. */
  readonly note: string;
}

/** A fork of a call's branch. Unless it has landed, it goes when the call ends, with all that runs on it. */
export class CallFork {
  readonly branch: Branch;
  readonly mount: Mount;
  /** The paths that `mv` and `cp` were told to write. */
  readonly copiedTo = new Set<string>();
  /** The paths that a rule asked about, and the user allowed, as the shell wrote them. */
  readonly allowedWrites = new Set<string>();
  /** A grant let it run, and covers its writes. It covers no delete. */
  isGranted = false;
  /** It lands on a scratch fork, whose own diff passes the gate later. */
  isProvisional = false;
  private kept: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly call: Call,
    options: ForkOptions,
  ) {
    this.branch = call.branch.fork();
    // A line's guard knows only the files of secrets that there were at its start.
    const followsJobs = (path: string): boolean => !mayBeSecret(path);
    this.mount = call.open.sandbox.mount(this.branch, { ...options, followsJobs });
    call.atEnd(() => void this.kept.then(() => this.mount.close()));
  }

  /** Lets its jobs run on, though nothing of it will land. */
  keepUntil(ended: Promise<unknown>): void {
    this.kept = ended;
  }

  diff(): Diff {
    const { tree, repository } = this.branch;
    return { changeSet: this.branch.diff(), head: { tree, repository } };
  }

  /** Whether a diff can still land just as it is. */
  fits({ changeSet: { changes, repository = [] } }: Diff): boolean {
    const { tree, repository: git } = this.call.branch;
    return stalePaths(tree, changes).length + stalePaths(git, repository).length === 0;
  }

  /** What the gate takes some of its changes for. */
  subjectOf(changes: readonly Change[]): Pick<Subject, 'class' | 'paths'> {
    const deletes = isDelete(changes, this.copiedTo, this.call.turn.log.branch());
    return { class: deletes ? 'delete' : 'write', paths: changes.map(({ path }) => path) };
  }

  /**
   * The step that lands a diff, merged with what has happened to the branch meanwhile.
   *
   * @param target What made it, for the card.
   * @param answered Set if a card has shown this very diff, and the user has allowed it.
   */
  async landing(
    diff: Diff,
    target: string,
    report: (fate: Fate) => Result,
    answered?: readonly Amendment[],
    isRepeat = false,
  ): Promise<Step | Result> {
    const { call } = this;
    const { branch, cause } = call;
    await call.open.sandbox.sync();
    if (answered && !this.fits(diff)) return this.landing(diff, target, report, undefined, true);
    const { repository = [] } = diff.changeSet;
    if (stalePaths(branch.repository, repository).length > 0) {
      return { ...report({ hasLanded: false, conflicts: [], note: GIT_MOVED }), outcome: 'failed' };
    }
    const { mergeChanges } = await import('../../fs/merge');
    const { conflicts: met, ...merged } = await mergeChanges(branch, diff.changeSet, 'keep');
    const proposed = { ...merged, repository };
    const conflicts = met.map(({ path }) => path);
    let isShown = answered !== undefined;

    const carryOut = async (amendments: readonly Amendment[]): Promise<Step | Result> => {
      const { changeSet: chosen, notes } = await amendWithCommits(proposed, amendments, branch);
      try {
        await branch.commit(chosen, cause, met);
      } catch (error) {
        if (!(error instanceof StaleError)) throw error;
        // What would land now is not what the card showed.
        return this.landing(diff, target, report, undefined, isShown);
      }
      await this.mount.land(diff.head);
      const note = [await amendmentsInWords(proposed, amendments, branch), ...notes].join('\n');
      return report({ hasLanded: true, conflicts, note });
    };

    const changeSet = amend(proposed, answered ?? []);
    const { changes } = changeSet;
    if (changes.length === 0 || this.isProvisional) return carryOut(answered ?? []);
    const { class: actionClass, paths } = this.subjectOf(changes);
    const deletes = actionClass === 'delete';
    return {
      effects: {
        class: actionClass,
        paths,
        askedPaths: [...this.allowedWrites],
        targets: paths,
        identity: JSON.stringify(changes.map(({ path, after }) => [path, after])),
        isAnswered: answered !== undefined || (this.isGranted && !deletes && !isRepeat),
        isRepeat,
        evidence() {
          isShown = true;
          return { target, changeSet, status: HAS_RUN };
        },
      },
      carryOut: ({ amendments }) => carryOut([...(answered ?? []), ...amendments]),
      refused: (refusal) => ({
        ...report({
          hasLanded: false,
          conflicts: [],
          note: `Nothing that it changed was kept. ${refusal}`,
        }),
        outcome: 'denied',
      }),
    };
  }
}

/**
 * Whether a path disappears, or `mv` or `cp` overwrites one. A file that only gets a new name is
 * not lost, and nor is what the agent's own commands made in this conversation.
 */
function isDelete(
  changes: readonly Change[],
  copiedTo: ReadonlySet<string>,
  events: readonly SessionEvent[],
): boolean {
  const lost = changes.filter(({ path, before, after }) => {
    if (!before || before.kind !== after?.kind) return before !== null;
    const isReplaced =
      before.kind !== 'file' || after.kind !== 'file' || before.hash !== after.hash;
    return isReplaced && [...copiedTo].some((target) => isWithin(path, target));
  });
  if (lost.length === 0) return false;

  const byCommands = [...resultsOf(events).values()].filter(({ command }) => command);
  const made = new Map(
    sumChanges(byCommands.map((result) => result.changes))
      .filter(({ before }) => !before)
      .map(({ path, after }) => [path, after]),
  );
  const arrivals = new Map<string, number>();
  for (const { before, after } of changes) {
    if (!before && after) arrivals.set(contentOf(after), (arrivals.get(contentOf(after)) ?? 0) + 1);
  }
  return lost.some(({ path, before, after }) => {
    if (!before || isSameEntry(made.get(path) ?? null, before)) return false;
    const renamed = after ? 0 : (arrivals.get(contentOf(before)) ?? 0);
    arrivals.set(contentOf(before), renamed - 1);
    return renamed <= 0;
  });
}

function contentOf(entry: NonNullable<Change['after']>): string {
  if (entry.kind === 'file') return entry.hash;
  return entry.kind === 'symlink' ? `-> ${entry.target}` : entry.kind;
}
