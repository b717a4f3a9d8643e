import type { Hash } from '../../base/hash';
import { onAbort } from '../../base/waiting';
import type { Branch } from '../../fs/branch';
import type { Change } from '../../fs/change-set';
import { changesOfCall, type Cause } from '../../fs/journal';
import { snapshotOf, type Snapshot } from '../../fs/snapshot';
import type { Browser } from '../../preview/browser';
import type { Search } from '../../search/search';
import type { Task } from '../../session/events';
import type { ActionClass } from '../../settings/rules';
import type { Settings } from '../../settings/settings';
import type { Mount } from '../../shell/sandbox';
import type { Decision, Effects, Question } from '../gate/gate';
import { guardedPaths } from '../gate/rules';
import type { Model } from '../models/model';
import { CallSecrets } from '../secrets/call-secrets';
import { resolveAlike, type LastName } from '../tools/near-paths';
import { lastSeen } from '../tools/seen';
import type { Turn } from '../turn/turn';
import type { Result } from './result';

/** Who makes a call: an agent, a hook or the verification. */
export interface Caller {
  /** How approval cards name it. Absent for the main agent. */
  readonly label?: string;
  /** What it acts on, if not the turn's branch. */
  readonly branch?: Branch;
  /** Absent for what Sandlark does of its own accord, which no setting of a tool holds back. */
  readonly tools?: readonly {
    readonly name: string;
    readonly class: ActionClass;
    readonly isCurrent?: (settings: Settings) => boolean;
  }[];
  readonly model?: Model;
  /** Runs sub-agents under a call, and gives their reports. */
  dispatch?(tasks: readonly Task[], callId: string): Promise<string>;
}

/** What an action would do, and the doing of it, which waits for the gate. */
export interface Step {
  readonly effects: Effects;
  /** Gives the call's result, or a further step for the gate to judge. */
  carryOut(decision: Decision): Promise<Result | Step>;
  /** What follows if the gate refuses it. By default the model is told why. */
  refused?(refusal: string): Result | Step;
}

/** One call on its way through the pipeline. */
export class Call {
  why = '';
  /** The paths that its arguments name, before and after symlinks. */
  readonly paths = new Set<string>();
  /** The files that it names, as they stood when it was prepared. */
  seen: Result['seen'];
  readonly branch: Branch;
  /** Its branch as that stood when the call was taken up. */
  snapshot: Snapshot;
  readonly cause: Cause;
  readonly secrets: CallSecrets;
  private readonly ended = new AbortController();

  /** @param json The arguments as the model wrote them, with their nulls. */
  constructor(
    readonly id: string,
    readonly tool: string,
    readonly turn: Turn,
    readonly caller: Caller = {},
    readonly json = '',
  ) {
    this.branch = caller.branch ?? turn.branch;
    this.snapshot = snapshotOf(this.branch);
    this.secrets = new CallSecrets(turn.knowledge.secrets, this.branch);
    this.cause = { ...turn.cause, callId: id };
  }

  get open(): NonNullable<Turn['open']> {
    if (this.turn.open) return this.turn.open;
    throw new Error('No project is open, so there is no such tool.');
  }

  get mounts(): Pick<Mount, 'readOwned' | 'ownedStamp' | 'readTemp' | 'isStarting'> {
    return this.open.sandbox.mount(this.branch);
  }

  get search(): Search {
    return this.turn.conversation.scope.app.search;
  }

  /** Globs for the files that a rule keeps out of its searches. */
  get guarded(): string[] {
    return guardedPaths(this.tool, this.turn.settings());
  }

  /** `resolveAlike`, which also tells the gate that the call touches the path. */
  readonly resolve = (written: string, last: LastName = 'follow'): string =>
    resolveAlike(this.snapshot.tree, written, last, (path) => this.paths.add(path));

  readonly browser: Browser = (action, signal) =>
    this.turn.options.dryRun
      ? Promise.reject(new Error('The preview shows the real project, so a dry run cannot use it.'))
      : this.turn.conversation.scope.app.browser(action, signal);

  /** The version of a file that the caller has in mind, if it has ever looked. */
  lastSeen(path: string): Promise<Hash | undefined> {
    const files = { ...this.snapshot, treeAt: (hash: Hash) => this.open.project.treeAt(hash) };
    return lastSeen(this.turn.log.branch(), this.id, path, files);
  }

  /** Why its tool may not be used, by the settings as they are now. */
  get whyOff(): string | null {
    const { tool, turn, caller } = this;
    if (caller.tools && turn.settings().disabledTools?.includes(tool)) {
      return `Refused: the user has switched ${tool} off in Settings.`;
    }
    if (this.isCurrent()) return null;
    return `Refused: during this turn the user has switched off, removed or changed ${tool}.`;
  }

  private readonly isCurrent = (): boolean => {
    const tool = this.caller.tools?.find(({ name }) => name === this.tool);
    return tool?.isCurrent?.(this.turn.settings()) ?? true;
  };

  questionOf(effects: Effects): Question {
    const { id: callId, tool, why, caller, ended, turn, isCurrent } = this;
    const paths = [...this.paths, ...(effects.paths ?? [])];
    const signals = { stop: turn.signal, ended: ended.signal };
    return { ...effects, ...signals, callId, tool, why, paths, isCurrent, asker: caller.label };
  }

  /** Shows it as running. The signal is the turn's Stop and its own. */
  start(): AbortSignal {
    const { id, turn } = this;
    const stopper = new AbortController();
    turn.stoppers.set(id, stopper);
    turn.conversation.notices.state({ running: { callId: id, since: Date.now() } });
    return AbortSignal.any([turn.signal, stopper.signal]);
  }

  /** All that it has changed so far, its jobs included. */
  changes(): Change[] {
    return changesOfCall(this.branch.journal, this.cause);
  }

  /** Its result as the model may have it. */
  screen(result: Result): Promise<Result> {
    const { log, settings } = this.turn;
    return this.secrets.screen(
      result,
      () => log.branch(),
      guardedPaths(this.tool, settings(), true),
    );
  }

  atEnd(cleanUp: () => void): void {
    onAbort(this.ended.signal, cleanUp);
  }

  /** Withdraws any question that its command left open. */
  end(): void {
    this.ended.abort();
    this.turn.stoppers.delete(this.id);
  }
}
