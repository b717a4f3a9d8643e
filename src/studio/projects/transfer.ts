import type { Progress } from '../../archive/pace';
import type { Notices } from '../notices';

/** The import, or the export, that is under way: its progress on the page, and its cancellation. */
export class Transfer {
  private running: AbortController | null = null;

  constructor(
    private readonly notices: Notices,
    private readonly field: 'importing' | 'exporting',
  ) {}

  /** Gives `null` if it was cancelled. */
  async run<Result>(
    work: (progress: Required<Progress>) => Promise<Result>,
  ): Promise<Result | null> {
    const { signal } = (this.running = new AbortController());
    const onProgress = (done: number, total: number): void =>
      this.notices.state({ [this.field]: { done, total } });
    try {
      onProgress(0, 0);
      return await work({ signal, onProgress });
    } catch (error) {
      if (error === signal.reason) return null;
      throw error;
    } finally {
      this.notices.state({ [this.field]: null });
    }
  }

  cancel(): void {
    this.running?.abort();
  }
}
