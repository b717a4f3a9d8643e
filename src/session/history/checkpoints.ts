// What the log knows of the files as they stood at each message.
import type { Hash } from '../../base/hash';
import type { SessionEvent } from '../events';

/**
 * The tree to which Restore takes a message: the first that the log cites after it, on any branch.
 * With none, the agent has changed nothing since, and it is `current`. `null` if a turn changed
 * files before any was cited.
 */
export function treeBefore(
  events: readonly SessionEvent[],
  messageId: string,
  current: Hash,
): Hash | null {
  const later = events.slice(events.findIndex(({ id }) => id === messageId));
  const unsaved = turnsWithoutCheckpoint(later);
  for (const event of later) {
    if (unsaved.has(event.id)) return null;
    if (event.type === 'checkpoint') return event.tree;
    if (event.type === 'restored' && event.tree !== event.left.tree) return event.left.tree;
  }
  return current;
}

/** The turns that changed files though no checkpoint could be saved, by their first event's id. */
export function turnsWithoutCheckpoint(events: readonly SessionEvent[]): Set<string> {
  const unsaved = new Set<string>();
  let turn: string | null = null;
  for (const event of events) {
    if (event.type === 'user-message') turn = event.dryRun ? null : event.id;
    else if (event.type === 'job-report') turn = event.id;
    else if (turn && event.type === 'tool-result' && event.changes.length > 0) unsaved.add(turn);
    else if (turn && event.type === 'checkpoint') {
      unsaved.delete(turn);
      turn = null;
    }
  }
  return unsaved;
}
