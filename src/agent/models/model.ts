import type { BodyOf, ToolCall, Usage } from '../../session/events';
import type { PastedImage } from '../../session/content/message';
import type { PartialReply } from '../../protocol/protocol';
import type { Lessons } from './lessons';

export type Echo = BodyOf<'reply'>['echo'];

export type Message =
  | { readonly role: 'user'; readonly text: string; readonly images?: readonly PastedImage[] }
  | {
      readonly role: 'assistant';
      readonly text: string;
      readonly calls: readonly ToolCall[];
      readonly echo?: Echo;
    }
  | {
      readonly role: 'tool';
      readonly callId: string;
      readonly text: string;
      readonly images?: readonly PastedImage[];
    };

export interface ModelRequest {
  readonly system: string;
  readonly messages: readonly Message[];
  readonly tools: readonly {
    readonly name: string;
    readonly description: string;
    readonly parameters: Record<string, unknown>;
  }[];
  readonly signal: AbortSignal;
  /**
   * Called with all of the reply so far, each time that it grows. Ids are as the model gave them.
   * A retry starts it again from nothing.
   */
  readonly onProgress: (reply: PartialReply) => void;
}

export interface ModelReply extends PartialReply {
  /** `length`: the model's output limit cut it off. */
  readonly finish: 'complete' | 'length';
  readonly echo?: Echo;
  readonly usage?: Usage;
}

/** The request does not fit the model's window. A shorter one may. */
export class ContextOverflowError extends Error {
  constructor(
    message: string,
    /** The window in tokens, if the provider's error names it. */
    readonly limit?: number,
  ) {
    super(message);
  }
}

/** Gives one reply. Rejects on a stop, or with a message that names the cause and the next step. */
export interface Model {
  (request: ModelRequest): Promise<ModelReply>;
  /** What earlier turns have learned of it. */
  readonly lessons?: Lessons;
}
