import { unlessAborted } from '../../base/waiting';
import type { Question } from '../../session/events';
import type { SessionLog } from '../../session/log';

export const WROTE_INSTEAD =
  'Not answered: the user has written a message, which follows. Ask again only if that leaves it open.';

const LEFT_OPEN = '(No answer. Use your own judgement, and say what you assumed.)';

/** What the model is told. A blank answer is the user's choice not to decide. */
export function answersInWords(questions: readonly Question[], answers: readonly string[]): string {
  return questions
    .map(({ question }, index) => `Q: ${question}\nA: ${answers[index]?.trim() || LEFT_OPEN}`)
    .join('\n\n');
}

/** Holds a turn while its model waits for the user's answers. Only Stop ends the wait otherwise. */
export class Questions {
  private resolve: ((result: string) => void) | null = null;

  constructor(
    private readonly log: SessionLog,
    private readonly onWaiting: (isWaiting: boolean) => void,
  ) {}

  get isWaiting(): boolean {
    return this.resolve !== null;
  }

  /** Gives the call's result. */
  async ask(callId: string, questions: readonly Question[], signal: AbortSignal): Promise<string> {
    const { promise, resolve } = Promise.withResolvers<string>();
    this.resolve = resolve;
    try {
      await this.log.append({ type: 'question', callId, questions });
      this.onWaiting(true);
      return await unlessAborted(promise, signal);
    } finally {
      this.resolve = null;
      this.onWaiting(false);
    }
  }

  /** Does nothing unless a question is waiting. */
  settle(result: string): void {
    this.resolve?.(result);
  }
}
