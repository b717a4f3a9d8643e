import { z } from 'zod';
import type { LastFailure } from '../../runtime/host/choose';
import { readStored, type KeyValues } from '../../base/stored';

const KEY = 'sandlark.webcontainer';

/** A browser's settings change, and so does the vendor's service, so it is tried again after this. */
const KEPT_MS = 7 * 24 * 60 * 60 * 1000;

const failureSchema = z.object({ time: z.number(), reason: z.string() });

export function lastFailureIn(storage: KeyValues): LastFailure {
  return {
    read() {
      const failure = readStored(storage, KEY, failureSchema);
      return failure && Math.abs(Date.now() - failure.time) < KEPT_MS ? failure.reason : null;
    },
    write(reason) {
      try {
        if (reason === null) storage.removeItem(KEY);
        else storage.setItem(KEY, JSON.stringify({ time: Date.now(), reason }));
      } catch {
        // With storage full, the next visit only waits again.
      }
    },
  };
}
