import type { OutputListener, StreamName } from '../../runtime/port';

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
