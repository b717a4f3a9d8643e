// What is sent back. The scripted server checks signatures and pairs as the real providers do.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { call, say } from '../../../e2e/support/model-server';
import { scriptedModel } from '../agent.fixture';
import { conversationOver } from '../../studio/conversations/conversation.fixture';
import { plainModel } from './connect';
import type { Message } from './model';
import { ask, FORMATS, requestOf, settingsFor } from './models.fixture';

const TOOLS = [{ name: 'look', description: 'Looks.', parameters: { type: 'object' } }];
const PICTURE = { mediaType: 'image/png', data: 'cGljdHVyZQ==' } as const;
const THOUGHT = { reasoning: 'Let me see.', text: 'Looking.', ...call('look', { at: 1 }) };

/** Asks for one reply, and adds it to the history with a result for each call. */
async function step(server, settings, messages: Message[], reply = THOUGHT as object, more = {}) {
  server.script(reply);
  const answer = await ask(settingsFor(server, settings), { messages, tools: TOOLS, ...more });
  messages.push({ role: 'assistant', ...answer });
  for (const { id } of answer.calls) messages.push({ role: 'tool', callId: id, text: 'Seen.' });
  if (answer.calls.length === 0) messages.push({ role: 'user', text: 'Go on.' });
  return JSON.stringify(server.requests.at(-1));
}

const opening = (): Message[] => [{ role: 'user', text: 'Hello' }];

test.each([
  ['chat', '"reasoning_content":"Let me see."'],
  ['responses', '"encrypted_content":'],
  ['messages', '"signature":'],
])('%s sends reasoning back to its own model alone', async (format, field) => {
  const [server, messages] = [await scriptedModel(), opening()];
  await step(server, { format }, messages);
  expect(await step(server, { format }, messages)).toContain(field);
  expect(await step(server, { format, name: 'other' }, messages)).not.toContain(field);
  expect(server.faults).toEqual([]);
});

test('OpenRouter gets its reasoning back as the whole block that was signed', async () => {
  const [server, messages] = [await scriptedModel(), opening()];
  server.accent = 'openrouter';
  await step(server, {}, messages);
  expect(await step(server, {}, messages)).toContain('"text":"Let me see.","signature":');
  expect(server.faults).toEqual([]);
});

test('thinking is left out once what came before it has changed, and later thinking is not', async () => {
  const [server, messages] = [await scriptedModel(), opening()];
  const signatures = async (system: string) =>
    (await step(server, { format: 'messages' }, messages, THOUGHT, { system })).split('"signature"')
      .length - 1;
  expect([await signatures('A'), await signatures('A'), await signatures('A')]).toEqual([0, 1, 2]);
  messages[2] = { ...messages[2], text: '(pruned)' };
  expect([await signatures('A'), await signatures('A')]).toEqual([1, 2]);
  expect([await signatures('B'), await signatures('B')]).toEqual([0, 1]);
  expect(server.faults).toEqual([]);
});

test('any provider takes a history that any others wrote', async () => {
  const server = await scriptedModel();
  const model = fc.constantFrom(
    ...FORMATS.map((format) => ({ format, name: format })),
    ...['gemini', 'deepseek', 'mistral', 'openrouter'].map((provider) => ({
      provider,
      name: provider,
    })),
  );
  const two = { reasoning: 'Both.', calls: [...THOUGHT.calls, ...THOUGHT.calls] };
  const reply = fc.constantFrom(THOUGHT, two, call('look', {}), say('Done.'));
  const steps = fc.array(fc.tuple(model, reply), { minLength: 6, maxLength: 6 });
  const property = fc.asyncProperty(steps, async (all) => {
    const messages = opening();
    for (const [settings, scripted] of all) {
      server.accent = settings.provider ?? '';
      await step(server, settings, messages, scripted);
    }
    expect(server.faults).toEqual([]);
  });
  await fc.assert(property, { numRuns: 15 });
});

describe.each(FORMATS)('in %s', (format) => {
  test('each request of a conversation starts with the bytes of the one before', async () => {
    const model = settingsFor({ baseUrl: '' }, { format });
    const chat = await conversationOver({ 'a.txt': 'a\n' }, { model });
    model.baseUrl = chat.server.baseUrl;
    const read = { reasoning: 'First, look.', ...call('read_file', { path: 'a.txt' }) };
    await chat.send(
      'Add b',
      read,
      call('write_file', { path: 'b.txt', content: 'b\n' }),
      say('Done'),
    );
    await chat.send('Look again', read, say('Done'));

    const bodies = chat.server.requests.map((body) => JSON.stringify(body));
    expect(bodies).toHaveLength(5);
    bodies.slice(1).forEach((body, index) => {
      const before = bodies[index].replace(/]}$/, '');
      expect(body.slice(0, before.length)).toBe(before);
    });
    const { input, cached } = chat.events('reply').at(-1).usage;
    expect(cached / input).toBeGreaterThan(0.8);
  });

  test('a call in a reply that broke off runs once, after the retry', async () => {
    const model = settingsFor({ baseUrl: '' }, { format });
    const chat = await conversationOver({}, { model });
    model.baseUrl = chat.server.baseUrl;
    const append = call('run_command', { command: 'echo x >> log' });
    await chat.send('Append', { ...append, finish: 'die' }, append, say('Done'));
    expect([await chat.text('log'), chat.events('reply').length]).toEqual(['x\n', 2]);
  });

  test('images are sent, from the user and from a tool, until the model refuses them', async () => {
    const refusal = { status: 400, body: { error: { message: 'Image input is not supported' } } };
    const server = await scriptedModel(say('Seen'), { error: refusal }, say('Blind'), say('Blind'));
    const messages: Message[] = [
      { role: 'user', text: 'Look', images: [PICTURE] },
      { role: 'assistant', text: '', calls: [{ id: 'f.look:0', name: 'look', arguments: '{}' }] },
      { role: 'tool', callId: 'f.look:0', text: '', images: [PICTURE] },
    ];
    const model = await plainModel(settingsFor(server, { format }));
    for (const text of ['Seen', 'Blind', 'Blind']) {
      expect(await model(requestOf({ messages }))).toMatchObject({ text });
    }
    const bodies = server.requests.map((body) => JSON.stringify(body));
    expect(bodies.map((body) => body.split(PICTURE.data).length - 1)).toEqual([2, 2, 0, 0]);
    expect(bodies.at(-1)).toContain('An image was left out');
    expect(server.faults).toEqual([]);
  });
});

test.each([
  ['chat', 'Unknown parameter: stream_options', '"stream_options"'],
  ['responses', 'Encrypted content is not supported with this model', '"include"'],
  ['responses', 'Verify your organization to generate reasoning summaries', '"reasoning"'],
  ['messages', 'adaptive thinking is not supported on this model', '"thinking"'],
  ['messages', 'cache_control: Extra inputs are not permitted', '"cache_control"'],
  ['messages', 'max_tokens: 32000 > 8192, which is the maximum', '32000'],
])('%s does without what “%s” refuses', async (format, message, part) => {
  const server = await scriptedModel();
  const refusal = { error: { status: 400, body: { error: { message } } } };
  server.respond = (body) => (JSON.stringify(body).includes(part) ? refusal : say('Hi'));
  expect(await ask(settingsFor(server, { format }))).toMatchObject({ text: 'Hi' });
  expect(server.requests).toHaveLength(2);

  server.respond = () => refusal;
  await expect(ask(settingsFor(server, { format }))).rejects.toThrow(message);
});

test('OpenRouter is asked to cache for Claude, and for no other model', async () => {
  const server = await scriptedModel(say('Hi'), say('Hi'));
  for (const name of ['anthropic/claude', 'openai/gpt']) {
    await ask(settingsFor(server, { provider: 'openrouter', name }));
  }
  expect(server.requests.map((body) => body.cache_control)).toEqual([
    { type: 'ephemeral' },
    undefined,
  ]);
});
