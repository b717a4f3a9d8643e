import type { BodyOf, ToolCall, Usage } from '../../session/events';
import type { PastedImage } from '../../session/content/message';
import type { PartialReply } from '../../protocol/protocol';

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

export interface OfferedTool {
  readonly name: string;
  readonly description: string;
  /** JSON Schema. */
  readonly parameters: Record<string, unknown>;
}

export interface ModelRequest {
  readonly system: string;
  readonly messages: readonly Message[];
  readonly tools: readonly OfferedTool[];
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

/** In characters, with its reasoning and its calls. */
export function lengthOf({ text, reasoning, calls }: PartialReply): number {
  return calls.reduce((sum, call) => sum + call.arguments.length, text.length + reasoning.length);
}

/** The request does not fit the model's window. A shorter one may. */
export class ContextOverflowError extends Error {
  constructor(
    message: string,
    /** The window in tokens, if the provider's error names it. */
    readonly limit?: number,
    /** What it does not fit, in words. */
    readonly bound = "the model's context window",
  ) {
    super(message);
  }
}

/** Parts of a request that some endpoints refuse, and that a conversation can do without. */
export type Extra = 'images' | 'echo' | 'usage' | 'cache' | 'reasoning' | 'encryption';

/** What refusals have shown of one model. */
export interface ModelLimits {
  readonly refused: Set<Extra>;
  /** In tokens: its window, and the most that history can take of that. */
  window?: { readonly limit: number; readonly room: number };
}

/** Gives one reply. Rejects on a stop, or with a message that names the cause and the next step. */
export interface Model {
  (request: ModelRequest): Promise<ModelReply>;
  /** What earlier turns have learned of it. */
  readonly limits?: ModelLimits;
  /** Its window in tokens, where the server must be asked for that. */
  readonly servedWindow?: (signal: AbortSignal) => Promise<number>;
}
