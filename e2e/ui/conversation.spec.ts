import { readFile } from 'node:fs/promises';
import { call, expect, run, say, test } from '../support/app';

const FILES = { 'a.txt': 'one\ntwo\n', 'b.txt': 'b\n' };

test('Markdown runs no code, loads no image, and links only to the web', async ({
  app,
  page,
  model,
}) => {
  const requested = [];
  page.on('request', (request) => requested.push(request.url()));
  await app.goto();
  const text = [
    '**bold** <img src="x.png" onerror="document.title=1">',
    `![chart](${app.url}x.png)`,
    `[web](${model.baseUrl}) [script](javascript:alert(1)) [here](/config.json)`,
  ].join('\n\n');
  await app.send('Hello', { text, reasoning: 'Thinking it over' });
  await app.idle();

  const { transcript } = app;
  await expect(transcript.getByRole('strong')).toHaveText('bold');
  await expect(transcript).toContainText('<img src="x.png"');
  await expect(transcript.getByRole('link')).toHaveText(['[image: chart]', 'web']);
  await expect(transcript.getByRole('link', { name: 'web' })).toHaveAttribute('rel', /noreferrer/);
  expect(requested.filter((url) => url.endsWith('x.png'))).toEqual([]);

  await expect(transcript).not.toContainText('Thinking it over');
  await app.button('Show reasoning').click();
  await expect(transcript).toContainText('Thinking it over');

  await app.button('Start an empty project').click();
  await expect(page.getByText('No files yet')).toBeVisible();
});

test('the transcript follows the stream unless scrolled up, and a reload shows the turn as cut off @extended', async ({
  app,
  page,
  model,
}) => {
  const stream = (content) =>
    model.hanging.write(
      `data: ${JSON.stringify({ choices: [{ index: 0, delta: { content } }] })}\n\n`,
    );
  await app.open(FILES);
  await app.send('Talk', { text: `${'Line.\n\n'.repeat(80)}First end.`, finish: 'hang' });
  await expect(page.getByText('First end.', { exact: true })).toBeInViewport();

  await app.transcript.hover();
  await page.mouse.wheel(0, -5000);
  await expect(app.button('Restore')).toBeInViewport();
  stream('\n\nSecond end.');
  await expect(page.getByText('Second end.')).toBeAttached();
  await expect(app.button('Restore')).toBeInViewport();

  await app.button('Jump to the end').click();
  await expect(app.button('Jump to the end')).toBeHidden();
  stream(`${'\n\nMore.'.repeat(20)}\n\nThird end.`);
  await expect(page.getByText('Third end.')).toBeInViewport();

  await page.reload();
  await expect(app.transcript).toContainText('Interrupted');
});

test('a card shows while its arguments still stream @extended', async ({ app }) => {
  await app.open(FILES);
  await app.send('Write', {
    ...call('write_file', '{"why":"Add a note","path":"new.txt","content":"half a li'),
    finish: 'hang',
  });
  const card = app.transcript.getByRole('group', { name: 'Write call' });
  await expect(card).toContainText(/Add a note.*new\.txt.*half a li/);
  await expect(card.getByRole('img', { name: 'In progress' })).toBeVisible();
  await app.button('Stop').click();
  await expect(app.transcript).toContainText('Stopped');
  await expect(card.getByRole('img', { name: 'In progress' })).toBeHidden();
});

test('cards fold reads, count edits, show writes and list paths; the audit holds it all', async ({
  app,
  page,
}) => {
  await app.open(FILES);
  await app.setMode('Edits');
  await app.send(
    'Work',
    call('read_file', { path: 'a.txt' }),
    call('glob', { pattern: '*.txt' }),
    call('edit_file', { path: 'a.txt', edits: [{ old: 'two', new: '2\n3' }] }),
    call('write_file', { path: 'c.js', content: 'let fresh;\n' }),
    call('move_path', { from: 'b.txt', to: 'd.txt' }),
    call('read_file', { path: 'missing.txt' }),
    say('Done.'),
  );
  await app.idle();
  const card = (title) => app.transcript.getByRole('group', { name: `${title} call` });
  await expect(card('Read').getByRole('img')).toHaveAccessibleName('Failed');
  await expect(card('Edit')).toContainText('+2 −1');
  await expect(card('Write').getByRole('textbox', { name: 'Diff' })).toHaveText('let fresh;');
  await expect(card('Move').getByRole('listitem')).toHaveText(/Moved b.txt → d.txt/);
  await app.button('Show what was explored').click();
  await expect(card('Find files')).toContainText('*.txt');
  await card('Edit').getByRole('link', { name: 'a.txt' }).click();
  await expect(page.getByRole('tab', { name: 'a.txt', selected: true })).toBeVisible();

  await page.getByRole('tab', { name: 'Audit' }).click();
  await expect(page.getByText('6 of 6 actions')).toBeVisible();
  await page.getByRole('searchbox', { name: 'Filter actions' }).fill('edit_file');
  await expect(page.getByRole('row').nth(1)).toContainText(/a\.txt: \w{8} → \w{8}/);
  const download = page.waitForEvent('download');
  await app.button('Download JSON Lines').click();
  expect(JSON.parse(await readFile(await (await download).path(), 'utf8'))).toMatchObject({
    tool: 'edit_file',
    targets: ['a.txt'],
    decision: 'allowed',
    by: 'mode',
    outcome: 'done',
  });
});

test('a command is one short row that copies whole, can be ended alone, and opens to its output @extended', async ({
  app,
  page,
  context,
}) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await app.open(FILES);
  await app.setMode('Full');
  const failing = 'cd . && A=1 cat a.txt nothing.txt';
  await app.send('Run', run(failing), run('sleep 50'), say('Went on.'));
  const [first, second] = [0, 1].map((index) =>
    app.transcript.getByRole('group', { name: 'Run call' }).nth(index),
  );

  await expect(second.getByRole('timer')).toBeVisible();
  // Scripts find these by a part of their name, so no other button may share one.
  for (const name of ['Send', 'Stop', 'Settings', 'Export zip', 'Restore']) {
    await expect(page.getByRole('button', { name })).toHaveCount(1);
  }
  await app.button('End this command').click();
  await expect(second).toContainText('stopped');
  await expect(app.transcript).toContainText('Went on.');

  const text = first.getByRole('button', { name: 'Copy command' });
  await expect(text).toHaveText('cat a.txt nothing.txt');
  await expect(first).toContainText(/exit 1\s*\d+\.\ds/);
  await text.click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(failing);
  await first.getByRole('button', { name: 'Show output' }).click();
  await expect(first.getByRole('group', { name: 'Output' })).toContainText(
    /one.*two.*No such file/,
  );
});

test('conversations can be started and gone back to @extended', async ({ app, page }) => {
  await app.open(FILES);
  await app.send('First topic', say('One.'));
  await app.idle();
  await app.button('New conversation').click();
  await expect(app.transcript).toBeEmpty();
  await app.button('Conversations').click();
  await page.getByRole('menuitem', { name: 'First topic' }).click();
  await expect(app.transcript).toContainText('One.');
});

test('the tour needs no model, and labels its replies as scripted', async ({ app, page }) => {
  await app.goto({ config: null });
  await app.button('Take the tour').click();
  await page.getByRole('button', { name: 'A test is failing' }).click();
  await expect(app.transcript).toContainText('Scripted reply');
  await expect(app.card).toBeVisible();
});
