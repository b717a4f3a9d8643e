// Runs a turn's main agent and its sub-agents: the same loop, each with its own thread and tools.
import { messageOf } from '../../base/errors';
import type { SubagentRole } from '../../session/events';
import { DEFAULT_CONTEXT_TOKENS } from '../../session/views/usage';
import { mayHaveHooks } from '../../settings/hooks';
import { DEFAULT_STEP_LIMIT } from '../../settings/settings';
import { tellOfActivity } from '../context/activity';
import {
  loadNestedInstructions,
  loadRootInstructions,
  rootInstructionsOf,
} from '../context/instructions';
import { sketchOf, sketchProject } from '../context/sketch';
import { ContextWindow } from '../context/window';
import { MAX_DENIALS } from '../gate/gate';
import type { ServerTools } from '../mcp/servers';
import type { Model } from '../models/model';
import type { Caller } from '../pipeline/call';
import { performCall } from '../pipeline/pipeline';
import { toolsIn } from '../tools/tool';
import { Verifier } from '../verification/verifier';
import { callIdsIn } from './call-ids';
import { hasOnlyTickedOff, remindOfTodos } from './follow-up';
import { runLoop, type Ending, type Loop } from './loop';
import { savePlan } from './plan';
import { pauseAtCap } from './spending';
import { dispatch, SUBAGENT_STEP_LIMIT, type Subagent } from './subagents';
import type { Turn } from './turn';

/** Rejects only if the log cannot be written. */
export async function runTurn(turn: Turn, model: Model): Promise<Ending> {
  const { log, options, dryRuns } = turn;
  const logged = log.events.length;
  let ending: Ending;
  try {
    if (dryRuns) turn.branch = await dryRuns.begin(turn.cause);
    await sketchProject(turn);
    await loadRootInstructions(turn);
    ending = await new Agents(turn, model).run();
    if (ending.reason === 'done' && options.plan) await savePlan(turn);
  } catch (error) {
    ending = endingFor(error, turn.signal);
  }
  if (dryRuns && turn.branch.parent) {
    const diff = turn.branch.diff();
    const hasWithheld = log.events
      .slice(logged)
      .some((event) => event.type === 'tool-result' && event.outcome === 'withheld');
    if (hasWithheld || diff.changes.length > 0 || diff.repository?.length)
      await dryRuns.propose(diff);
    else await dryRuns.close();
  }
  await log.append({ type: 'turn-ended', ...ending });
  return ending;
}

/** Has the conversation summarised, in place of a run. */
export async function compact(turn: Turn, model: Model): Promise<void> {
  try {
    if (await new ContextWindow(await new Agents(turn, model).loopFor()).compactNow()) return;
  } catch (error) {
    if (turn.signal.aborted) return;
    throw error;
  }
  throw new Error('There is nothing to compact yet.');
}

class Agents {
  private readonly callIds: Set<string>;
  /** The id of the event that began the turn. */
  private readonly opening: string | undefined;
  /** Listed once for the turn, so that its requests stay alike. */
  private readonly available: Promise<ServerTools>;

  constructor(
    private readonly turn: Turn,
    private readonly model: Model,
  ) {
    this.callIds = callIdsIn(turn.log.events);
    this.opening = turn.log.events.findLast(
      ({ type }) => type === 'user-message' || type === 'job-report',
    )?.id;
    this.available = turn.scope.toolbox.forTurn(turn.signal);
  }

  /** Runs the main agent until it is done, reminded and verified. */
  async run(): Promise<Ending> {
    const { turn } = this;
    const { open, log, options, inbox } = turn;
    const verifier = open && new Verifier(turn, open);
    return runLoop({
      ...(await this.loopFor()),
      catchUp: () => catchUp(turn),
      hasSaidAll: () => hasOnlyTickedOff(log),
      async followUp() {
        if (inbox.hasSteering) return true;
        if (options.plan) return false;
        if (!verifier?.isRepairing && (await remindOfTodos(log))) return true;
        const hooks = mayHaveHooks(turn.settings()) ? await import('../pipeline/hooks') : null;
        if (await hooks?.runAtEnd(turn)) return true;
        return (await verifier?.verify()) ?? false;
      },
    });
  }

  async loopFor(subagent?: Subagent): Promise<Loop> {
    const { turn, model } = this;
    const { log, notices, options, signal } = turn;
    const settings = turn.settings();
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
        const { system, preface } = await turn.scope.knowledge.briefing({
          options,
          missingServers: missing,
          sketch: subagent ? undefined : sketchOf(log.branch()),
          instructions: rootInstructionsOf(log.branch()),
        });
        return { system: subagent ? `${system}\n\n${subagent.charge}` : system, preface };
      },
      onProgress: (reply) => notices.reply(reply, subagent?.id),
      onSummarising: subagent
        ? undefined
        : (summarising) => notices.state({ summarising, reply: null }),
      catchUp: () => loadNestedInstructions(turn, subagent?.id),
      perform: (call) => performCall(call, caller, turn),
      isRead: (call) => reads.some(({ name, keepsOrder }) => name === call.name && !keepsOrder),
      interruption: () => this.interruption(subagent),
      overspent: () => this.overspent(),
    };
  }

  private async runSubagent(subagent: Subagent): Promise<Ending> {
    try {
      return await runLoop(await this.loopFor(subagent));
    } catch (error) {
      return endingFor(error, this.turn.signal);
    }
  }

  private async callerAs(role?: SubagentRole): Promise<Caller> {
    const { open, log, settings, options, scope } = this.turn;
    const { tools } = await this.available;
    const hasSkills = await scope.knowledge.skills.exist();
    const hasProject = open !== null;
    return {
      tools: toolsIn({ settings: settings(), options, hasProject, hasSkills, role }, tools),
      model: this.model,
      dispatch: (tasks, callId) => dispatch(tasks, callId, log, (each) => this.runSubagent(each)),
    };
  }

  private async overspent(): Promise<Ending | null> {
    const { settings, log, relatedLogs } = this.turn;
    const cap = settings().spendingCap;
    return cap ? pauseAtCap(cap, this.opening, log.events, await relatedLogs()) : null;
  }

  private interruption(subagent?: Subagent): Ending | null {
    const { gate, awaitedJobs } = this.turn;
    if (gate.isExhausted) {
      const message = `${MAX_DENIALS} actions in a row were denied, so the turn ended. Say what to do instead.`;
      return { reason: 'denied', message };
    }
    return !subagent && awaitedJobs.length > 0 ? { reason: 'done' } : null;
  }
}

/** The user's own words come last, where a model heeds them most. */
async function catchUp(turn: Turn): Promise<void> {
  const { scope, log, inbox, branch, signal } = turn;
  await tellOfActivity(scope, log, branch.parent !== null);
  await loadNestedInstructions(turn);
  signal.throwIfAborted();
  if (!inbox.hasSteering) return;
  await inbox.steer(async (message) => {
    const { text, images, attachments } = await scope.knowledge.eventFor(message);
    await log.append({ type: 'steering', text, images, attachments });
  });
  // For the files that those messages mention.
  await loadNestedInstructions(turn);
}

function endingFor(error: unknown, signal: AbortSignal): Ending {
  return signal.aborted ? { reason: 'stopped' } : { reason: 'failed', message: messageOf(error) };
}
