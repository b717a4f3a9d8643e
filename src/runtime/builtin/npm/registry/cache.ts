// What was downloaded, in IndexedDB. Past a size, what was used longest ago is dropped.
import { createStore, delMany, entries, get, keys, set, setMany } from 'idb-keyval';
import type { Bytes } from '../../../../base/hash';

/** Enough for some ten large projects, and well within what browsers let a site keep. */
const MAX_CACHE_BYTES = 1_000_000_000;

/** An install uses thousands of entries, so their uses are written together once it has gone quiet. */
const QUIET_MS = 3000;

export interface DownloadCache {
  get(key: string): Promise<Bytes | undefined>;
  set(key: string, bytes: Bytes): Promise<void>;
}

interface Use {
  readonly time: number;
  readonly size: number;
}

export function openCache(maxBytes = MAX_CACHE_BYTES, quietMs = QUIET_MS): DownloadCache {
  const downloads = createStore('sandlark-npm', 'downloads');
  const uses = createStore('sandlark-npm-uses', 'uses');
  const unsaved = new Map<string, Use>();
  let timer: ReturnType<typeof setTimeout> | undefined;

  function touch(key: string, bytes: Bytes): void {
    unsaved.set(key, { time: Date.now(), size: bytes.length });
    clearTimeout(timer);
    // With storage full or blocked there is nothing to tidy, and an install still works.
    timer = setTimeout(() => void evict().catch(() => undefined), quietMs);
  }

  async function evict(): Promise<void> {
    const recent = [...unsaved];
    unsaved.clear();
    await setMany(recent, uses);

    const known = new Map(await entries<string, Use>(uses));
    // A tab can close between a download and the record of its use.
    for (const key of await keys<string>(downloads)) {
      if (known.has(key)) continue;
      const use = { time: 0, size: (await get<Bytes>(key, downloads))?.length ?? 0 };
      known.set(key, use);
      await set(key, use, uses);
    }

    let total = 0;
    const surplus = [...new Map([...known, ...unsaved])]
      .sort(([, a], [, b]) => b.time - a.time)
      .filter(([, { size }]) => (total += size) > maxBytes)
      .map(([key]) => key);
    await delMany(surplus, downloads);
    await delMany(surplus, uses);
  }

  return {
    async get(key) {
      const bytes = await get<Bytes>(key, downloads);
      if (bytes) touch(key, bytes);
      return bytes;
    },
    set(key, bytes) {
      touch(key, bytes);
      return set(key, bytes, downloads);
    },
  };
}
