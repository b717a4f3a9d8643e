import { expect, onTestFinished, test } from 'vitest';
import { tasksByMessage } from './loop';

test('without priorities, a last task still waits for a chain of first ones', async () => {
  const channel = new MessageChannel();
  onTestFinished(() => channel.port1.close());
  const tasks = tasksByMessage(channel);
  const order: number[] = [];
  function chain(link: number): void {
    order.push(link);
    if (link < 5) queueMicrotask(() => tasks.first(() => chain(link + 1)));
  }

  const seenByLast = new Promise((resolve) => tasks.last(() => resolve([...order])));
  chain(0);
  expect(await seenByLast).toEqual([0, 1, 2, 3, 4, 5]);
});
