import { describe, expect, onTestFinished, test } from 'vitest';
import { listen } from '../../../e2e/support/loopback';
import { call, framed, say } from '../../../e2e/support/model-server';
import { scriptedModel } from '../agent.fixture';
import { listModels } from './catalogue';
import { plainModel } from './connect';
import { diagnose } from './diagnose';
import { ContextOverflowError } from './model';
import { ask, FORMATS, requestOf, settingsFor } from './models.fixture';
import { withRetries } from './retry';

const refusal = (status: number, message: string, headers = {}) => ({
  error: { status, body: { error: { message } }, headers },
});

async function serverThat(handler: Parameters<typeof listen>[0]) {
  const server = await listen(handler);
  onTestFinished(server.close);
  return { baseUrl: `${server.origin}/v1` };
}

test.each([
  ['text', () => ({ content: 'again '.repeat(2000) })],
  ['reasoning', () => ({ reasoning: 'again '.repeat(2000) })],
  ['a call', () => ({ tool_calls: [{ index: 0, function: { arguments: 'a'.repeat(9000) } }] })],
  ['calls', (index) => ({ tool_calls: [{ index, id: `c${index}`, function: { name: 'glob' } }] })],
])('a reply that is %s without end is cut off, and its connection closed', async (_, deltaAt) => {
  const closed = Promise.withResolvers();
  const server = await serverThat((_request, response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.on('close', closed.resolve);
    (function more(index) {
      const event = framed({ choices: [{ delta: deltaAt(index) }] });
      response.write(event, (error) => error || setImmediate(more, index + 1));
    })(0);
  });
  await expect(ask(settingsFor(server))).rejects.toThrow('had no end');
  await closed.promise;
});

test('a base URL and a key work as people paste them', async () => {
  const server = await scriptedModel(say('Hi'), say('Hi'));
  server.key = 'right';
  const at = (baseUrl: string, apiKey = 'right', more = {}) =>
    ask(settingsFor({ baseUrl }, { apiKey, ...more }));
  const origin = server.baseUrl.replace('/v1', '');
  expect(await at(`${server.baseUrl}/chat/completions/`, ' right\n')).toMatchObject({ text: 'Hi' });
  expect(await at(origin, 'right', { format: 'messages' })).toMatchObject({ text: 'Hi' });
  await expect(at('localhost:11434')).rejects.toThrow(/starts with http/);
  await expect(at(server.baseUrl, '“right”')).rejects.toThrow(/character that no key has/);
  await expect(at(origin)).rejects.toThrow(/404.*ends in \/v1/);
});

test.each(FORMATS)('a redirect takes neither key nor prompt elsewhere (%s)', async (format) => {
  const other = await scriptedModel();
  const moved = await serverThat(({ url }, response) =>
    response.writeHead(307, { location: new URL(url, other.baseUrl).href }).end(),
  );
  await expect(ask(settingsFor(moved, { format, apiKey: 'secret' }))).rejects.toThrow(/redirects/);
  expect([other.requests, other.keysSeen.size]).toEqual([[], 0]);
});

test.each([
  [400, { error: { code: 'context_length_exceeded' } }, undefined],
  [400, { error: { message: 'prompt is too long: 210000 tokens > 200000 maximum' } }, 200000],
  [400, { error: { message: "This endpoint's maximum context length is 64000 tokens" } }, 64000],
  [400, { error: 'prompt too long; exceeded max context length by 9 tokens' }, undefined],
  [400, { error: { type: 'exceed_context_size_error', n_ctx: 8192 } }, 8192],
  [
    400,
    [
      {
        error: {
          message: 'The input token count (9) exceeds the maximum number of tokens allowed (32768)',
        },
      },
    ],
    32768,
  ],
  [400, { error: { message: 'Please reduce the length of the messages' } }, undefined],
  [400, { message: 'Prompt is too large for model with 32768 maximum context length' }, 32768],
  [400, { error: 'The number of tokens to keep is greater than the context length' }, undefined],
  [413, {}, undefined],
])('HTTP %i %j is an overflow', async (status, body, limit) => {
  const server = await scriptedModel({ error: { status, body } });
  const error = await ask(settingsFor(server)).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ContextOverflowError);
  expect(error.limit).toBe(limit);
});

describe('retries', () => {
  async function retrying(settings, more = {}) {
    const retries = [];
    const model = withRetries(await plainModel(settings), 2);
    const onProgress = ({ retry }) =>
      retry && retries.push({ ...retry, wait: retry.at - Date.now() });
    const outcome = await model(requestOf({ onProgress, ...more })).catch((error) => error);
    return { outcome, retries };
  }

  test.each(FORMATS)('outlast limits, faults and dropped streams (%s)', async (format) => {
    const half = { text: 'Half', ...call('write_file', { path: 'a' }) };
    const server = await scriptedModel(
      refusal(429, 'Slow down'),
      refusal(504, 'Timed out'),
      { ...half, finish: 'die' },
      { ...half, finish: 'end' },
      say('Whole'),
    );
    const { outcome, retries } = await retrying(settingsFor(server, { format }));
    expect(outcome).toMatchObject({ text: 'Whole', calls: [] });
    expect(retries.map(({ number, reason }) => `${number} ${reason}`).join()).toMatch(
      /1 .*429.*2 .*504.*3 .*broke off.*4 .*broke off/,
    );
    expect(new Set(server.requests.map((body) => JSON.stringify(body))).size).toBe(1);
  });

  test('follow a silence, before the headers or after them, and grow more patient', async () => {
    const server = await scriptedModel({ text: 'Half', finish: 'hang' }, say('Whole'));
    const { outcome, retries } = await retrying(settingsFor(server, { silenceSeconds: 0.5 }));
    expect([outcome.text, retries[0].reason]).toEqual([
      'Whole',
      expect.stringMatching(/for 0.5 s/),
    ]);

    const mute = await plainModel(
      settingsFor(await serverThat(() => {}), { silenceSeconds: 0.02 }),
    );
    await expect(mute(requestOf())).rejects.toThrow('sent nothing for 0.02 s');
    await expect(mute(requestOf())).rejects.toThrow('sent nothing for 0.04 s');
  });

  test('follow a connection that is cut before any answer, and end after six', async () => {
    const flaky = await serverThat(({ method, socket }, response) =>
      method === 'POST' ? socket.destroy() : response.end('{}'),
    );
    const { outcome, retries } = await retrying(settingsFor(flaky));
    expect(outcome.message).toMatch(/connection .* was lost/);
    expect(retries).toHaveLength(6);
  });

  test('wait as long as the endpoint asks, and stop waiting on Stop', async () => {
    const server = await scriptedModel(refusal(429, 'Slow down', { 'retry-after': '200' }));
    const stopper = new AbortController();
    let wait = 0;
    const onProgress = ({ retry }) => {
      wait = retry.at - Date.now();
      setTimeout(() => stopper.abort());
    };
    const { outcome } = await retrying(settingsFor(server), { signal: stopper.signal, onProgress });
    expect([outcome.name, Math.round(wait / 1e4), server.requests.length]).toEqual([
      'AbortError',
      20,
      1,
    ]);
  });

  test.each([
    [{ error: { status: 422, body: { detail: 'Unknown model' } } }, /422.*“Unknown model”/],
    [refusal(429, 'insufficient_quota'), /no credit left/],
    [refusal(429, 'Daily limit', { 'retry-after': '7200' }), /limiting.*Daily limit/],
    [refusal(401, 'Who?'), /needs an API key/],
  ])('are not made after %j', async (reply, message) => {
    const { outcome, retries } = await retrying(settingsFor(await scriptedModel(reply)));
    expect([outcome.message, retries]).toEqual([expect.stringMatching(message), []]);
  });
});

test.each([
  [call('ping', { word: 'lark' }), 'Connected'],
  [say('I would ping.'), 'This model does not call tools'],
  [refusal(400, 'library/gemma does not support tools'), 'This model does not call tools'],
  [refusal(404, 'No endpoints found that support tool use'), 'This model does not call tools'],
  [refusal(500, 'tools param requires --jinja flag'), 'This model does not call tools'],
  [refusal(400, 'API key not valid. Please pass a valid API key.'), 'The key was not accepted'],
  [refusal(503, 'Busy'), 'The request failed'],
])('the connection test reads %j as “%s”', async (reply, headline) => {
  const server = await scriptedModel(reply);
  expect(await diagnose(settingsFor(server), new AbortController().signal)).toMatchObject({
    headline,
  });
});

test('a bad key whose refusal cannot be read is found by asking for the list', async () => {
  const server = await serverThat(({ method, socket }, response) =>
    method === 'POST' ? socket.destroy() : response.writeHead(401).end(),
  );
  await expect(ask(settingsFor(server, { apiKey: 'wrong' }))).rejects.toThrow(
    /rejected the API key/,
  );
});

test('models are listed in order, with their windows, less those that call no tools', async () => {
  const server = await scriptedModel();
  server.key = 'right';
  server.listed = [
    { id: 'm-10', context_length: 8000, supported_parameters: ['tools'] },
    { id: 'm-9', max_input_tokens: 9000, context_length: null },
    { id: 'models/gemini' },
    { id: 'plain', supported_parameters: [] },
    { id: 'ocr', capabilities: { function_calling: false } },
    { id: 'text-embedding' },
  ];
  expect(await listModels(settingsFor(server, { format: 'messages', apiKey: 'right' }))).toEqual([
    { name: 'gemini' },
    { name: 'm-9', contextTokens: 9000 },
    { name: 'm-10', contextTokens: 8000 },
  ]);
  await expect(listModels(settingsFor(server))).rejects.toThrow(/needs an API key/);
  await expect(listModels(settingsFor({ baseUrl: `${server.baseUrl}/x` }))).rejects.toThrow(
    /lists no/,
  );
});
