import { mkdir, writeFile } from 'node:fs/promises';
import { unzipSync } from 'fflate';
import { call, expect, say, test, zipOf } from '../support/app';

const editorOf = (page) => page.getByRole('textbox', { name: 'File contents' });

async function openFile(page, name) {
  await page.getByRole('treeitem', { name }).click();
  await editorOf(page).click();
  await page.keyboard.press('Control+Home');
}

test('typing keeps each file’s encoding, byte order mark and line endings', async ({
  app,
  page,
}) => {
  const mixed = (first) => Buffer.from(`\ufeff${first}\r\nb\nc\r\n`);
  const wide = (first) => Buffer.from(`\ufeff${first}\r\nb`, 'utf16le');
  const legacy = (first) => Buffer.from(`${first} café\n`, 'latin1');
  const files = (first) => ({
    'mixed.txt': mixed(first),
    'wide.txt': wide(first),
    'legacy.txt': legacy(first),
  });
  await app.open(files('a'));
  for (const name of Object.keys(files(''))) {
    await openFile(page, name);
    await page.keyboard.type('X');
  }
  const exported = unzipSync(await app.exportZip());
  for (const [name, bytes] of Object.entries(files('Xa'))) {
    expect(Buffer.from(exported[name]), name).toEqual(bytes);
  }
});

test('text that has not been saved yet outlasts a reload, with its tab @extended', async ({
  app,
  page,
}) => {
  await app.open({ 'a.txt': 'a\n' });
  await app.message.fill('Half a thought');
  await openFile(page, 'a.txt');
  // With the page's timers held, the save that follows typing never starts.
  await page.evaluate('window.setTimeout = () => 1');
  await page.keyboard.type('typed ');
  await page.reload();
  await expect(editorOf(page)).toHaveText('typed a');
  await expect(app.message).toHaveValue('Half a thought');
  expect(await app.files()).toEqual({ 'a.txt': 'typed a\n' });
});

test('the model sees what was just typed, and the editor follows its edit and the restore', async ({
  app,
  page,
  model,
}) => {
  await app.open({ 'a.txt': 'one\n' });
  await app.setMode('Edits');
  await openFile(page, 'a.txt');
  await page.keyboard.type('zero ');
  await app.send(
    'Edit',
    call('read_file', { path: 'a.txt' }),
    call('edit_file', { path: 'a.txt', edits: [{ old: 'one', new: 'two' }] }),
    say('Done.'),
  );
  await expect(editorOf(page)).toHaveText('zero two');
  await app.idle();
  expect(model.results()[0]).toContain('zero one');
  await app.restore();
  await expect(editorOf(page)).toHaveText('zero one');
  await app.redo();
  await expect(editorOf(page)).toHaveText('zero two');
});

test('text that cannot be saved stays, holds up the export, and can be kept over a newer file @extended', async ({
  app,
  page,
}) => {
  await app.open({ 'a.txt': Buffer.from('café\n', 'latin1') });
  await app.setMode('Edits');
  await openFile(page, 'a.txt');
  await page.keyboard.insertText('→!');
  await expect(page.getByRole('alert')).toContainText('has no "→"');
  await app.button('Export zip').click();
  await expect(page.getByRole('alert').filter({ hasText: 'export again' })).toBeVisible();
  await app.button('Dismiss').click();

  await app.send('Write', call('write_file', { path: 'a.txt', content: 'theirs\n' }), say('Done.'));
  await app.idle();
  await openFile(page, 'a.txt');
  await page.keyboard.press('Delete');
  await expect(page.getByRole('alert')).toContainText('changed while you were typing');
  await app.button('Keep my version').click();
  expect(Buffer.from(unzipSync(await app.exportZip())['a.txt']).toString('latin1')).toBe('!café\n');
});

test('the tree works from the keyboard with thousands of files, and says what was left out @extended', async ({
  app,
  page,
}) => {
  const many = Array.from({ length: 2000 }, (_, index) => [`many/${index}.txt`, '']);
  await app.open({
    ...Object.fromEntries(many),
    'z.bin': new Uint8Array([0, 1, 2]),
    'node_modules/a/index.js': '',
  });
  await expect(page.getByRole('region', { name: 'Left out of the import' })).toContainText(
    'node_modules',
  );

  const tree = page.getByRole('tree');
  for (const key of ['ArrowRight', 'End', 'Enter']) await tree.press(key);
  await expect(page.getByText('A binary file of 3 bytes')).toBeVisible();
  for (const key of ['ArrowUp', 'Enter']) await tree.press(key);
  await expect(page.getByRole('tab', { name: '1999.txt', selected: true })).toBeVisible();
  expect(await page.getByRole('treeitem').count()).toBeLessThan(100);
  for (const key of ['ArrowLeft', 'ArrowLeft']) await tree.press(key);
  await expect(page.getByRole('treeitem')).toHaveText(['many', 'z.bin']);
});

test('each project keeps its own tabs and text @extended', async ({ app, page }) => {
  await app.open({ 'a.txt': 'same\n' });
  await openFile(page, 'a.txt');
  await page.keyboard.type('first ');
  await app.openZip(zipOf({ 'a.txt': 'same\n' }), 'second.zip');
  await expect(app.button('Projects')).toHaveText('second');
  await expect(page.getByRole('tab', { name: 'a.txt' })).toBeHidden();
  expect(await app.files()).toEqual({ 'a.txt': 'same\n' });

  await app.button('Projects').click();
  await page.getByRole('menuitem', { name: 'project', exact: true }).click();
  await expect(editorOf(page)).toHaveText('first same');
});

test('on a phone the panes are tabs @extended', async ({ app, page }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await app.goto();
  await app.openZip(zipOf({ 'a.txt': 'a\n' }));
  await expect(app.message).toBeVisible();
  await page.getByRole('tab', { name: 'Files' }).click();
  await page.getByRole('treeitem').click();
  await expect(editorOf(page)).toHaveText('a');
  await expect(app.message).toBeHidden();
});

test('a folder can be picked @extended', async ({ app, page }, testInfo) => {
  const folder = testInfo.outputPath('my-app');
  await mkdir(`${folder}/src`, { recursive: true });
  await writeFile(`${folder}/src/a.js`, 'a\n');
  await app.goto();
  const chooser = page.waitForEvent('filechooser');
  await app.button('Open folder').click();
  await (await chooser).setFiles(folder);
  await expect(app.button('Projects')).toHaveText('my-app');
  expect(await app.files()).toEqual({ 'src/a.js': 'a\n' });
});

test('an import shows its progress, and cancelling it leaves no project @extended', async ({
  app,
  page,
}) => {
  await app.goto();
  await expect(app.message).toBeVisible();
  // The import cannot end while the worker waits for the code that reads zips.
  let release;
  const held = new Promise((resolve) => (release = resolve));
  await page.context().route('**/assets/unzip-*.js', (route) => held.then(() => route.continue()));
  await app.openZip(zipOf({ 'a.txt': 'a\n' }));
  await expect(page.getByRole('progressbar')).toBeVisible();
  await app.button('Cancel').click();
  release();
  await expect(page.getByRole('progressbar')).toBeHidden();
  await expect(app.button('Take the tour')).toBeVisible();
  await expect(app.button('Projects')).toBeHidden();
});

test('undo and redo outlast a change to the phone layout and back @extended', async ({
  app,
  page,
}) => {
  await app.open({ 'a.txt': 'one\r\n' });
  await openFile(page, 'a.txt');
  await page.keyboard.type('two ');
  await page.setViewportSize({ width: 390, height: 800 });
  await expect(page.getByRole('tablist', { name: 'Panes' })).toBeVisible();
  await editorOf(page).press('Control+z');
  await expect(editorOf(page)).toHaveText('one');
  await page.setViewportSize({ width: 1280, height: 800 });
  await expect(page.getByRole('tablist', { name: 'Panes' })).toBeHidden();
  await editorOf(page).press('Control+y');
  await expect(editorOf(page)).toHaveText('two one');
  expect(await app.files()).toEqual({ 'a.txt': 'two one\r\n' });
});

test('typing keeps a stray byte in UTF-8, on its own line too @extended', async ({ app, page }) => {
  const file = (end) => Buffer.concat([Buffer.from('→ é'), Buffer.of(0x93), Buffer.from(end)]);
  await app.open({ 'a.txt': file('\n') });
  await openFile(page, 'a.txt');
  await expect(page.getByText('UTF-8', { exact: true })).toBeVisible();
  await page.keyboard.press('End');
  await page.keyboard.type('x二');
  expect(Buffer.from(unzipSync(await app.exportZip())['a.txt'])).toEqual(file('x二\n'));
});
