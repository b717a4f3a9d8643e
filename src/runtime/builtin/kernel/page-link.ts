import type { KernelEvent } from '../page/messages';

/** The kernel's line to the page. */
export class PageLink {
  private readonly questions = new Map<number, (answer: unknown) => void>();
  private lastQuestion = 0;

  constructor(private readonly port: MessagePort) {}

  tell(event: KernelEvent): void {
    this.port.postMessage(event);
  }

  ask(event: (question: number) => KernelEvent): Promise<unknown> {
    return new Promise((resolve) => {
      this.questions.set(++this.lastQuestion, resolve);
      this.tell(event(this.lastQuestion));
    });
  }

  answer(question: number, answer: unknown): void {
    this.questions.get(question)?.(answer);
    this.questions.delete(question);
  }
}
