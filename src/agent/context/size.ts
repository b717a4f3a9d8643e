// Sizes in tokens, estimated: each provider has its own tokeniser, and most do not publish it.
import type { Message, ModelRequest } from '../models/model';

export const CHARACTERS_PER_TOKEN = 4;
/** A role, an id and the marks around them. */
const FRAME_TOKENS = 12;
/** About what providers charge for a downsized image. */
const IMAGE_TOKENS = 1500;

/** Outside ASCII a character is about a token. */
export function tokensInText(text: string): number {
  const wide = text.replace(/\p{ASCII}+/gu, '').length;
  return wide + Math.ceil((text.length - wide) / CHARACTERS_PER_TOKEN);
}

/** Each step sends the same messages again, and a few more. */
const counted = new WeakMap<Message, number>();

export function tokensIn(messages: readonly Message[]): number {
  let sum = 0;
  for (const message of messages) {
    let tokens = counted.get(message);
    if (tokens === undefined) counted.set(message, (tokens = tokensInMessage(message)));
    sum += tokens;
  }
  return sum;
}

function tokensInMessage(message: Message): number {
  const extras =
    message.role === 'assistant'
      ? message.calls.map((call) => FRAME_TOKENS + tokensInText(call.name + call.arguments))
      : (message.images ?? []).map(() => IMAGE_TOKENS);
  return extras.reduce((sum, tokens) => sum + tokens, FRAME_TOKENS + tokensInText(message.text));
}

/** How many characters of `text` make about `tokens`. */
export function lengthFor(tokens: number, text: string): number {
  return Math.floor((tokens * text.length) / Math.max(1, tokensInText(text)));
}

export type Prompt = Pick<ModelRequest, 'system' | 'messages' | 'tools'>;

export function tokensInPrompt({ system, messages, tools }: Prompt): number {
  const declared = tools.map(({ name, description, parameters }) => [
    name,
    description,
    parameters,
  ]);
  return tokensInText(system + JSON.stringify(declared)) + tokensIn(messages);
}
