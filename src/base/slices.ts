/** Short enough that neither a stop nor a question from the editor waits noticeably. */
const SLICE_MS = 100;

/** Cuts long work into slices, between which its worker takes messages. */
export class Slices {
  private end = performance.now() + SLICE_MS;

  get isSpent(): boolean {
    return performance.now() > this.end;
  }

  async next(): Promise<void> {
    await new Promise((resolve) => setTimeout(resolve));
    this.end = performance.now() + SLICE_MS;
  }
}
