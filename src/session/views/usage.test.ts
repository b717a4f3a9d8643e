import { expect, test } from 'vitest';
import type { SessionEvent } from '../events';
import { contextUsed, totalUsage } from './usage';

const logOf = (...bodies: object[]) =>
  bodies.map((body, at) => ({
    id: `${at}`,
    parent: at ? `${at - 1}` : null,
    ...body,
  })) as SessionEvent[];
const reply = (input: number, more = {}) => ({
  type: 'reply',
  usage: { input, cached: input / 2, output: 10 },
  ...more,
});

test('a sub-agent and an undone turn are paid for, but fill no context', () => {
  const events = logOf(reply(100), reply(800), reply(2000, { agent: 'a', parent: '0' }));
  expect(totalUsage(events)).toEqual({ input: 2900, cached: 1450, output: 30 });
  expect(contextUsed(events)).toBe(110);
});

test('a summary adds its cost and frees the context', () => {
  const usage = { input: 900, cached: 0, output: 50, cost: 0.25 };
  const events = logOf(reply(1000), { type: 'compaction', tokensAfter: 200, usage });
  expect([totalUsage(events).cost, contextUsed(events)]).toEqual([0.25, 200]);
});

test('nothing is claimed of an endpoint that counts nothing', () => {
  expect(totalUsage(logOf({ type: 'reply' }))).toBeUndefined();
});
