import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { Page } from '@playwright/test';
import { strFromU8, unzipSync } from 'fflate';
import { call, expect, run, say, test, zipOf } from './support/app';

const FILES = { 'a.txt': 'one\n', 'b.txt': 'two\n' };

/** Runs in the page, on the app's own database. */
function editStore(change: 'newer format' | 'lose packs') {
  return new Promise((resolve) => {
    const opening = indexedDB.open('sandlark');
    opening.onsuccess = () => {
      const transaction = opening.result.transaction('records', 'readwrite');
      const records = transaction.objectStore('records');
      if (change === 'newer format') records.put(99, 'format');
      else records.delete(IDBKeyRange.bound('pack/', 'pack/\uffff'));
      transaction.oncomplete = resolve;
    };
  });
}

test("Restore undoes what a program did, and Redo brings back the user's own edit too", async ({
  app,
  page,
}) => {
  const script = "fs = require('fs'); fs.rmSync('a.txt'); fs.writeFileSync('made.txt', 'new');";
  const files = { ...FILES, 'script.js': script };
  await app.open(files);
  await app.setMode('Full');
  await app.send('Run it', run('node script.js'), say('It ran'));
  await expect(app.card).toContainText(/Deleted\s*a\.txt/);
  await app.answer('Once');
  await expect(app.transcript).toContainText('It ran');
  await page.getByRole('treeitem', { name: 'b.txt' }).click();
  await page.getByRole('textbox', { name: 'File contents' }).pressSequentially('my ');

  await app.button('Restore').click();
  const dialog = page.getByRole('dialog');
  await expect(dialog).toContainText('Your own changes since then go too: “Edit b.txt”.');
  const confirm = dialog.getByRole('button', { name: 'Restore' });
  const place = await confirm.boundingBox();
  await dialog.getByRole('listitem').filter({ hasText: 'b.txt' }).getByRole('button').click();
  await expect(dialog).toContainText('my two');
  expect(await confirm.boundingBox(), 'A diff that is drawn moves no button').toEqual(place);
  await confirm.click();
  await expect(dialog).toBeHidden();
  expect(await app.files()).toEqual(files);
  await expect(app.transcript).not.toContainText('It ran');

  await page.reload();
  await app.redo();
  await expect(app.transcript).toContainText('It ran');
  expect(await app.files()).toEqual({
    'b.txt': 'my two\n',
    'made.txt': 'new',
    'script.js': script,
  });
});

test('a reload while the card waits writes nothing, and the conversation goes on @extended', async ({
  app,
  model,
  page,
}) => {
  await app.open(FILES);
  await app.send('Delete it', call('delete', { paths: ['a.txt'] }));
  await expect(app.card).toBeVisible();
  await page.reload();
  await expect(app.transcript).toContainText(/interrupted/i);
  await app.send('Never mind', say('Left alone'));
  await expect(app.transcript).toContainText('Left alone');
  expect(model.results()).toEqual([expect.stringContaining('The page closed')]);
  expect(await app.files()).toEqual(FILES);
});

test('a second tab follows read-only until it takes over, and gets the project back when free @extended', async ({
  app,
  context,
  page,
}) => {
  const bar = (tab: Page) => tab.getByRole('region', { name: 'Read-only' });
  async function create(tab: Page, name: string) {
    await tab.getByRole('button', { name: 'New file' }).click();
    await tab.getByRole('textbox', { name: 'File name' }).fill(name);
    await tab.keyboard.press('Enter');
    await expect(tab.getByRole('textbox', { name: 'File contents' }).last()).toBeVisible();
  }
  await app.open(FILES);
  const second = await context.newPage();
  await second.goto(app.url);
  await expect(bar(second)).toContainText('open in another tab');
  await expect(second.getByRole('button', { name: 'New file' })).toBeDisabled();
  await second.getByRole('textbox', { name: 'Message' }).fill('From the second');
  await second.getByRole('button', { name: 'Send', exact: true }).click();
  await expect(second.getByRole('alert')).toContainText('read-only here');

  await create(page, 'first.txt');
  await app.send('Delete it', call('delete', { paths: ['a.txt'] }));
  await expect(app.card).toBeVisible();
  await expect(second.getByRole('treeitem')).toHaveText(['a.txt', 'b.txt', 'first.txt']);
  await expect(second.getByRole('log')).toContainText('Delete it');

  await second.getByRole('button', { name: 'Take over' }).click();
  await expect(bar(page)).toBeVisible();
  await expect(app.card).toBeHidden();
  await expect(bar(second)).toBeHidden();
  await create(second, 'second.txt');

  await second.close();
  await expect(bar(page)).toBeHidden();
  await create(page, 'third.txt');
  expect(await app.files()).toEqual({
    ...FILES,
    'first.txt': '',
    'second.txt': '',
    'third.txt': '',
  });
});

test('full storage is named, loses nothing from an export, and can be freed @extended', async ({
  app,
  context,
  page,
}) => {
  const devtools = await context.newCDPSession(page);
  const setQuota = (quotaSize: number) =>
    devtools.send('Storage.overrideQuotaForOrigin', { origin: new URL(app.url).origin, quotaSize });
  await setQuota(4e6);
  await app.open({ 'a.txt': 'a', 'large.bin': randomBytes(3e6) });
  await app.openZip(zipOf(FILES), 'small.zip');
  await expect(page.getByRole('treeitem', { name: 'b.txt' })).toBeVisible();
  // The browser learns of the lower quota at the first write that the higher one would not take.
  await setQuota(2e6);
  await app.openZip(zipOf({ 'more.bin': randomBytes(1.5e6) }), 'more.zip');
  await expect(page.getByRole('alert')).toContainText("This browser's storage is full");
  await page.reload();
  await expect(app.button('Projects')).toHaveText('small');

  await page.getByRole('treeitem', { name: 'b.txt' }).click();
  await page.getByRole('textbox', { name: 'File contents' }).pressSequentially('my ');
  await expect(page.getByRole('alert')).toContainText("This browser's storage is full");
  expect(await app.files()).toEqual({ ...FILES, 'b.txt': 'my two\n' });

  await app.button('Projects').click();
  await page.getByRole('menuitem', { name: 'Manage projects' }).click();
  await app.button('Delete project').click();
  await app.button('Delete').click();
  await expect(page.getByRole('dialog').getByRole('listitem')).toHaveText([/^small/]);
  await app.button('Done').click();
  await page.getByRole('textbox', { name: 'File contents' }).pressSequentially('own ');
  await expect(page.getByRole('alert')).toBeHidden();
  await page.reload();
  expect(await app.files()).toEqual({ ...FILES, 'b.txt': 'my own two\n' });
});

test('persistent storage is asked for once there is a project to lose @extended', async ({
  app,
  page,
}) => {
  await app.goto();
  const asked = await page.evaluateHandle(() => {
    const asked = { times: 0 };
    const persist = navigator.storage.persist.bind(navigator.storage);
    navigator.storage.persist = () => {
      asked.times++;
      return persist();
    };
    return asked;
  });
  await app.openZip(zipOf(FILES));
  await expect.poll(() => asked.jsonValue()).toEqual({ times: 1 });
  await app.button('Projects').click();
  await page.getByRole('menuitem', { name: 'Manage projects' }).click();
  const isKept = await page.evaluate(() => navigator.storage.persisted());
  await expect(page.getByRole('dialog')).toContainText(
    isKept ? 'keeps your projects' : 'may clear',
  );
});

test('a restore whose content is gone fails before it changes anything @extended', async ({
  app,
  page,
}) => {
  await app.open(FILES);
  await app.send('Delete it', call('delete', { paths: ['a.txt'] }), say('Deleted'));
  await app.answer('Once');
  await expect(app.transcript).toContainText('Deleted');
  await app.idle();
  await page.evaluate(editStore, 'lose packs');
  await page.reload();

  await app.button('Restore').click();
  await page.getByRole('dialog').getByRole('button', { name: 'Restore' }).click();
  await expect(page.getByRole('alert').last()).toContainText("gone from this browser's storage");
  await page.reload();
  await expect(page.getByRole('treeitem')).toHaveText(['b.txt']);
  await expect(app.transcript).toContainText('Deleted');
});

test('storage from a newer version is refused, not misread @extended', async ({ app, page }) => {
  await app.open(FILES);
  await page.evaluate(editStore, 'newer format');
  await page.reload();
  await expect(page.getByRole('alert')).toContainText('saved by a newer Sandlark');
});

/** A sample is what a released build stored. It never changes: a new format gets a new one. */
async function storeSample(page: Page, url: string, format: number) {
  await page.goto(`${url}favicon.svg`);
  await page.evaluate(
    ({ records, packs, inlinePacks = {}, preferences }) => {
      localStorage.setItem('sandlark.preferences', preferences);
      const opening = indexedDB.open('sandlark');
      opening.onupgradeneeded = () => {
        const store = opening.result.createObjectStore('records');
        for (const [key, value] of Object.entries(records)) store.put(value, key);
        for (const [key, text] of Object.entries<string>(packs)) store.put(new Blob([text]), key);
        for (const [key, text] of Object.entries<string>(inlinePacks))
          store.put(new TextEncoder().encode(text).buffer, key);
      };
      return new Promise((resolve) => (opening.onsuccess = resolve));
    },
    JSON.parse(readFileSync(`e2e/samples/format-${format}.json`, 'utf8')),
  );
}

test('storage in format 2 opens whole', async ({ app, page }) => {
  await storeSample(page, app.url, 2);
  await app.goto();
  await expect(app.transcript).toContainText('Changed it');
  expect(await app.files()).toEqual({ 'a.txt': 'uno\r\n', 'c.txt': 'two\n' });
  await app.restore();
  expect(await app.files()).toEqual({ 'a.txt': 'one\r\n', 'b.txt': 'two\n' });

  await app.button('More ways to export').click();
  const download = page.waitForEvent('download');
  await page.getByRole('menuitem', { name: 'Zip with .git' }).click();
  const zip = unzipSync(readFileSync(await (await download).path()));
  expect(strFromU8(zip['.git/HEAD'])).toBe('ref: refs/heads/main\n');
});
