import {
  NO_GIT_SETTINGS,
  type GitQuestion,
  type GitSettings,
  type GitUser,
} from '../../git/remote/user';
import type { Notices } from '../notices';

interface Asked {
  readonly question: GitQuestion;
  readonly close: () => void;
}

/** Puts git's questions to the page, one at a time. No token passes from here into a log. */
export class GitCredentials implements GitUser {
  private current = NO_GIT_SETTINGS;
  private waiting: readonly Asked[] = [];

  constructor(private readonly notices: Pick<Notices, 'state'>) {}

  settings(): GitSettings {
    return this.current;
  }

  configure(settings: GitSettings): void {
    this.current = settings;
  }

  async ask(question: GitQuestion, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    await new Promise<void>((resolve) => {
      const close = (): void => {
        signal.removeEventListener('abort', close);
        this.show(this.waiting.filter((other) => other.close !== close));
        resolve();
      };
      signal.addEventListener('abort', close);
      this.show([...this.waiting, { question, close }]);
    });
    signal.throwIfAborted();
  }

  closeQuestion(): void {
    this.waiting[0]?.close();
  }

  offerPullRequest(url: string): void {
    this.notices.state({ pullRequest: { url } });
  }

  private show(waiting: readonly Asked[]): void {
    this.waiting = waiting;
    this.notices.state({ gitQuestion: waiting[0]?.question ?? null });
  }
}
