import { diffTrees } from '../../fs/change-set';
import { Queue } from '../../base/queue';
import type { Tree } from '../../fs/tree';
import type { Workspace } from '../../fs/workspace';
import type { TurnOptions } from '../../session/content/message';
import type { Job } from '../../shell/sandbox';
import type { ToolCall } from '../../session/events';
import type { DryRunWorkspace } from './dry-run';
import { Gate } from '../gate/gate';
import {
  resultOf,
  type Result,
  type SessionSurroundings,
  type StartedJob,
  type Surroundings,
} from '../pipeline/call';
import { performCall } from '../pipeline/pipeline';
import type { ToolSession } from '../tools/session';
import type { Tool } from '../tools/tool';
import type { TurnSetting } from './turn';
import { CheckpointedWorkspace } from './turn-workspace';

/** On whose behalf a call is made. */
export interface Caller {
  /** How approval cards name it. Absent for the main agent. */
  readonly label?: string;
  readonly tools: readonly Tool[];
  readonly sessionFor: (callId: string) => ToolSession;
  /** Files to act on in place of the turn's. */
  readonly copy?: Workspace;
}

/** A call that is being performed. */
interface Pending {
  readonly caller: Caller;
  /** Its end withdraws a question that its command left open. */
  readonly ended: AbortController;
  /** Stops its command alone. */
  readonly stopper: AbortController;
  readonly jobs: number[];
}

/** Takes every call of a turn through the pipeline and its one gate, whoever makes it. */
export class TurnCalls {
  readonly gate: Gate;
  /** The jobs that the model ended its turn to wait for. */
  readonly awaitedJobs: Job[] = [];
  hasWithheld = false;
  private readonly pending = new Map<string, Pending>();
  /** Agents take turns to change things, so each prepares on what the last one left. */
  private readonly changing = new Queue();

  constructor(
    private readonly setting: TurnSetting,
    private readonly options: TurnOptions,
    private readonly workspace: CheckpointedWorkspace | DryRunWorkspace | null,
    private readonly signal: AbortSignal,
  ) {
    const { log, settings, grants, approvals } = setting;
    this.gate = new Gate({
      options,
      settings,
      grants,
      ask: (request, contents) => {
        const call = this.pending.get(request.callId);
        if (!call) return Promise.resolve(null);
        const withdrawn = AbortSignal.any([signal, call.ended.signal]);
        return approvals.ask({ ...request, asker: call.caller.label }, contents, withdrawn);
      },
      record: (decision) => log.append(decision),
    });
  }

  perform(call: ToolCall, caller: Caller): Promise<Result> {
    const tool = caller.tools.find(({ name }) => name === call.name);
    // A read tool of the project that keeps its order may run a program, and the runtime is shared.
    const runsPrograms = tool?.scope === 'project' && tool.keepsOrder;
    if (tool?.class === 'read' && !runsPrograms) return this.performNow(call, caller);
    return this.changing.run(() => this.performNow(call, caller));
  }

  stop(callId: string): void {
    this.pending.get(callId)?.stopper.abort();
  }

  /** A job writes when it likes, so its changes cannot be what sets the checkpoint off. */
  async checkpointForJobs(): Promise<void> {
    if (this.workspace instanceof CheckpointedWorkspace) await this.workspace.checkpoint();
  }

  private async performNow(call: ToolCall, caller: Caller): Promise<Result> {
    if (this.gate.isExhausted) {
      return resultOf('stopped', 'The turn ended before this call, which did nothing.');
    }
    const [ended, stopper] = [new AbortController(), new AbortController()];
    const pending: Pending = { caller, ended, stopper, jobs: [] };
    this.pending.set(call.id, pending);
    const start = this.setting.bench?.project.tree;
    const result = await performCall(call, caller.tools, this.surroundings(call.id, pending));
    ended.abort();
    this.pending.delete(call.id);
    this.hasWithheld ||= result.outcome === 'withheld';

    if (!result.command || !start) return result;
    const jobs = pending.jobs.length > 0 ? pending.jobs : undefined;
    return {
      ...result,
      command: { ...result.command, jobs, tree: this.treeJudged(start, result) },
    };
  }

  private surroundings(
    callId: string,
    { caller, stopper, jobs }: Pending,
  ): Surroundings | SessionSurroundings {
    const { bench, settings, notices } = this.setting;
    const { gate, signal } = this;
    const workspace = caller.copy ?? this.workspace;
    const always: SessionSurroundings = {
      gate,
      session: caller.sessionFor(callId),
      signal,
      settings,
      dryRun: this.options.dryRun,
      onRunning: () => {
        notices.state({ running: { callId, since: Date.now() } });
        return AbortSignal.any([signal, stopper.signal]);
      },
    };
    if (!bench || !workspace) return always;
    return {
      ...bench,
      ...always,
      workspace,
      onOutput: (_, text) => notices.output(callId, text),
      onJob: async (job) => {
        jobs.push(job.pid);
        await this.checkpointForJobs();
        // Only the main agent has a later turn to be woken in.
        if (job.isAwaited && caller.label === undefined) this.awaitedJobs.push(job);
        // It fails if the conversation has closed by then, and there is no card left to tell.
        this.recordChanges(job, callId).catch(() => undefined);
      },
    };
  }

  /** The tree that a command's exit code speaks for: none, if anyone else changed it meanwhile. */
  private treeJudged(start: Tree, { changes }: Result): string | undefined {
    const project = this.setting.bench?.project;
    if (!project || this.options.dryRun) return undefined;
    const own = new Set(changes.map(({ path }) => path));
    const isUndisturbed = diffTrees(start, project.tree).every(({ path }) => own.has(path));
    return isUndisturbed ? project.record.tree : undefined;
  }

  private async recordChanges(job: StartedJob, callId: string): Promise<void> {
    const { bench, log } = this.setting;
    await bench?.sandbox.jobs.exitCodeOf(job.pid);
    const changes = job.changes();
    if (changes.length > 0) await log.append({ type: 'job-changes', callId, changes });
  }
}
