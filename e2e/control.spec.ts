import { call, expect, say, test } from './support/app';
import { startPagedServer } from './support/mcp-servers';
import { startProtected } from './support/oauth-server';

const write = (path: string, content: string) => call('write_file', { path, content });

test("a project's hook runs once it is reviewed, and a turn pauses at its cap @extended", async ({
  app,
  page,
  model,
}) => {
  const hooks = [{ on: 'after-edit', match: '*.txt', run: 'sed -i -f tidy.sed {{files}}' }];
  await app.open({ '.sandlark/hooks.json': JSON.stringify({ hooks }), 'tidy.sed': 's/teh/the/\n' });
  await app.button('Review hooks').click();
  await expect(page.getByRole('dialog')).toContainText('s/teh/the/');
  await app.button('Approve').click();
  await app.button('Settings').click();
  await page.getByLabel('Reasoning effort').selectOption('High');
  await page.getByLabel('Dollars a turn').fill('$0.50');
  await app.button('Save').click();

  model.price = 0.6;
  await app.send('Write it', write('a.txt', 'teh end\n'));
  await expect(app.card).toContainText('the end');
  await app.answer('Once');
  await expect(app.transcript).toContainText("Paused at the turn's cap of $0.50: $0.60 spent");
  expect(model.requests).toMatchObject([{ reasoning_effort: 'high' }]);

  model.price = 0.1;
  model.script(write('tidy.sed', 's/a/b/\n'), say('Changed the script.'));
  await app.button('Continue').click();
  await app.answer('Once');
  await expect(app.transcript).toContainText('Changed the script.');
  await expect(page.getByRole('group', { name: 'The project’s hooks' })).toContainText(
    'no longer run',
  );
  expect(await app.files()).toMatchObject({ 'a.txt': 'the end\n' });
});

test('signs in to an MCP server in another tab, and keeps the renewed tokens for this one @extended', async ({
  app,
  page,
  model,
  context,
}) => {
  const target = await startPagedServer();
  target.tools = [{ name: 'look' }];
  const remote = await startProtected(target.url);
  const stored = () =>
    page.evaluate(() =>
      [localStorage, sessionStorage].map((each) => /rt-[\w-]{36}/.exec(JSON.stringify(each))?.[0]),
    );
  try {
    await app.goto({ config: { mcpServers: { docs: { url: remote.url } } } });
    await app.button('Settings').click();
    const row = page.getByRole('group', { name: 'docs' });
    await row.getByRole('button', { name: 'Test' }).click();
    const opened = context.waitForEvent('page');
    await row.getByRole('button', { name: 'Sign in' }).click();
    await (await opened).getByRole('link', { name: 'Allow' }).click({ noWaitAfter: true });
    await expect(row).toContainText('1 tool');
    await app.button('Save').click();
    const [lasting, first] = await stored();
    expect([lasting, first]).toEqual([undefined, expect.any(String)]);

    remote.expire();
    await page.reload();
    await app.setMode('Full');
    await expect(async () => {
      await app.send('Hello', say('Hello.'));
      await app.idle();
      expect(JSON.stringify(model.requests.at(-1).tools)).toContain('mcp__docs__look');
    }).toPass();
    await app.send('Look', call('mcp__docs__look', {}), say('Looked.'));
    await expect(app.transcript).toContainText('Looked.');
    expect(target.calls).toEqual(['look']);
    expect(await stored()).toEqual([undefined, expect.not.stringContaining(first)]);
  } finally {
    remote.close();
    target.close();
  }
});
