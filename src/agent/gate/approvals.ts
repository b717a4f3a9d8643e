import type { ChangeSet } from '../../fs/change-set';
import type { Bytes, Hash } from '../../base/hash';
import { Queue } from '../../base/queue';
import type { Answer, ApprovalRequest } from '../../protocol/protocol';

interface Waiting {
  readonly id: string;
  readonly contents?: ChangeSet['contents'];
  readonly resolve: (answer: Answer) => void;
}

/** Holds the one question that the page may answer. */
export class Approvals {
  private waiting: Waiting | null = null;
  /** A job can run into a rule while another call's card is open. */
  private readonly cards = new Queue();

  constructor(private readonly show: (request: ApprovalRequest | null) => void) {}

  ask(
    request: ApprovalRequest,
    contents: ChangeSet['contents'] | undefined,
    signal: AbortSignal,
  ): Promise<Answer> {
    return this.cards.run(() => this.showAndWait(request, contents, signal));
  }

  private async showAndWait(
    request: ApprovalRequest,
    contents: ChangeSet['contents'] | undefined,
    signal: AbortSignal,
  ): Promise<Answer> {
    signal.throwIfAborted();
    const { promise, resolve, reject } = Promise.withResolvers<Answer>();
    const withdraw = (): void => reject(signal.reason);
    signal.addEventListener('abort', withdraw);
    this.waiting = { id: request.id, contents, resolve };
    this.show(request);
    try {
      return await promise;
    } finally {
      signal.removeEventListener('abort', withdraw);
      this.waiting = null;
      this.show(null);
    }
  }

  /** An answer to any but the card now shown, such as a second click, does nothing. */
  answer(requestId: string, answer: Answer): void {
    if (this.waiting?.id === requestId) this.waiting.resolve(answer);
  }

  /** Content that the card shows and the project does not hold yet. */
  content(hash: Hash): Bytes | undefined {
    return this.waiting?.contents?.get(hash);
  }
}
