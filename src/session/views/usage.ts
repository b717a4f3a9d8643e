// What replies have cost. The schema is a stored format: add to it, never change it.
import { z } from 'zod';
import { currentBranch } from './current-path';
import type { SessionEvent } from '../events';

/** One request's tokens, as the provider counted them. */
export const usageSchema = z.object({
  /** The whole prompt, cached or not. */
  input: z.number(),
  /** The part of `input` that was read from the provider's cache. */
  cached: z.number(),
  /** Reasoning included. */
  output: z.number(),
  /** In US dollars, where the provider says. */
  cost: z.number().optional(),
});

export type Usage = Readonly<z.infer<typeof usageSchema>>;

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
