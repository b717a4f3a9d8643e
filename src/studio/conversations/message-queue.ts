import type { OutgoingMessage, QueuedMessage } from '../../session/content/message';

/** A conversation's messages that wait for its turn to end. */
export class MessageQueue {
  private isHeld = false;
  private messages: readonly QueuedMessage[] = [];

  constructor(
    private readonly send: (message: OutgoingMessage) => Promise<void>,
    private readonly onChange: (messages: readonly QueuedMessage[]) => void,
  ) {}

  get isEmpty(): boolean {
    return this.messages.length === 0;
  }

  /** For when a turn does not end well: what was typed meanwhile may no longer apply. */
  hold(): void {
    this.isHeld = true;
  }

  release(): void {
    this.isHeld = false;
  }

  add(message: OutgoingMessage): void {
    // A hold is about what was typed before it.
    if (this.isEmpty) this.release();
    this.set([...this.messages, { id: crypto.randomUUID(), message }]);
  }

  /** `null` if it has been sent by now. */
  take(id: string): OutgoingMessage | null {
    const taken = this.messages.find((queued) => queued.id === id);
    this.set(this.messages.filter((queued) => queued !== taken));
    return taken?.message ?? null;
  }

  /** Sends the oldest, unless the queue is held. One that is not taken goes back. */
  async advance(): Promise<void> {
    const [next, ...rest] = this.messages;
    if (!next || this.isHeld) return;
    this.set(rest);
    await this.send(next.message).catch((error: unknown) => {
      this.hold();
      this.set([next, ...this.messages]);
      throw error;
    });
  }

  private set(messages: readonly QueuedMessage[]): void {
    this.messages = messages;
    this.onChange(messages);
  }
}
