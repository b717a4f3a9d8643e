import type { TurnOptions } from '../../session/content/message';
import type { Project } from '../../store/project';
import type { Browser } from '../../preview/browser';
import type { Job, Sandbox } from '../../shell/sandbox';
import type { Search } from '../../search/search';
import type { SessionLog } from '../../session/log';
import type { Settings } from '../../settings/settings';
import { Agents, endingFor } from './agents';
import { DryRunWorkspace } from './dry-run';
import type { Approvals } from '../gate/approvals';
import type { Grants } from '../gate/grants';
import type { Knowledge } from '../knowledge/knowledge';
import type { Ending } from './loop';
import type { Model } from '../models/model';
import type { Notices } from '../../studio/notices';
import { planPath, writePlan } from './plan';
import type { Toolbox } from '../tools/toolbox';
import { TurnCalls } from './turn-calls';
import { CheckpointedWorkspace } from './turn-workspace';

/** What a turn can work on. With no project open there is none. */
export interface Bench {
  readonly project: Project;
  readonly sandbox: Sandbox;
  readonly search: Search;
  readonly browser: Browser;
}

export interface TurnSetting {
  readonly bench: Bench | null;
  readonly knowledge: Knowledge;
  readonly toolbox: Toolbox;
  readonly log: SessionLog;
  readonly settings: () => Settings;
  readonly grants: Grants;
  readonly approvals: Approvals;
  readonly notices: Notices;
}

/** All that follows from one message: the loop, with a gate, a checkpoint and a Stop of its own. */
export class Turn {
  private readonly stopper = new AbortController();
  private readonly workspace: CheckpointedWorkspace | DryRunWorkspace | null;
  private readonly calls: TurnCalls;

  constructor(
    private readonly setting: TurnSetting,
    private readonly options: TurnOptions,
  ) {
    const { bench, log } = setting;
    this.workspace =
      bench &&
      (options.dryRun
        ? new DryRunWorkspace(bench.project, log)
        : new CheckpointedWorkspace(bench.project, log));
    this.calls = new TurnCalls(setting, options, this.workspace, this.stopper.signal);
  }

  /** The jobs that the model ended its turn to wait for. */
  get awaitedJobs(): readonly Job[] {
    return this.calls.awaitedJobs;
  }

  /** Whether the user has held this turn back: by Stop, Plan mode or a dry run. */
  get isRestrained(): boolean {
    return this.stopper.signal.aborted || this.options.plan || this.options.dryRun;
  }

  stop(): void {
    this.stopper.abort();
  }

  stopCall(callId: string): void {
    this.calls.stop(callId);
  }

  /** Rejects only if the log cannot be written. */
  async run(model: Model): Promise<Ending> {
    const { bench, log } = this.setting;
    let ending: Ending;
    try {
      if (bench?.sandbox.jobs.list().length) await this.calls.checkpointForJobs();
      ending = await this.agents(model).run();
      if (ending.reason === 'done' && this.options.plan) await this.savePlan();
    } catch (error) {
      ending = endingFor(error, this.stopper.signal);
    }
    if (this.workspace instanceof DryRunWorkspace) {
      const changes = this.workspace.changes();
      if (this.calls.hasWithheld || changes.length > 0)
        await log.append({ type: 'proposal', changes });
    }
    await log.append({ type: 'turn-ended', ...ending });
    return ending;
  }

  /** Has the conversation summarised, in place of a run. */
  async compact(model: Model): Promise<void> {
    try {
      if (await this.agents(model).compact()) return;
    } catch (error) {
      if (this.stopper.signal.aborted) return;
      throw error;
    }
    throw new Error('There is nothing to compact yet.');
  }

  private agents(model: Model): Agents {
    const { setting, options, calls, stopper } = this;
    return new Agents({ ...setting, options, model, calls, signal: stopper.signal });
  }

  private async savePlan(): Promise<void> {
    const { log, settings } = this.setting;
    const text = log.events.findLast((event) => event.type === 'reply')?.text ?? '';
    const { workspace } = this;
    if (workspace instanceof CheckpointedWorkspace && settings().planLocation === 'project') {
      const path = planPath(workspace.tree, text, new Date());
      if (!this.calls.gate.isRuled({ tool: 'write_file', class: 'write', paths: [path] })) {
        await writePlan(workspace, path, text);
        await log.append({ type: 'plan', text, path });
        return;
      }
    }
    await log.append({ type: 'plan', text });
  }
}
