// A folder of the origin-private file system stands for one on disk. It has the same API and observer.
import type { Page } from '@playwright/test';
import { appOn, call, expect, say, test, type App } from './support/app';

const folder = async () =>
  (await navigator.storage.getDirectory()).getDirectoryHandle('work', { create: true });

function diskOf(page: Page) {
  return {
    status: page.getByRole('status', { name: 'Linked folder' }),
    write: (files: Record<string, string>) =>
      page.evaluate(async (entries) => {
        for (const [path, text] of entries) {
          const names = path.split('/');
          let at = await window.showDirectoryPicker();
          for (const name of names.slice(0, -1))
            at = await at.getDirectoryHandle(name, { create: true });
          const copy = await (
            await at.getFileHandle(names.at(-1), { create: true })
          ).createWritable();
          await copy.write(text);
          await copy.close();
        }
      }, Object.entries(files)),
    read: (name: string) =>
      page
        .evaluate(async (file) => {
          const handle = await (await window.showDirectoryPicker()).getFileHandle(file);
          return (await handle.getFile()).text();
        }, name)
        .catch(() => null),
  };
}

async function link(app: App, page: Page, files: Record<string, string>) {
  await page.context().addInitScript(`window.showDirectoryPicker = ${String(folder)}`);
  await app.goto();
  const disk = diskOf(page);
  await disk.write(files);
  await app.button('Link a folder').click();
  await expect(disk.status).toContainText('Matches the disk');
  return disk;
}

test('a linked folder gets what lands, and its own changes arrive and are shown before a Restore', async ({
  app,
  page,
}) => {
  const disk = await link(app, page, { 'a.txt': 'one\n' });
  await app.send('Write', call('write_file', { path: 'b.txt', content: 'new\n' }), say('Done'));
  await expect(app.card).toBeVisible();
  expect(await disk.read('b.txt')).toBeNull();
  await app.answer('Once');
  await expect.poll(() => disk.read('b.txt')).toBe('new\n');
  await app.idle();

  await page.getByRole('treeitem', { name: 'a.txt' }).click();
  await disk.write({ 'a.txt': 'from outside\n' });
  await expect(page.getByRole('textbox', { name: 'File contents' })).toContainText('from outside');

  await app.transcript.getByRole('button', { name: 'Restore', exact: true }).click();
  const dialog = page.getByRole('dialog');
  await expect(dialog).toContainText('It takes back work done outside Sandlark, in a.txt.');
  await expect(dialog).toContainText('This changes the files in work on disk too.');
  await dialog.getByRole('button', { name: 'Restore', exact: true }).click();
  await expect.poll(() => Promise.all(['a.txt', 'b.txt'].map(disk.read))).toEqual(['one\n', null]);
});

test('an ignored folder is read on request, one tab writes, and a link outlasts a reload @extended', async ({
  app,
  page,
  site,
  model,
}) => {
  const disk = await link(app, page, { '.gitignore': 'dist\n', 'dist/out.js': '' });
  await disk.status.getByRole('button').click();
  await app.button('Read dist').click();
  await expect(page.getByRole('treeitem', { name: 'dist' })).toBeVisible();
  await page.reload();
  await expect(disk.status).toContainText('Matches the disk');

  const second = await page.context().newPage();
  const other = appOn(second, site, model);
  await other.goto();
  await expect(diskOf(second).status).toContainText('by the other tab');
  await other.button('Take over').click();
  await expect(diskOf(second).status).toContainText('Matches the disk');
  await expect(disk.status).toContainText('by the other tab');

  await diskOf(second).status.getByRole('button').click();
  await other.button('Unlink').click();
  await second
    .getByRole('dialog', { name: 'Unlink work?' })
    .getByRole('button', { name: 'Unlink' })
    .click();
  await expect(disk.status).toBeHidden();
  expect(await other.files()).toEqual({ '.gitignore': 'dist\n', 'dist/out.js': '' });
});

test('focus finds that permission has lapsed, one click writes what has waited, and a revert asks first @extended', async ({
  app,
  page,
}) => {
  const disk = await link(app, page, { 'a.txt': 'one\n' });
  // The private file system always has permission, so the browser's answers are scripted.
  const permit = (state: string) =>
    Promise.allSettled(
      page
        .workers()
        .map((worker) =>
          worker.evaluate(`FileSystemHandle.prototype.queryPermission = async () => '${state}'`),
        ),
    );
  await page.exposeFunction('grant', async () => void (await permit('granted')));
  await page.evaluate('void (FileSystemHandle.prototype.requestPermission = () => grant())');
  await permit('prompt');
  await page.evaluate(() => window.dispatchEvent(new Event('focus')));
  await expect(disk.status).toContainText('Needs permission');

  await app.setMode('Full');
  await app.send('Write', call('write_file', { path: 'b.txt', content: 'new\n' }), say('Done'));
  const trouble = page.getByRole('region', { name: 'Folder on disk' });
  await expect(trouble).toContainText('Not on disk yet: b.txt.');
  await app.idle();
  await app.button('Link again').click();
  await expect(disk.status).toContainText('Matches the disk');
  expect(await disk.read('b.txt')).toBe('new\n');

  await page.getByRole('tab', { name: 'Changes' }).click();
  await app.button('Revert b.txt').click();
  const question = page.getByRole('dialog', { name: 'Revert on disk too?' });
  await question.getByRole('button', { name: 'Revert', exact: true }).click();
  await expect.poll(() => disk.read('b.txt')).toBeNull();
});

test('a browser that cannot link a folder says so, and offers a copy @extended', async ({
  app,
  page,
}) => {
  await page.addInitScript('window.showDirectoryPicker = undefined');
  await app.goto();
  await app.button('Link a folder').click();
  const dialog = page.getByRole('dialog', { name: 'This browser cannot link a folder' });
  const chooser = page.waitForEvent('filechooser');
  await dialog.getByRole('button', { name: 'Open folder' }).click();
  await chooser;
});
