// One request as several dry runs side by side. Each attempt is a conversation of its own.
import type { Amendment } from '../fs/amend';
import type { PastedImage } from '../session/content/message';
import type { EventOf, Usage } from '../session/events';

export const MIN_ATTEMPTS = 2;
export const MAX_ATTEMPTS = 4;

export interface AttemptSummary {
  readonly conversationId: string;
  readonly model: string;
  /** `ended`: with nothing to land. `gone`: its conversation was deleted. */
  readonly state: 'running' | 'asking' | 'open' | 'landed' | 'ended' | 'gone';
  /** Its last words, or why it ended early. */
  readonly answer: string;
  readonly verification?: EventOf<'verification'>;
  readonly proposal?: EventOf<'proposal'>;
  readonly usage?: Usage;
}

/** An `eventId` is that of an `attempts` event of the conversation that is shown. */
export interface AttemptCommands {
  /** Starts one attempt for each name, which is a model of the endpoint in Settings. */
  sendAttempts(
    text: string,
    models: readonly string[],
    images?: readonly PastedImage[],
  ): Promise<void>;
  describeAttempts(eventId: string): Promise<readonly AttemptSummary[]>;
  stopAttempts(eventId: string): Promise<void>;
  /** Has the preview show an attempt's files and servers. `null` goes back to the project's. */
  previewAttempt(conversationId: string | null): Promise<void>;
  landAttempt(conversationId: string, amendments?: readonly Amendment[]): Promise<void>;
}
