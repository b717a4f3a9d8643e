import { onAbort } from '../../base/waiting';
import type { Bytes, Hash } from '../../base/hash';
import { Queue } from '../../base/queue';
import type { ChangeSet } from '../../fs/change-set';
import type { Answer, ApprovalRequest } from '../../protocol/protocol';

export interface Card {
  readonly request: ApprovalRequest;
  /** What its diff shows that the project does not hold yet. */
  readonly contents?: ChangeSet['contents'];
}

/** Holds the one question that the page may answer. */
export class Approvals {
  /** Those that are shown or wait to be, by their requests' ids. */
  private readonly cards = new Map<string, Card>();
  private shown: { readonly id: string; readonly resolve: (answer: Answer) => void } | null = null;
  /** A job can run into a rule while another call's card is open. */
  private readonly turns = new Queue();

  constructor(private readonly show: (request: ApprovalRequest | null) => void) {}

  ask(card: Card, signal: AbortSignal): Promise<Answer> {
    const { id } = card.request;
    this.cards.set(id, card);
    return this.turns.run(() => this.showAndWait(id, signal)).finally(() => this.cards.delete(id));
  }

  /** Does nothing once the card has been answered. */
  update(card: Card): void {
    const { id } = card.request;
    if (this.cards.has(id)) this.cards.set(id, card);
    if (this.shown?.id === id) this.show(card.request);
  }

  /** An answer to any but the card now shown, such as a second click, does nothing. */
  answer(requestId: string, answer: Answer): void {
    if (this.shown?.id !== requestId) return;
    const isEarly = this.cards.get(requestId)?.request.rehearsal?.exitCode === null;
    this.shown.resolve(answer.allowed && isEarly ? { ...answer, isEarly } : answer);
  }

  content(hash: Hash): Bytes | undefined {
    return this.cards.get(this.shown?.id ?? '')?.contents?.get(hash);
  }

  private async showAndWait(id: string, signal: AbortSignal): Promise<Answer> {
    signal.throwIfAborted();
    const { promise, resolve, reject } = Promise.withResolvers<Answer>();
    const forget = onAbort(signal, () => reject(signal.reason));
    this.shown = { id, resolve };
    this.show(this.cards.get(id)?.request ?? null);
    try {
      return await promise;
    } finally {
      forget();
      this.shown = null;
      this.show(null);
    }
  }
}
