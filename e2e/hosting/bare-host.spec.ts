import { appOn, call, expect, run, say } from '../support/app';
import { doMainJob } from '../support/main-job';
import { startRegistry } from '../support/registry';
import { test } from './bare-host';

const PROJECT = { 'sum.js': 'console.log(1 - 2)\n' };
const FIX = call('edit_file', { path: 'sum.js', edits: [{ old: '-', new: '+' }] });

const releaseOf = (page) => page.locator('meta[name=sandlark-release]').getAttribute('content');
const copiedPage = (page) => page.evaluate(async () => (await caches.match('./'))?.text() ?? '');
const copiedFiles = (page) =>
  page.evaluate(async () => {
    const cache = await caches.open((await caches.keys())[0]);
    return (await cache.keys()).map(({ url }) => url);
  });
const untilCopied = async (page) =>
  expect.poll(() => copiedPage(page), { timeout: 90_000 }).toContain(await releaseOf(page));

test('the main job runs on a bare host, and calls only that and what the user set', async ({
  app,
  context,
  model,
  page,
  site,
}, info) => {
  const registry = await startRegistry();
  await registry.publish({ name: 'tiny', version: '1.0.0' });
  const requested: string[] = [];
  context.on('request', (request) => requested.push(request.url()));

  await doMainJob({ app, model, page }, info, { runtime: 'builtin', npmRegistry: registry.url });
  const manifest = `mkdir demo && cd demo && echo '{}' > package.json`;
  await app.send(
    'Add a package.',
    run(`${manifest} && npm install tiny && node -p "require('tiny')"`),
    say('Added.'),
  );
  await app.answer('Once');
  // A download cannot be rehearsed, so what the line wrote is asked about afterwards.
  await expect(app.card).toContainText('demo/package-lock.json');
  await app.answer('Once');
  await expect(app.transcript).toContainText('Added.');
  expect(model.results().at(-1)).toContain('tiny@1.0.0');
  await page.getByRole('treeitem', { name: 'README.md' }).click();
  await expect(page.getByRole('textbox', { name: 'File contents' })).toContainText(
    '@fastify/error',
  );
  await app.button('New terminal').click();
  await expect(page.getByRole('tabpanel', { name: 'Terminal 1' })).toContainText('/project $');
  registry.close();

  const places = [site.url, model.baseUrl, registry.url];
  const reached = requested
    .filter((url) => !/^(blob|data|about):/.test(url))
    .map((url) => places.find((place) => url.startsWith(place)) ?? url);
  expect(new Set(reached)).toEqual(new Set(places));
});

test('a new release breaks no running turn, and the page then works with its host gone @extended', async ({
  app,
  context,
  model,
  page,
  site,
}) => {
  test.slow();
  await app.open(PROJECT, { config: { runtime: 'builtin', offline: undefined } });
  await untilCopied(page);
  const first = await releaseOf(page);
  await app.send('Fix it.', FIX, run('node sum.js'), say('It prints 3.'));
  await expect(app.card).toContainText('sum.js');

  const next = await context.newPage();
  await test.step('an upload that is not complete does not replace the copy', async () => {
    Object.assign(site, { isUpdated: true, lacks: /^assets\/user-terminal-/, requests: [] });
    await next.goto(`${site.url}?diagnostics`);
    await expect(next.getByText(/^Not ready.*user-terminal.*404/)).toBeVisible({ timeout: 90_000 });
    expect(await releaseOf(next)).not.toBe(first);
    expect(await copiedPage(next)).toContain(`"${first}"`);
  });

  await test.step('a complete one does, with no second download of what is the same', async () => {
    site.lacks = null;
    await next.reload();
    await expect(next.getByText('Ready', { exact: true })).toBeVisible({ timeout: 90_000 });
    expect(site.requests.filter((path) => /typescript-[\d.]+\.js/.test(path))).toEqual([]);
  });

  await test.step('the old tab still loads the parts that it has yet to use', async () => {
    await app.answer('Once');
    await expect(app.card).toContainText('node sum.js');
    await app.answer('Once');
    await expect(app.transcript).toContainText('It prints 3.');
    expect(model.results().at(-1)).toBe('exit 0\nstdout:\n3');
    await app.button('New terminal').click();
    await expect(page.getByRole('tabpanel', { name: 'Terminal 1' })).toContainText('/project $');
    await app.idle();
    expect(await releaseOf(page)).toBe(first);
  });

  await test.step('offline, the new release opens the project and runs a program', async () => {
    await page.close();
    site.isDown = true;
    await next.goto(site.url);
    const offline = appOn(next, site, model);
    await offline.send('Once more.', run('node sum.js'), say('Still 3.'));
    await offline.answer('Once');
    await expect(offline.transcript).toContainText('Still 3.');
    expect(model.results().at(-1)).toBe('exit 0\nstdout:\n3');
    expect(await offline.files()).toEqual({ 'sum.js': 'console.log(1 + 2)\n' });
    expect(await releaseOf(next)).not.toBe(first);
  });

  await test.step('the old release goes with its last tab', async () => {
    const entries = async () =>
      (await copiedFiles(next)).filter((url) => /\/user-terminal-.*js$/.test(url));
    await expect.poll(entries).toEqual([expect.stringContaining('_next')]);
  });
});
