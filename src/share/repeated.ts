import type { SessionEvent } from '../session/events';

/** What stays out of its own event, and that a result may repeat: rules, and providers' errors. */
export function repeatedSecrets(events: readonly SessionEvent[]): string[] {
  return events.flatMap((event) => {
    if (event.type === 'subagent-ended' && event.reason === 'failed') return event.message ?? [];
    // As a refusal quotes it. Without the brackets, it might be a phrase of the project's own.
    return event.type === 'decision' && event.by === 'rule' ? `(${event.detail ?? ''})` : [];
  });
}
