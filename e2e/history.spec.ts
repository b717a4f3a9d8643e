import { call, expect, run, say, test } from './support/app';

const lines = (...changed: [number, string][]) =>
  Array.from(
    { length: 30 },
    (_, at) => new Map(changed).get(at) ?? `export const n${at} = ${at};`,
  ).join('\r\n');
const FILES = {
  'src/numbers.js': lines(),
  'notes.md': '# Notes\n',
  'old.txt': 'old\n',
  '.gitignore': '*.log\n',
  'make.js': "require('fs').writeFileSync('made.log', 'ignored');",
};
const write = (path: string, content: string) => call('write_file', { path, content });

test('the Changes tab reverts by hunk, by file and by action, and undoes its own reverts', async ({
  app,
  page,
}) => {
  const shown = page.getByRole('combobox', { name: 'Changes to show' });
  const show = async (text: string) =>
    shown.selectOption(
      await shown.getByRole('option', { name: text }).first().getAttribute('value'),
    );
  const tab = page.getByRole('tabpanel', { name: 'Changes' });
  const rows = tab.getByRole('listitem');
  const hunks = app.button('Revert this hunk');
  const numbers = async () => (await app.files())['src/numbers.js'];

  await app.open(FILES);
  await app.setMode('Full');
  await page.getByRole('tab', { name: 'Changes' }).click();
  await expect(tab).toContainText('Nothing has changed');
  const edits = [2, 14, 27].map((at) => ({ old: `n${at} = ${at};`, new: `n${at} = -1;` }));
  const [first, second, third] = [2, 14, 27].map((at): [number, string] => [
    at,
    `export const n${at} = -1;`,
  ]);
  await app.send(
    'Negate three',
    call('edit_file', { path: 'src/numbers.js', edits }),
    write('docs/new.md', 'New\n'),
    say('Done'),
  );
  await app.idle();
  await expect(rows).toHaveText([/Changed src\/numbers.js/, /Added docs\/new.md/]);
  await expect(hunks).toHaveCount(3);

  await hunks.nth(1).click();
  await expect(hunks).toHaveCount(2);
  expect(await numbers()).toBe(lines(first, third));
  await app.button('Undo').click();
  await expect(hunks).toHaveCount(3);

  await app.button('New terminal').click();
  await expect(page.getByRole('tabpanel', { name: 'Terminal 1' })).toContainText('$');
  await page.keyboard.type(
    "rm old.txt; sed -i 's/n8 = 8/n8 = 88/; s/n27 = -1/n27 = 0/' src/numbers.js\n",
  );
  await expect(rows).toHaveCount(3);
  const mine: [number, string][] = [
    [8, 'export const n8 = 88;'],
    [27, 'export const n27 = 0;'],
  ];

  // A turn shows its own changes, and a revert in it keeps what the user did since.
  await show('Turn: Negate three');
  await page.getByRole('radio', { name: 'Side by side' }).check();
  await expect(rows).toHaveCount(2);
  await expect(rows.first()).toContainText('Changed since');
  await hunks.first().click();
  await expect(tab.getByRole('status')).toContainText('Reverted a hunk of numbers.js');
  await expect(hunks).toHaveCount(2);
  expect(await numbers()).toBe(lines(second, ...mine));

  // An edit in the editor is an action too, and the tab is as it was left.
  await app.button('Open docs/new.md').click();
  await page.getByRole('tabpanel', { name: 'Open file' }).getByRole('textbox').click();
  await page.keyboard.type('Typed');
  await page.getByRole('tab', { name: 'Changes' }).click();
  await expect(page.getByRole('radio', { name: 'Side by side' })).toBeChecked();
  await expect(rows).toContainText(['Changed since', 'Changed since']);
  await show('You: Edit new.md');
  await expect(rows).toHaveText([/Typed/]);
  await app.button('Revert all').click();
  await expect(rows).toHaveText([/Reverted/]);

  await show('Turn: Negate three');
  await app.button('Revert src/numbers.js').click();
  await expect(tab.getByRole('alert')).toContainText('later changes to src/numbers.js');
  expect(await numbers()).toBe(lines(second, ...mine));
  await app.button('Revert anyway').click();
  await expect(rows.first()).toContainText('Reverted');
  await app.button('Revert docs/new.md').click();
  await expect(page.getByRole('treeitem', { name: 'docs' })).toBeHidden();

  await page.reload();
  await page.getByRole('tab', { name: 'Changes' }).click();
  await show('You: $ rm old.txt');
  await app.button('Revert old.txt').click();
  await expect(page.getByRole('treeitem', { name: 'old.txt' })).toBeVisible();
  expect(await app.files()).toEqual(FILES);
});

test('Restore moves files or conversation alone, and an edited message is sent from where it stood @extended', async ({
  app,
  model,
  page,
}) => {
  const dialog = page.getByRole('dialog');
  async function restore(nth: number, scope: string) {
    await app.button('Restore').nth(nth).click();
    await expect(dialog.getByRole('listitem')).toContainText(['made.log', 'notes.md']);
    await expect(dialog).toContainText(
      nth === 0 ? 'This message, 1 later message and' : 'This message and',
    );
    await dialog.getByRole('radio', { name: scope }).check();
    await dialog.getByRole('button', { name: 'Restore' }).click();
    await expect(dialog).toBeHidden();
  }
  const notes = async () => (await app.files())['notes.md'];
  await app.open(FILES);
  await app.setMode('Full');
  await app.send('First', write('notes.md', 'one\n'), say('Wrote one'));
  await app.idle();
  await app.send('Second', write('notes.md', 'two\n'), run('node make.js'), say('Wrote two'));
  await app.idle();

  await restore(0, 'Files only');
  await expect(app.transcript).toContainText('Wrote two');
  expect(await app.files()).toEqual(FILES);
  await app.redo();
  await expect(app.transcript).toContainText('Files brought back');
  await restore(1, 'Conversation only');
  await expect(app.transcript).not.toContainText('Wrote two');
  expect(await notes()).toBe('two\n');

  model.script(write('other.md', 'other\n'), say('Wrote another'));
  await app.button('Edit and retry').click();
  await page.keyboard.type(', but elsewhere');
  await page.keyboard.press('Enter');
  await app.button('Go back and retry').click();
  await expect(app.transcript).toContainText('Wrote another');
  await app.idle();
  expect(model.requests.at(-2).messages.slice(1)).toMatchObject([
    { content: expect.stringMatching(/<\/briefing>\n\nFirst, but elsewhere$/) },
  ]);
  expect(await app.files()).toEqual({ ...FILES, 'other.md': 'other\n' });
  await app.redo();
  await expect(app.transcript).toContainText('Wrote one');
  expect(await app.files()).toEqual({ ...FILES, 'notes.md': 'two\n', 'made.log': 'ignored' });
});

test('a turn runs on behind another conversation, which says when it needs an answer @extended', async ({
  app,
  model,
  page,
}) => {
  await app.open(FILES);
  await app.send('Slow work', { ...write('slow.txt', 'slow\n'), text: 'Starting', finish: 'hang' });
  await expect(app.transcript).toContainText('Starting');
  await app.button('New conversation').click();
  await app.send('Quick question', say('Quick answer'));
  await app.idle();
  await app.button('1 running').click();
  await expect(app.transcript).toContainText('Starting');
  await app.button('Conversations').click();
  await page.getByRole('menuitem', { name: 'Quick question' }).click();

  await app.button('Restore').click();
  await expect(page.getByRole('dialog')).toContainText(
    'stops the turn that is running in “Slow work”',
  );
  await app.button('Cancel').click();

  const ending = { choices: [{ index: 0, delta: {}, finish_reason: 'tool_calls' }] };
  model.script(say('All done'));
  model.hanging.end(`data: ${JSON.stringify(ending)}\n\ndata: [DONE]\n\n`);
  await expect(app.button('1 waiting for you')).toBeVisible();
  await expect(app.card).toBeHidden();
  await app.button('Conversations').click();
  await page.getByRole('menuitem', { name: 'Slow work needs an answer' }).click();
  await app.answer('Once');
  await expect(app.transcript).toContainText('All done');
  expect(await app.files()).toEqual({ ...FILES, 'slow.txt': 'slow\n' });
});
