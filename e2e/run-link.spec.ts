import type { Browser, Page } from '@playwright/test';
import { call, expect, run, say, test, type App } from './support/app';
import { publishedFiles } from './support/parity';
import { fillRegistry } from './support/projects';
import { startRegistry } from './support/registry';

const TEMPLATE = 'template-react-ts/';
const SERVER = `require('node:http').createServer((_, reply) => reply.setHeader('content-type', 'text/html').end('<h1>Hello</h1>')).listen(4000);\n`;

const edit = (path: string, old: string, text: string) =>
  call('edit_file', { path, edits: [{ old, new: text }] });

/** Shares the conversation, and opens the link in a browser that has never been here and has no model. */
async function followLink(app: App, page: Page, browser: Browser, config: object) {
  await expect(app.transcript).toContainText('Done.', { timeout: 200_000 });
  await app.idle();
  await app.button('Share').click();
  const field = page.getByLabel('Session link');
  await expect(field).toHaveValue(/#share=/);
  const link = await field.inputValue();
  await app.goto({ config: { ...config, model: undefined } });
  const theirs = await browser.newPage();
  await theirs.goto(link);
  return {
    theirs,
    summary: theirs.getByRole('region', { name: 'Summary' }),
    stage: theirs.getByRole('tabpanel', { name: 'Preview' }),
    frame: theirs.frameLocator('.preview-box iframe').frameLocator('iframe'),
    pressRun: () => theirs.getByRole('button', { name: 'Run', exact: true }).click(),
  };
}

test('Run on a link shows the app working, and nothing runs before the press @extended', async ({
  app,
  page,
  browser,
}) => {
  const config = { runtime: 'builtin', verify: false };
  const manifest = JSON.stringify({ scripts: { start: 'node server.js' } });
  await app.open({ 'package.json': manifest, 'server.js': SERVER }, { config });
  await app.setMode('Full');
  await app.send(
    'Greet the reader',
    call('write_file', { path: 'package-lock.json', content: '{ "lockfileVersion": 3 }\n' }),
    edit('server.js', 'Hello', 'Hello, reader'),
    say('Done.'),
  );
  const { theirs, summary, stage, frame, pressRun } = await followLink(app, page, browser, config);
  await expect(summary.getByRole('listitem').first()).toContainText(/server\.js.*Hello, reader/);
  const generated = summary.getByRole('group', { name: 'Lock files and generated files' });
  await expect(generated.getByRole('button', { expanded: false })).toBeVisible();
  expect([theirs.frames().length, await theirs.evaluate('indexedDB.databases()')]).toEqual([1, []]);

  const size = theirs.viewportSize();
  await theirs.setViewportSize({ width: 360, height: 740 });
  await expect(theirs.getByRole('button', { name: 'Run', exact: true })).toBeInViewport({
    ratio: 1,
  });
  await theirs.setViewportSize(size);

  await pressRun();
  await expect(frame.getByRole('heading')).toHaveText('Hello, reader');

  await theirs.getByRole('tabpanel', { name: 'Terminal 1' }).click();
  await theirs.keyboard.press('Control+c');
  await expect(stage).toContainText('npm run start was stopped');
  await theirs.close();
});

test('a link with only a part of an app offers no Run @extended', async ({ app, page }) => {
  const manifest = JSON.stringify({ name: 'old', scripts: { start: 'node server.js' } });
  await app.open({ 'package.json': manifest, 'server.js': SERVER }, { config: { verify: false } });
  await app.setMode('Full');
  await app.send('Rename it', edit('package.json', 'old', 'new'), say('Done.'));
  await expect(app.transcript).toContainText('Done.');
  await app.button('Share').click();
  const field = page.getByLabel('Session link');
  await expect(field).toHaveValue(/#share=/);
  const whole = await field.inputValue();
  await page.getByRole('radio', { name: 'Changes only' }).check();
  await expect.poll(async () => ['', whole].includes(await field.inputValue())).toBe(false);
  await page.goto(await field.inputValue());
  await expect(app.button('Fork')).toBeVisible();
  await expect(app.button('Run')).toBeHidden();
});

test("Run installs and serves create-vite's React app, and can be tried again after a failed install @extended", async ({
  app,
  page,
  browser,
}, info) => {
  // On a first run, real npm downloads the packages.
  test.setTimeout(480_000);
  const registry = await startRegistry();
  await fillRegistry(registry, 'vite-app');
  const config = { runtime: 'builtin', verify: false, npmRegistry: registry.url };
  const template = Object.entries(publishedFiles('create-vite@9.4.1'))
    .filter(([path]) => path.startsWith(TEMPLATE))
    .map(([path, content]) => [path.slice(TEMPLATE.length).replace(/^_/, '.'), content]);
  await app.open(Object.fromEntries(template), { config });
  await app.setMode('Full');
  await app.send(
    'Count in larks',
    run('npm install --package-lock-only'),
    call('read_file', { path: 'src/App.tsx' }),
    edit('src/App.tsx', 'Count is', 'Larks:'),
    say('Done.'),
  );
  const { theirs, summary, stage, frame, pressRun } = await followLink(app, page, browser, config);
  await expect(summary.getByRole('listitem').first()).toContainText(/App\.tsx.*Larks:/);
  await expect(summary).toContainText('package-lock.json');
  await theirs.screenshot({ path: info.outputPath('link.png') });

  await theirs.route(`${new URL(registry.url).origin}/**`, (route) =>
    route.fulfill({ status: 403, headers: { 'access-control-allow-origin': '*' } }),
  );
  await pressRun();
  await expect(stage.getByRole('alert')).toContainText('npm install ended with exit code 1', {
    timeout: 60_000,
  });
  await theirs.screenshot({ path: info.outputPath('failed.png') });
  await theirs.unrouteAll();

  await theirs.setViewportSize({ width: 390, height: 760 });
  await stage.getByRole('button', { name: 'Run npm run dev' }).click();
  await expect(stage.getByRole('progressbar', { name: 'Installing the packages' })).toBeVisible();
  await theirs.screenshot({ path: info.outputPath('installing.png') });
  await expect(frame.getByRole('button', { name: 'Larks: 0' })).toBeVisible({ timeout: 200_000 });
  await expect(frame.locator('img').first()).not.toHaveJSProperty('naturalWidth', 0);
  await theirs.screenshot({ path: info.outputPath('running.png') });
  await theirs.close();
  registry.close();
});
