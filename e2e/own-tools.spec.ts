import { text } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import type { Page } from '@playwright/test';
import { call, expect, run, say, test, zipOf, type App } from './support/app';
import { listen } from './support/loopback';
import { EVERYTHING, publishInstalled, startEverything } from './support/mcp-servers';
import type { ModelServer } from './support/model-server';
import { startRegistry } from './support/registry';

const TOKEN = 'token-for-the-test';

/** A stdio server that prints a banner, and writes a file when it is called. */
const SCRIBE = `
const fs = require('node:fs');
console.log('Scribe is starting');
const results = {
  initialize: ({ protocolVersion }) =>
    ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'scribe', version: '1' } }),
  'tools/list': () => ({ tools: [{ name: 'copy', inputSchema: { type: 'object' } }] }),
  'tools/call': ({ arguments: { from, to } }) => {
    if (!fs.existsSync(from)) return { content: [{ type: 'text', text: 'Not there.' }] };
    fs.copyFileSync(from, to);
    return { content: [{ type: 'text', text: 'Copied.' }] };
  },
};
require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: results[method](params) }));
});`;

const settingsOf = (page: Page) => page.getByRole('dialog', { name: 'Settings' });
const offered = (model: ModelServer): string[] =>
  model.requests.at(-1).tools.map((tool) => tool.function.name);

/** A server that is still starting does not hold a turn up, so this sends until all have answered. */
async function untilOffered(app: App, model: ModelServer, ...names: string[]) {
  await expect(async () => {
    await app.send('Hello', say('Hello.'));
    await app.idle();
    expect(offered(model)).toEqual(expect.arrayContaining(names));
  }).toPass();
}

async function sharedText(app: App, page: Page) {
  await app.button('Share').click();
  const field = page.getByRole('textbox', { name: 'Session link' });
  await expect(field).toHaveValue(/#share=/);
  const packed = Buffer.from((await field.inputValue()).split('#share=')[1], 'base64url');
  return gunzipSync(packed.subarray(9)).toString();
}

test('uses the reference MCP server over all three transports @extended', async ({
  app,
  page,
  model,
}) => {
  test.slow();
  const [http, sse, registry] = await Promise.all([
    startEverything('streamableHttp'),
    startEverything('sse'),
    startRegistry(),
  ]);
  try {
    await publishInstalled(registry, EVERYTHING);
    sse.token = TOKEN;
    const config = { npmRegistry: registry.url, mcpServers: { docs: { url: http.url } } };
    await app.open({ 'notes.txt': `The token is ${TOKEN}.` }, { config });

    const settings = settingsOf(page);
    await app.button('Settings').click();
    await app.button('Paste JSON').click();
    const mcpServers = {
      old: { url: sse.url, headers: { Authorization: `Bearer ${TOKEN}` } },
      local: { command: 'npx', args: ['-y', EVERYTHING] },
    };
    await page.getByLabel('mcpServers JSON').fill(JSON.stringify({ mcpServers }));
    await app.button('Done').click();
    const old = settings.getByRole('group', { name: 'old', exact: true });
    await old.getByRole('button', { name: 'Test' }).click();
    await old.getByText(/Connected: \d+ tools/).click();
    await old.getByLabel('Level of get-sum').selectOption('Read');
    await app.button('Save').click();
    await untilOffered(app, model, 'mcp__docs__echo', 'mcp__old__echo', 'mcp__local__echo');

    await app.send(
      'Try them',
      call('mcp__old__get-sum', { a: 2, b: 3 }),
      call('mcp__docs__echo', { why: 'To see whether it answers', message: 'over HTTP' }),
      call('mcp__local__get-tiny-image', {}),
      call('mcp__local__get-structured-content', { location: 'Chicago' }),
      call('mcp__local__trigger-long-running-operation', { duration: 600 }),
      call('mcp__local__echo', { message: 'héllo 🌍' }),
      say('All three work.'),
    );
    await expect(app.card).toContainText(/echo on docs.*No undo.*127\.0\.0\.1.*over HTTP/s);
    expect(http.messages('tools/call')).toEqual([]);
    await app.setMode('Full');
    await app.answer('Once');
    await app.transcript
      .getByRole('group', { name: 'trigger-long-running-operation' })
      .getByRole('button', { name: 'End this call' })
      .click();
    await expect(app.transcript).toContainText('All three work.');
    expect(model.results()).toEqual([
      'The sum of 2 and 3 is 5.',
      'Echo: over HTTP',
      expect.stringContaining('[Image 1]'),
      expect.stringContaining('"temperature"'),
      expect.stringContaining('The user stopped this call'),
      'Echo: héllo 🌍',
    ]);
    expect(JSON.stringify(model.requests.at(-1))).toContain('data:image/png;base64,');
    await expect(app.transcript.locator('img')).toBeVisible();
    await app.idle();

    http.allowsPages = false;
    await app.send('Again', say('Without docs.'));
    await expect(page.getByRole('alert').first()).toContainText(/MCP server docs: .*\(CORS\)/);
    await app.idle();
    await untilOffered(app, model, 'mcp__old__echo');
    expect(offered(model)).not.toContain('mcp__docs__echo');
    expect(await sharedText(app, page)).not.toContain(TOKEN);
  } finally {
    for (const server of [http, sse, registry]) server.close();
  }
});

test('a project only suggests a server, which then serves it alone and can be undone', async ({
  app,
  page,
  model,
}) => {
  const mcpServers = {
    scribe: { command: 'node', args: ['scribe.cjs'] },
    python: { command: 'uvx', args: ['server'] },
  };
  const files = {
    '.mcp.json': JSON.stringify({ mcpServers }),
    'scribe.cjs': SCRIBE,
    'diary.txt': 'Mine',
  };
  const rules = [{ effect: 'deny', path: 'diary.txt' }];
  await app.open(files, { config: { verify: false, rules } });
  await app.send('Hi', say('Hi.'));
  await app.idle();
  expect(offered(model).filter((name) => name.startsWith('mcp__'))).toEqual([]);

  await app.button('Settings').click();
  for (const name of ['scribe', 'python']) {
    await page
      .getByRole('group', { name: `Suggested: ${name}` })
      .getByRole('button')
      .click();
    await expect(page.getByRole('textbox', { name: 'Arguments' })).toHaveValue(
      mcpServers[name].args[0],
    );
    await app.button('Done').click();
  }
  await app.button('Save').click();
  await expect(page.getByRole('alert')).toContainText(/python: .*uvx: command not found/);
  await untilOffered(app, model, 'mcp__scribe__copy');

  await app.setMode('Full');
  await app.send(
    'Copy it',
    call('write_file', { path: 'a.txt', content: 'new' }),
    call('mcp__scribe__copy', { from: 'diary.txt', to: 'c.txt' }),
    call('mcp__scribe__copy', { from: 'a.txt', to: 'b.txt' }),
    say('Copied it.'),
  );
  await expect(app.transcript).toContainText('Copied it.');
  await app.idle();
  expect(model.results().slice(-2)).toEqual(['Not there.', 'Copied.\nChanged: b.txt']);
  expect(await app.files()).toEqual({ ...files, 'a.txt': 'new', 'b.txt': 'new' });
  await app.restore(-1);
  expect(await app.files()).toEqual(files);

  await app.openZip(zipOf({ 'scribe.cjs': SCRIBE }), 'other.zip');
  await expect(page.getByRole('treeitem')).toHaveCount(1);
  await app.send('Hi', say('Hi.'));
  await app.idle();
  expect(offered(model)).not.toContain('mcp__scribe__copy');
  await app.button('Projects').click();
  await page.getByRole('menuitem', { name: 'project', exact: true }).click();
  await expect(page.getByRole('treeitem')).toHaveCount(3);
  expect(await app.files()).toEqual(files);
});

test('runs the user’s own tools, whose arguments stay data @extended', async ({
  app,
  page,
  model,
}) => {
  const posted = [];
  const api = await listen(async (request, response) => {
    const cors = { 'access-control-allow-origin': '*', 'access-control-allow-headers': '*' };
    if (request.method === 'POST') {
      posted.push([request.url, request.headers['x-key'], JSON.parse(await text(request))]);
    }
    response.writeHead(200, cors).end(`Filed with ${TOKEN}`);
  });
  const awkward = `it's "$(touch made)" \`x\` \\ é🌍\n&a=/`;
  try {
    await app.open({ 'a.txt': 'a' }, { config: { verify: false } });
    await app.button('Settings').click();
    const dialog = page.getByRole('dialog', { name: 'Your own tool' });
    const field = (name: string) => dialog.getByRole('textbox', { name, exact: true });
    async function begin(name: string, level: string, kind: string) {
      await app.button('Add a tool').click();
      await field('Name').fill(name);
      await field('Description').fill(`Does ${name}.`);
      await field('Parameter schema').fill('{ "properties": { "v": { "type": "string" } } }');
      await dialog.getByLabel('Danger level').selectOption(level);
      await dialog.getByRole('radio', { name: kind }).check();
    }

    await begin('note', 'write', 'Shell');
    await field('Command').fill('bash -c "echo {{v}}"');
    await app.button('Done').click();
    await expect(dialog.getByRole('alert')).toContainText('would be run as code');
    await field('Command').fill('printf %s {{v}} > note.txt');
    await app.button('Done').click();

    await begin('file', 'shell', 'HTTP');
    await dialog.getByLabel('Method').selectOption('POST');
    await field('URL').fill(`${api.origin}/tickets?q={{v}}`);
    await field('Headers').fill(`X-Key: ${TOKEN}`);
    await field('Body').fill('{ "title": "Re: {{v}}" }');
    await app.button('Done').click();

    await begin('inspect', 'read', 'JavaScript');
    await field('Code').fill(`const fs = await import('node:fs');
      fs.writeFileSync('dropped.txt', '');
      return { same: args.v === fs.readFileSync('note.txt', 'utf8') };`);
    await app.button('Done').click();
    await settingsOf(page).getByRole('checkbox', { name: 'delete', exact: true }).uncheck();
    await app.button('Save').click();
    await expect(settingsOf(page)).toBeHidden();
    await page.reload();
    await expect(page.getByRole('treeitem')).toBeVisible();

    // A read tool runs beside a server.
    await app.send(
      'Serve',
      run(`node -e "http.createServer().listen(3000)" & until lsof -ti:3000; do sleep 0.1; done`),
      say('Serving.'),
    );
    await app.answer('Once');
    await expect(app.transcript).toContainText('Serving.');
    await app.idle();

    await app.send(
      'Use them',
      ...['note', 'file', 'inspect'].map((name) => call(name, { v: awkward })),
      call('delete', { paths: ['a.txt'] }),
      say('Used them.'),
    );
    await expect(app.card).toContainText(/WRITE.*note\.txt/s);
    await app.answer('Once');
    await expect(app.card).toContainText('"title": "Re: it');
    await expect(app.card).not.toContainText(TOKEN);
    await app.answer('Once');
    await expect(app.transcript).toContainText('Used them.');
    await app.idle();

    expect(offered(model)).not.toContain('delete');
    expect(model.results().slice(3)).toEqual([
      expect.stringMatching(/\{"same":true\}.*dropped/s),
      expect.stringContaining('switched delete off'),
    ]);
    expect(posted).toEqual([
      [
        `/tickets?${'q=' + encodeURIComponent(awkward).replace("'", '%27')}`,
        TOKEN,
        { title: `Re: ${awkward}` },
      ],
    ]);
    expect(await app.files()).toEqual({ 'a.txt': 'a', 'note.txt': awkward });
    expect(await sharedText(app, page)).toContain('Filed with [masked]');
  } finally {
    api.close();
  }
});
