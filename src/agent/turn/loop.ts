// The main agent and its sub-agents run the same loop, each with its own thread and tools.
import { messageOf } from '../../base/errors';
import type { PartialReply } from '../../protocol/protocol';
import { opensTurn, type BodyOf, type Task, type ToolCall } from '../../session/events';
import { mayHaveHooks } from '../../settings/hooks';
import { DEFAULT_STEP_LIMIT } from '../../settings/settings';
import { tellOfActivity } from '../context/activity';
import { loadNestedInstructions } from '../context/instructions';
import type { Prompt } from '../context/size';
import { ContextWindow } from '../context/window';
import { MAX_DENIALS } from '../gate/gate';
import type { ServerTools } from '../mcp/servers';
import { ContextOverflowError, type Model } from '../models/model';
import { performCall } from '../pipeline/pipeline';
import { resultOf } from '../pipeline/result';
import { toolsIn, type Tool } from '../tools/tool';
import { Verifier } from '../verification/verifier';
import { callNamer } from './call-ids';
import { hasOnlyTickedOff, remindOfTodos } from './follow-up';
import { Repeats, type Performed } from './repeats';
import { pauseAtCap } from './spending';
import { dispatch, SUBAGENT_STEP_LIMIT, type Subagent } from './subagents';
import type { Ending, Turn } from './turn';
import { isWrittenCall } from './written-call';

const CUT_OFF =
  'This call was cut off by the output limit, so nothing was done. Send it again in smaller pieces.';
/** A model that overruns its limit this often in a row will only go on spending. */
const MAX_CUT_OFFS = 3;
const WRITTEN_CALL =
  'Your reply has a tool call written as text, so nothing ran. Make it as a real tool call. If it was only an example, give your answer again in words.';
/** A model that has been told this often in a row cannot make a call. */
const MAX_WRITTEN_CALLS = 2;
/** Each recovery takes off at least a third, so these reach any window that is of use. */
const MAX_OVERFLOWS = 6;

export class Agent {
  readonly label: string | undefined;
  readonly tools: readonly Tool[];
  readonly window: ContextWindow;

  /** @param available Listed once for the turn, so that its requests stay alike. */
  static async start(
    turn: Turn,
    model: Model,
    available: ServerTools,
    subagent?: Subagent,
  ): Promise<Agent> {
    return new Agent(turn, model, available, await turn.knowledge.skills.exist(), subagent);
  }

  private constructor(
    private readonly turn: Turn,
    readonly model: Model,
    private readonly available: ServerTools,
    hasSkills: boolean,
    private readonly subagent?: Subagent,
  ) {
    const { settings, options, open } = turn;
    const situation = { settings: settings(), options, hasProject: open !== null, hasSkills };
    this.label = subagent?.label;
    this.tools = toolsIn({ ...situation, role: subagent?.role }, available.tools);
    const offered = this.tools.filter((tool) => !options.plan || tool.class === 'read');
    this.window = new ContextWindow(turn, model, offered, available.missing, subagent);
  }

  /** Asks the model, performs its calls, and asks again until it makes none. */
  async run(): Promise<Ending> {
    const { subagent } = this;
    const { log, signal, settings } = this.turn;
    const stepLimit = subagent ? SUBAGENT_STEP_LIMIT : (settings().stepLimit ?? DEFAULT_STEP_LIMIT);
    const repeats = new Repeats();
    let cutOffs = 0;
    let writtenCalls = 0;
    for (let step = 0; step < stepLimit; step++) {
      const pause = await overspent(this.turn);
      if (pause) return pause;
      await (subagent ? loadNestedInstructions(this.turn, subagent.id) : catchUp(this.turn));
      const logged = log.events.length;
      const reply = await this.nextReply();
      const performed = await this.performCalls(reply);
      signal.throwIfAborted();

      cutOffs = reply.finish === 'length' ? cutOffs + 1 : 0;
      if (cutOffs >= (performed.length > 0 ? MAX_CUT_OFFS : 1)) {
        return failed(
          "The reply was cut off by the model's output limit. Ask it to go on in smaller steps.",
        );
      }
      const isWritten = performed.length === 0 && isWrittenCall(reply.text, this.window.tools);
      writtenCalls = isWritten ? writtenCalls + 1 : 0;
      if (performed.length > 0) {
        const stuck = repeats.after(performed, log.events.slice(logged));
        const ending = this.interruption() ?? (stuck === null ? null : failed(stuck));
        if (ending) return ending;
        if (subagent || !hasOnlyTickedOff(log)) continue;
      } else if (writtenCalls > MAX_WRITTEN_CALLS) {
        return failed(
          'The model keeps writing its tool calls as text, so none of them ran. Check that it and its server support tool calls, with Test in Settings.',
        );
      } else if (isWritten) {
        const agent = subagent?.id;
        await log.append({ type: 'notice', agent, subject: 'written-call', text: WRITTEN_CALL });
        continue;
      } else if (!reply.text.trim()) {
        return failed('The model sent an empty reply. Send a message to carry on.');
      }
      if (subagent || !(await followUp(this.turn))) return { reason: 'done' };
    }
    return { reason: 'paused', message: `Paused at the step limit of ${stepLimit}` };
  }

  dispatch(tasks: readonly Task[], callId: string): Promise<string> {
    const { turn, model, available } = this;
    return dispatch(tasks, callId, turn.log, (subagent) =>
      Agent.start(turn, model, available, subagent)
        .then((agent) => agent.run())
        .catch((error: unknown) => endingFor(error, turn.signal)),
    );
  }

  /** Asked once a reply's calls have their results. */
  private interruption(): Ending | null {
    const { gate, awaitedJobs } = this.turn;
    if (gate.isExhausted) {
      const message = `${MAX_DENIALS} actions in a row were denied, so the turn ended. Say what to do instead.`;
      return { reason: 'denied', message };
    }
    return !this.subagent && awaitedJobs.length > 0 ? { reason: 'done' } : null;
  }

  /** Neighbouring reads run at once. Any other call waits for all before it, and holds up all after. */
  private async performCalls({ calls, finish }: BodyOf<'reply'>): Promise<Performed[]> {
    const { turn, tools } = this;
    const agent = this.subagent?.id;
    const isRead = (call: ToolCall): boolean =>
      tools.some((tool) => tool.name === call.name && tool.class === 'read' && !tool.keepsOrder);
    const perform = async (call: ToolCall): Promise<Performed> => {
      const isCutOff = finish === 'length' && call === calls.at(-1);
      const result = isCutOff ? resultOf('failed', CUT_OFF) : await performCall(call, this, turn);
      await turn.log.append({ type: 'tool-result', agent, callId: call.id, ...result });
      return { call, result };
    };

    const batches: ToolCall[][] = [];
    for (const call of calls) {
      const last = batches.at(-1);
      if (isRead(call) && last?.every(isRead)) last.push(call);
      else batches.push([call]);
    }
    const performed: Performed[] = [];
    for (const batch of batches) performed.push(...(await Promise.all(batch.map(perform))));
    return performed;
  }

  private async nextReply(): Promise<BodyOf<'reply'>> {
    const { window } = this;
    for (let overflows = 0; ; overflows++) {
      const prompt = await window.prompt();
      try {
        const reply = await this.ask(prompt);
        if (overflows > 0) window.remember();
        if (reply.usage) window.calibrate(reply.usage.input);
        return reply;
      } catch (error) {
        if (!(error instanceof ContextOverflowError)) throw error;
        if (overflows < MAX_OVERFLOWS && (await window.recover(error))) continue;
        throw new Error(
          `The request does not fit ${error.bound}, and compacting cannot make it fit. Send a shorter message, or choose a model that takes more.`,
          { cause: error },
        );
      }
    }
  }

  private async ask(prompt: Prompt): Promise<BodyOf<'reply'>> {
    const { log, signal, callIds, conversation } = this.turn;
    const agent = this.subagent?.id;
    const withIds = callNamer(callIds);
    let partial: PartialReply = { text: '', reasoning: '', calls: [] };
    try {
      const answer = await this.model({
        ...prompt,
        signal,
        onProgress(progress) {
          partial = { ...progress, calls: withIds(progress.calls) };
          conversation.notices.reply(partial, agent);
        },
      });
      const reply = { type: 'reply', agent, ...answer, calls: withIds(answer.calls) } as const;
      await log.append(reply);
      return reply;
    } catch (error) {
      // What was said stays on the page. Calls that may be incomplete never run.
      const { text, reasoning } = partial;
      if (text || reasoning) {
        await log.append({ type: 'reply', agent, text, reasoning, calls: [], finish: 'broken' });
      }
      throw error;
    }
  }
}

async function overspent({ settings, log, conversation }: Turn): Promise<Ending | null> {
  const cap = settings().spendingCap;
  if (!cap) return null;
  const opening = log.events.findLast(opensTurn);
  return pauseAtCap(cap, opening?.id, log.events, await conversation.relatedLogs());
}

/** Logs what the main agent should hear next. The user's words come last, where a model heeds them most. */
async function catchUp(turn: Turn): Promise<void> {
  const { log, knowledge, branch, signal } = turn;
  const { scope, queue } = turn.conversation;
  await tellOfActivity(scope, log, branch.parent !== null);
  await loadNestedInstructions(turn);
  signal.throwIfAborted();
  if (!queue.hasSteering) return;
  await queue.steer(async (message) => {
    const { text, images, attachments } = await knowledge.eventFor(message);
    await log.append({ type: 'steering', text, images, attachments });
  });
  // For the files that those messages mention.
  await loadNestedInstructions(turn);
}

/** The main agent says that it is done. Gives whether it now has more to do. */
async function followUp(turn: Turn): Promise<boolean> {
  if (turn.conversation.queue.hasSteering) return true;
  if (turn.options.plan) return false;
  const verifier = turn.open && new Verifier(turn, turn.open);
  if (!verifier?.isRepairing && (await remindOfTodos(turn.log))) return true;
  const hooks = mayHaveHooks(turn.settings()) ? await import('../pipeline/hooks') : null;
  if (await hooks?.runAtEnd(turn)) return true;
  return (await verifier?.verify()) ?? false;
}

function failed(message: string): Ending {
  return { reason: 'failed', message };
}

export function endingFor(error: unknown, signal: AbortSignal): Ending {
  return signal.aborted ? { reason: 'stopped' } : failed(messageOf(error));
}
