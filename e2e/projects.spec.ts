import { execSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Locator, Page } from '@playwright/test';
import { strFromU8, unzipSync } from 'fflate';
import { call, expect, run, say, test, zipOf, type Files } from './support/app';

const GIT = 'git -c user.name=t -c user.email=t@example.com';

function writeAll(root: string, files: Files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
}

/** Drags these files or folders in from the disk, as the system does. */
async function drop(target: Locator, ...files: string[]) {
  const { x, y, width, height } = await target.boundingBox();
  const devtools = await target.page().context().newCDPSession(target.page());
  const at = {
    x: x + width / 2,
    y: y + height / 2,
    data: { items: [], files, dragOperationsMask: 1 },
  };
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const) {
    await devtools.send('Input.dispatchDragEvent', { type, ...at });
  }
}

async function downloaded(page: Page, trigger: Locator) {
  const download = page.waitForEvent('download');
  await trigger.click();
  return { name: (await download).suggestedFilename(), path: await (await download).path() };
}

const item = (page: Page, name: string) => page.getByRole('menuitem', { name, exact: true });
const row = (page: Page, name: string) => page.getByRole('treeitem', { name, exact: true });

test('a dropped folder opens, and the tree creates, renames, moves, adds, downloads and deletes @extended', async ({
  app,
  page,
}, testInfo) => {
  const disk = testInfo.outputPath();
  const many = Object.fromEntries(Array.from({ length: 120 }, (_, index) => [`many/${index}`, '']));
  writeAll(join(disk, 'shop'), {
    'src/cart.js': 'cart\n',
    'notes.txt': 'notes\n',
    'node_modules/x/y': '',
    ...many,
  });
  writeAll(disk, { 'lib/deep/tax.js': 'tax\n', 'lib/.git/HEAD': 'ref', 'cart.js': 'newer\n' });
  mkdirSync(join(disk, 'shop/empty'));
  async function name(text: string) {
    await page.getByRole('tree').getByRole('textbox').fill(text);
    await page.keyboard.press('Enter');
  }
  async function choose(path: string, action: string) {
    await row(page, path).click({ button: 'right' });
    await item(page, action).click();
  }

  await app.goto();
  await expect(app.button('Open folder')).toBeVisible();
  await drop(page.getByRole('region', { name: 'Start' }), join(disk, 'shop'));
  await expect(page.getByRole('treeitem')).toHaveText(['empty', 'many', 'src', 'notes.txt']);
  await expect(page.getByRole('region', { name: 'Left out of the import' })).toContainText(
    'node_modules',
  );

  await choose('src', 'New file');
  await name('cart.js');
  await expect(page.getByRole('alert')).toContainText('src/cart.js already exists');
  await name('../../out');
  await expect(page.getByRole('alert')).toContainText('outside the project');
  await name('ui/view.js');
  await page.getByRole('textbox', { name: 'File contents' }).pressSequentially('typed');

  await row(page, 'ui').click();
  await page.keyboard.press('F2');
  await name('screens');
  await expect(page.getByRole('tab', { name: 'view.js' })).toHaveAttribute(
    'title',
    'src/screens/view.js',
  );
  await choose('notes.txt', 'Duplicate');
  await choose('notes copy.txt', 'Move');
  await name('docs/old.txt');
  await expect(row(page, 'old.txt')).toBeVisible();
  await row(page, 'notes.txt').dragTo(row(page, 'docs'));
  await expect(row(page, 'notes.txt')).toHaveAttribute('aria-level', '2');

  await drop(row(page, 'src'), join(disk, 'lib'), join(disk, 'cart.js'));
  await expect(page.getByRole('dialog')).toContainText('already has src/cart.js');
  await app.button('Replace').click();
  await expect(page.getByRole('region', { name: 'Left out of the import' })).toContainText(
    'src/lib/.git',
  );

  await row(page, 'many').click();
  await page.keyboard.press('Delete');
  await expect(page.getByRole('dialog')).toContainText('It holds 120 files');
  await app.button('Delete').click();
  await expect(row(page, 'many')).toBeHidden();

  await row(page, 'old.txt').click({ button: 'right' });
  const file = await downloaded(page, item(page, 'Download'));
  expect([file.name, readFileSync(file.path, 'utf8')]).toEqual(['old.txt', 'notes\n']);
  await row(page, 'lib').click();
  await page.keyboard.press('Shift+F10');
  const folder = await downloaded(page, item(page, 'Download'));
  expect(strFromU8(unzipSync(readFileSync(folder.path))['deep/tax.js'])).toBe('tax\n');

  await page.reload();
  expect(await app.files()).toEqual({
    'docs/notes.txt': 'notes\n',
    'docs/old.txt': 'notes\n',
    'src/cart.js': 'newer\n',
    'src/lib/deep/tax.js': 'tax\n',
    'src/screens/view.js': 'typed',
  });
});

test('a .tgz with its .git opens, and real git takes the exported patch and repository @extended', async ({
  app,
  page,
}, testInfo) => {
  const disk = testInfo.outputPath();
  const sh = (line: string) => execSync(line, { cwd: disk, encoding: 'utf8' });
  await app.goto();
  writeAll(join(disk, 'site'), {
    'a.txt': 'one\r\n',
    'b.txt': 'two\n',
    'logo.png': await page.screenshot({ clip: { x: 0, y: 0, width: 240, height: 120 } }),
    'logo.svg': readFileSync('public/favicon.svg'),
  });
  sh(
    `cd site && git init -q && git add -A && ${GIT} commit -qm First && cd .. && tar -czf site.tgz site`,
  );
  await drop(page.getByRole('region', { name: 'Start' }), join(disk, 'site.tgz'));
  await expect(app.button('Projects')).toHaveText('site');

  await row(page, 'logo.png').click();
  await expect(page.getByRole('img', { name: 'Preview of logo.png' })).toBeVisible();
  await expect(page.getByText('240 × 120')).toBeVisible();
  await row(page, 'logo.svg').click();
  await expect(page.getByRole('img', { name: 'Preview of logo.svg' })).toHaveAttribute(
    'src',
    /^data:/,
  );

  await app.setMode('Full');
  await app.send(
    'Change them',
    run('sed -i s/one/uno/ a.txt; echo dos > b.txt; echo new > c.txt'),
    say('Changed'),
  );
  await expect(app.transcript).toContainText('Changed');
  await app.idle();
  await app.button('More ways to export').click();
  await item(page, 'Patch of chosen files').click();
  await page.getByRole('checkbox', { name: 'b.txt' }).uncheck();
  const patch = await downloaded(page, app.button('Download patch'));
  expect(sh(`cd site && git apply ${patch.path} 2>/dev/null && cat a.txt b.txt c.txt`)).toBe(
    'uno\r\ntwo\nnew\n',
  );

  expect(Object.keys(await app.files())).not.toContain('.git/HEAD');
  await app.button('More ways to export').click();
  const zip = await downloaded(page, item(page, 'Zip with .git'));
  expect(
    sh(
      `unzip -q ${zip.path} -d out && cd out && git fsck && git log --format=%s && git status --short`,
    ),
  ).toBe('First\n M a.txt\n M b.txt\n?? c.txt\n');
});

test('a cancelled import stores nothing, and a large one comes back out byte for byte @extended', async ({
  app,
  page,
}) => {
  // Enough to be shared among workers.
  const files = Object.fromEntries(
    Array.from({ length: 100 }, (_, index) => [`${index}.bin`, randomBytes(index * 500)]),
  );
  const zip = zipOf(files);
  await app.open({ 'a.txt': '' });
  await expect(page.getByRole('progressbar', { name: 'Files read' })).toBeHidden();
  // The import cannot end while this transaction keeps the store busy.
  const store = await page.evaluateHandle(
    () =>
      new Promise<{ isBusy: boolean }>((resolve) => {
        const state = { isBusy: true };
        const opening = indexedDB.open('sandlark');
        opening.onsuccess = () => {
          const records = opening.result.transaction('records', 'readwrite').objectStore('records');
          (function ask() {
            if (state.isBusy) records.get('format').onsuccess = ask;
          })();
          resolve(state);
        };
      }),
  );
  await app.openZip(zip, 'cancelled.zip');
  await expect(page.getByRole('progressbar', { name: 'Files read' })).toBeVisible();
  await app.button('Cancel').click();
  await store.evaluate((state) => (state.isBusy = false));
  await expect(page.getByRole('progressbar', { name: 'Files read' })).toBeHidden();

  await app.openZip(zip, 'kept.zip');
  await expect(app.button('Projects')).toHaveText('kept');
  await app.button('Projects').click();
  await expect(page.getByRole('menuitem', { name: /kept|cancelled/ })).toHaveText(['kept']);
  await page.keyboard.press('Escape');
  const exported = unzipSync(await app.exportZip());
  expect(Object.keys(files).filter((path) => !files[path].equals(exported[path]))).toEqual([]);
});

test('the project list renames and opens, and deleting frees the space @extended', async ({
  app,
  page,
}) => {
  const list = page.getByRole('dialog', { name: 'Projects' });
  async function manage() {
    await app.button('Projects').click();
    await item(page, 'Manage projects').click();
  }
  async function remove(name: string) {
    await list.getByRole('button', { name: `Delete ${name}` }).click();
    await app.button('Delete').click();
  }

  await app.open({ 'a.txt': 'one\n' });
  await app.setMode('Full');
  await app.send('Keep this', call('write_file', { path: 'a.txt', content: 'uno\n' }), say('Kept'));
  await expect(app.transcript).toContainText('Kept');
  await app.idle();
  await app.button('New conversation').click();
  await expect(app.transcript).not.toContainText('Kept');
  await app.send('Make a mess', run('seq 60000 > mess'), run('echo > mess'), say('Cleared'));
  await expect(app.transcript).toContainText('Cleared');
  await app.idle();

  await app.openZip(zipOf({ 'other.txt': '' }), 'other.zip');
  await expect(app.button('Projects')).toHaveText('other');
  await manage();
  await list.getByRole('button', { name: 'Rename project' }).click();
  await page.keyboard.press('Escape');
  await list.getByRole('button', { name: 'Rename project' }).click();
  await page.keyboard.type('Shop\n');
  const shop = list.getByRole('listitem', { name: 'Shop' });
  await expect(shop).toContainText(/3\d\d\.\d KB · 2 conversations/);
  await expect(list.getByRole('meter', { name: 'Storage used' })).toBeVisible();
  await shop.getByRole('button', { name: 'Conversations of Shop' }).click();
  await shop.getByRole('button', { name: 'Make a mess', exact: true }).click();
  await expect(app.transcript).toContainText('Cleared');

  await manage();
  await remove('Make a mess');
  await expect(shop).toContainText(/Shop\d\.\d KB · 1 conversation/);
  await shop.getByRole('button', { name: 'Keep this', exact: true }).click();
  await app.restore();
  expect(await app.files()).toEqual({ 'a.txt': 'one\n' });

  await manage();
  await remove('Shop');
  await expect(shop).toBeHidden();
  await remove('other');
  await expect(list).toContainText('No project is stored');
  await app.button('Done').click();
  await expect(app.button('Take the tour')).toBeVisible();
  const keys = await page.evaluate(
    () =>
      new Promise((resolve) => {
        const opening = indexedDB.open('sandlark');
        opening.onsuccess = () => {
          const request = opening.result.transaction('records').objectStore('records').getAllKeys();
          request.onsuccess = () => resolve(request.result);
        };
      }),
  );
  expect(keys).toEqual(['format', 'format/none/store', 'last-open']);
});

test('files in any encoding are searched, edited and run, and keep their bytes @extended', async ({
  app,
  model,
}) => {
  const saved = (word: string) => ({
    'utf16.txt': Buffer.from(`\ufeffun ${word}\r\n`, 'utf16le'),
    'latin1.txt': Buffer.from(`un ${word}\n`, 'latin1'),
    'mixed.txt': Buffer.from(`\ufeffa\r\nun ${word}\nb\r\n`),
  });
  const paths = Object.keys(saved(''));
  await app.open(
    {
      ...saved('café'),
      'package.json': '\ufeff{ "type": "module", "scripts": { "start": "node main.ts" } }',
      'tsconfig.json': '// Strict\n{ "compilerOptions": { /* on */ "strict": true, } }',
      'main.ts':
        "import { EOL } from 'node:os';\nconst answer: number = 6 * 7;\nconsole.log(answer + EOL);",
    },
    { config: { verify: false } },
  );
  await app.setMode('Full');
  await app.send(
    'Make it tea',
    call('code_grep', { pattern: 'café', mode: 'files' }),
    ...paths.map((path) => call('edit_file', { path, edits: [{ old: 'café', new: 'thé' }] })),
    run('npm start'),
    say('Made'),
  );
  await expect(app.transcript).toContainText('Made');
  expect(model.results()[0].split('\n').sort()).toEqual(paths.toSorted());
  expect(model.results().at(-1)).toContain('42');
  const exported = unzipSync(await app.exportZip());
  for (const path of paths) expect(Buffer.from(exported[path])).toEqual(saved('thé')[path]);
});
