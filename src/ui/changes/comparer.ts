// Gets comparisons from a worker, so that no diff holds up the page.
import { wrap, type Remote } from 'comlink';
import { LRUCache } from 'lru-cache';
import type { Change } from '../../fs/change-set';
import type { Entry } from '../../fs/tree';
import type { Commands } from '../../protocol/protocol';
import type { compare, Comparison, Contents } from './compare';
import { sizesOf } from './describe-change';

const MAX_COMPARED_BYTES = 5_000_000;
/** Room for a few of the largest. */
const MAX_KEPT_LENGTH = 30_000_000;

interface Request {
  readonly change: Change;
  readonly signal: AbortSignal;
  readonly resolve: (comparison: Comparison) => void;
  readonly reject: (error: unknown) => void;
}

/** What a comparison is wanted for. A diff that someone waits to read goes before a row's counts. */
export type Purpose = 'diff' | 'counts';

export class Comparer {
  private readonly waiting: Record<Purpose, Request[]> = { diff: [], counts: [] };
  private isWorking = false;
  private helper?: { readonly worker: Worker; readonly compare: Remote<typeof compare> };
  private readonly kept = new LRUCache<string, Comparison>({
    max: 2000,
    maxSize: MAX_KEPT_LENGTH,
    sizeCalculation: (each) =>
      1 + (each.kind === 'text' ? each.before.length + each.after.length : 0),
  });

  constructor(private readonly files: Pick<Commands, 'readContent'>) {}

  /** @param signal Aborted once nobody waits, as when a row has scrolled out of view. */
  compare(change: Change, purpose: Purpose, signal: AbortSignal): Promise<Comparison> {
    const known = this.kept.get(keyOf(change));
    if (known) return Promise.resolve(known);
    return new Promise((resolve, reject) => {
      this.waiting[purpose].push({ change, signal, resolve, reject });
      if (!this.isWorking) void this.work();
    });
  }

  private async work(): Promise<void> {
    this.isWorking = true;
    const next = (): Request | undefined =>
      this.waiting.diff.shift() ?? this.waiting.counts.shift();
    for (let request = next(); request; request = next()) {
      const { change, signal, resolve, reject } = request;
      if (signal.aborted) reject(signal.reason);
      else await this.comparisonOf(change).then(resolve, reject);
    }
    this.isWorking = false;
  }

  private async comparisonOf(change: Change): Promise<Comparison> {
    const [key, sizes] = [keyOf(change), sizesOf(change)];
    const known = this.kept.get(key);
    if (known) return known;
    const sides = [change.before, change.after];
    if (sides.some((entry) => entry?.kind === 'file' && entry.size > MAX_COMPARED_BYTES)) {
      return { kind: 'described', description: `Too large to show as a diff: ${sizes}` };
    }
    const [before, after] = await Promise.all([this.read(change.before), this.read(change.after)]);
    const comparison = await this.inWorker({ before, after, sizes });
    this.kept.set(key, comparison);
    return comparison;
  }

  private async read(entry: Entry | null): Promise<Uint8Array | null> {
    return entry?.kind === 'file' ? this.files.readContent(entry.hash) : null;
  }

  private inWorker(contents: Contents): Promise<Comparison> {
    if (!this.helper) {
      const worker = new Worker(new URL('./compare-worker.ts', import.meta.url), {
        type: 'module',
      });
      this.helper = { worker, compare: wrap<typeof compare>(worker) };
    }
    const { helper } = this;
    return new Promise((resolve, reject) => {
      helper.worker.onerror = () => {
        helper.worker.terminate();
        this.helper = undefined;
        reject(new Error('The code that compares files did not load. Fold it and open it again.'));
      };
      helper.compare(contents).then(resolve, reject);
    });
  }
}

function keyOf({ before, after }: Change): string {
  return [before, after].map((entry) => (entry?.kind === 'file' ? entry.hash : '')).join();
}
