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
  await page.keyboard.press('1');
  await expect(app.card).toContainText('c.txt');
  await expect(app.card).toBeFocused();
  await page.keyboard.type(' and 3 more');
  await expect(app.message).toHaveValue('1230and 3 more');

  await app.card
    .getByRole('textbox', { name: 'Note to the model' })
    .pressSequentially('Use 1 file\n');
  await expect(app.card).toContainText('d.txt');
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

test('a critical command is shown whole, with its hidden characters, and no key grants it', async ({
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
  const old = Array.from({ length: 120 }, (_, index) => [`old/${index}.txt`, `text ${index}\n`]);
  await app.open({ ...Object.fromEntries(old), 'kept.txt': '' });
  await app.send('Clean', call('delete', { paths: ['old'] }), say('Done.'));
  await expect(app.card).toContainText('121 paths: 121 deleted');
  await app.button('Show more (21 left)').click();
  await app.button('Show the diff').last().click();
  await expect(app.card.getByRole('textbox', { name: 'Diff' })).toHaveText('text 99');
  await expect(app.button('Once')).toBeInViewport();
  await app.answer('Deny');
  await app.idle();
});
