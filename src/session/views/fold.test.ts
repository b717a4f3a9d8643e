import fc from 'fast-check';
import { expect, test } from 'vitest';
import { currentBranch } from './current-path';
import { todosOf, todosReader } from './todos';
import { totalUsage, usageReader } from './usage';

test('read as it grows, across restores and other conversations, a log gives what it gives whole', () => {
  const move = fc.tuple(
    fc.constantFrom('reply', 'todos', 'restored', 'other'),
    fc.nat(99),
    fc.boolean(),
  );
  fc.assert(
    fc.property(fc.array(move, { size: 'medium' }), (moves) => {
      const [todos, usage] = [todosReader(), usageReader()];
      let events = [];
      for (const [id, [type, number, isRead]] of moves.entries()) {
        const parent = events.at(type === 'restored' ? number % events.length : -1)?.id ?? null;
        const body = {
          reply: { usage: { input: number, cached: 0, output: 1 } },
          todos: { todos: [{ text: `${id}`, status: 'done' }] },
        }[type];
        events =
          type === 'other'
            ? structuredClone(events.slice(0, number))
            : [...events, { id, parent, type, ...body }];
        if (!isRead) continue;
        expect(todos(events)).toEqual(todosOf(currentBranch(events)));
        expect(usage(events)).toEqual(totalUsage(events));
      }
    }),
  );
});
