// Long work on many files, which reports its progress and can be cancelled.
import { Slices } from '../base/slices';
import { onAbort } from '../base/waiting';

export interface Progress {
  readonly signal?: AbortSignal;
  readonly onProgress?: (done: number, total: number) => void;
}

/** Cuts long work into slices, between which it reports its progress and can be cancelled. */
export class Pace {
  private readonly slices = new Slices();

  constructor(private readonly progress: Progress) {}

  async at(done: number, total: number): Promise<void> {
    if (this.slices.isSpent) {
      this.progress.onProgress?.(done, total);
      await this.slices.next();
    }
    this.progress.signal?.throwIfAborted();
  }
}

/** A batch is worth a message to a worker, and is done in a few hundredths of a second. */
const BATCH = { items: 48, bytes: 1024 * 1024 };
/** Enough that no worker and no disk waits for its next batch. */
const BATCHES_AT_ONCE = 8;

/** Works on several batches of items at once, and gives their results in order. */
export async function inBatches<Item extends { readonly size: number }, Result>(
  items: readonly Item[],
  work: (batch: Item[]) => Promise<Result[]>,
  progress: Progress,
): Promise<Result[]> {
  const results: Result[] = [];
  const running: Promise<Result[]>[] = [];
  const pace = new Pace(progress);
  let stopListening: (() => void) | undefined;
  const cancelled = new Promise<void>((resolve) => {
    stopListening = progress.signal && onAbort(progress.signal, resolve);
  });
  async function finishOldest(): Promise<void> {
    results.push(...((await Promise.race([running.shift(), cancelled])) ?? []));
    await pace.at(results.length, items.length);
  }

  try {
    progress.signal?.throwIfAborted();
    for (const batch of batchesOf(items)) {
      const started = work(batch);
      // Its failure is met in its turn, unless an earlier one has ended the work.
      started.catch(() => undefined);
      running.push(started);
      if (running.length === BATCHES_AT_ONCE) await finishOldest();
    }
    while (running.length > 0) await finishOldest();
    return results;
  } finally {
    stopListening?.();
  }
}

function* batchesOf<Item extends { readonly size: number }>(
  items: readonly Item[],
): Generator<Item[]> {
  let batch: Item[] = [];
  let bytes = 0;
  for (const item of items) {
    batch.push(item);
    bytes += item.size;
    if (batch.length < BATCH.items && bytes < BATCH.bytes) continue;
    yield batch;
    batch = [];
    bytes = 0;
  }
  if (batch.length > 0) yield batch;
}
