import { readFile } from 'node:fs/promises';
import type { Locator, Page } from '@playwright/test';
import { strFromU8, unzipSync } from 'fflate';
import { call, expect, run, say, test, zipOf } from '../support/app';

const FILES = { 'README.md': '# Hi\n', 'src/greeting.txt': 'Helo\n' };

async function tabTo(page: Page, target: Locator) {
  await expect(target).toBeAttached();
  for (let presses = 0; presses < 60; presses++) {
    if (await target.evaluate((element) => element === document.activeElement)) return;
    await page.keyboard.press('Tab');
  }
  throw new Error(`Tab never reaches ${target}`);
}

async function fromPalette(page: Page, words: string, chord = 'ControlOrMeta+k') {
  const palette = page.getByRole('dialog', { name: 'Palette' });
  await page.keyboard.press(chord);
  await expect(palette.getByRole('combobox')).toBeFocused();
  await page.keyboard.type(`${words}\n`);
  await expect(palette).toBeHidden();
}

test('the main job is done by keyboard alone @extended', async ({ app, model, page }) => {
  const { keyboard } = page;
  const dialog = page.getByRole('dialog');
  async function exported() {
    const download = page.waitForEvent('download');
    await fromPalette(page, 'export zip');
    const files = unzipSync(await readFile(await (await download).path()));
    return strFromU8(files['src/greeting.txt'] ?? new Uint8Array());
  }

  await app.goto({ config: { runtime: 'builtin', model: undefined } });
  await expect(app.message).toBeVisible();
  await keyboard.press('ControlOrMeta+,');
  await tabTo(page, dialog.getByLabel('Base URL'));
  await keyboard.insertText(model.baseUrl);
  // A fault leads back to its section, from wherever Save was pressed.
  await tabTo(page, dialog.getByLabel('Name in commits'));
  await keyboard.press('Enter');
  await expect(dialog.getByRole('alert')).toContainText('model');
  await expect(dialog.getByLabel('Base URL')).toBeInViewport();
  await tabTo(page, dialog.getByRole('combobox', { name: 'Model', exact: true }));
  await keyboard.insertText('scripted');
  await tabTo(page, dialog.getByLabel('Context window'));
  await keyboard.press('Enter');
  await expect(dialog).toBeHidden();

  const chooser = page.waitForEvent('filechooser');
  await fromPalette(page, 'open zip');
  await (
    await chooser
  ).setFiles({ name: 'hi.zip', mimeType: 'application/zip', buffer: zipOf(FILES) });
  await expect(page.getByRole('tree')).toBeVisible();

  const edit = call('edit_file', {
    path: 'src/greeting.txt',
    edits: [{ old: 'Helo', new: 'Hello' }],
  });
  model.script(edit, run('cat src/greeting.txt'), say('Mended.'));
  await keyboard.press('ControlOrMeta+j');
  await keyboard.type('Mend the greeting\n');
  await expect(app.card).toContainText('Hello');
  await keyboard.press('ControlOrMeta+j');
  await expect(app.button('Once')).toBeEnabled();
  await keyboard.press('1');
  await expect(app.card).toContainText('cat src');
  await expect(app.card).toBeFocused();
  await expect(app.button('Once')).toBeEnabled();
  await keyboard.press('1');
  await expect(app.transcript).toContainText('Mended.');
  await expect(app.message).toBeFocused();

  await keyboard.press('ControlOrMeta+Shift+d');
  await expect(page.getByRole('tabpanel', { name: 'Changes' })).toContainText('greeting.txt');
  expect(await exported()).toBe('Hello\n');

  await fromPalette(page, 'undo');
  await expect(dialog).toContainText('greeting.txt');
  await tabTo(page, dialog.getByRole('button', { name: 'Restore', exact: true }));
  await keyboard.press('Enter');
  await expect(dialog).toBeHidden();
  expect(await exported()).toBe('Helo\n');

  await keyboard.press('ControlOrMeta+/');
  await expect(dialog).toContainText('Stop the turn');
  await keyboard.press('Escape');
  await app.setMode('Full');
  await app.send('Wait', run('sleep 100'));
  await expect(page.getByRole('timer')).toBeVisible();
  await keyboard.press('ControlOrMeta+.');
  await app.idle();
});

test('a search finds an old message, things copy whole, and the layout outlasts a reload @extended', async ({
  app,
  context,
  page,
}) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  async function expectCopy(name: string, text: string) {
    await app.button(name).first().click();
    await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(text);
  }
  await app.open(FILES, { config: { runtime: 'builtin' } });
  await app.setMode('Full');
  const answer = 'Pelicans need **this**:\n\n```sh\nfeed --fish\n  --twice\n```';
  await app.send('Birds', say(answer));
  await app.idle();
  const wide = 'x'.repeat(200);
  await app.send(
    'Go on',
    run(`printf '\\033[31mred\\033[0m\\n${wide}\\n'`),
    say('Filler.\n\n'.repeat(60)),
  );
  await app.idle();
  await app.button('New conversation').click();
  await app.send('Other things', say('Nothing of note.'));

  await fromPalette(page, 'pelican', 'ControlOrMeta+Shift+h');
  await expect(app.transcript.locator(':focus')).toContainText('Pelicans need');
  await expect(app.button('Jump to the end')).toBeVisible();
  await expect(app.transcript.getByText('Pelicans need')).toBeInViewport();
  await expectCopy('Copy code', 'feed --fish\n  --twice');
  await expectCopy('Copy reply', answer);
  await app.button('Show output').click();
  await expect(page.getByRole('group', { name: 'Output' })).toContainText('red');
  await expectCopy('Copy output', `red\n${wide}`);

  const separators = ['Resize the conversation', 'Resize the terminals'].map((name) =>
    page.getByRole('separator', { name }),
  );
  const places = () => Promise.all(separators.map((each) => each.getAttribute('aria-valuenow')));
  const terminal = page.getByRole('textbox', { name: 'Terminal input' }).first();
  await page.keyboard.press('ControlOrMeta+Shift+d');
  await page.keyboard.press('ControlOrMeta+b');
  await page.keyboard.press('Control+`');
  await expect(terminal).toBeFocused();
  const before = await places();
  await separators[0]?.press('ArrowLeft');
  await separators[1]?.press('ArrowUp');
  const moved = await places();
  expect(moved.filter((place, index) => place === before[index])).toEqual([]);

  await page.reload();
  await expect(page.getByRole('tab', { name: 'Changes', selected: true })).toBeVisible();
  await expect(page.getByRole('tree')).toBeHidden();
  await app.button('New terminal').click();
  await expect.poll(places).toEqual(moved);
  await page.keyboard.press('ControlOrMeta+Shift+e');
  await expect(page.getByRole('tree')).toBeFocused();
});

test('the palette runs the row that the arrows mark, and typing marks the first again @extended', async ({
  app,
  page,
}) => {
  await app.open(FILES, { config: { runtime: 'builtin' } });
  const marked = page.getByRole('listbox').getByRole('option', { selected: true });
  const rows = page.getByRole('listbox').getByRole('option');
  await page.keyboard.press('ControlOrMeta+k');
  await expect(marked).toHaveText('New conversation');
  await page.keyboard.press('ArrowUp');
  await expect(rows.last()).toHaveAttribute('aria-selected', 'true');

  await page.keyboard.type('show the');
  await expect(marked).toContainText('Show the files');
  await page.keyboard.press('ArrowDown');
  await expect(marked).toContainText('Show the problems');
  await page.keyboard.press('Enter');
  await expect(page.getByText('No types to check')).toBeVisible();
});

test('the palette follows an arrow that is pressed before its rows have caught up @extended', async ({
  app,
  page,
}) => {
  await app.open(FILES, { config: { runtime: 'builtin' } });
  await page.keyboard.press('ControlOrMeta+k');
  await page.keyboard.type('show th');
  await expect(page.getByRole('listbox').getByRole('option').nth(1)).toContainText('the problems');
  // All in one task, as the rows follow on a timer.
  await page.getByRole('combobox', { name: 'Command' }).evaluate(async (field) => {
    document.execCommand('insertText', false, 'e');
    for (const key of ['ArrowDown', 'Enter']) {
      await Promise.resolve();
      field.dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true }));
    }
  });
  await expect(page.getByText('No types to check')).toBeVisible();
});
