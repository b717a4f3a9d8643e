import { unlessAborted, within } from '../../base/waiting';
import type { OutputListener, StreamName } from '../../runtime/port';
import { SAVE_FILES, type Printed, type Route } from '../interpreter/protocol';

/** Text of which only the start and the end are kept, so that a flood costs no memory. */
export class BoundedText {
  private head = '';
  private tail = '';
  private length = 0;

  /** @param half How many characters are kept at each end. */
  constructor(private readonly half: number) {}

  append(text: string): void {
    this.length += text.length;
    const room = this.half - this.head.length;
    this.head += text.slice(0, room);
    this.tail += text.slice(room);
    if (this.tail.length > 2 * this.half) this.tail = this.tail.slice(-this.half);
  }

  toString(): string {
    const lost = this.length - 2 * this.half;
    if (lost <= 0) return this.head + this.tail;
    const notice = `\n[… ${lost.toLocaleString('en')} characters left out …]\n`;
    return (this.head + notice + this.tail.slice(-this.half)).toWellFormed();
  }
}

/** Soon enough to look live, and seldom enough that a flood cannot keep a page from answering. */
const BATCH_MS = 30;
const BATCH_HALF = 128_000;
const MAX_SWITCHES = 20;

/** Passes text on in batches, in order. A batch that is a flood loses its middle. */
export class TextBatcher {
  private pending = new Map<StreamName, BoundedText>();
  private timer: ReturnType<typeof setTimeout> | undefined;
  private last: StreamName | undefined;
  private switches = 0;

  constructor(private readonly deliver: (stream: StreamName, text: string) => void) {}

  append(stream: StreamName, text: string): void {
    if (text === '') return;
    // Order across streams is worth an early batch, but not thousands of them.
    if (stream !== this.last && this.switches++ < MAX_SWITCHES) this.deliverPending();
    this.last = stream;
    const batch = this.pending.get(stream) ?? new BoundedText(BATCH_HALF);
    this.pending.set(stream, batch);
    batch.append(text);
    this.timer ??= setTimeout(() => this.flush(), BATCH_MS);
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.switches = 0;
    this.deliverPending();
  }

  private deliverPending(): void {
    const batches = this.pending;
    this.pending = new Map();
    for (const [stream, batch] of batches) this.deliver(stream, batch.toString());
  }
}

/** Turns each stream's bytes into text, holding back a character that is split between chunks. */
export function decoding(onText: (stream: StreamName, text: string) => void): OutputListener {
  const decoders = { stdout: new TextDecoder(), stderr: new TextDecoder() };
  return (stream, bytes) => onText(stream, decoders[stream].decode(bytes, { stream: true }));
}

/** A runtime cannot make a program wait, so what its reader has yet to take waits in memory. */
const MAX_UNREAD_BYTES = 128 * 2 ** 20;

/** How long a flush waits for a reader that is held up, or that a flood keeps busy. */
const FLUSH_MS = 1000;

/** Sends a running program's output along its route: to the screen, or back to the shell. */
export class ProgramOutput {
  private unread: Printed[] = [];
  private unreadBytes = 0;
  private hasEnded = false;
  private onChange = (): void => undefined;
  private onDrained = (): void => undefined;
  private onIdle = (): void => undefined;
  private flushed: Promise<void> | undefined;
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
    if (this.unread.length === 0) {
      this.flushed = undefined;
      this.onIdle();
    }
    while (this.unread.length === 0 && !this.hasEnded) {
      await new Promise<void>((resolve) => (this.onChange = resolve));
    }
    const taken = this.unread;
    this.unread = [];
    this.unreadBytes = 0;
    this.onDrained();
    return taken;
  }

  /** Resolves once the shell has written all that it was handed, and has saved its files. */
  async flush(): Promise<void> {
    if (this.hasEnded || (this.route.stdout && this.route.stderr)) return;
    const idle = (): Promise<void> => new Promise((resolve) => (this.onIdle = resolve));
    this.flushed ??= within(FLUSH_MS, idle(), '').catch(() => undefined);
    if (this.unread.at(-1) !== SAVE_FILES) this.unread.push(SAVE_FILES);
    this.onChange();
    await this.flushed;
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
