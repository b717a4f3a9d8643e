// Chat Completions: the format that most providers speak, each with its own accent.
import type {
  ChatCompletionCreateParamsStreaming,
  ChatCompletionMessageParam,
} from 'openai/resources/chat/completions';
import type { PastedImage } from '../../session/content/message';
import type { Provider } from '../../settings/providers';
import type { ModelSettings } from '../../settings/settings';
import { ChatAssembler, chatEchoSchema } from './chat-stream';
import type { Extra, Message, Model } from './model';
import { streamingModel } from './streaming';
import { dataUrl, wireId, type Wire, type WireRequest } from './wire';

interface Accent {
  /** The call ids that it takes. */
  readonly ids?: RegExp;
  /** What it demands on a reply that another model wrote, and on that reply's first call. */
  readonly foreignReply?: object;
  readonly foreignCall?: object;
}

const ACCENTS: Partial<Record<Provider, Accent>> = {
  openai: { ids: /^.{1,40}$/ },
  openrouter: { ids: /^[\w-]+$/ },
  mistral: { ids: /^[a-z\d]{9}$/i },
  deepseek: { foreignReply: { reasoning_content: '' } },
  gemini: {
    foreignCall: {
      extra_content: { google: { thought_signature: 'skip_thought_signature_validator' } },
    },
  },
};

/** Mistral's models bring its demands to any server, in their chat templates. */
const MISTRAL_MODEL = /(mi|mini|magi|dev|code)stral|[mp]ixtral/i;

const CHAT: Wire = {
  extras: [
    ['usage', /stream_options|include_usage/],
    ['cache', /cache_control/],
    ['echo', /signature|reasoning_(content|details).*(unsupported|not permitted)/i],
  ],
  path: '/chat/completions',
  headOf,
  encode(messages, { endpoint: { name, provider } }) {
    const accent = ACCENTS[MISTRAL_MODEL.test(name) ? 'mistral' : provider] ?? {};
    const joined = withUserMessagesJoined(withImagesAfterResults(messages));
    return { items: joined.map((message) => toWire(message, accent)) };
  },
  assembler: () => new ChatAssembler(),
};

export function chatModel(settings: ModelSettings, refused?: Set<Extra>): Model {
  return streamingModel(CHAT, settings, refused);
}

function headOf(request: WireRequest): ChatCompletionCreateParamsStreaming {
  const { endpoint, refused, system, tools, replyTokens } = request;
  const { provider, name, effort } = endpoint;
  // Other models cache a repeated prefix unasked.
  const asksToCache = provider === 'openrouter' && /claude/i.test(name) && !refused.has('cache');
  // Mistral counts unasked, and refuses fields that it does not know.
  const asksForUsage = provider !== 'mistral' && !refused.has('usage');
  const functions = tools.map(({ name, description, parameters }) => ({
    type: 'function' as const,
    function: { name, description, parameters },
  }));
  return {
    model: name,
    stream: true,
    reasoning_effort: effort,
    [provider === 'groq' ? 'max_completion_tokens' : 'max_tokens']: replyTokens,
    ...(asksForUsage && { stream_options: { include_usage: true } }),
    ...(asksToCache && { cache_control: { type: 'ephemeral' } }),
    // An empty list is an error at OpenAI.
    ...(functions.length > 0 && { tools: functions }),
    messages: [{ role: 'system', content: system }],
  };
}

/**
 * A tool's message holds only text, so its images follow the reply's last result as the user's.
 * Mistral refuses a user's message straight after a tool's, so an assistant's goes between them.
 */
function withImagesAfterResults(messages: readonly Message[]): Message[] {
  const held: PastedImage[] = [];
  return messages.flatMap((message, index): Message[] => {
    if (message.role !== 'tool') return [message];
    held.push(...(message.images ?? []));
    const next = messages[index + 1]?.role;
    if (next === 'tool' || (held.length === 0 && next !== 'user')) return [message];
    const bridge: Message = { role: 'assistant', text: '(A message has come in.)', calls: [] };
    if (held.length === 0) return [message, bridge];
    const text = 'The images from those tool results:';
    return [message, bridge, { role: 'user', text, images: held.splice(0) }];
  });
}

/** Many chat templates, Mistral's among them, refuse two user messages in a row. */
function withUserMessagesJoined(messages: readonly Message[]): Message[] {
  const joined: Message[] = [];
  for (const message of messages) {
    const last = joined.at(-1);
    if (message.role === 'user' && last?.role === 'user') {
      const text = [last.text, message.text].filter(Boolean).join('\n\n');
      const images = [...(last.images ?? []), ...(message.images ?? [])];
      joined[joined.length - 1] = { role: 'user', text, images };
    } else joined.push(message);
  }
  return joined;
}

function toWire(message: Message, accent: Accent): ChatCompletionMessageParam {
  const idOf = (id: string): string => (accent.ids ? wireId(id, accent.ids) : id);
  switch (message.role) {
    case 'user': {
      const { text, images = [] } = message;
      if (images.length === 0) return { role: 'user', content: text };
      const pictures = images.map(
        (image) => ({ type: 'image_url', image_url: { url: dataUrl(image) } }) as const,
      );
      return { role: 'user', content: text ? [{ type: 'text', text }, ...pictures] : pictures };
    }
    case 'tool':
      return { role: 'tool', tool_call_id: idOf(message.callId), content: message.text };
    case 'assistant': {
      const echo = message.echo && chatEchoSchema.safeParse(message.echo.data).data;
      const fields = { ...accent.foreignReply, ...echo?.message };
      if (message.calls.length === 0)
        return { ...fields, role: 'assistant', content: message.text };
      return {
        ...fields,
        role: 'assistant',
        content: message.text || null,
        tool_calls: message.calls.map(({ id, ...call }, index) => ({
          ...(index === 0 && accent.foreignCall),
          ...echo?.calls[index],
          id: idOf(id),
          type: 'function',
          function: call,
        })),
      };
    }
  }
}
