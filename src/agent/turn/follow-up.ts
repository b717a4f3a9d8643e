import type { EventOf, SessionEvent } from '../../session/events';
import type { SessionLog } from '../../session/log';
import { agentOf, threadOf } from '../../session/views/thread';
import { todosOf, unfinished } from '../../session/views/todos';

const MAX_REMINDERS = 2;
const SPOKEN = new Set<SessionEvent['type']>(['user-message', 'steering', 'reminder', 'reply']);

/**
 * The events of the work in hand: those since the user's last message, and those of the turns
 * before it that were paused or cut off, which that message continues.
 */
export function workInHand(branch: readonly SessionEvent[]): SessionEvent[] {
  let start = 0;
  let isUnfinished = false;
  for (const [index, event] of branch.entries()) {
    if (event.type === 'user-message' && !isUnfinished) start = index;
    if (event.type === 'user-message') isUnfinished = true;
    if (event.type === 'turn-ended') isUnfinished = event.reason === 'paused';
  }
  return branch.slice(start);
}

export function changesFiles(
  event: SessionEvent,
): event is EventOf<'tool-result'> | EventOf<'job-changes'> {
  return (event.type === 'tool-result' || event.type === 'job-changes') && event.changes.length > 0;
}

function isWithheld(event: SessionEvent): boolean {
  return event.type === 'tool-result' && event.outcome === 'withheld';
}

/**
 * Reminds the model of unfinished todos, and gives whether it did. A turn that only answered a
 * question owes nothing to a list from before.
 */
export async function remindOfTodos(log: SessionLog): Promise<boolean> {
  const branch = log.branch();
  const turn = branch.slice(branch.findLastIndex(({ type }) => type === 'user-message'));
  const isAtWork = workInHand(branch).some(
    (event) => event.type === 'todos' || (changesFiles(event) && !isWithheld(event)),
  );
  const isSpent = turn.filter(({ type }) => type === 'reminder').length >= MAX_REMINDERS;
  if (!isAtWork || isSpent || unfinished(todosOf(branch)).length === 0) return false;
  await log.append({ type: 'reminder' });
  return true;
}

/** Whether a reminder was met by ticking the list off. One more reply would only bury the account. */
export function hasOnlyTickedOff(log: SessionLog): boolean {
  const branch = log.branch();
  const isSpoken = (event: SessionEvent): boolean => SPOKEN.has(event.type) && !agentOf(event);
  const reply = branch.findLast(isSpoken);
  const prompt = branch.findLast((event) => event !== reply && isSpoken(event));
  return (
    prompt?.type === 'reminder' &&
    reply?.type === 'reply' &&
    reply.calls.every(({ name }) => name === 'manage_todos') &&
    unfinished(todosOf(threadOf(branch))).length === 0
  );
}
