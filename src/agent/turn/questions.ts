import { unlessAborted } from '../../base/waiting';
import type { Question } from '../../session/events';
import type { SessionLog } from '../../session/log';

const WROTE_INSTEAD = '(The user has written a message instead, which follows.)';
const LEFT_OPEN = '(No answer. Use your own judgement, and say what you assumed.)';

/** One for each question, and blank where the user chose not to decide. `null`: they wrote a message. */
export type Answers = readonly string[] | null;

/** What the model is told, and the transcript shows. */
export function answersInWords(questions: readonly Question[], answers: Answers): string {
  const answerTo = (index: number): string =>
    answers ? answers[index]?.trim() || LEFT_OPEN : WROTE_INSTEAD;
  return questions
    .map(({ question }, index) => `Q: ${question}\nA: ${answerTo(index)}`)
    .join('\n\n');
}

/** Holds a turn while its model waits for the user's answers. Only Stop ends the wait otherwise. */
export class Questions {
  private resolve: ((answers: Answers) => void) | null = null;

  constructor(
    private readonly log: SessionLog,
    private readonly onWaiting: (isWaiting: boolean) => void,
  ) {}

  get isWaiting(): boolean {
    return this.resolve !== null;
  }

  async ask(callId: string, questions: readonly Question[], signal: AbortSignal): Promise<Answers> {
    const { promise, resolve } = Promise.withResolvers<Answers>();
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
  settle(answers: Answers): void {
    this.resolve?.(answers);
  }
}
