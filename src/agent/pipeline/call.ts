import { onAbort } from '../../base/waiting';
import type { Branch } from '../../fs/branch';
import type { Change } from '../../fs/change-set';
import { changesOfCall, type Cause } from '../../fs/journal';
import type { Task } from '../../session/events';
import type { Decision, Effects, Question } from '../gate/gate';
import { guardedPaths } from '../gate/rules';
import type { Model } from '../models/model';
import { CallSecrets } from '../secrets/call-secrets';
import type { Tool } from '../tools/tool';
import type { ProjectServices, Turn } from '../turn/turn';
import type { Result } from './result';

/** On whose behalf a call is made: the main agent, a sub-agent, or the verification. */
export interface Caller {
  /** How approval cards name it. Absent for the main agent. */
  readonly label?: string;
  readonly tools: readonly Tool[];
  readonly model: Model;
  readonly dispatch: (tasks: readonly Task[], callId: string) => Promise<string>;
  /** What it acts on, if not the turn's branch. */
  readonly branch?: Branch;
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
  readonly cause: Cause;
  readonly secrets: CallSecrets;
  private readonly ended = new AbortController();

  constructor(
    readonly id: string,
    readonly tool: string,
    readonly turn: Turn,
    readonly caller: Partial<Pick<Caller, 'label' | 'branch' | 'tools'>> = {},
  ) {
    this.branch = caller.branch ?? turn.branch;
    this.secrets = new CallSecrets(turn.scope.knowledge.secrets, this.branch);
    this.cause = { ...turn.cause, callId: id };
  }

  get open(): ProjectServices {
    if (this.turn.open) return this.turn.open;
    throw new Error('No project is open, so there is no such tool.');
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
    turn.notices.state({ running: { callId: id, since: Date.now() } });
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
