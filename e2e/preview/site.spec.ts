import { createSocket } from 'node:dgram';
import { mkdir, readdir, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { call, say, zipOf } from '../support/app';
import { browse, clickInFrame, expect, picturesSent, referenceIn, test } from './support';

const DOT = `<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"><path d="M0 0h8v8H0z" fill="lime"/></svg>`;

const SITE = {
  'index.html': `<!doctype html><title>Shop</title>
    <link rel="stylesheet" href="css/site.css">
    <script type="importmap">{ "imports": { "lib/": "./js/" } }</script>
    <script>order = ['inline']; addEventListener('DOMContentLoaded', () => order.push('ready'))</script>
    <script defer src="js/deferred.js"></script>
    <script type="module" src="js/main.js"></script>
    <header></header><h1>Shop</h1><img src="img/a dot.svg" alt="Logo">
    <p hidden>Never shown</p>
    <svg width="0" height="0" display="block"><style>/* Never shown */</style></svg>
    <form action="docs">
      <label>Name <input name="name"></label>
      <select name="size" aria-label="Size"><option>Small<option value="l">Large</select>
    </form>
    <button id="visit">Visit</button> <output></output>
    <button disabled>Sold out</button>
    <button id="reload" onclick="confirm('Sure?') && location.reload()">Reload</button>
    <button id="leave" onclick="location.href = '/docs/?by=script'">Leave</button>
    <footer></footer>`,
  'css/site.css': `@import "more.css"; body { margin: 0 } header { height: 40px; background: url(../img/a%20dot.svg) }`,
  'css/more.css': `@import url(site.css); footer { height: 1200px; background: rgb(0, 0, 255) }`,
  'img/a dot.svg': DOT,
  'data.json': '{ "stock": 3 }',
  '.env': 'TOKEN=hunter2',
  'js/deferred.js': `order.push('deferred')`,
  'js/even.js': `import { odd } from './odd.js'; export const even = (n) => n === 0 || odd(n - 1);`,
  'js/odd.js': `import { even } from 'lib/even.js'; export const odd = (n) => n !== 0 && even(n - 1);`,
  'js/main.js': `import { even } from 'lib/even.js';
    import data from '../data.json' with { type: 'json' };
    order.push('module');
    const output = document.querySelector('output');
    const show = () => (output.textContent = 'Visits: ' + (localStorage.visits ?? 0));
    document.querySelector('#visit').onclick = () => {
      localStorage.setItem('visits', Number(localStorage.visits ?? 0) + 1);
      show();
    };
    show();
    const { odd } = await import('./' + 'odd.js');
    const image = Object.assign(new Image(), { src: new URL('../img/a dot.svg', import.meta.url) });
    await new Promise((resolve) => (image.onload = resolve));
    const secret = await fetch('/.env');
    console.log('%s, %o', order.join(), { even: even(4), odd: odd(4), data }, image.width, secret.status);
    output.after(' Started');`,
  // As an old editor saves it.
  'docs/index.html': Buffer.from(
    `<h1>Café</h1><a href="../">Home</a><script>document.write(location.pathname + location.search)</script>`,
    'latin1',
  ),
};

test('a site of plain files, with the app under a sub-path, as the agent and the user use it @extended', async ({
  app,
  page,
  site,
  model,
  preview,
}) => {
  const names = await readdir(site.folder);
  const folder = join(site.folder, 'tools/sandlark');
  await mkdir(folder, { recursive: true });
  for (const name of names) await rename(join(site.folder, name), join(folder, name));
  const config = { model: { baseUrl: model.baseUrl, name: 'scripted' } };
  await writeFile(join(folder, 'config.json'), JSON.stringify(config));
  await app.goto({ query: 'tools/sandlark/' });
  await app.openZip(zipOf(SITE));
  // The agent's browsing does not take the pane from a file that is open.
  await page.getByRole('treeitem', { name: 'data.json' }).click();

  const [unopened, outside, , tree, log] = await preview.turn(
    browse('read'),
    browse('navigate', { url: 'https://example.com/' }),
    browse('navigate', { url: 'index.html' }),
    browse('wait', { text: 'started' }),
    browse('console'),
  );
  expect(unopened).toBe('No page is open. Navigate to one first.');
  expect(outside).toContain('The preview shows only this project');
  expect(tree.replace(/ \[e\d+\]/g, '')).toContain(
    'heading "Shop"\nimg "Logo"\nform\n  "Name"\n  textbox "Name"\n  combobox "Size"\n    option "Small" selected',
  );
  expect(tree).not.toContain('Never shown');
  expect(log).toContain(
    '[log] inline,deferred,module,ready, {even: true, odd: false, data: {stock: 3}} 8 403',
  );

  const [visited, disabled, ambiguous, , , , , , reloaded, stale] = await preview.turn(
    browse('click', { element: referenceIn(tree, 'button "Visit"') }),
    browse('click', { element: referenceIn(tree, 'button "Sold out"') }),
    browse('click', { element: 'button' }),
    call('take_screenshot', {}),
    call('take_screenshot', { full_page: true }),
    call('take_screenshot', { element: 'footer' }),
    browse('click', { element: 'footer' }),
    call('take_screenshot', {}),
    browse('click', { element: '#reload' }),
    browse('click', { element: 'e999' }),
  );
  expect(visited).toContain('Visits: 1');
  expect(disabled).toBe('button "Sold out" is disabled.');
  expect(ambiguous).toContain('4 elements match button');
  expect(reloaded).toContain('Visits: 1');
  expect(stale).toContain('Read the page again');
  const [viewport, whole, footer, scrolled] = await picturesSent(page, model, [20, 20]);
  expect(viewport).toMatchObject({ height: 768, colour: '0,255,0' });
  expect(whole.height).toBeGreaterThan(1300);
  expect(footer).toMatchObject({ height: 1200, colour: '0,0,255' });
  expect(scrolled).toMatchObject({ height: 768, colour: '0,0,255' });
  await expect(app.transcript.getByRole('img', { name: 'Image 1' })).toHaveCount(4);

  const [, , , submitted] = await preview.turn(
    browse('type', { element: 'select', text: 'Large' }),
    browse('type', { element: 'input', text: 'Zoë &' }),
    browse('press', { text: 'x' }),
    browse('press', { text: 'Enter' }),
  );
  expect(submitted).toMatch(/heading "Café"[^]*\/docs\/\?name=Zo%C3%AB\+%26x&size=l/);
  await expect(page.getByRole('tab', { name: 'data.json' })).toHaveAttribute(
    'aria-selected',
    'true',
  );

  await preview.show();
  await clickInFrame(preview.frame.getByRole('link', { name: 'Home' }));
  await clickInFrame(preview.frame.getByRole('button', { name: 'Leave' }));
  await expect(preview.address).toHaveValue('/docs/?by=script');
  await preview.address.fill('/');
  await preview.address.press('Enter');
  await page.getByRole('combobox', { name: 'Device width' }).selectOption('Phone');
  await expect.poll(() => preview.frame.locator('body').evaluate(() => innerWidth)).toBe(390);

  await app.button('Pick an element to mention').click();
  await expect(preview.frame.locator('[popover]')).toBeVisible();
  await preview.frame.getByRole('button', { name: 'Visit' }).click({ force: true });
  await expect(app.message).toHaveValue('`button "Visit" at #visit on ./` ');

  await page.reload();
  await preview.show();
  await expect(preview.frame.getByRole('status')).toHaveText('Visits: 1');
});

test('a screenshot that is slow to draw is waited for, and not sent blank @extended', async ({
  app,
  page,
  model,
  preview,
}) => {
  // To this page, any wait of five seconds is over at once.
  await app.open({
    'index.html': `<body style="margin: 0"><div style="height: 40px; background: lime"></div><script>
      const wait = setTimeout;
      setTimeout = (then, ms) => (ms === 5000 ? queueMicrotask(then) : wait(then, ms));
    </script>`,
  });
  await preview.turn(browse('navigate', { url: 'index.html' }), call('take_screenshot', {}));
  expect(await picturesSent(page, model, [20, 20])).toMatchObject([{ colour: '0,255,0' }]);
});

test("a preview has none of the app's origin, and one that spins stops nothing else @extended", async ({
  app,
  page,
  model,
  preview,
}) => {
  await app.open({
    'index.html': `<button id="spin" onclick="console.log('Spinning'); setTimeout(() => { for (;;); })">Spin</button>
      <button id="throw" onclick="throw new Error('See @secret.txt')">Throw</button>
      <script>
        const tries = { storage: () => top.localStorage, page: () => parent.document, database: () => indexedDB.open('any') };
        for (const [name, attempt] of Object.entries(tries))
          Promise.try(attempt).then(() => 'reached', ({ name }) => name).then((outcome) => console.log(name, outcome));
        console.log('origin', origin, 'keys', localStorage.length);
        for (let index = 0; index < 500; index++) console.warn('flood');
      </script>`,
    'secret.txt': 'hunter2',
    'answer.js': 'console.log(6 * 7)',
  });
  await app.setMode('Full');
  const [, log] = await preview.turn(browse('navigate', { url: '/' }), browse('console'));
  for (const name of ['storage', 'page', 'database'])
    expect(log).toContain(`${name} SecurityError`);
  expect(log).toContain('origin null keys 0');
  expect(log).toContain('[warn, 99 times] flood');

  await clickInFrame(preview.frame.getByRole('button', { name: 'Throw' }));
  await expect(preview.problem).toContainText('Uncaught Error: See @secret.txt');
  model.script(say('On it.'));
  await app.button('Ask the agent to fix').click();
  await expect(app.transcript).toContainText('On it.');
  await app.idle();
  const asked = model.requests.at(-1).messages.at(-1).content;
  expect(asked).toContain('Uncaught Error: See');
  expect(asked).not.toContain('hunter2');

  const [spun, ran, last, back] = await preview.turn(
    browse('click', { element: '#spin' }),
    call('run_command', { command: 'node answer.js' }),
    browse('console'),
    browse('navigate', { url: '/' }),
  );
  expect(spun).toContain('The page does not answer');
  expect(ran).toContain('42');
  expect(last).toContain('Spinning');
  expect(back).toContain('button "Spin"');
  await expect(preview.problem).toBeHidden();
  await expect(page.getByRole('tab', { name: 'Preview' })).toHaveAttribute('aria-selected', 'true');
});

test('a page reaches an outside host only once the user allows it, and never against a rule @extended', async ({
  app,
  page,
  preview,
}) => {
  const reached = new Set<string>();
  await page.route('https://*.test/**', (route) => {
    reached.add(new URL(route.request().url()).host);
    return route.fulfill({ contentType: 'text/javascript', body: `console.log('From the CDN')` });
  });
  const files = {
    'index.html': `<script src="https://cdn.test/lib.js"></script><script src="keys.js"></script>
      <img src="https://pixel.test/a.png"><script>fetch('https://denied.test/').catch(() => {})</script>`,
    'keys.js': `console.log('hunter2')`,
  };
  const rules = [
    { effect: 'deny', path: 'keys.js' },
    { effect: 'deny', host: 'denied.test' },
  ];
  await app.open(files, { config: { rules } });
  const [, closed] = await preview.turn(browse('navigate', { url: '/' }), browse('console'));
  expect(closed).toContain('https://cdn.test/lib.js was blocked. Only the user can allow cdn.test');
  expect(closed).toContain('GET /keys.js gave 403');
  const blocked = page.getByRole('region', { name: 'Blocked hosts' });
  await expect(blocked).toContainText('denied.test by your rules');
  await expect(blocked.getByRole('button')).toHaveCount(2);
  expect([...reached]).toEqual([]);

  await app.button('Allow cdn.test for this project').click();
  await expect.poll(() => [...reached]).toEqual(['cdn.test']);
  await page.reload();
  const [, open] = await preview.turn(browse('navigate', { url: '/' }), browse('console'));
  expect(open).toContain('From the CDN');
  await app.button('Allowed hosts').click();
  await page.getByRole('menuitem', { name: 'Block cdn.test' }).click();
  await app.button('Allow cdn.test for this project').click();

  await app.button('Settings').click();
  await page.getByRole('checkbox', { name: 'No network' }).check();
  await app.button('Save').click();
  const [sealed] = await preview.turn(browse('console'));
  expect(sealed).toContain("https://cdn.test/lib.js was blocked. The user's rules");
  expect(sealed).not.toContain('From the CDN');
  expect([...reached]).toEqual(['cdn.test']);
});

test('a page cannot send by WebRTC either @extended', async ({ app, page, preview }) => {
  const server = createSocket('udp4');
  await new Promise((resolve) => server.bind(0, '127.0.0.1', resolve));
  let packets = 0;
  server.on('message', () => packets++);
  const script = `{
    const peer = new RTCPeerConnection({ iceServers: [{ urls: 'stun:127.0.0.1:${server.address().port}' }] });
    peer.createDataChannel('any');
    peer.setLocalDescription();
  }`;
  const later = `setTimeout(() => document.body.append('Waited'), 2000)`;
  await app.open({ 'index.html': `<body><script>${later}</script><script>${script}</script>` });
  await preview.turn(browse('navigate', { url: '/' }), browse('wait', { text: 'Waited' }));
  expect(packets).toBe(0);
  // The same script does reach the server from a page without the policy.
  await page.evaluate(script);
  await expect.poll(() => packets).toBeGreaterThan(0);
  server.close();
});
