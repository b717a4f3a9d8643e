import type { EventOf, SessionEvent, ToolCall } from '../events';

export type Results = ReadonlyMap<string, EventOf<'tool-result'>>;

/** The calls that an event makes: a reply's, the project's check, or a hook. */
export function callsOf(event: SessionEvent): readonly ToolCall[] {
  if (event.type === 'check') return [event.call];
  return event.type === 'reply' ? event.calls : [];
}

/** Each call's result by its id, with what its jobs went on to change. */
export function resultsOf(events: readonly SessionEvent[]): Results {
  const results = new Map<string, EventOf<'tool-result'>>();
  for (const event of events) {
    if (event.type === 'tool-result') results.set(event.callId, event);
  }
  // A quick job can end before its call's result is logged.
  for (const event of events) {
    const result = event.type === 'job-changes' && results.get(event.callId);
    if (result) results.set(event.callId, { ...result, changes: event.changes });
  }
  return results;
}

/** Whether it is the result of a call that failed, in a dry run too. One that was denied has not. */
export function isFailure(event?: SessionEvent): event is EventOf<'tool-result'> {
  if (event?.type !== 'tool-result') return false;
  return event.outcome === 'withheld'
    ? Boolean(event.command?.exitCode)
    : event.outcome === 'failed';
}
