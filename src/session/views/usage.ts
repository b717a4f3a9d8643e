// What replies have cost.
import { currentBranch } from './current-path';
import type { SessionEvent, Usage } from '../events';

/** Assumed of a model whose window neither the user, the host nor the endpoint has named. */
export const DEFAULT_CONTEXT_TOKENS = 128_000;

/** All that a conversation has spent: sub-agents, summaries and turns since undone included. */
export function totalUsage(events: readonly SessionEvent[]): Usage | null {
  const all = events.flatMap((event) => ('usage' in event && event.usage ? [event.usage] : []));
  if (all.length === 0) return null;
  const sum = (field: keyof Usage): number =>
    all.reduce((total, usage) => total + (usage[field] ?? 0), 0);
  const tokens = { input: sum('input'), cached: sum('cached'), output: sum('output') };
  return all.some(({ cost }) => cost !== undefined) ? { ...tokens, cost: sum('cost') } : tokens;
}

/** The tokens that the main agent's history took up when last counted. */
export function contextUsed(events: readonly SessionEvent[]): number {
  for (const event of currentBranch(events).toReversed()) {
    if (event.type === 'compaction' && !event.agent) return event.tokensAfter;
    if (event.type === 'reply' && !event.agent && event.usage) {
      return event.usage.input + event.usage.output;
    }
  }
  return 0;
}
