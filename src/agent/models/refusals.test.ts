// Requests that providers refuse for reasons of their own, and what is sent instead.
import { describe, expect, test } from 'vitest';
import { call, say } from '../../../e2e/support/model-server';
import { conversationOver } from '../../studio/conversations/conversation.fixture';
import { scriptedModel } from '../agent.fixture';
import { connectModel, plainModel } from './connect';
import { diagnose } from './diagnose';
import { ask, FORMATS, requestOf, settingsFor } from './models.fixture';
import { withRetries } from './retry';

const PICTURE = { mediaType: 'image/png', data: 'cGljdHVyZQ==' } as const;
const LONG = 'word '.repeat(4000);

describe('OpenRouter', () => {
  test.each(['chat', 'responses'])(
    'is asked for as much as the key affords (%s)',
    async (format) => {
      const server = await scriptedModel(say('One'), say('Two'), say('Three'));
      const model = await plainModel(settingsFor(server, { provider: 'openrouter', format }));
      for (const affordable of [Infinity, 30_000, 5000]) {
        server.plan = { affordable };
        await model(requestOf());
      }
      const limits = server.requests.map((body) => body.max_tokens ?? body.max_output_tokens);
      expect(limits).toEqual([undefined, 24_000, 4000]);

      server.plan = { affordable: 222 };
      await expect(model(requestOf())).rejects.toThrow(/no credit left.*can only afford 222/);
    },
  );

  test.each([
    ['{"object":"error","message":"Unexpected role"}', '“Mistral: Unexpected role”'],
    ['Try later, key-123', '“Mistral: Try later, [key]”'],
    [{ error: { message: 'Nested' } }, '“Mistral: Nested”'],
    [null, '“Provider returned error”'],
  ])('has its upstream cause %j shown', async (raw, shown) => {
    const metadata = { raw, provider_name: 'Mistral' };
    const body = { error: { message: 'Provider returned error', code: 400, metadata } };
    const server = await scriptedModel({ error: { status: 400, body } });
    await expect(ask(settingsFor(server, { apiKey: 'key-123' }))).rejects.toThrow(shown);
  });
});

test('a reply from Groq is not cut off at its default of 2,048 tokens', async () => {
  const server = await scriptedModel(say(LONG), say(LONG));
  server.accent = 'groq';
  expect(await ask(settingsFor(server))).toMatchObject({ finish: 'length' });
  expect(await ask(settingsFor(server, { provider: 'groq' }))).toMatchObject({
    finish: 'complete',
  });
  expect(server.requests[1].max_completion_tokens).toBe(16_384);
});

describe.each([
  ['groq', 'chat'],
  ['openai', 'responses'],
])('under the tokens a minute of %s', (provider, format) => {
  async function limitedTo(tokensAMinute: number) {
    const model = settingsFor({ baseUrl: '' }, { provider, format });
    const chat = await conversationOver({ 'a.txt': 'line of text\n'.repeat(1500) }, { model });
    model.baseUrl = chat.server.baseUrl;
    Object.assign(chat.server, { accent: provider, plan: { tokensAMinute } });
    return chat;
  }

  test('a request that is too large shrinks, with no wait', async () => {
    const chat = await limitedTo(8000);
    const read = call('read_file', { path: 'a.txt' });
    const replies = [read, read, say('Done')];
    chat.server.respond = ({ tools }) => (tools?.length ? replies.shift() : say('Notes'));
    expect(await chat.send('Read it')).toMatchObject({ reason: 'done' });
    expect(chat.events('compaction')).not.toEqual([]);
  });

  test('one that cannot shrink enough names that limit', async () => {
    const { message } = await (await limitedTo(1500)).send('Hello');
    expect(message).toMatch("does not fit this key's limit of 1,500 tokens a minute");
  });
});

test('an Anthropic key that belongs to no workspace works once one is named', async () => {
  const server = await scriptedModel(call('ping', { word: 'lark' }));
  server.plan = { workspace: 'wrkspc_01' };
  const tried = (more = {}) =>
    diagnose(settingsFor(server, { format: 'messages', ...more }), new AbortController().signal);
  expect((await tried()).detail).toMatch(/which workspace.*Enter its ID in Settings/);
  expect(await tried({ workspaceId: 'wrkspc_01' })).toMatchObject({ works: true });
});

test('user messages in a row are sent as one, with their images', async () => {
  const server = await scriptedModel(say('Hi'));
  const messages = [
    { role: 'user', text: 'One', images: [PICTURE] },
    { role: 'user', text: 'Two' },
  ];
  await ask(settingsFor(server), { messages });
  expect(server.requests[0].messages.slice(1)).toMatchObject([
    { role: 'user', content: [{ text: 'One\n\nTwo' }, { type: 'image_url' }] },
  ]);
});

test('a Mistral model on a local server gets the call ids that its template takes', async () => {
  const server = await scriptedModel(say('Hi'));
  server.accent = 'mistral-template';
  const messages = [
    { role: 'user', text: 'Look' },
    { role: 'assistant', text: '', calls: [{ id: 'call_1', name: 'look', arguments: '{}' }] },
    { role: 'tool', callId: 'call_1', text: 'Seen' },
  ];
  const settings = settingsFor(server, { provider: 'llamacpp', name: 'Devstral-Small' });
  expect(await ask(settings, { messages })).toMatchObject({ text: 'Hi' });
});

test('a call that Gemini could not read is asked for again, and not taken for an answer', async () => {
  const malformed = { text: 'I will edit it.', finish: 'malformed' } as const;
  const server = await scriptedModel(malformed, call('look', {}));
  const model = withRetries(await plainModel(settingsFor(server)), 1);
  expect(await model(requestOf())).toMatchObject({ text: '', calls: [{ name: 'look' }] });

  server.respond = () => malformed;
  await expect(model(requestOf())).rejects.toThrow('could not read, so nothing ran');
});

describe('reasoning effort', () => {
  test.each([
    ['chat', 'high', { reasoning_effort: 'high' }],
    ['responses', 'xhigh', { reasoning: { effort: 'xhigh', summary: 'auto' } }],
    ['messages', 'max', { output_config: { effort: 'max' }, thinking: { type: 'adaptive' } }],
    ['messages', 'minimal', { output_config: { effort: 'low' } }],
    ['messages', 'none', { thinking: { type: 'disabled' } }],
  ])('in %s, %s is sent as %j', async (format, effort, fields) => {
    const server = await scriptedModel(say('Hi'), say('Hi'));
    await ask(settingsFor(server, { format, effort }));
    await ask(settingsFor(server, { format }));
    expect(server.requests[0]).toMatchObject(fields);
    expect(JSON.stringify(server.requests[1])).not.toContain('effort');
  });

  test.each(FORMATS)('is not dropped without a word when it is refused (%s)', async (format) => {
    const body = {
      error: { message: 'This model does not support the reasoning effort parameter.' },
    };
    const server = await scriptedModel({ error: { status: 400, body } });
    await expect(ask(settingsFor(server, { format, effort: 'low' }))).rejects.toThrow(
      /does not take that reasoning effort.*Choose another/,
    );
  });
});

describe('a reply', () => {
  const price = { input: 2, cached: 0.5, output: 10 };

  test('costs what the price in Settings makes it, unless the endpoint says', async () => {
    const server = await scriptedModel(say('Hi'), say('Hi'), say('Hi'));
    const model = await connectModel(settingsFor(server, { price }));
    await model(requestOf());
    const { input, cached, output, cost } = (await model(requestOf())).usage;
    expect(cached).toBeGreaterThan(0);
    expect(cost * 1e6).toBeCloseTo((input - cached) * 2 + cached * 0.5 + output * 10);
    server.price = 0.25;
    expect((await model(requestOf())).usage.cost).toBe(0.25);
  });

  test('that the endpoint does not count is estimated', async () => {
    const server = await scriptedModel(say(LONG));
    const model = await connectModel(settingsFor(server, { provider: 'mistral' }));
    expect((await model(requestOf())).usage.output).toBeCloseTo(5000, -2);
  });
});
