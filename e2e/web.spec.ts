import { readFile } from 'node:fs/promises';
import { gunzipSync } from 'node:zlib';
import { AxeBuilder } from '@axe-core/playwright';
import type { Page } from '@playwright/test';
import { unzipSync } from 'fflate';
import { appOn, call, expect, run, say, test as base } from './support/app';
import { findChromium, SEALED } from './support/chromium';
import {
  html,
  KEYS,
  PNG,
  startGitHub,
  startImages,
  startReader,
  startRelay,
  startSite,
  startTavily,
  startWebhook,
} from './support/web-services';

const FILES = {
  'README.md': 'See http://docs.test/guide\n',
  'package.json': '{ "scripts": { "test": "curl http://docs.test/data.json" } }',
};
const OPTIONS = { config: { runtime: 'builtin', verify: false } };

/** Whatever passes through `own` is closed after the test. */
const test = base.extend<{ own: <Thing>(starting: Promise<Thing>) => Promise<Thing> }>({
  async own({}, provide) {
    const things = [];
    await provide(async (starting) => things[things.push(await starting) - 1]);
    for (const thing of things) await thing.close();
  },
});

async function violationsOn(page: Page) {
  await page.addStyleTag({ content: '* { animation: none !important }' });
  const { violations } = await new AxeBuilder({ page })
    .setLegacyMode()
    .options({ iframes: false })
    .analyze();
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}

test('web_fetch, web_search and curl read the web, and nothing private @extended', async ({
  playwright,
  site,
  model,
  own,
}) => {
  const inside = await own(startSite({ '/': [200, 'Router settings'] }));
  const docs = await own(
    startSite({
      '/guide': html(
        '<nav>Menu</nav><main><h1>Guide</h1><p>Use <code>sum</code> &amp; rest.</main>',
      ),
      '/old': [301, '', { location: '/guide' }],
      '/inward': [302, '', { location: `${inside.origin}/` }],
      '/data.json': [200, { answer: 42 }],
    }),
  );
  const closed = await own(startSite({ '/': html('Not for other sites') }, null));
  const result = { title: 'The guide', url: 'http://docs.test/old', content: 'About sums.' };
  const [reader, tavily, github] = await Promise.all([
    own(startReader()),
    own(startTavily([result])),
    own(startGitHub()),
  ]);

  // Every name leads to loopback. The browser takes two of those ports for the public internet.
  const names = Object.entries({ docs, closed, inside }).map(
    ([name, { port }]) => `MAP ${name}.test 127.0.0.1:${port}, `,
  );
  const args = [
    ...SEALED.map((arg) => arg.replace('rules=', `rules=${names.join('')}`)),
    `--ip-address-space-overrides=127.0.0.1:${docs.port}=public,127.0.0.1:${closed.port}=public`,
  ];
  const browser = await own(playwright.chromium.launch({ executablePath: findChromium(), args }));
  const page = await browser.newPage();
  const app = appOn(page, site, model);
  await page
    .context()
    .addCookies(
      ['http://docs.test', site.url].map((url) => ({ name: 'session', value: 'mine', url })),
    );
  await app.open(FILES, OPTIONS);
  // The check of addresses must also hold for requests that pass the service worker.
  await page.evaluate(
    async () => void (await navigator.serviceWorker.register('service-worker.js')),
  );
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  const fetchPage = (url: string) => call('web_fetch', { url });

  await app.send(
    'Read up',
    fetchPage('http://docs.test/guide'),
    fetchPage('http://docs.test/inward'),
    fetchPage('http://docs.test/data.json'),
    fetchPage('http://inside.test/'),
    fetchPage(inside.origin),
    fetchPage('http://closed.test/'),
    say('Read.'),
  );
  await expect(app.card).toContainText(/GET http:\/\/docs\.test\/inward.*can carry project text/);
  await app.answer('For session');
  await app.answer('Once');
  await expect(app.card).toContainText(/Asked in every mode.*on this machine or its network/);
  await app.answer('Deny');
  await app.answer('Once');
  await app.idle();
  expect(model.results()).toEqual([
    expect.stringMatching(/\]\n# Guide\n\nUse `sum` & rest\.$/),
    expect.stringContaining('redirects it to a private address'),
    expect.stringContaining('{"answer":42}'),
    expect.stringContaining('its name leads to a private address'),
    expect.stringContaining('The user refused'),
    expect.stringMatching(/closed\.test is up, but .*CORS.*reader service/),
  ]);

  await app.button('Settings').click();
  await page.getByLabel('Reader service').fill(reader.origin);
  await page.getByLabel('Reader key').fill(KEYS.reader);
  await page.getByLabel('Tavily address').fill(tavily.origin);
  await page.getByLabel('Tavily key').fill(` ${KEYS.tavily} `);
  await app.button('Save').click();
  await page.route('https://api.github.com/**', async (route) => {
    const url = route.request().url().replace('https://api.github.com', github.origin);
    await route.fulfill({ response: await route.fetch({ url }) });
  });
  await app.send(
    'Now http://closed.test/ and https://github.com/acme/shop/pull/2',
    fetchPage('http://closed.test/'),
    fetchPage('https://github.com/acme/shop/pull/2'),
    call('web_search', { query: 'sums' }),
    fetchPage(result.url),
    run('curl -s http://docs.test/data.json | jq .answer'),
    run('npm test'),
    say('Read again.'),
  );
  await expect(app.card).toContainText(/\$ curl.*No undo.*docs\.test.*heavy/);
  await app.answer('This turn');
  await app.idle();
  expect(model.results().slice(-6)).toEqual([
    expect.stringMatching(/through the reader[^]*As the reader saw it/),
    expect.stringMatching(/# Start at 0[^]*Why 0\?/),
    expect.stringContaining('1. The guide\nhttp://docs.test/old'),
    expect.stringMatching(/From http:\/\/docs\.test\/guide[^]*# Guide/),
    expect.stringMatching(/^42$/m),
    expect.stringContaining('only servers that run in the sandbox'),
  ]);

  await app.button('New terminal').click();
  const screen = page.getByRole('tabpanel', { name: 'Terminal 1' });
  await expect(screen).toHaveText(/\$\s*$/, { useInnerText: true });
  await page.keyboard.type('curl http://docs.test/data.json\n');
  await expect(screen).toContainText('{"answer":42}');

  expect(inside.requests).toEqual([]);
  const headers = [docs, closed, reader, tavily].flatMap(({ requests }) =>
    requests.flatMap((request) => Object.keys(request.headers)),
  );
  expect(headers.filter((name) => name === 'cookie' || name === 'referer')).toEqual([]);
});

test('notifications, mail and images are shown whole, sent once, and their keys stay out of a link @extended', async ({
  app,
  page,
  model,
  own,
}) => {
  const [slack, discord, feishu, dingtalk] = await Promise.all(
    (['slack', 'discord', 'feishu', 'dingtalk'] as const).map((name) => own(startWebhook(name))),
  );
  const [relay, images] = await Promise.all([own(startRelay()), own(startImages('google'))]);
  await app.open(FILES, OPTIONS);

  await app.button('Settings').click();
  for (const [name, { url }] of Object.entries({ slack, discord, feishu, dingtalk })) {
    await app.button('Add a webhook').click();
    const row = page.getByRole('group', { name: /^Webhook/ }).last();
    await row.getByLabel('Webhook URL').fill(url);
    await row.getByLabel('Service').selectOption(name);
  }
  for (const field of await page.getByLabel('Signing secret').all()) await field.fill(KEYS.signing);
  await page.getByLabel('Images by').selectOption('Google');
  await page.getByLabel('Image key').fill(KEYS.image);
  await page.getByLabel('Image address').fill(images.origin);
  await page.getByLabel('Relay key').fill(KEYS.relay);
  await page.getByLabel('Mail relay').fill('smtp.example.com');
  await app.button('Save').click();
  await expect(page.getByRole('alert')).toContainText('The mail relay must be a full address');
  await page.getByLabel('Mail relay').fill(relay.origin);
  await app.button('Save').click();
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain('dummy-');

  const notify = (channel: string) => call('send_notification', { text: 'Tests pass ✓', channel });
  const mail = { to: ['team@example.com'], subject: 'Release', body: 'It is out.' };
  await app.send(
    'Tell everyone',
    ...['slack', 'discord', 'feishu', 'dingtalk'].map(notify),
    call('send_email', mail),
    call('generate_image', { prompt: 'A lark on sand', path: 'lark.png' }),
    say('Told.'),
  );
  const payload = app.card.getByRole('group', { name: 'What is sent' });
  await expect(app.card).toContainText(/POST 127\.0\.0\.1:\d+ \(Slack\).*No undo/);
  await expect(payload).toHaveText('{ "text": "Tests pass ✓" }');
  expect(slack.requests).toEqual([]);
  await app.answer('This turn');
  await expect(payload).toContainText(/team@example\.com.*Release.*It is out\./s);
  await app.answer('Once');
  await expect(payload).toContainText('A lark on sand');
  await app.answer('Once');
  await expect(app.card.getByRole('img', { name: 'New content of lark.png' })).toBeVisible();
  await app.answer('Once');
  await app.idle();
  expect(model.results()).toEqual([
    'Sent. Slack confirmed it.',
    'Sent. Discord confirmed it.',
    'Sent. Feishu confirmed it.',
    expect.stringMatching(/^Sent, unconfirmed.*DingTalk is reported to drop/),
    expect.stringContaining('accepted'),
    'Created lark.png.',
  ]);
  expect(relay.mails).toEqual([{ to: mail.to, subject: mail.subject, text: mail.body }]);
  expect(Buffer.from(unzipSync(await app.exportZip())['lark.png'])).toEqual(PNG);

  // The other way about: Discord and Feishu hide their replies, and DingTalk is behind a proxy.
  [discord.cors, feishu.cors, dingtalk.cors] = [null, null, 'content-type'];
  await app.setMode('Full');
  await app.send(
    `Again, by ${slack.url} with ${KEYS.token} ${KEYS.signing} ${KEYS.relay} ${KEYS.image}`,
    ...['discord', 'feishu', 'dingtalk'].map(notify),
    say('Told again.'),
  );
  await expect(app.transcript).toContainText('Told again.');
  await app.idle();
  expect(model.results().slice(-3)).toEqual([
    expect.stringMatching(/^Sent, unconfirmed/),
    expect.stringMatching(/^Sent, unconfirmed/),
    'Sent. DingTalk confirmed it.',
  ]);
  await expect(app.transcript.getByText('sent, unconfirmed', { exact: true })).toHaveCount(3);
  expect([slack, discord, feishu, dingtalk].map(({ posts }) => posts.length)).toEqual([1, 2, 2, 1]);

  await app.button('Share').click();
  const field = page.getByRole('textbox', { name: 'Session link' });
  await expect(field).toHaveValue(/#share=/);
  const packed = Buffer.from((await field.inputValue()).split('#share=')[1], 'base64url');
  const shared = gunzipSync(packed.subarray(9)).toString();
  expect(shared).toContain('Again, by [masked] with [masked]');
  expect(shared).not.toContain('dummy-');
});

test('widgets are drawn, a form becomes the next message, and mail with no relay is a draft @extended', async ({
  app,
  page,
  model,
}) => {
  await app.open(FILES, OPTIONS);
  const data = {
    columns: ['Package', 'Before', 'After'],
    rows: [
      ['<b>react</b>', 140, 45],
      ['zod', 60, 9],
      ['date-fns', 75, 110],
    ],
  };
  const fields = [
    { label: 'Name' },
    { label: 'Node', options: ['22', '20'] },
    { label: 'Port', type: 'number' },
    { label: 'Add tests', type: 'checkbox' },
  ];
  await app.send(
    'Show me',
    call('render_widget', { type: 'table', title: 'Sizes', ...data }),
    call('render_widget', { type: 'bar', title: 'In KB', ...data }),
    call('render_widget', { type: 'line', title: 'Trend', ...data }),
    call('send_email', {
      to: 'team@example.com',
      subject: 'Sizes & more',
      body: 'Smaller.\nMostly.',
    }),
    call('render_widget', { type: 'form', title: 'New service', fields }),
    say('Shown.'),
  );
  await expect(app.transcript).toContainText('Shown.');
  await app.idle();
  const widget = (name: string) => app.transcript.getByRole('group', { name, exact: true });

  const names = widget('Sizes').locator('td:first-child');
  await widget('Sizes').getByRole('button', { name: 'After' }).click();
  await expect(names).toHaveText(['zod', '<b>react</b>', 'date-fns']);
  await widget('Sizes').getByRole('button', { name: 'After' }).click();
  await expect(names).toHaveText(['date-fns', '<b>react</b>', 'zod']);

  const bars = widget('In KB').getByRole('img', { name: 'Bar chart' }).locator('rect');
  await expect(bars).toHaveCount(6);
  const widths = await bars.evaluateAll((all) =>
    all.map((bar) => Number(bar.getAttribute('width'))),
  );
  expect(widths.map((width) => Math.round((140 * width) / widths[0]))).toEqual([
    140, 45, 60, 9, 75, 110,
  ]);
  await expect(widget('Trend').getByRole('img', { name: 'Line chart' })).toContainText('date-fns');

  await expect(widget('Email draft')).toContainText('Nothing was sent');
  await expect(widget('Email draft').getByRole('link')).toHaveAttribute(
    'href',
    'mailto:team@example.com?subject=Sizes%20%26%20more&body=Smaller.%0D%0AMostly.',
  );
  const download = page.waitForEvent('download');
  await app.button('Save as .eml').click();
  expect(await readFile(await (await download).path(), 'utf8')).toMatch(
    /^To: team@example\.com\r\n/,
  );
  expect(await violationsOn(page)).toEqual([]);

  const form = widget('New service');
  await form.getByLabel('Name').fill('billing');
  await form.getByLabel('Node').selectOption({ label: '20' });
  await form.getByLabel('Add tests').check();
  model.script(say('On it.'));
  await form.getByRole('button', { name: 'Submit' }).click();
  await expect(app.transcript).toContainText('On it.');
  expect(model.requests.at(-1).messages.at(-1)).toEqual({
    role: 'user',
    content: 'New service\nName: billing\nNode: 20\nPort: (blank)\nAdd tests: yes',
  });
  await expect(form.getByRole('button', { name: 'Submitted' })).toBeDisabled();
});
