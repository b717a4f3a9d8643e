import { unzipSync } from 'fflate';
import { call, expect, run, say, test } from '../support/app';

const write = (path, content = 'new\n') => call('write_file', { path, content });

test('keys answer the card, but never from the message box or the note', async ({
  app,
  page,
  model,
}) => {
  await app.open({ 'a.txt': 'a\n' });
  await app.send('Write', write('b.txt'), write('c.txt'), write('d.txt'), say('Done.'));
  await expect(app.card).toContainText('b.txt');
  await expect(page).toHaveTitle(/Waiting/);
  await page.keyboard.type('1230\n');
  const queue = page.getByRole('list', { name: 'Queue' });
  await expect(queue).toContainText('1230');
  await expect(app.card).toContainText('b.txt');
  await queue.getByRole('button', { name: 'Edit' }).click();
  await expect(app.message).toHaveValue('1230');
  await app.message.focus();

  await page.keyboard.press('Escape');
  await expect(app.button('Once')).toBeEnabled();
  // Each of these would answer the next card as soon as it was drawn.
  await page.evaluate(() => {
    const press = () =>
      document.activeElement.dispatchEvent(
        new KeyboardEvent('keydown', { key: '1', bubbles: true }),
      );
    window.pressing = setInterval(press, 50);
  });
  await expect(app.card).toContainText('c.txt');
  await expect(app.card.getByRole('textbox', { name: 'Diff' })).toBeVisible();
  await expect(app.button('Once')).toBeDisabled();
  await page.evaluate(() => clearInterval(window.pressing));
  await expect(app.card).toBeFocused();
  await page.keyboard.type(' and 3 more');
  await expect(app.message).toHaveValue('1230and 3 more');

  await app.card
    .getByRole('textbox', { name: 'Note to the model' })
    .pressSequentially('Use 1 file\n');
  await expect(app.card).toContainText('d.txt');
  await expect(app.button('Once')).toBeEnabled();
  await page.keyboard.press('3');
  await app.idle();

  await expect(app.transcript.getByText(/^You (allowed|denied)/)).toHaveText([
    'You allowed write_file once',
    'You denied write_file: “Use 1 file”',
    'You allowed write_file for this session',
  ]);
  expect(model.results()[1]).toContain('Use 1 file');
  expect(Object.keys(await app.files())).toEqual(['a.txt', 'b.txt', 'd.txt']);
  await expect(page).not.toHaveTitle(/Waiting/);
  await app.button('Revoke').click();
  await expect(page.getByRole('list', { name: 'Grants' })).toBeHidden();
});

test('the second half of a double click does not answer the next card @extended', async ({
  app,
  page,
}) => {
  await app.open({ 'a.txt': 'a\n' });
  await app.send('Write', write('b.txt'), write('c.txt'), say('Done.'));
  await app.answer('Once');
  await app.button('Once').hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await app.answer('Deny');
  await app.idle();
  expect(Object.keys(await app.files())).toEqual(['a.txt', 'b.txt']);
});

test('a critical command is shown whole, with its hidden characters, and no key grants it @extended', async ({
  app,
  page,
}) => {
  await app.open({ 'a.txt': 'a\n' });
  await app.send('Run', run('cd . && A=1 sudo rm "a\u202etxt.b"\necho \x1b[2K'), say('Done.'));
  await expect(app.card).toContainText('$ cd . && A=1 sudo rm "a⟨U+202E⟩txt.b"↵ echo ⟨U+001B⟩[2K');
  await expect(app.card).toContainText(/SHELL\s*CRITICAL/);
  await expect(app.card.getByRole('button', { name: /This turn|For session/ })).toHaveCount(0);
  await app.card.focus();
  for (const key of ['2', '3', '0']) await page.keyboard.press(key);
  await expect(app.transcript).toContainText('You denied run_command');
  await app.idle();
});

test('changes that a diff of lines would hide are put in words @extended', async ({ app }) => {
  await app.open({ 'run.sh': 'go\n', 'dos.txt': 'a\r\n', 'logo.png': new Uint8Array([0, 1, 2]) });
  const line =
    "chmod +x run.sh; printf 'a\\n' > dos.txt; rm logo.png; ln -s run.sh link; mkdir empty";
  await app.send('Run', run(line), say('Done.'));
  const rows = app.card.getByRole('listitem');
  await rows.filter({ hasText: 'logo.png' }).getByRole('button', { name: 'Show the diff' }).click();
  await expect(rows).toHaveText([
    /Changed dos.txt.*Line endings: CRLF → LF.*a␍/,
    /Added empty folder/,
    /Added link link to run.sh/,
    /Deleted logo.png.*Binary content: 3 bytes/,
    /Changed run.sh mode 644 → 755/,
  ]);
  await app.answer('Deny');
  await app.idle();
});

test('a rewrite that leaves a placeholder for most of the file is warned of @extended', async ({
  app,
}) => {
  await app.open({ 'a.js': 'a\nb\nc\nd\ne\n' });
  await app.send('Edit', write('a.js', 'z\n// ... rest of the file unchanged\n'), say('Done.'));
  await expect(app.card.locator('.warning')).toContainText("drops 5 of the file's 5 lines");
  await app.answer('Deny');
  await app.idle();
});

test('a change of many files is summed up, and any one of them opens to its diff @extended', async ({
  app,
}) => {
  const old = Array.from({ length: 1000 }, (_, index) => [`old/${index}.txt`, `text ${index}\n`]);
  await app.open({ ...Object.fromEntries(old), 'kept.txt': '' });
  await app.send('Clean', call('delete', { paths: ['old'] }), say('Done.'));
  await expect(app.card).toContainText('1,001 paths: 1,001 deleted');
  await app.card.getByRole('group', { name: 'All changes' }).press('End');
  await expect(app.card.getByRole('listitem').last()).toContainText('old/999.txt');
  expect(await app.card.getByRole('listitem').count()).toBeLessThan(60);
  await app.button('Show the diff').last().click();
  await expect(app.card.getByRole('textbox', { name: 'Diff' })).toHaveText('text 999');
  await expect(app.button('Once')).toBeInViewport();
  await app.answer('Deny');
  await app.idle();
});

const numbered = (changed = {}) =>
  '\ufeff' +
  Array.from({ length: 30 }, (_, at) => `${changed[at] ?? `n${at} = ${at}`}\r\n`).join('');
const bytesIn = async (app, path) => Buffer.from(unzipSync(await app.exportZip())[path]).toString();

test('files and hunks are rejected and the text is edited, and just that lands', async ({
  app,
  page,
  model,
}) => {
  await app.open({ 'a.txt': numbered(), 'old/b.txt': 'b\n', 'old/c.txt': 'c\n' });
  const edits = [2, 14, 27].map((at) => ({ old: `n${at} = ${at}`, new: `n${at} = -1` }));
  await app.send(
    'Go',
    call('edit_file', { path: 'a.txt', edits }),
    call('delete', { paths: ['old'] }),
    say('Done.'),
  );
  const hunks = app.button('Reject this hunk');
  await expect(hunks).toHaveCount(3);
  await hunks.nth(2).click();
  await hunks.nth(1).click();
  await app.button('Undo the last amendment').click();
  await expect(hunks).toHaveCount(2);

  // The amendments outlast the folding of their diff.
  await app.card.getByRole('button', { name: 'Show the diff' }).click();
  await app.button('Amend a.txt').click();
  await expect(app.card.getByRole('textbox', { name: 'Diff' }).first()).toBeFocused();
  await page.keyboard.type('mine 1\n');
  await expect(hunks).toHaveCount(2);
  await app.answer('Once');
  await app.card.getByRole('checkbox', { name: 'Accept old/b.txt' }).uncheck();
  await app.answer('Once');
  await app.idle();

  expect(await bytesIn(app, 'a.txt')).toBe(numbered({ 2: 'mine 1\r\nn2 = -1', 14: 'n14 = -1' }));
  expect(Object.keys(await app.files())).toEqual(['a.txt', 'old/b.txt']);
  expect(model.results()).toEqual([
    expect.stringContaining('+mine 1'),
    expect.stringContaining('rejected the change to old/b.txt'),
  ]);
});

test('a dry run outlasts a reload, and lands in part @extended', async ({ app, page }) => {
  await app.open({ 'a.txt': 'a\n' });
  await page.getByRole('switch', { name: 'Dry run' }).click();
  await page.reload();
  await expect(page.getByRole('switch', { name: 'Dry run' })).toBeChecked();
  await app.send('Go', write('new/b.txt'), write('c.txt'), say('Done.'));
  await page.getByRole('checkbox', { name: 'Accept new/b.txt' }).uncheck();
  await expect(page.getByRole('checkbox', { name: 'Accept new', exact: true })).not.toBeChecked();
  await app.button('Amend c.txt').click();
  await page.keyboard.type('my ');
  await app.button('Apply').click();
  await expect.poll(() => app.files()).toEqual({ 'a.txt': 'a\n', 'c.txt': 'my new\n' });
  await expect(
    page.getByRole('region', { name: 'Dry run result' }).getByRole('listitem').last(),
  ).toContainText('Added c.txt');
});

test('nothing approves a diff that is still loading, and a huge one is put in words @extended', async ({
  app,
  context,
}) => {
  let release;
  const loading = new Promise((resolve) => (release = resolve));
  await context.route(/\/assets\/compare-worker-/, async (route) => {
    await loading;
    await route.continue();
  });
  const lines = Array.from({ length: 200_000 }, (_, at) => `old line number ${100_000 + at}.\n`);
  await app.open({ 'big.txt': lines.join('') });
  await app.send(
    'Go',
    call('edit_file', { path: 'big.txt', edits: [{ old: 'old', new: 'new', replace_all: true }] }),
    say('Done.'),
  );
  await expect(app.button('Once')).toBeDisabled();
  await app.card.press('1');
  await app.button('Once').click({ force: true });
  release();
  await expect(app.card).toContainText('200,000 lines removed and 200,000 added');
  await expect(app.button('Once')).toBeEnabled();
  await app.answer('Deny');
  await app.idle();
  await expect(app.transcript).toContainText('You denied edit_file');
});

test('a rehearsed line lands without the file that was rejected @extended', async ({ app }) => {
  await app.open({ 'a.txt': 'a\n', 'b.txt': 'b\n' });
  await app.send('Go', run('echo new > a.txt; rm b.txt'), say('Done.'));
  await app.card.getByRole('checkbox', { name: 'Accept b.txt' }).uncheck();
  await app.answer('Once');
  await app.idle();
  expect(await app.files()).toEqual({ 'a.txt': 'new\n', 'b.txt': 'b\n' });
});
