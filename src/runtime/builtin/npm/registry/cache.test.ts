import 'fake-indexeddb/auto';
import { createStore, keys, set } from 'idb-keyval';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openCache } from './cache';

test('past its size, drops what was used longest ago, and first what has no record', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  const downloads = createStore('sandlark-npm', 'downloads');
  await set('unrecorded', new Uint8Array(10), downloads);

  const cache = openCache(25, 20);
  for (const key of ['first', 'second', 'third']) {
    await cache.set(key, new Uint8Array(10));
    vi.advanceTimersByTime(1000);
    if (key === 'second') await cache.get('first');
    vi.advanceTimersByTime(1000);
  }
  await expect.poll(() => keys(downloads)).toEqual(['first', 'third']);
});
