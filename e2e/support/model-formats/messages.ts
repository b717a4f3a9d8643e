import { callFault, pieces, sign, textOf, type Format } from './format';

/** Thinking is bound to the model, and to all that came before it. */
const signThinking = ({ model, system, tools, messages }, position: number, thinking: string) =>
  sign(model, textOf(system), tools, messages.slice(0, position), thinking);

const ofType = (message, wanted: string) =>
  (message?.content ?? []).filter(({ type }) => type === wanted);

function blockFault(block, body, position: number) {
  if (block.type === 'text' && !block.text.trim()) return 'text blocks must not be blank';
  if (block.type === 'thinking' && block.signature !== signThinking(body, position, block.thinking))
    return `messages.${position}: Invalid signature in thinking block`;
  if (block.type === 'tool_result') return block.content.map(blockFault).find(Boolean);
  if (block.type !== 'tool_use') return;
  if (!/^[\w-]+$/.test(block.id)) return 'an invalid tool_use id';
  if (block.input?.constructor !== Object) return 'tool_use input must be an object';
  return callFault(block.name, '{}');
}

export const messages: Format = {
  keyIn: (headers) => String(headers['x-api-key'] ?? ''),

  faultIn(body, { headers }) {
    if (!headers['anthropic-version']) return 'the anthropic-version header is required';
    if (headers.origin && !headers['anthropic-dangerous-direct-browser-access']) {
      return 'CORS requests must set anthropic-dangerous-direct-browser-access';
    }
    if (!Number.isInteger(body.max_tokens)) return 'a limit on the reply is required';
    const { effort = 'high' } = body.output_config ?? {};
    if (!['low', 'medium', 'high', 'xhigh', 'max'].includes(effort)) return 'an unknown effort';
    if (body.tools?.some((tool) => !tool.input_schema)) return 'a tool needs an input_schema';
    if (body.messages.length % 2 === 0) return 'the last message must be from the user';
    const ids = body.messages.flatMap((each) => ofType(each, 'tool_use').map(({ id }) => id));
    if (new Set(ids).size < ids.length) return 'tool_use ids must be unique';

    for (const [position, message] of body.messages.entries()) {
      const { role, content } = message;
      if (role !== (position % 2 ? 'assistant' : 'user')) return 'roles must alternate';
      if (content.length === 0) return `an empty ${role} message`;
      if (content.at(-1).type === 'thinking') return 'a message cannot end in that block';
      const asked = ofType(body.messages[position - 1], 'tool_use').map(({ id }) => id);
      const first = content.slice(0, asked.length).map(({ tool_use_id }) => tool_use_id);
      if (String(asked) !== String(first) || ofType(message, 'tool_result').length > asked.length) {
        return 'each tool_use needs its tool_result at the start of the next message';
      }
      const fault = content.map((block) => blockFault(block, body, position)).find(Boolean);
      if (fault) return fault;
    }
  },

  overflow: (tokens, limit) => ({
    type: 'error',
    error: {
      type: 'invalid_request_error',
      message: `prompt is too long: ${tokens} tokens > ${limit} maximum`,
    },
  }),

  events({ text, reasoning, calls, isCutOff, usage }, body) {
    const signature = signThinking(body, body.messages.length, reasoning);
    const blocks = [
      reasoning && {
        start: { type: 'thinking', thinking: '', signature: '' },
        deltas: [
          ...pieces(reasoning).map((thinking) => ({ type: 'thinking_delta', thinking })),
          { type: 'signature_delta', signature },
        ],
      },
      text && {
        start: { type: 'text', text: '' },
        deltas: pieces(text).map((piece) => ({ type: 'text_delta', text: piece })),
      },
      ...calls.map(({ id, name, json }) => ({
        start: { type: 'tool_use', id, name, input: {} },
        deltas: pieces(json).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
      })),
    ].filter((block) => block !== '');
    // Nothing is cached without a marker.
    const cached = body.cache_control ? usage.cached : 0;
    const counts = { input_tokens: usage.input - cached, cache_read_input_tokens: cached };
    const reason = calls.length > 0 ? 'tool_use' : 'end_turn';
    return {
      content: [
        { type: 'message_start', message: { usage: { ...counts, output_tokens: 1 } } },
        { type: 'ping' },
        ...blocks.flatMap(({ start, deltas }, index) => [
          { type: 'content_block_start', index, content_block: start },
          ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
          { type: 'content_block_stop', index },
        ]),
      ],
      ending: [
        {
          type: 'message_delta',
          delta: { stop_reason: isCutOff ? 'max_tokens' : reason },
          usage: { output_tokens: usage.output },
        },
        { type: 'message_stop' },
      ],
    };
  },

  results: (body) =>
    body.messages
      .flatMap((each) => ofType(each, 'tool_result'))
      .map((each) => textOf(each.content)),
};
