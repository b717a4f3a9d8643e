import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { listen } from '../../../e2e/support/loopback';
import { startEverything, startPagedServer } from '../../../e2e/support/mcp-servers';
import { call, say } from '../../../e2e/support/model-server';
import '../../../e2e/support/seed';
import { conversationOver } from '../../studio/conversations/conversation.fixture';
import { withNames } from './names';

const remote = (url: string, more = {}) => ({ type: 'http' as const, url, headers: {}, ...more });

const LONG_CALL = call('mcp__all__trigger-long-running-operation', { duration: 600 });

async function chatWith(mcpServers, chosen = {}) {
  const chat = await conversationOver({}, { mcpServers, ...chosen });
  const offered = () =>
    chat.server.requests
      .at(-1)
      .tools.map((tool) => tool.function)
      .filter(({ name }) => name.startsWith('mcp__'));
  return Object.assign(chat, { offered, names: () => offered().map(({ name }) => name) });
}

async function paged(names: string[], legacy?: 'reject') {
  const server = await startPagedServer(legacy);
  onTestFinished(server.close);
  server.tools = names.map((name) => ({ name }));
  return server;
}

/** On a loaded machine a server can miss a turn's wait, so this sends until it has answered. */
async function settled(chat: Awaited<ReturnType<typeof chatWith>>) {
  do await chat.send('Hello', say('Hello.'));
  while (chat.mcpServers.some(({ problem }) => problem?.includes('not answered yet')));
  await chat.send('Hello', say('Hello.'));
  return chat;
}

describe.each(['streamableHttp', 'sse'] as const)('the reference server over %s', (transport) => {
  let server: Awaited<ReturnType<typeof startEverything>>;
  beforeAll(async () => {
    server = await startEverything(transport);
    server.token = 'secret';
  });
  afterAll(() => server.close());
  const connected = async () =>
    settled(
      await chatWith({ all: remote(server.url, { headers: { Authorization: 'Bearer secret' } }) }),
    );

  test('gives text, structured results and errors, and survives a restart in the middle of a call', async () => {
    const chat = await connected();
    await chat.send(
      'Go',
      call('mcp__all__get-sum', { why: 'To add', a: 2, b: 3 }),
      call('mcp__all__get-structured-content', { location: 'Chicago' }),
      call('mcp__all__get-sum', { a: 'two' }),
      say('Done.'),
    );
    const [sum, structured, invalid] = chat.events('tool-result');
    expect(sum).toMatchObject({ outcome: 'done', text: 'The sum of 2 and 3 is 5.' });
    expect(server.messages('tools/call')[0].params).toHaveProperty('arguments', { a: 2, b: 3 });
    expect(JSON.parse(structured.text)).toHaveProperty('temperature');
    expect(invalid).toMatchObject({ outcome: 'failed', text: expect.stringContaining('number') });

    const calls = server.messages('tools/call').length;
    const turn = chat.send('Wait', LONG_CALL, say('Done.'));
    await vi.waitUntil(() => server.messages('tools/call').length > calls, 20_000);
    await server.restart();
    await turn;
    expect(chat.told()).toContain('The MCP server all failed.');

    await settled(chat);
    await chat.send('Again', call('mcp__all__echo', { message: 'héllo 🌍' }), say('Done.'));
    expect(chat.told()).toBe('Echo: héllo 🌍');
  });

  test('is told to cancel a call that the user stops', async () => {
    const chat = await connected();
    const before = server.messages('tools/call').length;
    const turn = chat.send('Go', LONG_CALL);
    await vi.waitUntil(() => server.messages('tools/call').length > before, 20_000);
    await chat.conversation.stop();
    expect(await turn).toMatchObject({ reason: 'stopped' });
    expect(chat.events('tool-result')[0].text).toContain('may have taken effect');
    await vi.waitUntil(() => server.messages('notifications/cancelled').length === 1, 20_000);
  });

  test('is named when it refuses the token', async () => {
    const chat = await settled(await chatWith({ all: remote(server.url) }));
    expect(chat.mcpServers[0].problem).toMatch(/refused access \(HTTP 401\)/);
    expect(chat.names()).toEqual([]);
  });
});

test.each([undefined, 'reject'] as const)(
  'each message lists every page afresh (old handshake: %s)',
  async (legacy) => {
    const server = await paged(['a', 'b', 'c', 'd', 'e'], legacy);
    const chat = await settled(await chatWith({ s: remote(server.url) }));
    expect(chat.names()).toEqual(['a', 'b', 'c', 'd', 'e'].map((name) => `mcp__s__${name}`));
    server.tools = [{ name: 'files.read' }];
    await settled(chat);
    await chat.send('Go', call('mcp__s__files_read', {}), say('Done.'));
    expect([chat.names(), server.calls]).toEqual([['mcp__s__files_read'], ['files.read']]);
  },
);

test('a tool asks as a heavy command does, whatever it hints, until the user gives it a level', async () => {
  const server = await paged([]);
  const annotations = { readOnlyHint: true, destructiveHint: false };
  const names = ['none', 'read', 'write', 'shell'];
  server.tools = [...names, 'off'].map((name) => ({ name, annotations }));
  const levels = { read: 'read', write: 'write', shell: 'shell', off: 'off' };
  const chat = await settled(await chatWith({ s: remote(server.url, { levels }) }));
  expect(chat.names()).not.toContain('mcp__s__off');

  const asked = {};
  for (const mode of ['manual', 'edits', 'full']) {
    Object.assign(chat.settings, { mode });
    await chat.send('Go', ...names.map((name) => call(`mcp__s__${name}`, {})), say('Done.'));
    asked[mode] = chat.asked.splice(0).map(({ target }) => target.split(' ')[0]);
  }
  expect(asked).toEqual({ manual: ['none', 'write', 'shell'], edits: ['none', 'shell'], full: [] });
});

test('a grant covers one tool, and none in a dry run', async () => {
  const server = await paged(['a', 'b']);
  const levels = { a: 'write', b: 'write' };
  const chat = await settled(
    await chatWith({ s: remote(server.url, { levels }) }, { mode: 'manual' }),
  );
  chat.answer = () => ({ allowed: true, scope: 'session' });
  const calls = ['a', 'a', 'b'].map((name, n) => call(`mcp__s__${name}`, { n }));
  await chat.send('Go', ...calls, say('Done.'));
  expect(chat.asked).toMatchObject([
    { tool: 'mcp__s__a', hosts: ['127.0.0.1'], payload: '{\n  "n": 0\n}', irreversible: true },
    { tool: 'mcp__s__b' },
  ]);

  chat.options = { plan: false, dryRun: true };
  chat.answer = () => ({ allowed: false, note: '' });
  await chat.send('Go', calls[0], say('Done.'));
  expect(chat.events('tool-result').at(-1).outcome).toBe('denied');
  expect(server.calls).toEqual(['a', 'a', 'b']);
});

test('a schema is made fit for providers, and arguments arrive as its server wants them', async () => {
  const server = await paged([]);
  const properties = { why: { type: 'number' }, owner: { type: ['string', 'null'] }, n: {} };
  const anyOf = [{ properties: { id: { type: 'string' } } }];
  server.tools = [{ name: 't', inputSchema: { type: 'object', properties, anyOf } }];
  const chat = await settled(await chatWith({ s: remote(server.url) }));
  await chat.send('Go', call('mcp__s__t', { why: 1, owner: null, n: null }), say('Done.'));
  expect(chat.offered()[0].parameters).toEqual({
    type: 'object',
    properties: { ...properties, id: { type: 'string' } },
  });
  expect(JSON.parse(chat.told()).input).toEqual({ why: 1, owner: null });
});

test('a flood is capped, and an image that cannot be read never reaches the model', async () => {
  const server = await paged(['t']);
  const chat = await settled(await chatWith({ s: remote(server.url) }));
  const image = { type: 'image', mimeType: 'image/png', data: btoa('no picture') };
  server.result = { content: [image, { type: 'text', text: 'x'.repeat(200_000) }] };
  await chat.send('Go', call('mcp__s__t', {}), say('Done.'));
  const [{ text, images }] = chat.events('tool-result');
  expect(text).toMatch(/^\[An image .* was left out[^]*\[Capped/);
  expect([text.length <= 30_000, images]).toEqual([true, undefined]);
});

test('servers that are down, silent or misnamed are named, and the turn goes on without them @extended', async () => {
  const [slow, gone] = [await paged(['a']), await paged([])];
  const site = await listen((_, response) => response.writeHead(404).end());
  onTestFinished(site.close);
  gone.close();
  const release = Promise.withResolvers<void>();
  slow.held = release.promise;
  const chat = await chatWith({
    slow: remote(slow.url),
    gone: remote(gone.url),
    site: remote(site.origin),
    local: { type: 'stdio', command: 'node', args: [], env: {} },
  });
  expect(await chat.send('Go', say('Done.'))).toMatchObject({ reason: 'done' });
  expect(chat.server.requests[0].messages[0].content).toContain('now: slow, gone, site, local.');
  await expect
    .poll(() => chat.mcpServers.map(({ problem }) => problem), { timeout: 20_000 })
    .toEqual(
      [
        'not answered yet',
        'could not be reached',
        'does not speak MCP',
        'needs an open project',
      ].map((words) => expect.stringContaining(words)),
    );

  release.resolve();
  await vi.waitUntil(() => !chat.mcpServers[0].problem, 20_000);
  await chat.send('Go', say('Done.'));
  expect(chat.names()).toEqual(['mcp__slow__a']);
}, 60_000);

test.each([
  [{ profiles: ['no-network'] }, {}],
  [{ rules: [{ effect: 'deny', host: '127.*' }] }, {}],
  [{ rules: [{ effect: 'deny', tool: 'mcp__s__*' }] }, {}],
  [{}, { disabled: true }],
  [{}, { projectId: 'another' }],
])('a server is never contacted under %j %j', async (chosen, more) => {
  const server = await paged(['a']);
  const chat = await chatWith({ s: remote(server.url, more) }, chosen);
  await chat.send('Go', say('Done.'));
  expect([server.requests, chat.names()]).toEqual([0, []]);
});

test('no more tools are offered than a provider takes, and the rest are counted', async () => {
  const server = await paged(Array.from({ length: 130 }, (_, index) => `t${index}`));
  const chat = await settled(await chatWith({ s: remote(server.url) }));
  expect(chat.server.requests.at(-1).tools.length).toBeLessThanOrEqual(128);
  expect(chat.mcpServers[0].problem).toContain(`${130 - chat.names().length} of its own`);
}, 60_000);

test('names are unique, fit every provider, and do not depend on the order of the list', () => {
  const word = fc.string({
    unit: fc.constantFrom('a', '_', '__', '.', ' ', 'é', 'x'.repeat(30)),
    maxLength: 4,
  });
  const lists = fc.uniqueArray(fc.record({ server: word, tool: word }), {
    selector: (item) => JSON.stringify(item),
    size: 'large',
    maxLength: 40,
  });
  fc.assert(
    fc.property(lists, (items) => {
      const names = withNames(items).map(([, name]) => name);
      expect(new Set(names).size).toBe(items.length);
      for (const name of names) expect(name).toMatch(/^mcp__[\w-]{1,59}$/);
      expect(withNames(items.toReversed()).map(([, name]) => name)).toEqual(names.toReversed());
    }),
  );
});

test('a server or a tool whose token was not kept is sent nothing, and the cause is told', async () => {
  const requests = [];
  const server = await listen((request, response) => response.end(String(requests.push(request))));
  onTestFinished(server.close);
  const headers = { Authorization: 'Bearer TOKEN_NOT_KEPT' };
  const body = { kind: 'http', method: 'GET', url: server.origin, headers, body: '' };
  const customTools = [{ name: 'mine', description: 'Mine.', parameters: {}, level: 'read', body }];
  const chat = await settled(
    await chatWith({ docs: remote(server.origin, { headers }) }, { customTools }),
  );
  await chat.send('Go', call('mine', {}), say('Done.'));
  expect(chat.mcpServers[0].problem).toContain('kept only for the tab');
  expect(chat.told()).toContain('kept only for the tab');
  expect(requests).toEqual([]);
});
