// The vendor's service cannot be reached from a test. This plays its documented part: it gives a
// port an address of its own, and puts the preview script in each page that it serves from there.
import { expect, test } from '@playwright/test';
import { buildHarness } from '../support/harness';

const ORIGIN = 'https://3000.webcontainer-api.io';
const HTML = 'text/html; charset=utf-8';
const PAGES = {
  '/': `<button onclick="missing()">Break</button><a href="/next">Next</a>`,
  '/next': '<h1>Second page</h1>',
  '/links': '<a href="/data.json">Data</a>',
  '/data.json': '{}',
};
const typeOf = (path: string) => (path.endsWith('.json') ? 'application/json' : HTML);

let harness;
test.beforeAll(async () => void (harness = await buildHarness('preview')));
test.afterAll(() => harness.close());

/** With its service worker blocked, the vendor shows a page of its own, without the script. */
async function open(page, { isBlocked = false } = {}) {
  let script = '';
  await page.exposeFunction('setPreviewScript', (code: string) => void (script = code));
  await page.exposeFunction('askServer', ({ path }) => ({
    status: 200,
    headers: { 'content-type': typeOf(path) },
  }));
  await page.route(`${ORIGIN}/**`, (route) => {
    const { pathname } = new URL(route.request().url());
    const start = typeOf(pathname) === HTML ? `<!doctype html><script>${script}</script>` : '';
    return route.fulfill({
      headers: {
        'content-type': typeOf(pathname),
        'cross-origin-embedder-policy': 'credentialless',
        'cross-origin-resource-policy': 'cross-origin',
      },
      body: isBlocked ? 'Enable service workers' : start + PAGES[pathname],
    });
  });
  const exports = await harness.open(page);
  const browser = await exports.evaluateHandle(
    (module, url) =>
      module.previewOnWebContainer(url, globalThis.setPreviewScript, globalThis.askServer),
    ORIGIN,
  );
  return (action: object) => browser.evaluate((own, given) => own(given), action);
}

test('on WebContainer the served port is shown, and the same script inspects it', async ({
  page,
}) => {
  const act = await open(page);
  expect(await act({ action: 'locate', url: ':3000' })).toMatchObject({ hasNetwork: true });
  expect(await act({ action: 'locate', url: 'a.html' })).toMatchObject({ hasNetwork: false });
  const { tree } = await act({ action: 'navigate', url: 'localhost:3000' });
  expect(tree).toEqual(['button "Break" [e1]', 'link "Next" to /next [e2]']);
  const { messages } = await act({ action: 'click', element: 'e1' });
  expect(messages).toEqual([expect.stringContaining('missing is not defined')]);
  await act({ action: 'click', element: 'e2' });
  expect(await act({ action: 'wait', text: 'Second page' })).toMatchObject({
    address: 'localhost:3000/next',
    messages: [],
  });
  expect((await act({ action: 'screenshot' })).screenshot).toMatchObject({ width: 1024 });
});

test('on WebContainer what is not HTML ends the wait with the cause @extended', async ({
  page,
}) => {
  const act = await open(page);
  await expect(act({ action: 'navigate', url: 'localhost:3000/data.json' })).rejects.toThrow(
    '/data.json gives 200 with application/json',
  );
  await act({ action: 'navigate', url: 'localhost:3000/links' });
  const follow = async () => {
    await act({ action: 'click', element: 'a' });
    await act({ action: 'wait', text: 'never' });
  };
  await expect(follow()).rejects.toThrow('something that is not HTML');
});

test('on WebContainer a blocked service worker ends the wait with the cause @extended', async ({
  page,
}) => {
  const act = await open(page, { isBlocked: true });
  await expect(act({ action: 'navigate', url: 'localhost:3000' })).rejects.toThrow(
    'service worker is probably blocked',
  );
});
