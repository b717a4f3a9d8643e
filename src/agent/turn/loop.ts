import type { BodyOf, ToolCall } from '../../session/events';
import type { PartialReply } from '../../protocol/protocol';
import type { Prompt } from '../context/size';
import { callNamer } from './call-ids';
import { ContextWindow, type WindowSetting } from '../context/window';
import { ContextOverflowError } from '../models/model';
import { resultOf, type Result } from '../pipeline/result';
import { Repeats, type Performed } from './repeats';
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

export type Ending = Omit<BodyOf<'turn-ended'>, 'type'>;

export interface Loop extends WindowSetting {
  /** How many replies the model may give. */
  readonly stepLimit: number;
  /** The call ids that the conversation has used. Agents that run at once share the set. */
  readonly callIds: Set<string>;
  readonly perform: (call: ToolCall) => Promise<Result>;
  /** Whether a call only reads, and so may run beside its neighbours that do. */
  readonly isRead: (call: ToolCall) => boolean;
  /** Logs what the model should hear before its next step. */
  readonly catchUp?: () => Promise<void>;
  /** Asked once a reply's calls have their results. Anything but `null` ends the turn. */
  readonly interruption: () => Ending | null;
  /** Asked before each request. Anything but `null` ends the turn. */
  readonly overspent?: () => Promise<Ending | null>;
  /** Whether those calls only tidied up after an account that stands, so that it is done. */
  readonly hasSaidAll?: () => boolean;
  /** Asked when the model says that it is done. `true`: it has been given more to do. */
  readonly followUp?: () => Promise<boolean>;
}

/** Asks the model, performs its calls, and asks again until it makes none. */
export async function runLoop(loop: Loop): Promise<Ending> {
  const window = new ContextWindow(loop);
  const repeats = new Repeats();
  let cutOffs = 0;
  let writtenCalls = 0;
  for (let step = 0; step < loop.stepLimit; step++) {
    const pause = await loop.overspent?.();
    if (pause) return pause;
    await loop.catchUp?.();
    const logged = loop.log.events.length;
    const reply = await nextReply(loop, window);
    const performed = await performCalls(reply, loop);
    loop.signal.throwIfAborted();

    cutOffs = reply.finish === 'length' ? cutOffs + 1 : 0;
    if (cutOffs >= (performed.length > 0 ? MAX_CUT_OFFS : 1)) {
      return failed(
        "The reply was cut off by the model's output limit. Ask it to go on in smaller steps.",
      );
    }
    const isWritten = performed.length === 0 && isWrittenCall(reply.text, loop.tools);
    writtenCalls = isWritten ? writtenCalls + 1 : 0;
    if (performed.length > 0) {
      const stuck = repeats.after(performed, loop.log.events.slice(logged));
      const ending = loop.interruption() ?? (stuck === null ? null : failed(stuck));
      if (ending) return ending;
      if (!loop.hasSaidAll?.()) continue;
    } else if (writtenCalls > MAX_WRITTEN_CALLS) {
      return failed(
        'The model keeps writing its tool calls as text, so none of them ran. Check that it and its server support tool calls, with Test in Settings.',
      );
    } else if (isWritten) {
      const { agent } = loop;
      await loop.log.append({ type: 'notice', agent, subject: 'written-call', text: WRITTEN_CALL });
      continue;
    } else if (!reply.text.trim()) {
      return failed('The model sent an empty reply. Send a message to carry on.');
    }
    if (!(await loop.followUp?.())) return { reason: 'done' };
  }
  return { reason: 'paused', message: `Paused at the step limit of ${loop.stepLimit}` };
}

function failed(message: string): Ending {
  return { reason: 'failed', message };
}

/** Neighbouring reads run at once. Any other call waits for all before it, and holds up all after. */
async function performCalls({ calls, finish }: BodyOf<'reply'>, loop: Loop): Promise<Performed[]> {
  async function perform(call: ToolCall): Promise<Performed> {
    const isCutOff = finish === 'length' && call === calls.at(-1);
    const result = isCutOff ? resultOf('failed', CUT_OFF) : await loop.perform(call);
    await loop.log.append({ type: 'tool-result', agent: loop.agent, callId: call.id, ...result });
    return { call, result };
  }

  const batches: ToolCall[][] = [];
  for (const call of calls) {
    const last = batches.at(-1);
    if (loop.isRead(call) && last?.every(loop.isRead)) last.push(call);
    else batches.push([call]);
  }
  const performed: Performed[] = [];
  for (const batch of batches) performed.push(...(await Promise.all(batch.map(perform))));
  return performed;
}

async function nextReply(loop: Loop, window: ContextWindow): Promise<BodyOf<'reply'>> {
  for (let overflows = 0; ; overflows++) {
    const prompt = await window.prompt();
    try {
      const reply = await ask(prompt, loop);
      if (overflows > 0) window.remember();
      if (reply.usage) window.calibrate(prompt, reply.usage.input);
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

async function ask(prompt: Prompt, loop: Loop): Promise<BodyOf<'reply'>> {
  const { model, log, agent, signal, onProgress } = loop;
  const withIds = callNamer(loop.callIds);
  let partial: PartialReply = { text: '', reasoning: '', calls: [] };
  try {
    const answer = await model({
      ...prompt,
      signal,
      onProgress(progress) {
        partial = { ...progress, calls: withIds(progress.calls) };
        onProgress(partial);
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
