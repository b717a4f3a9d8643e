import { expect, onTestFinished, test, vi } from 'vitest';
import { paced, PACE_MS } from './paced';
import { Store } from './store';

test('a rush of changes is announced at its start and at each pause, and its end at once', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const store = new Store({ count: 0, busy: true });
  const drawn = paced(store, ({ busy }) => busy);
  const seen: number[] = [];
  drawn.subscribe(() => seen.push(drawn.state.count));

  for (const count of [1, 2, 3]) store.update({ count });
  expect([seen, drawn.state.count]).toEqual([[1], 3]);
  vi.advanceTimersByTime(PACE_MS);
  store.update({ count: 4 });
  store.update({ count: 5, busy: false });
  expect(seen).toEqual([1, 3, 5]);
  vi.advanceTimersByTime(PACE_MS);
  expect([seen.length, vi.getTimerCount()]).toEqual([3, 0]);
});
