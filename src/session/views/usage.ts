// What replies have cost.
import { newestFirst } from './current-path';
import type { SessionEvent, Usage } from '../events';

/** Assumed of a model whose window neither the user, the host nor the endpoint has named. */
export const DEFAULT_CONTEXT_TOKENS = 128_000;

const NOTHING: Usage = { input: 0, cached: 0, output: 0 };

/** All that a conversation has spent: sub-agents, summaries and turns since undone included. */
export function totalUsage(events: readonly SessionEvent[]): Usage | null {
  let total: Usage | null = null;
  for (const event of events) {
    if ('usage' in event && event.usage) total = sumOf(total ?? NOTHING, event.usage);
  }
  return total;
}

function sumOf(a: Usage, b: Usage): Usage {
  const tokens = {
    input: a.input + b.input,
    cached: a.cached + b.cached,
    output: a.output + b.output,
  };
  return (a.cost ?? b.cost) === undefined
    ? tokens
    : { ...tokens, cost: (a.cost ?? 0) + (b.cost ?? 0) };
}

/** The tokens that the main agent's history took up when last counted. */
export function contextUsed(events: readonly SessionEvent[]): number {
  for (const event of newestFirst(events)) {
    if (event.type === 'compaction' && !event.agent) return event.tokensAfter;
    if (event.type === 'reply' && !event.agent && event.usage) {
      return event.usage.input + event.usage.output;
    }
  }
  return 0;
}
