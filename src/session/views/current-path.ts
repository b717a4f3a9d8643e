import type { SessionEvent } from '../events';

/** The events that lead to the newest one, oldest first: the conversation as it now stands. */
export function currentBranch(events: readonly SessionEvent[]): SessionEvent[] {
  const branch: SessionEvent[] = [];
  let wanted = events.at(-1)?.id ?? null;
  // A parent is always older than its child, so one backward pass finds them all.
  for (const event of events.toReversed()) {
    if (event.id !== wanted) continue;
    branch.push(event);
    wanted = event.parent;
  }
  return branch.reverse();
}
