import type { SessionEvent } from '../events';

/** The events that lead to the newest one, oldest first: the conversation as it now stands. */
export function currentBranch(events: readonly SessionEvent[]): SessionEvent[] {
  return [...newestFirst(events)].reverse();
}

/** The current branch from its end, for a reader that may stop early. */
export function* newestFirst(events: readonly SessionEvent[]): Generator<SessionEvent> {
  let wanted = events.at(-1)?.id ?? null;
  // A parent is always older than its child, so one backward pass finds them all.
  for (let index = events.length - 1; index >= 0; index--) {
    const event = events[index];
    if (event?.id !== wanted) continue;
    yield event;
    wanted = event.parent;
  }
}
