import { expect, run, say, test, zipOf } from '../support/app';
import { startRegistry } from '../support/registry';

test('the shortcuts work from the editor, a terminal and the message box @extended', async ({
  app,
  page,
}) => {
  await app.open({ 'a.txt': 'one\n' });
  await page.getByRole('treeitem', { name: 'a.txt' }).click();
  await app.button('New terminal').click();
  const editor = page.getByRole('textbox', { name: 'File contents' });
  const terminal = page.getByRole('textbox', { name: 'Terminal input' });
  const dialog = page.getByRole('dialog');
  for (const field of [editor, terminal, app.message]) {
    for (const keys of ['k', 'p', 'Shift+o', 'Shift+h', ',', ...(field === editor ? [] : ['/'])]) {
      await field.press(`Control+${keys}`);
      await expect(dialog).toBeVisible();
      await page.keyboard.press('Escape');
      await expect(dialog).toBeHidden();
    }
    for (const [keys, shown] of [
      ['Shift+m', page.getByRole('region', { name: 'Problems' })],
      ['Shift+f', page.getByRole('region', { name: 'Search' })],
      ['Shift+e', page.getByRole('tree')],
    ]) {
      await field.press(`Control+${keys}`);
      await expect(shown).toBeVisible();
    }
    await field.press('Control+j');
    await expect(app.message).toBeFocused();
    await field.press('Control+`');
    await expect(terminal).toBeFocused();
  }
  await expect(page.locator('.cm-panel-lint')).toHaveCount(0);
});

test('with text selected in a terminal, Ctrl-C copies once and then interrupts @extended', async ({
  app,
  context,
  page,
}) => {
  await context.grantPermissions(['clipboard-read']);
  await app.open({ a: '' });
  await app.button('New terminal').click();
  const screen = page.getByRole('tabpanel', { name: 'Terminal 1' });
  await expect(screen).toContainText('$');
  await page.keyboard.type('echo pelican$((1)); sleep 600\n');
  const { x, y } = await screen.getByText('pelican1').boundingBox();
  await page.mouse.dblclick(x + 10, y + 5);
  await page.keyboard.press('Control+c');
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe('pelican1');
  await expect(screen).not.toContainText('^C');
  await page.keyboard.press('Control+c');
  await expect(screen).toContainText('130 $');
});

test('a double click on Run starts one terminal, and a command shows its folder @extended', async ({
  app,
  page,
}) => {
  const manifest = JSON.stringify({ scripts: { dev: 'echo up$((1)); sleep 600' } });
  await app.open({ 'package.json': manifest, 'web/a': '' }, { config: { runtime: 'builtin' } });
  await page.getByRole('tab', { name: 'Preview' }).click();
  await app.button('Run npm run dev').dblclick();
  await expect(page.getByRole('tabpanel', { name: 'Terminal 1' })).toContainText('up1');
  await expect(page.getByRole('tab', { name: /^Terminal/ })).toHaveCount(1);

  await app.setMode('Full');
  await app.send('List', run('ls', { cwd: './web' }), say('Listed'));
  await expect(app.transcript.getByRole('group', { name: 'Run call' })).toContainText('in web');
});

test('a definition in a package opens, read-only @extended', async ({ app, page }) => {
  const registry = await startRegistry();
  await registry.publish(
    { name: 'shop', version: '1.0.0' },
    { 'index.d.ts': 'export const price: number;' },
  );
  const files = {
    'package.json': JSON.stringify({ dependencies: { shop: '1.0.0' } }),
    'tsconfig.json': JSON.stringify({ compilerOptions: { lib: ['es5'], types: [] } }),
    'a.ts': 'import { price } from "shop";\nprice',
  };
  await app.open(files, { config: { runtime: 'builtin', npmRegistry: registry.url } });
  await app.setMode('Full');
  await app.send('Install', run('npm install'), say('Installed'));
  await expect(app.transcript).toContainText('Installed');
  await page.getByRole('treeitem', { name: 'a.ts' }).click();
  const editor = page.locator('.layer:not([inert]) > .code-editor').getByRole('textbox');
  await editor.press('Control+End');
  await editor.press('F12');
  await expect(editor).toHaveText('export const price: number;', { timeout: 60_000 });
  await page.keyboard.type('x');
  await expect(editor).toHaveText('export const price: number;');
  await registry.close();
});

test('each tab comes back with its own project, which it can close @extended', async ({
  app,
  context,
  page,
}) => {
  await app.goto();
  await app.send('A question', say('An answer'));
  await app.idle();
  await app.openZip(zipOf({ 'first.txt': '' }), 'first.zip');
  await expect(page.getByRole('treeitem', { name: 'first.txt' })).toBeVisible();
  await expect(app.transcript).toContainText('An answer');

  const other = await context.newPage();
  await other.goto(app.url);
  await expect(other.getByRole('treeitem', { name: 'first.txt' })).toBeVisible();
  await other.getByRole('button', { name: 'Projects', exact: true }).click();
  await other.getByRole('menuitem', { name: 'Close project' }).click();
  await other.getByRole('button', { name: 'Start from nothing' }).first().click();
  await expect(other.getByRole('button', { name: 'Projects', exact: true })).toHaveText('untitled');
  await page.reload();
  await expect(page.getByRole('treeitem', { name: 'first.txt' })).toBeVisible();

  await app.button('Projects').click();
  await page.getByRole('menuitem', { name: 'Manage projects' }).click();
  await app.button('Rename A question').click();
  await page.getByRole('textbox', { name: 'Conversation name' }).fill('Plans');
  await page.keyboard.press('Enter');
  await expect(app.button('Rename Plans')).toBeVisible();
  await app.button('Done').click();
  await expect(app.button('Conversations')).toHaveText('Plans');
});

test('the tour goes on after a reload @extended', async ({ app, page }) => {
  await app.goto({ config: { runtime: 'builtin' } });
  await app.button('Take the tour').click();
  await app.send('Fix the failing test.');
  await app.answer('Once');
  await expect(app.card).toContainText('Math.floor');
  await page.reload();
  await app.button('Continue').click();
  await expect(app.card).toContainText('Math.floor');
  for (let left = 3; left > 0; left--) await app.answer('Once');
  await expect(app.transcript).toContainText('The tests pass.');
});

test('a search, a scrolled file and the Restore dialog outlast the phone width @extended', async ({
  app,
  page,
}) => {
  await app.open({ 'a.txt': `${'line\n'.repeat(300)}end${'\nline'.repeat(300)}` });
  await app.send('Hello', say('Hi'));
  await app.idle();
  await page.keyboard.press('Control+Shift+f');
  const search = page.getByRole('region', { name: 'Search', includeHidden: true });
  await search.getByRole('searchbox').fill('end');
  await search.getByRole('listitem').getByRole('button').click();
  const last = page.locator('.cm-line', { hasText: 'end' });
  await expect(last).toBeInViewport();
  await app.button('Restore').click();

  await page.setViewportSize({ width: 390, height: 800 });
  await expect(page.locator('.tabbed-panes')).toBeAttached();
  await page.getByRole('dialog').getByRole('button', { name: 'Cancel' }).click();
  await expect(last).toBeInViewport();
  await page.getByRole('tab', { name: 'Files' }).click();
  await expect(search.getByRole('searchbox')).toHaveValue('end');
});
