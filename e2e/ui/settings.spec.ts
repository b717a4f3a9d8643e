import { call, expect, say, test } from '../support/app';

const stored = (page, storage) => page.evaluate(`JSON.stringify({ ...${storage} })`);

test('a message waits for a model; its key stays in the tab, and with its base URL', async ({
  app,
  page,
  model,
}) => {
  model.key = 'dummy-key';
  const key = page.getByLabel('API key');
  await app.goto({ config: null });
  await app.message.fill('Hello');
  await app.button('Send').click();
  await expect(page.getByRole('alert')).toContainText('Settings');
  await expect(app.message).toHaveValue('Hello');
  await app.button('Dismiss').click();

  await app.button('Settings').click();
  await key.fill(' dummy-key ');
  await page.getByLabel('Base URL').fill('localhost:1234');
  await app.button('Save').click();
  await expect(page.getByRole('alert')).toContainText('starts with http');
  await page.getByLabel('Base URL').fill(model.baseUrl);
  await page.getByLabel('Model', { exact: true }).fill('scripted');
  await app.button('Save').click();
  await page.reload();
  await app.send('Hello', say('Hi.'));
  await expect(app.transcript).toContainText('Hi.');
  expect(await stored(page, 'localStorage')).not.toContain('dummy-key');

  await app.button('Settings').click();
  await page.getByLabel('Remember the key').check();
  await page.keyboard.press('Escape');
  expect(await stored(page, 'localStorage')).toContain('dummy-key');

  await app.button('Settings').click();
  await expect(key).toHaveValue('dummy-key');
  await page.getByLabel('Base URL').fill(`${model.baseUrl}/other`);
  await expect(key).toHaveValue('');
});

test('a key is not sent on when the host changes its base URL @extended', async ({
  app,
  page,
  model,
}) => {
  await app.goto({ config: { model: { baseUrl: `${model.baseUrl}/old`, name: 'scripted' } } });
  await app.button('Settings').click();
  await page.getByLabel('API key').fill('dummy-key');
  await app.button('Save').click();

  model.key = 'dummy-key';
  await app.goto();
  await app.send('Hello');
  await expect(page.getByRole('alert')).toContainText('key');
  expect(model.requests).toEqual([]);
});

test('theme, mode and rules are kept, and the host’s rules cannot be edited @extended', async ({
  app,
  page,
}) => {
  const config = { profiles: ['no-network'], rules: [{ effect: 'ask', tool: 'delete' }] };
  await app.open({ '.env': 'A=1\n' }, { config });
  await app.setMode('Full');
  await app.button('Settings').click();
  await expect(page.getByRole('dialog')).toContainText('ask tool delete set by the host');
  await expect(page.getByRole('checkbox', { name: 'No network', checked: true })).toBeDisabled();
  await page.getByLabel('Theme').selectOption('Dark');
  await app.button('Add a rule').click();
  await page.getByRole('group', { name: 'Rule 1' }).getByLabel('path').fill('.env*');
  await app.button('Add a rule').click();
  await app.button('Save').click();

  await page.reload();
  await expect(page.locator('html')).toHaveCSS('color-scheme', 'dark');
  await expect(page.getByRole('combobox', { name: 'Permission mode' })).toHaveValue('full');
  await app.send('Read', call('read_file', { path: '.env' }), say('Done.'));
  await expect(app.transcript).toContainText('Refused read_file by a rule: deny path .env*');
  await app.idle();
});

test('a faulty config.json is named, and the page still works @extended', async ({ app, page }) => {
  await app.goto({ config: { runtime: 'docker' } });
  await expect(page.getByRole('alert')).toContainText(/config\.json.*runtime/);
  await app.button('Start from nothing').click();
  await expect(page.getByText('No files yet')).toBeVisible();
});

test('the agent does not run if the host’s rules cannot be read @extended', async ({
  app,
  page,
  model,
}) => {
  await app.goto({ config: { Rules: [{ effect: 'deny', path: '.env' }] } });
  await expect(page.getByRole('alert')).toContainText('no field “Rules”, but “rules”');
  await app.button('Dismiss').click();
  await app.message.fill('Hello');
  await app.button('Send').click();
  await expect(page.getByRole('alert')).toContainText('the agent does not run');
  await expect(app.message).toHaveValue('Hello');
  expect(model.requests).toEqual([]);
});

test('two tabs keep each other’s choices, and a server’s token stays in its own @extended', async ({
  app,
  page,
  model,
}) => {
  await app.goto();
  const other = await page.context().newPage();
  await other.goto(app.url);
  await other.getByRole('button', { name: 'Settings' }).click();
  await other.getByLabel('Theme').selectOption('Dark');

  await app.button('Settings').click();
  await app.button('Paste JSON').click();
  const docs = { url: `${model.baseUrl}/mcp`, headers: { Authorization: 'Bearer dummy-token' } };
  await page.getByLabel('mcpServers JSON').fill(JSON.stringify({ docs }));
  await app.button('Done').click();
  await app.button('Save').click();
  await other.getByRole('button', { name: 'Save' }).click();
  await expect(page.locator('html')).toHaveCSS('color-scheme', 'dark');
  expect(await stored(page, 'localStorage')).not.toContain('dummy-token');

  await other.getByRole('button', { name: 'Settings' }).click();
  const row = other.getByRole('group', { name: 'docs' });
  await expect(row.getByRole('alert')).toContainText('kept only for the tab');

  await page.reload();
  await app.button('Settings').click();
  await page.getByLabel('Remember its token').check();
  await app.button('Save').click();
  expect(await stored(page, 'localStorage')).toContain('dummy-token');
});
