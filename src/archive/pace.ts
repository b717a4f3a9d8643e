/** After this long the work pauses, so that a cancellation can arrive. */
const SLICE_MS = 100;

export interface Progress {
  readonly signal?: AbortSignal;
  readonly onProgress?: (done: number, total: number) => void;
}

/** Cuts long work into slices, between which it reports its progress and can be cancelled. */
export class Pace {
  private pausedAt = performance.now();

  constructor(private readonly progress: Progress) {}

  async at(done: number, total: number): Promise<void> {
    if (performance.now() - this.pausedAt > SLICE_MS) {
      this.progress.onProgress?.(done, total);
      await new Promise((resolve) => setTimeout(resolve));
      this.pausedAt = performance.now();
    }
    this.progress.signal?.throwIfAborted();
  }
}
