import { z } from 'zod';
import { timestamp } from '../../base/clock';
import {
  imageSchema,
  type OutgoingMessage,
  type QueuedMessage,
} from '../../session/content/message';
import type { ConversationKey } from '../../session/log';
import type { Database } from '../../store/database';

/** A stored format: add to it, never change it. */
const queuedSchema = z.object({
  id: z.string(),
  message: z.object({
    text: z.string(),
    options: z.object({ plan: z.boolean(), dryRun: z.boolean() }),
    images: z.array(imageSchema),
  }),
});

/** Where a conversation's waiting messages outlast the page. */
export interface QueueStore {
  /** Those that an earlier visit left, the oldest first. */
  readonly left: readonly QueuedMessage[];
  add(queued: QueuedMessage): Promise<void>;
  remove(id: string): Promise<void>;
}

export async function openQueueStore(
  database: Database,
  { projectId, id }: ConversationKey,
): Promise<QueueStore> {
  const prefix = `queue/${projectId}/${id}/`;
  const stored = await database.list(prefix);
  return {
    left: stored.flatMap((record) => queuedSchema.safeParse(record).data ?? []),
    add: (queued) => database.put([[prefix + queued.id, queued]]),
    remove: (queuedId) => database.put([], [prefix + queuedId]),
  };
}

/** A conversation's messages that wait for its turn's next step, or its end. Each is stored until it is in the log. */
export class MessageQueue {
  /** Nothing that an earlier visit left starts by itself. */
  private isHeld = true;
  private messages: readonly QueuedMessage[] = [];

  constructor(
    private readonly store: QueueStore,
    private readonly send: (message: OutgoingMessage) => Promise<void>,
    private readonly onChange: (messages: readonly QueuedMessage[]) => void,
  ) {
    if (store.left.length > 0) this.set(store.left);
  }

  get isEmpty(): boolean {
    return this.messages.length === 0;
  }

  get hasSteering(): boolean {
    return this.messages.some(({ steers }) => steers);
  }

  /** For when a turn does not end well: what was typed meanwhile may no longer apply. */
  hold(): void {
    this.isHeld = true;
    if (this.hasSteering) this.set(this.messages.map(({ id, message }) => ({ id, message })));
  }

  release(): void {
    this.isHeld = false;
  }

  /** Rejects, and leaves the message with the caller, if it cannot be stored. */
  async add(message: OutgoingMessage, steers = false): Promise<void> {
    // A hold is about what was typed before it.
    if (this.isEmpty) this.release();
    const queued = { id: String(timestamp()), message };
    // It waits in line at once, or the turn could end without seeing it.
    const place = steers ? this.messages.filter((each) => each.steers).length : Infinity;
    this.set(this.messages.toSpliced(place, 0, { ...queued, steers }));
    await this.store.add(queued).catch((error: unknown) => {
      if (this.drop(queued)) throw error;
    });
  }

  /** `null` if it has been sent by now. */
  async take(id: string): Promise<OutgoingMessage | null> {
    const queued = this.messages.find((each) => each.id === id);
    if (!queued) return null;
    await this.handOver(queued, () => this.store.remove(id));
    return queued.message;
  }

  async steer(deliver: (message: OutgoingMessage) => Promise<unknown>): Promise<void> {
    const [next] = this.messages;
    if (!next?.steers) return;
    await this.handOver(next, () => deliver(next.message));
    await this.store.remove(next.id);
    await this.steer(deliver);
  }

  /** Sends the oldest, unless the queue is held. */
  async advance(): Promise<void> {
    const [next] = this.messages;
    if (!next || this.isHeld) return;
    await this.handOver(next, () => this.send(next.message));
    await this.store.remove(next.id);
  }

  /** Takes a message out of line for `work`. If that fails, it goes back and the queue is held. */
  private async handOver(queued: QueuedMessage, work: () => Promise<unknown>): Promise<void> {
    const place = this.messages.indexOf(queued);
    this.drop(queued);
    await work().catch((error: unknown) => {
      this.set(this.messages.toSpliced(place, 0, queued));
      this.hold();
      throw error;
    });
  }

  /** Whether it was still in line. */
  private drop({ id }: QueuedMessage): boolean {
    const wasWaiting = this.messages.some((each) => each.id === id);
    this.set(this.messages.filter((each) => each.id !== id));
    return wasWaiting;
  }

  private set(messages: readonly QueuedMessage[]): void {
    this.messages = messages;
    this.onChange(messages);
  }
}
