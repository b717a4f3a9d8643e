import type { EventOf, SessionEvent } from '../events';

/** Nothing runs beside a question, so after one of these it has been answered or left behind. */
const CLOSING = new Set<SessionEvent['type']>([
  'tool-result',
  'turn-ended',
  'user-message',
  'job-report',
  'compaction',
  'restored',
]);

/** What the model waits to be told. It is read from the log, and so outlasts a reload. */
export function openQuestionOf(events: readonly SessionEvent[]): EventOf<'question'> | undefined {
  const last = events.findLast(({ type }) => type === 'question' || CLOSING.has(type));
  return last?.type === 'question' ? last : undefined;
}
