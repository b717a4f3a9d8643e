import stripAnsi from 'strip-ansi';
import { firstOf } from '../../base/wording';
import type { EventOf, SessionEvent, ToolCall } from '../../session/events';
import { withAttachments } from '../../session/content/message';
import { isFailure, resultsOf, type Results } from '../../session/views/results';
import type { Message } from '../models/model';
import { parseArguments } from '../pipeline/arguments';
import { withoutMiddle } from '../pipeline/bounds';
import { instructionsInWords } from './prompt';

/** Starts each message that has the user's role but is not the user's. */
export const FROM_SANDLARK = '[From Sandlark, not the user]';

export const INTERRUPTED =
  'The page closed before this call finished. It may have done part of its work: check before you go on.';

const REMINDER =
  'Your todo list has unfinished items. If they are done, only update the list with manage_todos: your account stands. If not, finish them or say why they are left, and end with a full account of all your work.';

const PARTLY_RESTORED = {
  files:
    'The user restored the files to another point in time. Read them again before you change them.',
  conversation:
    'The user moved the conversation in time and kept the files, which may differ from what you remember.',
};

const MAX_PATHS_NAMED = 40;
/** Pruning leaves this much of an output's start, which says what it was and how it ended. */
const PRUNED_LENGTH = 120;
const PRUNED = '[The rest of this old output was pruned to save room.]';

/** What one event says to the model. A reply comes with its calls' results: it is never divided. */
export interface Exchange {
  readonly event: SessionEvent;
  readonly messages: readonly Message[];
}

/** A thread as its compactions have left it. */
export interface History {
  /** Stands in for all that came before `exchanges`. */
  readonly summary?: { readonly text: string; readonly through?: string };
  readonly exchanges: readonly Exchange[];
}

/** What a compaction does to the events before it. */
export type Cut = Pick<EventOf<'compaction'>, 'through' | 'summary' | 'clip'>;

type Shorten = (output: string) => string;

/**
 * An event reads the same in every request until a compaction follows it, so that providers can
 * cache the prefix.
 *
 * @param trial A compaction that is being weighed, and is not in the log.
 */
export function historyOf(thread: readonly SessionEvent[], trial?: Cut): History {
  const positions = new Map(thread.map(({ id }, index) => [id, index]));
  const cuts = [...thread, trial && { ...trial, type: 'compaction' as const }].flatMap(
    (event, at) =>
      event?.type === 'compaction'
        ? [{ ...event, at, last: positions.get(event.through ?? '') ?? -1 }]
        : [],
  );
  const summarised = cuts.findLast(({ summary }) => summary !== undefined);
  const pruned = Math.max(-1, ...cuts.map(({ last }) => last));
  const results = resultsOf(thread);

  function shortenerAt(index: number): Shorten {
    if (index <= pruned) return prune;
    const clips = cuts.filter(({ at }) => index < at).map(({ clip }) => clip ?? Infinity);
    return (output) => withoutMiddle(output, 'this output', Math.min(...clips));
  }

  const exchanges = thread.flatMap((event, index): Exchange[] => {
    if (summarised && index <= summarised.last) return [];
    const messages = messagesFor(event, results, shortenerAt(index)).map(withWholeText);
    return messages.length > 0 ? [{ event, messages }] : [];
  });
  const summary = summarised && { text: summarised.summary ?? '', through: summarised.through };
  return { summary, exchanges };
}

/** Wherever the log was cut short, every call is followed by one result, so any provider accepts it. */
export function messagesOf({ summary, exchanges }: History): Message[] {
  const messages = summary ? [withWholeText(notice(summary.text))] : [];
  for (const exchange of exchanges) messages.push(...exchange.messages);
  return messages;
}

/** Text that was cut to size may hold half a character. */
function withWholeText(message: Message): Message {
  return message.text.isWellFormed() ? message : { ...message, text: message.text.toWellFormed() };
}

function prune(output: string): string {
  if (output.length <= PRUNED_LENGTH + PRUNED.length) return output;
  return `${output.slice(0, PRUNED_LENGTH)}…\n${PRUNED}`;
}

function messagesFor(event: SessionEvent, results: Results, shorten: Shorten): Message[] {
  switch (event.type) {
    case 'user-message':
    case 'steering': {
      const attachments = event.attachments?.map((each) => ({ ...each, text: shorten(each.text) }));
      const text = withAttachments({ text: event.text, attachments });
      return [{ role: 'user', text, images: event.images }];
    }
    case 'subagent-started':
      return [{ role: 'user', text: event.prompt }];
    case 'reply': {
      const calls = event.calls.map(wellFormed);
      if (!event.text.trim() && calls.length === 0) return [];
      return [
        { role: 'assistant', text: event.text, calls, echo: event.echo },
        ...calls.map(({ id }): Message => ({
          role: 'tool',
          callId: id,
          text: shorten(results.get(id)?.text ?? INTERRUPTED),
          images: shorten === prune ? undefined : results.get(id)?.images,
        })),
      ];
    }
    case 'proposal':
      return [
        notice(
          'The dry run is over. Its changes are not in the project unless the user applies them.',
        ),
      ];
    case 'attempts':
      return [
        notice('Others try that request, each in a dry run. Do not work on it unless asked.'),
      ];
    case 'proposal-settled':
      return [notice(describeSettling(event))];
    case 'restored':
      return event.scope ? [notice(PARTLY_RESTORED[event.scope])] : [];
    case 'job-report':
      return [notice(describeJob(event, shorten))];
    case 'notice':
      return event.subject === 'sketch' ? [] : [notice(shorten(event.text))];
    case 'instructions': {
      const text = event.folder && instructionsInWords(event.folder, event.files);
      return text ? [notice(shorten(text))] : [];
    }
    case 'reminder':
      return [notice(REMINDER)];
    case 'check': {
      // The failure of any other hook is in the result of the call that it ran for.
      const result = results.get(event.call.id);
      if (event.hook !== 'turn-end' || !isFailure(result)) return [];
      const line = String(parseArguments(wellFormed(event.call).arguments).command);
      return [
        notice(
          `The user's hook \`${line}\` failed. Mend the cause, or say why not.\n${shorten(result.text)}`,
        ),
      ];
    }
    case 'verification':
      if (event.status !== 'failing') return [];
      return [notice(describeFailure(event, shorten(results.get(event.callId ?? '')?.text ?? '')))];
    default:
      return [];
  }
}

function notice(text: string): Message {
  return { role: 'user', text: `${FROM_SANDLARK} ${text}` };
}

function describeSettling({ applied, landed, isSuperseded }: EventOf<'proposal-settled'>): string {
  if (isSuperseded) return 'The dry run is open again, with its changes so far.';
  if (!landed) return `The user ${applied ? 'applied' : 'discarded'} the dry run's changes.`;
  const paths = firstOf(
    landed.map(({ path }) => path),
    MAX_PATHS_NAMED,
  );
  return `The user applied changes of the dry run, perhaps edited. Read a file before you rely on it. Changed: ${paths || 'nothing'}`;
}

function describeJob(
  { pid, line, exitCode, log }: EventOf<'job-report'>,
  shorten: Shorten,
): string {
  const state =
    exitCode === null ? 'is still running and has gone quiet' : `exited with ${exitCode}`;
  return `Job ${pid} (${line}) ${state}. The end of its log:\n${shorten(stripAnsi(log))}`;
}

function describeFailure(
  { command = '', notes, repair, isRerun }: EventOf<'verification'>,
  output: string,
): string {
  const advice = repair
    ? 'You have one round to repair it; then it runs again. Fix the cause, and never weaken a test. Leave what failed before or has nothing to do with your work, and say so.'
    : isRerun
      ? 'The user ran it after the turn.'
      : 'The turn ended with it failing.';
  const facts = [`The project's check, \`${command}\`, failed.`, ...notes, advice];
  return `${facts.join(' ')}\n${output}`;
}

/** Providers reject a history with malformed calls in it, even ones that they sent themselves. */
function wellFormed(call: ToolCall): ToolCall {
  const name = call.name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed';
  try {
    const isEmpty = Object.keys(parseArguments(call.arguments)).length === 0;
    return { id: call.id, name, arguments: isEmpty ? '{}' : call.arguments };
  } catch {
    return { id: call.id, name, arguments: '{}' };
  }
}
