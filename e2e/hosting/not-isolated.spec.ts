import { appOn, call, expect, run, say } from '../support/app';
import { findChromium, SEALED } from '../support/chromium';
import { test } from './bare-host';

/** Only `localhost` and its addresses count as secure, so this gives loopback another name. */
const ARGS = SEALED.map((flag) => flag.replace('MAP', 'MAP intranet.test 127.0.0.1, MAP'));

const barOn = (page) => page.getByRole('region', { name: 'Programs are off' });

test('over plain HTTP, files are read, edited and exported by one tab at a time @chromium @extended', async ({
  model,
  playwright,
  site,
}) => {
  const browser = await playwright.chromium.launch({ executablePath: findChromium(), args: ARGS });
  const context = await browser.newContext();
  const errors = [];
  context.on('weberror', (error) => errors.push(error.error()));
  const host = { ...site, url: site.url.replace('127.0.0.1', 'intranet.test') };
  const [page, second] = [await context.newPage(), await context.newPage()];
  const [app, other] = [appOn(page, host, model), appOn(second, host, model)];

  await app.open({ 'a.txt': 'one\n' });
  await expect(barOn(page)).toContainText('plain HTTP');
  await app.setMode('Full');
  await app.send(
    'Edit it.',
    call('edit_file', { path: 'a.txt', edits: [{ old: 'one', new: 'two' }] }),
    run('git init -q && git add . && git status -s && grep -c two a.txt && node -v'),
    say('Edited.'),
  );
  await expect(app.transcript).toContainText('Edited.');
  expect(model.results().at(-1)).toMatch(/A {2}a\.txt\n1\n[^]*Programs cannot run/);
  await app.idle();

  await second.goto(host.url);
  // A holder too busy to speak up in time loses the project without the click.
  await expect(second.getByRole('treeitem', { name: 'a.txt' })).toBeVisible();
  if (await other.button('Take over').isVisible()) await other.button('Take over').click();
  await expect(other.button('Take over')).toBeHidden();
  await expect(page.getByRole('region', { name: 'Read-only' })).toBeVisible();
  await second.getByRole('treeitem', { name: 'a.txt' }).click();
  await second.getByRole('textbox', { name: 'File contents' }).pressSequentially('and ');
  expect(await other.files()).toMatchObject({ 'a.txt': 'and two\n' });
  expect(errors).toEqual([]);
  await browser.close();
});

test('a service worker that brings no isolation costs one reload, and the page says why', async ({
  app,
  page,
  site,
}) => {
  await page.addInitScript(`Object.defineProperty(self, 'crossOriginIsolated', { value: false })`);
  await app.goto();
  await expect(barOn(page)).toContainText('no service worker could add them');
  expect(site.requests.filter((path) => path === 'index.html')).toHaveLength(2);
});
