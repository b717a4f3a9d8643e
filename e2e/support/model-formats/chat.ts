import { bearerKey, callFault, pieces, sign, type Format } from './format';

const signed = (thought_signature: string) => ({ google: { thought_signature } });

/** As OpenRouter streams Claude's thinking: the text in pieces, then the signature of the whole. */
function detailDeltas(reasoning: string, model: string) {
  const detail = (fields: object) => [{ type: 'reasoning.text', index: 0, ...fields }];
  return [
    ...pieces(reasoning).map((text) => ({ reasoning: text, reasoning_details: detail({ text }) })),
    { reasoning_details: detail({ signature: sign(model, reasoning) }) },
  ];
}

function accentFault(message, { model }, accent: string) {
  if (message.reasoning_details?.some(({ text, signature }) => signature !== sign(model, text))) {
    return 'Invalid `signature` in `thinking` block';
  }
  const [first] = message.tool_calls ?? [];
  if (!first) return;
  if (
    accent.startsWith('mistral') &&
    message.tool_calls.some(({ id }) => !/^[a-z\d]{9}$/i.test(id))
  ) {
    return 'a tool call id must be nine letters and digits';
  }
  if (accent === 'deepseek' && typeof message.reasoning_content !== 'string') {
    return 'reasoning_content must be passed back';
  }
  const signatures = [sign(model, first.id), 'skip_thought_signature_validator'];
  if (accent === 'gemini' && !signatures.includes(first.extra_content?.google.thought_signature)) {
    return 'a function call is missing its thought_signature';
  }
}

export const chat: Format = {
  keyIn: bearerKey,

  faultIn(body, { accent }) {
    const { tools, messages } = body;
    if (tools?.length === 0) return 'tools must not be empty';
    if (accent === 'mistral' && body.stream_options) return 'stream_options is not permitted';
    if (!['user', 'tool'].includes(messages.at(-1)?.role)) {
      return 'the last message must be from the user or a tool';
    }
    const ids = new Set();
    let unanswered = [];
    for (const [index, message] of messages.entries()) {
      if (message.role === 'user' && messages[index - 1]?.role === 'tool') {
        return 'a user message straight after a tool message';
      }
      if (message.role === 'user' && messages[index - 1]?.role === 'user') {
        return 'After the optional system message, conversation roles must alternate';
      }
      if (message.role === 'tool') {
        if (unanswered.shift() !== message.tool_call_id) return 'a tool message answers no call';
        if (typeof message.content !== 'string') return 'a tool message holds only text';
        continue;
      }
      if (unanswered.length > 0) break;
      if (!message.content && !message.tool_calls?.length)
        return `an empty ${message.role} message`;
      for (const { id, function: called } of message.tool_calls ?? []) {
        if (!id || ids.has(id)) return 'tool call ids must be unique';
        ids.add(id);
        const fault =
          callFault(called.name, called.arguments) ?? accentFault(message, body, accent);
        if (fault) return fault;
      }
      unanswered = (message.tool_calls ?? []).map(({ id }) => id);
    }
    if (unanswered.length > 0) return `tool call ${unanswered[0]} has no answer`;
  },

  overflow: (tokens, limit) => ({
    error: {
      message: `This model's maximum context length is ${limit} tokens. However, your messages resulted in ${tokens} tokens.`,
      code: 'context_length_exceeded',
    },
  }),

  events({ text, reasoning, calls, isCutOff, isMalformed, usage }, body, accent) {
    const chunk = (delta: object, finish_reason: string | null = null) => ({
      object: 'chat.completion.chunk',
      choices: [{ index: 0, delta, finish_reason }],
    });
    const deltas = [
      { role: 'assistant', content: '' },
      ...(accent === 'openrouter' && reasoning
        ? detailDeltas(reasoning, body.model)
        : pieces(reasoning).map((reasoning_content) => ({ reasoning_content }))),
      ...pieces(text).map((content) => ({ content })),
      ...calls.flatMap(({ id, name, json, extra }, index) => {
        const isSigned = accent === 'gemini' && index === 0;
        const extra_content = isSigned ? signed(sign(body.model, id)) : extra;
        return [
          { id, extra_content, type: 'function', function: { name, arguments: '' } },
          ...pieces(json).map((piece) => ({ function: { arguments: piece } })),
        ].map((part) => ({ tool_calls: [{ index, ...part }] }));
      }),
    ];
    const counts = {
      prompt_tokens: usage.input,
      completion_tokens: usage.output,
      prompt_tokens_details: { cached_tokens: usage.cached },
      cost: usage.cost,
    };
    const stop = isMalformed ? 'function_call_filter: MALFORMED_FUNCTION_CALL' : 'stop';
    const reason = calls.length > 0 ? 'tool_calls' : stop;
    return {
      content: deltas.map((delta) => chunk(delta)),
      ending: [
        chunk({}, isCutOff ? 'length' : reason),
        ...(body.stream_options?.include_usage ? [{ choices: [], usage: counts }] : []),
      ],
    };
  },

  results: ({ messages }) =>
    messages.filter(({ role }) => role === 'tool').map(({ content }) => content),
};
