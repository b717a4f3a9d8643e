import { chromium } from '@playwright/test';
import { call, expect, say, test } from './support/app';
import { findChromium, SEALED } from './support/chromium';
import { startModelServer } from './support/model-server';

const FILES = { 'a.txt': 'one\n' };
const PING = call('ping', { word: 'lark' });
const READ = { reasoning: 'The file will say.', ...call('read_file', { path: 'a.txt' }) };

const modelField = (page) => page.getByRole('combobox', { name: 'Model', exact: true });

test('set-up lists the models, and its test tells each failure apart', async ({
  app,
  model,
  page,
}) => {
  model.key = 'right-key';
  model.listed = [
    { id: 'lark-large', context_length: 200_000 },
    { id: 'lark-small' },
    { id: 'wren' },
  ];
  const dialog = page.getByRole('dialog', { name: 'Settings' });
  const key = page.getByLabel('API key');
  async function diagnosis(role: 'alert' | 'status', words: RegExp) {
    await app.button('Test connection').click();
    await expect(dialog.getByRole(role).filter({ hasText: words })).toBeVisible();
  }
  await app.goto({ config: null });
  await app.button('Settings').click();

  await page.getByLabel('Provider').selectOption('Anthropic');
  await expect(page.getByLabel('API format')).toHaveValue('messages');
  await key.fill('key-for-anthropic');
  await page.getByLabel('Provider').selectOption('Ollama');
  await expect(key).toHaveValue('');
  await expect(dialog).toContainText('OLLAMA_CONTEXT_LENGTH');

  await page.getByLabel('Base URL').fill(model.baseUrl);
  await key.fill('right-key');
  await modelField(page).fill('lark');
  await expect(page.getByRole('listbox').getByRole('option')).toHaveText([/large200K/, /small/]);
  await page.keyboard.press('Escape');
  await expect(page.getByRole('listbox')).toBeHidden();
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await expect(modelField(page)).toHaveValue('lark-large');
  await expect(page.getByLabel('Context window')).toHaveValue('200000');

  await key.fill('wrong-key');
  await diagnosis('alert', /key was not accepted.*Check the key/);
  await key.fill('right-key');
  await expect(dialog.getByText('The key was not accepted')).toBeHidden();
  model.cors = false;
  await diagnosis('alert', /Blocked by CORS.*OLLAMA_ORIGINS=http:/);
  model.cors = true;
  model.script(say('Ping!'), { finish: 'hang' }, PING);
  await diagnosis('alert', /does not call tools.*Choose a model/);
  await app.button('Test connection').click();
  await expect.poll(() => model.hanging).toBeTruthy();
  await app.button('Cancel the test').click();
  await expect.poll(() => model.hanging.closed).toBe(true);
  await diagnosis('status', /Connected lark-large answered with a tool call/);

  await app.button('Save').click();
  await app.send('Hello', say('Hi.'));
  await expect(page.getByRole('group', { name: 'Usage' })).toContainText('of 200K context');
  expect([...model.keysSeen]).toEqual(['right-key', 'wrong-key']);
});

test('a public page that may not reach this machine says so @extended', async ({ site, model }) => {
  const asPublic = `--ip-address-space-overrides=127.0.0.1:${new URL(site.url).port}=public`;
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: [...SEALED, asPublic],
  });
  try {
    const page = await browser.newPage({ permissions: [] });
    await page.goto(site.url);
    await page.getByRole('button', { name: 'Settings', exact: true }).click();
    await page.getByLabel('Base URL').fill(model.baseUrl);
    await modelField(page).fill('scripted');
    await page.getByRole('button', { name: 'Test connection' }).click();
    await expect(page.getByRole('dialog')).toContainText(
      /Local network access is blocked.*site's settings/,
    );

    await page.context().grantPermissions(['local-network-access']);
    model.script(PING);
    await page.getByRole('button', { name: 'Test connection' }).click();
    await expect(page.getByRole('dialog')).toContainText('answered with a tool call');
  } finally {
    await browser.close();
  }
});

test('OpenRouter’s login brings a key, and its replies a cost @extended', async ({
  app,
  model,
  page,
}) => {
  model.key = 'granted-key';
  model.price = 0.0125;
  await app.goto({ config: null, query: '?code=planted' });
  await app.message.fill('Half a thought');
  await app.button('Settings').click();
  await page.getByLabel('Provider').selectOption('OpenRouter');
  await page.getByLabel('Base URL').fill(model.baseUrl);
  await expect(page.getByLabel('API key')).toHaveValue('');
  await app.button('Log in with OpenRouter').click();
  await page.getByRole('link', { name: 'Authorize' }).click();

  await expect(page.getByLabel('API key')).toHaveValue('granted-key');
  await expect(page).toHaveURL(`${app.url}?code=planted`);
  await modelField(page).click();
  await page.getByRole('option', { name: 'scripted' }).click();
  await app.button('Save').click();
  await expect(app.message).toHaveValue('Half a thought');
  await app.send('Hello', say('Hi.'));
  await expect(page.getByRole('group', { name: 'Usage' })).toContainText('$0.0125');
  expect(await page.evaluate('JSON.stringify({ ...localStorage })')).not.toContain('granted-key');
});

test('a conversation moves between providers, each with its own key @extended', async ({
  app,
  model,
  page,
}) => {
  const other = await startModelServer();
  [model.key, other.key] = ['first-key', 'second-key'];
  async function switchTo({ baseUrl }, format: string, key?: string) {
    await app.button('Settings').click();
    await page.getByLabel('Base URL').fill(baseUrl);
    await page.getByLabel('API format').selectOption(format);
    if (key) await page.getByLabel('API key').fill(key);
    await app.button('Save').click();
  }
  async function turn(server, words: string) {
    server.script(READ, say(`${words} done.`));
    await app.send(words);
    await expect(app.transcript).toContainText(`${words} done.`);
    await app.idle();
  }
  await app.open(FILES);
  await switchTo(model, 'Anthropic Messages', 'first-key');
  await turn(model, 'First');
  await expect(app.transcript).not.toContainText(READ.reasoning);
  await app.button('Show reasoning').click();
  await expect(app.transcript).toContainText(READ.reasoning);
  await expect(page.getByRole('group', { name: 'Usage' })).toContainText(
    /K in · \d+ out4\d% cached\d% of 128K context/,
  );

  await switchTo(other, 'Responses', 'second-key');
  await turn(other, 'Second');
  await page.reload();
  await switchTo(model, 'Anthropic Messages');
  await turn(model, 'Third');

  expect(model.results()).toHaveLength(3);
  expect(JSON.stringify(model.requests.at(-1)).split('"signature"')).toHaveLength(3);
  expect([model.keysSeen, other.keysSeen]).toEqual([new Set([model.key]), new Set([other.key])]);
  expect(other.faults).toEqual([]);
  other.close();
});

test('a limit shows a countdown, which ends by itself or on Stop @extended', async ({
  app,
  page,
}) => {
  const limited = (seconds: number) => ({
    error: { status: 429, body: {}, headers: { 'retry-after': String(seconds) } },
  });
  const timer = page.getByRole('timer');
  await app.goto();
  await app.send('Hello', limited(1), say('At last.'));
  await expect(app.transcript).toContainText('At last.');

  await app.send('Again', limited(200));
  await expect(app.transcript).toContainText(/limiting requests \(HTTP 429\).*in \d{3} s1 of 6/);
  await expect(timer).not.toHaveText(await timer.innerText());
  await app.button('Stop').click();
  await app.idle();
  await expect(timer).toBeHidden();
});
