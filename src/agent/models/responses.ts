// OpenAI's Responses, with nothing stored at the provider: each request holds the whole history.
import type {
  ResponseCreateParamsStreaming,
  ResponseFunctionToolCall,
  ResponseInputContent,
  ResponseInputItem,
} from 'openai/resources/responses/responses';
import type { ToolCall } from '../../session/events';
import type { PastedImage } from '../../session/content/message';
import type { ModelSettings } from '../../settings/settings';
import type { Extra, Message, Model } from './model';
import { ResponsesAssembler, responsesEchoSchema } from './responses-stream';
import { streamingModel } from './streaming';
import { dataUrl, wireId, type Wire, type WireRequest } from './wire';

const CALL_ID = /^[\w-]{1,64}$/;

const RESPONSES: Wire = {
  extras: [
    ['echo', /invalid_encrypted_content|could not be (verified|decrypted)|without its required/i],
    ['encryption', /encrypted.content|"include"/i],
    ['reasoning', /reasoning/i],
  ],
  path: '/responses',
  headOf,
  encode: (messages) => ({ items: messages.flatMap(itemsOf) }),
  assembler: () => new ResponsesAssembler(),
};

export function responsesModel(settings: ModelSettings, refused?: Set<Extra>): Model {
  return streamingModel(RESPONSES, settings, refused);
}

function headOf(request: WireRequest): ResponseCreateParamsStreaming {
  const { endpoint, refused, system, tools, replyTokens } = request;
  const reasoning = {
    ...(endpoint.effort && { effort: endpoint.effort }),
    ...(!refused.has('reasoning') && { summary: 'auto' as const }),
  };
  return {
    model: endpoint.name,
    stream: true,
    store: false,
    ...(!refused.has('encryption') && { include: ['reasoning.encrypted_content'] }),
    ...(Object.keys(reasoning).length > 0 && { reasoning }),
    max_output_tokens: replyTokens,
    instructions: system,
    // Strict is the default here, and would make every optional argument a required one.
    tools: tools.map(({ name, description, parameters }) => ({
      type: 'function',
      name,
      description,
      parameters,
      strict: false,
    })),
    input: [],
  };
}

function itemsOf(message: Message): ResponseInputItem[] {
  switch (message.role) {
    case 'user':
      return [{ role: 'user', content: contentOf(message.text, message.images) }];
    case 'tool': {
      const output = contentOf(message.text, message.images);
      return [{ type: 'function_call_output', call_id: wireId(message.callId, CALL_ID), output }];
    }
    case 'assistant':
      return replyItems(message);
  }
}

/** Reasoning is taken back only in its place, before the items that it led to. */
function replyItems(reply: Extract<Message, { role: 'assistant' }>): ResponseInputItem[] {
  const calls = reply.calls.map(callItem);
  const echo = reply.echo && responsesEchoSchema.safeParse(reply.echo.data).data;
  if (!echo) return reply.text ? [{ role: 'assistant', content: reply.text }, ...calls] : calls;

  const items = echo.items.flatMap((item): ResponseInputItem[] => {
    if (item.type === 'reasoning') return [item];
    if (item.type === 'function_call') {
      const call = calls.shift();
      return call ? [{ ...call, id: item.id }] : [];
    }
    const { text, ...fields } = item;
    const content = [{ type: 'output_text' as const, text, annotations: [] }];
    return [{ ...fields, role: 'assistant', status: 'completed' as const, content }];
  });
  return [...items, ...calls];
}

function callItem({ id, ...call }: ToolCall): ResponseFunctionToolCall {
  return { type: 'function_call', call_id: wireId(id, CALL_ID), ...call };
}

function contentOf(
  text: string,
  images: readonly PastedImage[] = [],
): string | ResponseInputContent[] {
  if (images.length === 0) return text;
  const pictures = images.map(
    (image) => ({ type: 'input_image', image_url: dataUrl(image), detail: 'auto' }) as const,
  );
  return [{ type: 'input_text', text }, ...pictures];
}
