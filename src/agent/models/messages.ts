// Anthropic's Messages. The OpenAI SDK carries it too, since its events are plain server-sent ones.
import CRC32 from 'crc-32';
import type { ToolCall } from '../../session/events';
import type { PastedImage } from '../../session/content/message';
import type { ModelSettings } from '../../settings/settings';
import { parseArguments } from '../pipeline/arguments';
import { MessagesAssembler, messagesEchoSchema } from './messages-stream';
import type { Extra, Message, Model } from './model';
import { streamingModel } from './streaming';
import { wireId, type Wire, type WireRequest } from './wire';

const CALL_ID = /^[\w-]+$/;
const CACHE_MARKER = { cache_control: { type: 'ephemeral' } };

interface WireMessage {
  readonly role: 'user' | 'assistant';
  readonly content: object[];
}

const MESSAGES: Wire = {
  extras: [
    ['echo', /signature|thinking.{0,40}cannot be modified/i],
    ['reasoning', /thinking|adaptive/i],
    ['cache', /cache_control/],
  ],
  path: '/messages',
  headOf,
  encode,
  assembler: (prefix) => new MessagesAssembler(prefix),
};

export function messagesModel(settings: ModelSettings, refused?: Set<Extra>): Model {
  return streamingModel(MESSAGES, settings, refused);
}

function headOf(request: WireRequest): object {
  const { endpoint, refused, system, tools, replyTokens } = request;
  // One marker keeps tools and system prompt for other conversations. The request's own stands
  // for the end of the history, so no earlier byte changes as that grows.
  const marker = !refused.has('cache') && CACHE_MARKER;
  return {
    model: endpoint.name,
    stream: true,
    max_tokens: replyTokens,
    ...reasoningOf(request),
    ...marker,
    ...(tools.length > 0 && { tools: tools.map(toolOf) }),
    system: [{ type: 'text', text: system, ...marker }],
    messages: [],
  };
}

/** This format's lowest effort is `low`, and none at all is said by switching thinking off. */
function reasoningOf({ endpoint: { effort }, refused }: WireRequest): object {
  const thinking =
    effort === 'none' ? { type: 'disabled' } : { type: 'adaptive', display: 'summarized' };
  const level = effort === 'minimal' ? 'low' : effort;
  return {
    ...(!refused.has('reasoning') && { thinking }),
    ...(level && level !== 'none' && { output_config: { effort: level } }),
  };
}

function toolOf({ name, description, parameters }: WireRequest['tools'][number]): object {
  return { name, description, input_schema: parameters };
}

/**
 * A thinking block is signed with all that came before it, and is refused once any of that has
 * changed, as by compaction or Plan mode. `prefix` is a running checksum, which each echo records.
 */
function encode(
  history: readonly Message[],
  { system, tools }: WireRequest,
  prefix = CRC32.str(JSON.stringify([system, tools.map(toolOf)])),
): { items: WireMessage[]; checksum: number } {
  const messages: WireMessage[] = [];
  for (const message of history) {
    const role = message.role === 'assistant' ? 'assistant' : 'user';
    const content = blocksOf(message, prefix);
    prefix = CRC32.str(JSON.stringify(content), prefix);
    const last = messages.at(-1);
    if (last?.role === role) last.content.push(...content);
    else if (content.length > 0) messages.push({ role, content });
  }
  return { items: messages, checksum: prefix };
}

function blocksOf(message: Message, prefix: number): object[] {
  switch (message.role) {
    case 'user':
      return contentOf(message.text, message.images);
    case 'tool': {
      const content = contentOf(message.text, message.images);
      return [{ type: 'tool_result', tool_use_id: wireId(message.callId, CALL_ID), content }];
    }
    case 'assistant': {
      const calls = message.calls.map(toolUseOf);
      const echo = message.echo && messagesEchoSchema.safeParse(message.echo.data).data;
      if (echo?.prefix !== prefix) return [...contentOf(message.text), ...calls];
      const blocks = echo.blocks.flatMap((block): object[] => {
        if (block.type === 'tool_use') return calls.splice(0, 1);
        return block.type === 'text' ? contentOf(block.text) : [block];
      });
      return [...blocks, ...calls];
    }
  }
}

function toolUseOf({ id, name, arguments: json }: ToolCall): object {
  return { type: 'tool_use', id: wireId(id, CALL_ID), name, input: parseArguments(json) };
}

/** A text block that is blank is refused. */
function contentOf(text: string, images: readonly PastedImage[] = []): object[] {
  const pictures = images.map(({ mediaType, data }) => ({
    type: 'image',
    source: { type: 'base64', media_type: mediaType, data },
  }));
  return text.trim() ? [...pictures, { type: 'text', text }] : pictures;
}
