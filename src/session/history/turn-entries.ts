import { titleOf } from '../../base/wording';
import { sumChanges, type Change } from '../../fs/change-set';
import type { JournalEntry } from '../../fs/journal';
import type { SessionEvent } from '../events';
import { resultsOf } from '../views/results';

/** A journal entry for each turn of a conversation that came without any, as a link's does. */
export function entriesOfTurns(
  conversationId: string,
  events: readonly SessionEvent[],
): JournalEntry[] {
  const results = resultsOf(events);
  const turns: {
    id: string;
    time: number;
    text: string;
    dryRun: boolean;
    calls: (readonly Change[])[];
  }[] = [];
  for (const event of events) {
    if (event.type === 'user-message') turns.push({ ...event, calls: [] });
    if (event.type === 'tool-result' && !turns.at(-1)?.dryRun) {
      turns.at(-1)?.calls.push(results.get(event.callId)?.changes ?? []);
    }
  }
  return turns
    .map(({ id, time, text, calls }) => ({
      id,
      time,
      cause: { id, conversationId, label: titleOf(text) },
      changes: sumChanges(calls),
      conflicts: [],
    }))
    .filter(({ changes }) => changes.length > 0);
}
