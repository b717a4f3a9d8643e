// Reading and writing text a line at a time, without a wait for each.
import { CHUNK_BYTES, type Descriptor } from '../kernel/descriptors';
import type { Process } from '../kernel/process';

/** Collects what is printed. Flush it before waiting for input, so that a pipeline streams. */
export class Output {
  private text = '';

  constructor(
    private readonly process: Process,
    readonly descriptor: Descriptor = process.stdout,
  ) {}

  /** Gives a promise only when there is something to wait for. */
  write(text: string): Promise<void> | undefined {
    this.text += text;
    return this.text.length < CHUNK_BYTES ? undefined : this.flush();
  }

  async flush(): Promise<void> {
    const { text } = this;
    this.text = '';
    await this.process.print(text, this.descriptor);
  }
}

/** Each line with its ending, which the last may lack. */
export function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** Cuts a stream of text into records. */
export class Records {
  private text = '';
  private at = 0;
  private hasEnded = false;

  constructor(
    private readonly pieces: AsyncIterator<string, void>,
    private readonly beforeWaiting: () => Promise<void>,
  ) {}

  async isAtEnd(): Promise<boolean> {
    return this.at === this.text.length && !(await this.fill());
  }

  /** @param separator Text, or a global pattern that matches no empty text. */
  async next(separator: string | RegExp): Promise<{ text: string; ending: string } | null> {
    for (;;) {
      const [start, ending] = this.find(separator);
      // A pattern may match more once more has come.
      const isSure = typeof separator === 'string' || start + ending.length < this.text.length;
      if (start >= 0 && (isSure || this.hasEnded)) return this.take(start, ending);
      if (this.hasEnded) return this.at < this.text.length ? this.take(this.text.length, '') : null;
      await this.fill();
    }
  }

  private find(separator: string | RegExp): [start: number, ending: string] {
    if (typeof separator === 'string') return [this.text.indexOf(separator, this.at), separator];
    separator.lastIndex = this.at;
    const match = separator.exec(this.text);
    return [match?.index ?? -1, match?.[0] ?? ''];
  }

  private take(end: number, ending: string): { text: string; ending: string } {
    const text = this.text.slice(this.at, end);
    this.at = end + ending.length;
    return { text, ending };
  }

  private async fill(): Promise<boolean> {
    if (this.hasEnded) return false;
    await this.beforeWaiting();
    const { done, value } = await this.pieces.next();
    this.hasEnded = done === true;
    this.text = this.text.slice(this.at) + (done ? '' : value);
    this.at = 0;
    return !done;
  }
}
