import { readFile } from 'node:fs/promises';
import { gunzipSync } from 'node:zlib';
import { AxeBuilder } from '@axe-core/playwright';
import type { Page } from '@playwright/test';
import sirv from 'sirv';
import { appOn, call, expect, run, say, test } from './support/app';
import { startGitProxy, startGitServer } from './support/git-server';
import { listen } from './support/loopback';

const SECRET = 'correct-horse-battery';
const TOKEN = `ghp_${'a1B2'.repeat(9)}`;
const KEY = 'dummy-model-key';

const SHARED_FILES = {
  'package.json': '{ "type": "module", "scripts": { "test": "node test.js" } }\n',
  'src/total.js': 'export function total(prices) {\n  return prices.reduce((a, b) => a + b);\n}\n',
  'test.js': "import { total } from './src/total.js';\nif (total([]) !== 0) process.exit(1);\n",
  'notes.md': 'Not touched by the agent.\n',
  '.gitignore': 'local/\n',
};
const FILES = {
  ...SHARED_FILES,
  '.env': `DB_PASSWORD=${SECRET}\n`,
  'local/scratch.txt': 'my own scratch\n',
  'seed.js': `connect('${SECRET}');\n`,
};

/** Made by the first build that could share. Every later build must open it. */
const SAMPLE = (await readFile('e2e/samples/session-1.txt', 'utf8')).trim();

const inflated = (link: string) =>
  gunzipSync(Buffer.from(link.split('#share=')[1], 'base64url').subarray(9)).toString();

function viewerOn(page: Page) {
  const replay = page.getByRole('region', { name: 'Replay' });
  return {
    summary: page.getByRole('region', { name: 'Summary' }),
    replay,
    transcript: replay.getByRole('log', { name: 'Transcript' }),
    scrubber: replay.getByRole('slider', { name: 'Replay position' }),
    tab: (name: string) => replay.getByRole('tab', { name }),
  };
}

async function violationsOn(page: Page) {
  await page.addStyleTag({ content: '* { animation: none !important }' });
  const axe = new AxeBuilder({ page }).setLegacyMode().options({ iframes: false });
  const { violations } = await axe.analyze();
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}

test('a session is shared without its secrets, replayed by a stranger, and forked', async ({
  app,
  page,
  model,
  browser,
}) => {
  test.slow();
  model.key = KEY;
  await app.open(FILES, { config: { runtime: 'builtin' } });
  await app.button('Settings').click();
  await page.getByLabel('API key').fill(KEY);
  await app.button('Save').click();
  await app.setMode('Full');
  await app.send(
    'Make total() work on an empty cart',
    { ...call('read_file', { path: 'src/total.js' }), reasoning: 'My private thoughts' },
    run('cat .env', { why: 'See the configuration' }),
    call('edit_file', { path: 'src/total.js', edits: [{ old: 'a + b)', new: 'a + b, 0)' }] }),
    call('write_file', { path: 'CHANGES.md', content: 'An empty cart costs 0.\n' }),
    say(`The sum now starts at **0**. I saw ${SECRET}, ${KEY} and ${TOKEN}.`),
  );
  await app.answer('Once');
  await expect(app.transcript.getByText('Verified', { exact: true })).toBeVisible();
  await app.idle();

  await app.button('Settings').click();
  await page.getByLabel('API key').fill('');
  await app.button('Save').click();
  model.key = '';

  await app.button('Share').click();
  const dialog = page.getByRole('dialog');
  const field = dialog.getByRole('textbox', { name: 'Session link' });
  const currentLink = async () => {
    await expect(field).toHaveValue(/#share=/);
    return field.inputValue();
  };
  await expect(field).not.toBeEditable();
  await expect(dialog).toContainText(
    /Left out.*\.env.*seed\.js.*local\/scratch\.txt.*1 private call/,
  );
  await expect(dialog).toContainText('best effort');
  await expect(dialog.getByRole('region', { name: 'Likely secrets' })).toContainText(
    'GitHub token',
  );
  expect(await violationsOn(page)).toEqual([]);
  await expect(dialog.getByLabel('Mask it')).toBeChecked();
  const link = await currentLink();
  for (const hidden of [SECRET, KEY, TOKEN, 'private thoughts', 'own scratch', 'cat .env']) {
    expect(inflated(link)).not.toContain(hidden);
  }
  expect(inflated(link)).not.toContain(new URL(model.baseUrl).host);
  expect(inflated(link)).toContain('Not touched');
  await dialog.getByLabel('Share seed.js, with DB_PASSWORD corr… on line 1').check();
  await expect.poll(async () => inflated(await currentLink())).toContain(FILES['seed.js']);
  await dialog.getByLabel('Changes only').check();
  expect(inflated(await currentLink())).not.toContain('Not touched');
  const download = page.waitForEvent('download');
  await dialog.getByRole('button', { name: 'Download file' }).click();
  expect((await download).suggestedFilename()).toBe('project.sandlark');

  // Someone else, in a browser that has never been here.
  const context = await browser.newContext();
  const theirs = await context.newPage();
  const { summary, replay, transcript, scrubber, tab } = viewerOn(theirs);
  await theirs.goto(link);
  await expect(summary.getByRole('heading', { level: 2 })).toHaveText(/an empty cart/);
  await expect(summary.getByRole('group', { name: 'Verification' })).toHaveText(/^Verified.*npm/);
  await expect(summary).toContainText('a + b, 0');
  await expect(summary).toContainText('left out 3 files, including .env, seed.js');
  await expect(transcript).toContainText('I saw [masked], [masked] and [masked].');
  await expect(transcript).toContainText('it used a private file');

  await transcript.getByRole('link', { name: 'src/total.js' }).first().click();
  const text = replay.getByRole('textbox', { name: 'File contents' });
  await expect(text).toContainText('a + b, 0)');
  await scrubber.fill('3');
  await expect(text).toContainText('a + b)');
  await expect(transcript).not.toContainText('CHANGES.md');
  await tab('Changes so far').click();
  await expect(replay).toContainText('No changes yet');
  await scrubber.press('End');
  await expect(replay.getByRole('group', { name: 'Changes so far' })).toContainText('CHANGES.md');
  expect(await violationsOn(theirs)).toEqual([]);

  await expect(theirs.getByRole('alert')).toHaveCount(0);
  const stored = await theirs.evaluate(async () => [
    ...(await indexedDB.databases()),
    ...Object.keys({ ...localStorage, ...sessionStorage }),
  ]);
  expect([stored, theirs.frames().length]).toEqual([[], 1]);
  await context.close();

  // Followed in a tab that is at work, it shows over the app, and a fork is one more project.
  await page.goto(link);
  await app.button('Fork').click();
  await expect(app.message).toBeVisible();
  await expect(app.transcript).toContainText('I saw [masked]');
  expect(page.url()).toBe(app.url);
  await app.send('And now?', say('All is well.'));
  await expect(app.transcript).toContainText('All is well.');
  expect(JSON.stringify(model.requests.at(-1))).toContain('a + b, 0)');
  await app.idle();
  await app.restore(0);
  expect(await app.files()).toEqual(SHARED_FILES);
});

test('the changes to a clone are laid over its commit, fetched only after a click that names the hosts @extended', async ({
  app,
  page,
  model,
  site,
  browser,
}) => {
  const server = await startGitServer({ cors: false });
  const proxy = await startGitProxy(server);
  await app.goto({ config: { gitProxy: proxy.origin, verify: false }, query: '?repo=owner/app' });
  await expect(page.getByRole('treeitem', { name: 'README.md' })).toBeVisible();
  await app.setMode('Full');
  await app.send('Add a line', run('echo four >> README.md'), say('Added.'));
  await expect(app.transcript).toContainText('Added.');
  await app.idle();
  const files = await app.files();

  await app.button('Share').click();
  await page.getByLabel('Changes only').check();
  await expect(page.getByRole('dialog')).toContainText('https://github.com/owner/app.git');
  const link = await page.getByLabel('Session link').inputValue();
  expect(inflated(link)).toContain(server.inside('git rev-parse main'));
  expect(inflated(link)).not.toContain('start.md');

  server.elsewhere(
    'echo later > later.md && git add . && git commit -qm Later && git push origin main',
  );
  const asked = proxy.hosts.length;
  const theirs = await browser.newPage();
  const reader = appOn(theirs, site, model);
  await theirs.goto(link);
  await reader.button('Fork').click();
  await expect(theirs.getByRole('dialog')).toContainText(proxy.origin);
  expect(proxy.hosts).toHaveLength(asked);
  await reader.button('Fetch from github.com and fork').click();
  await expect(reader.transcript).toContainText('Added.');
  await expect(theirs.getByRole('treeitem', { name: 'run.sh' })).toBeVisible();
  expect(await reader.files()).toEqual(files);
  await reader.send('Status?', run('git log -1 --format=%s; git status -s'), say('As expected.'));
  await reader.answer('Once');
  await expect(reader.transcript).toContainText('As expected.');
  expect(model.results().at(-1)).toContain('Third\n M README.md');
  await theirs.close();
  proxy.close();
  server.close();
});

test('the sample link reads on a phone, from a host with no model and no isolation @extended', async ({
  page,
}) => {
  const host = await listen(sirv('dist', { dev: true }));
  const { summary, transcript, scrubber, tab } = viewerOn(page);
  await page.setViewportSize({ width: 390, height: 664 });
  // With one, the page would isolate itself.
  await page.addInitScript('delete Navigator.prototype.serviceWorker');
  // Stands in for the system's share sheet, which a desktop's Chromium lacks.
  await page.addInitScript(() => {
    navigator.canShare = () => true;
    navigator.share = async ({ files: [file] }) => {
      Object.assign(window, { sent: [file.name, file.type, await file.text()] });
    };
  });
  await page.goto(`${host.origin}/${SAMPLE}`);
  await expect(summary).toContainText('Make total() work on an empty cart');
  await expect(summary).toContainText('a + b, 0');
  await expect(summary).toContainText('Verified');
  expect(await page.evaluate('crossOriginIsolated')).toBe(false);

  await summary.getByRole('button', { name: 'Replay' }).click();
  await expect(scrubber).toBeInViewport();
  await expect(transcript).toContainText('The sum now starts at 0.');
  await tab('Files').click();
  await page.getByRole('button', { name: 'notes.md' }).click();
  await expect(page.getByRole('textbox', { name: 'File contents' })).toContainText('Not touched');
  const main = page.getByRole('main');
  expect(await main.evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth)).toBe(0);

  await page.getByRole('button', { name: 'Fork' }).click();
  await expect(page.getByRole('log', { name: 'Transcript' })).toContainText('starts at 0.');
  await page.getByRole('button', { name: 'Share' }).click();
  await page.getByRole('button', { name: 'Send…' }).click();
  const link = await page.getByLabel('Session link').inputValue();
  await expect
    .poll(() => page.evaluate('window.sent'))
    .toEqual(['project.sandlark.txt', 'text/plain', link]);
  await page.goBack();
  await expect(summary).toBeVisible();
  host.close();
});

test('a session file opens from an address or by drop, and a bad one says why @extended', async ({
  app,
  page,
}) => {
  const bytes = Buffer.from(SAMPLE.slice('#share='.length), 'base64url');
  const host = await listen(({ url }, response) => {
    if (url !== '/closed') response.setHeader('Access-Control-Allow-Origin', '*');
    response.writeHead(url === '/gone' ? 404 : 200);
    response.end(url === '/link.txt' ? `See ${app.url}${SAMPLE}\n` : bytes);
  });
  const { summary } = viewerOn(page);

  const middle = SAMPLE.length >> 1;
  for (const [query, problem] of [
    [SAMPLE.slice(0, middle), 'cut short'],
    [`${SAMPLE.slice(0, middle)}AAAA${SAMPLE.slice(middle + 4)}`, 'corrupt'],
    [`#share=${Buffer.from('SLRK\x02').toString('base64url')}`, 'newer version'],
    [`#session=${host.origin}/gone`, 'answered 404'],
    [`#session=${host.origin}/closed`, 'CORS'],
    ['#session=index.html', 'not a Sandlark session'],
  ]) {
    await app.goto({ query });
    await expect(page.getByRole('alert')).toContainText(problem);
  }
  for (const name of ['cart.sandlark', 'link.txt']) {
    await app.goto({ query: `#session=${host.origin}/${name}` });
    await expect(summary).toContainText('an empty cart');
    await app.button('Open Sandlark').click();
    await expect(app.message).toBeVisible();
  }

  const dataTransfer = await page.evaluateHandle(
    (data) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(data)], 'cart (1).sandlark'));
      return transfer;
    },
    [...bytes],
  );
  await page.getByRole('main').dispatchEvent('drop', { dataTransfer });
  await expect(summary).toContainText('an empty cart');
  host.close();
});
