import { messageOf } from '../../base/errors';
import type { Workspace } from '../../fs/workspace';
import type { TurnOptions } from '../../session/content/message';
import type { SubagentRole, ToolCall } from '../../session/events';
import { DEFAULT_STEP_LIMIT } from '../../settings/settings';
import { DEFAULT_CONTEXT_TOKENS } from '../../session/views/usage';
import { callIdsIn } from './call-ids';
import { ContextWindow } from '../context/window';
import { remindOfTodos } from './follow-up';
import { MAX_DENIALS } from '../gate/gate';
import { runLoop, type Ending, type Loop } from './loop';
import type { ServerTools } from '../mcp/servers';
import type { Model } from '../models/model';
import type { Result } from '../pipeline/call';
import { dispatch, SUBAGENT_STEP_LIMIT, type Subagent } from './subagents';
import { toolsIn } from '../tools/session';
import type { TurnSetting } from './turn';
import type { Caller, TurnCalls } from './turn-calls';
import { Verifier } from '../verification/verifier';

export interface AgentsSetting extends TurnSetting {
  readonly options: TurnOptions;
  readonly model: Model;
  readonly calls: TurnCalls;
  readonly signal: AbortSignal;
}

/** A turn's main agent and its sub-agents: the same loop, each with its own thread and tools. */
export class Agents {
  private readonly callIds: Set<string>;
  /** Listed once for the turn, so that its requests stay alike. */
  private readonly available: Promise<ServerTools>;

  constructor(private readonly setting: AgentsSetting) {
    this.callIds = callIdsIn(setting.log.events);
    this.available = setting.toolbox.forTurn(setting.signal);
  }

  /** Runs the main agent until it is done, reminded and verified. */
  async run(): Promise<Ending> {
    const { log, options } = this.setting;
    const verifier = await this.verifier();
    return runLoop({
      ...(await this.loopFor()),
      async followUp() {
        if (options.plan) return false;
        if (!verifier?.isRepairing && (await remindOfTodos(log))) return true;
        return (await verifier?.verify()) ?? false;
      },
    });
  }

  /** Summarises the main agent's thread. Gives whether there was anything to summarise. */
  async compact(): Promise<boolean> {
    return new ContextWindow(await this.loopFor()).compactNow();
  }

  private async runSubagent(subagent: Subagent): Promise<Ending> {
    try {
      return await runLoop(await this.loopFor(subagent));
    } catch (error) {
      return endingFor(error, this.setting.signal);
    }
  }

  private async loopFor(subagent?: Subagent): Promise<Loop> {
    const { model, log, knowledge, notices, options, calls, signal } = this.setting;
    const settings = this.setting.settings();
    const caller = { ...(await this.callerAs(subagent?.role)), label: subagent?.label };
    const { missing } = await this.available;
    const reads = caller.tools.filter((tool) => tool.class === 'read');
    return {
      model,
      log,
      signal,
      agent: subagent?.id,
      callIds: this.callIds,
      contextTokens: settings.model?.contextTokens ?? DEFAULT_CONTEXT_TOKENS,
      stepLimit: subagent ? SUBAGENT_STEP_LIMIT : (settings.stepLimit ?? DEFAULT_STEP_LIMIT),
      tools: options.plan ? reads : caller.tools,
      async brief() {
        const { system, preface } = await knowledge.briefing(options, missing);
        return { system: subagent ? `${system}\n\n${subagent.charge}` : system, preface };
      },
      onProgress: (reply) => notices.reply(reply, subagent?.id),
      onSummarising: subagent
        ? undefined
        : (summarising) => notices.state({ summarising, reply: null }),
      perform: (call) => calls.perform(call, caller),
      isRead: (call) => reads.some(({ name, keepsOrder }) => name === call.name && !keepsOrder),
      interruption: () => this.interruption(subagent),
    };
  }

  private async callerAs(role?: SubagentRole): Promise<Caller> {
    const { bench, model, log, knowledge, settings, options, signal } = this.setting;
    const { tools } = await this.available;
    const hasSkills = await knowledge.skills.exist();
    const hasProject = bench !== null;
    return {
      tools: toolsIn({ settings: settings(), options, hasProject, hasSkills, role }, tools),
      sessionFor: (callId) => ({
        log,
        model,
        knowledge,
        signal,
        dispatch: (tasks) => dispatch(tasks, callId, log, (each) => this.runSubagent(each)),
      }),
    };
  }

  private async verifier(): Promise<Verifier | null> {
    const { bench, log, settings, options, calls, signal } = this.setting;
    if (!bench || options.dryRun) return null;
    const caller = { ...(await this.callerAs()), label: 'Verification' };
    const perform = (call: ToolCall, copy?: Workspace): Promise<Result> =>
      calls.perform(call, { ...caller, copy });
    return new Verifier({ bench, log, settings, perform, signal });
  }

  private interruption(subagent?: Subagent): Ending | null {
    const { gate, awaitedJobs } = this.setting.calls;
    if (gate.isExhausted) {
      const message = `${MAX_DENIALS} actions in a row were denied, so the turn ended. Say what to do instead.`;
      return { reason: 'denied', message };
    }
    return !subagent && awaitedJobs.length > 0 ? { reason: 'done' } : null;
  }
}

export function endingFor(error: unknown, signal: AbortSignal): Ending {
  return signal.aborted ? { reason: 'stopped' } : { reason: 'failed', message: messageOf(error) };
}
