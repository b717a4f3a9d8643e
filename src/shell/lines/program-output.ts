import type { OutputListener } from '../../runtime/port';
import type { Printed, Route } from '../interpreter/protocol';
import { unlessAborted } from '../../base/waiting';

/** A runtime cannot make a program wait, so what its reader has yet to take waits in memory. */
const MAX_UNREAD_BYTES = 128 * 2 ** 20;

/** Sends a running program's output along its route: to the screen, or back to the shell. */
export class ProgramOutput {
  private unread: Printed[] = [];
  private unreadBytes = 0;
  private hasEnded = false;
  private onChange = (): void => undefined;
  private onDrained = (): void => undefined;
  private readonly failure = new AbortController();

  /** Aborted, with the error, once output can no longer be kept. */
  readonly failed = this.failure.signal;

  constructor(
    private readonly route: Route,
    private readonly print: OutputListener,
  ) {}

  readonly write: OutputListener = (stream, bytes) => {
    const live = this.route[stream];
    if (live) {
      this.print(live, bytes);
    } else if (this.unreadBytes + bytes.length > MAX_UNREAD_BYTES) {
      const limit = `${MAX_UNREAD_BYTES / 2 ** 20} MB`;
      this.failure.abort(new Error(`Stopped when ${limit} of its output had not been read.`));
    } else if (!this.failed.aborted) {
      this.unread.push([stream, bytes]);
      this.unreadBytes += bytes.length;
      this.onChange();
    }
  };

  /** Waits for output. Nothing means that there will be no more. */
  async take(): Promise<Printed[]> {
    while (this.unread.length === 0 && !this.hasEnded) {
      await new Promise<void>((resolve) => (this.onChange = resolve));
    }
    const taken = this.unread;
    this.unread = [];
    this.unreadBytes = 0;
    this.onDrained();
    return taken;
  }

  /** Resolves once all has been taken, or nobody is left to take it. */
  async end(abandoned: AbortSignal): Promise<void> {
    this.hasEnded = true;
    this.onChange();
    if (this.unread.length === 0) return;
    const drained = new Promise<void>((resolve) => (this.onDrained = resolve));
    await unlessAborted(drained, abandoned).catch(() => undefined);
  }
}
