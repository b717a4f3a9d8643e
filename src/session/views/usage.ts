// What replies have cost.
import { newestFirst } from './current-path';
import { foldReader } from './fold';
import type { SessionEvent, Usage } from '../events';

/** Assumed of a model whose window neither the user, the host nor the endpoint has named. */
export const DEFAULT_CONTEXT_TOKENS = 128_000;

/** All that some events have spent: sub-agents, summaries and turns since undone included. */
export function totalUsage(events: readonly SessionEvent[]): Usage | undefined {
  return events.reduce<Usage | undefined>(
    (total, event) => ('usage' in event ? sumOf(total, event.usage) : total),
    undefined,
  );
}

/** `totalUsage` of a log that grows. */
export function usageReader(): typeof totalUsage {
  return foldReader<Usage | undefined>(undefined, (total, added) =>
    sumOf(total, totalUsage(added)),
  );
}

export function sumOf(a: Usage | undefined, b: Usage | undefined): Usage | undefined {
  if (!a || !b) return a ?? b;
  const cost = a.cost === undefined ? b.cost : a.cost + (b.cost ?? 0);
  return {
    input: a.input + b.input,
    cached: a.cached + b.cached,
    output: a.output + b.output,
    ...(cost !== undefined && { cost }),
  };
}

/** The events of some logs, each once. An attempt starts as a copy of its conversation's. */
export function eventsOnce(logs: readonly (readonly SessionEvent[])[]): SessionEvent[] {
  return [...new Map(logs.flat().map((event) => [event.id, event])).values()];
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
