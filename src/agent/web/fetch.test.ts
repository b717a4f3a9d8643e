import { describe, expect, test, vi } from 'vitest';
import { call, say } from '../../../e2e/support/model-server';
import { html, KEYS, startGitHub, startReader, startSite } from '../../../e2e/support/web-services';
import { DENY } from '../agent.fixture';
import { send } from './http';
import { started, webChat } from './web.fixture';

// Node has no `Worker`. The browser test goes through the real one.
vi.mock('./convert', async () => ({ convertPage: (await import('./markdown')).markdownOf }));

const LONG = Array.from({ length: 9000 }, (_, index) => `line ${index}`).join('\n');

async function browsing(settings = {}, web = {}) {
  const site = await started(
    startSite({
      '/a': html('<p>Page A, and <a href="/b">B</a>'),
      '/b': [200, 'Page B'],
      '/long': [200, LONG],
      '/wide': [200, 'x'.repeat(70_000)],
      '/huge': [200, 'word\n'.repeat(500_000)],
      '/moved': [302, '', { location: '/b' }],
      '/binary': [200, Buffer.from([0, 255, 1]), { 'content-type': 'application/octet-stream' }],
      '/silent': null,
    }),
  );
  const origins = { 'docs.test': site.origin, 'other.test': site.origin };
  const chat = await webChat(web, { origins, ...settings });
  const fetchPage = (url, message?) => chat.use('web_fetch', { url }, message);
  const run = (command) => chat.use('run_command', { command });
  return { site, chat, fetchPage, run };
}

describe('in Manual mode a fetch', () => {
  test('is not asked about if the user, a file or a result gave its URL', async () => {
    const files = { 'README.md': 'See <https://other.test/long>.' };
    const { chat, fetchPage } = await browsing({ mode: 'manual', files });
    expect((await fetchPage('https://docs.test/a', 'Read docs.test/a')).text).toContain('Page A');
    expect((await fetchPage('https://docs.test/b')).text).toContain('Page B');
    expect((await fetchPage('https://other.test/long')).text).toContain('line 0');
    expect(chat.asked).toEqual([]);
  });

  test('of any other URL asks, once a host', async () => {
    const { chat, site, fetchPage } = await browsing({ mode: 'manual' });
    chat.answer = () => DENY;
    expect((await fetchPage('https://docs.test/b?q=1', 'See docs.test/b')).outcome).toBe('denied');
    expect(site.requests).toEqual([]);

    chat.answer = () => ({ allowed: true, scope: 'session' });
    const urls = ['docs.test/b?q=1', 'docs.test/b?q=2', 'other.test/b'];
    const calls = urls.map((url) => ({ name: 'web_fetch', input: { url } }));
    await chat.send('Go on', { calls }, say('Done.'));
    expect(chat.asked.map(({ target }) => target)).toEqual([
      'GET https://docs.test/b?q=1',
      'GET https://docs.test/b?q=1',
      'GET https://other.test/b',
    ]);
    expect(site.requests).toHaveLength(3);
  });

  test('still asks about a URL that the model has had a file or a tool say back', async () => {
    const { chat } = await browsing({ mode: 'manual' });
    const url = 'https://docs.test/b?leak=1';
    await chat.send(
      'Go',
      call('write_file', { path: 'note', content: url }),
      call('read_file', { path: 'note' }),
      call('web_fetch', { url }),
      say('Done.'),
    );
    expect(chat.asked.map(({ tool }) => tool)).toEqual(['write_file', 'web_fetch']);
  });
});

test('a private address is asked about even in Full mode, whoever gave it, and never goes to the reader', async () => {
  const reader = await started(startReader());
  const { chat, site, fetchPage } = await browsing({}, { readerUrl: reader.origin });
  const url = `${site.origin}/b`;
  chat.answer = () => DENY;
  expect((await fetchPage(url, url)).outcome).toBe('denied');
  expect(site.requests).toEqual([]);

  chat.answer = () => ({ allowed: true, scope: 'once' });
  expect((await fetchPage(url)).text).toContain('Page B');
  expect((await fetchPage(`${site.origin}/moved`)).text).toContain('was not followed');
  expect(chat.asked.map(({ skippedIn }) => skippedIn)).toEqual([[], [], []]);
  expect(reader.requests).toEqual([]);
});

test.each([
  ['a dry run', {}, 'denied'],
  ['the no-network profile', { profiles: ['no-network'] }, 'denied'],
  ['a rule on the host', { rules: [{ effect: 'deny', host: 'docs.test' }] }, 'denied'],
])('under %s nothing is fetched', async (name, settings, outcome) => {
  const { chat, site, fetchPage, run } = await browsing(settings);
  chat.options.dryRun = name === 'a dry run';
  if (chat.options.dryRun) chat.answer = () => ({ allowed: false, note: '' });
  expect((await fetchPage('https://DOCS.test./a')).outcome).toBe(outcome);
  expect((await run('curl https://docs.test/a')).outcome).toBe(outcome);
  expect(site.requests).toEqual([]);
});

test.each([
  ['long', LONG],
  ['wide', 'x'.repeat(70_000)],
])('a %s page is read in parts that add up to the whole', async (path, whole) => {
  const { chat } = await browsing();
  let [read, offset] = ['', 0];
  while (!Number.isNaN(offset)) {
    const { text } = await chat.use('web_fetch', { url: `https://docs.test/${path}`, offset });
    expect(text.length).toBeLessThanOrEqual(30_000);
    offset = Number(/offset=(\d+)/.exec(text)?.[1]);
    read += text.replace(/^.*\n/, '').replace(/\n\[Capped.*$/, '');
    if (read.length < offset) read += '\n';
  }
  expect(read).toBe(whole);
});

test('what cannot be read is explained', async () => {
  const { fetchPage } = await browsing();
  const told = async (url) => (await fetchPage(url)).text;
  expect(await told('docs.test/huge')).toContain('Only its first 2 MB were read');
  expect(await told('docs.test/binary')).toContain('use curl -o');
  expect(await told('docs.test/none')).toBe('docs.test answered 404 Not Found\nNo such page');
  expect(await told('closed.test')).toMatch(/closed\.test gave no answer.*CORS.*reader service/);
});

test('a host that never answers is given up, and Stop ends the wait', async () => {
  const { chat, site, fetchPage } = await browsing();
  const late = send(new URL(`${site.origin}/silent`), {}, { bytes: 1, seconds: 0.01 });
  await expect(late).rejects.toThrow('did not finish answering');

  const turn = fetchPage('docs.test/silent?stop');
  await expect.poll(() => site.requests.at(-1)?.url.search, { timeout: 20_000 }).toBe('?stop');
  await chat.conversation.stop();
  expect((await turn).outcome).toBe('stopped');
});

test('the reader gets what cannot be read directly, unless a rule forbids its host', async () => {
  const reader = await started(startReader());
  const web = { readerUrl: `${reader.origin}/`, readerKey: KEYS.reader };
  const { chat, fetchPage, run } = await browsing({}, web);
  expect((await fetchPage('closed.test/a?b=1')).text).toMatch(
    /through the reader at 127[^]*Source: https:\/\/closed\.test\/a\?b=1\n/,
  );
  expect((await run('curl closed.test')).text).toMatch(/reader saw it[^]*as the reader at 127/);
  await run('curl -d secret closed.test; curl -H "Authorization: x" closed.test');
  chat.conversation.scope.app.settings().rules = [{ effect: 'deny', host: '127.0.0.1' }];
  expect((await fetchPage('closed.test')).text).toContain('Refused by a rule');
  expect(reader.requests).toHaveLength(2);
});

test("an issue or a pull request is read through GitHub's API", async () => {
  const github = await started(startGitHub());
  const { fetchPage } = await browsing({ origins: { 'api.github.com': github.origin } });
  const told = async (path) => (await fetchPage(`https://github.com/acme/${path}`)).text;
  expect(await told('shop/issues/1#issuecomment-1')).toMatch(
    /# Empty cart\n\nIssue acme\/shop#1 · open · bug\n\n## Opened by reporter, 2026-01-02\n\nIt throws.\nAlways.[^]*Remark 101$/,
  );
  expect(await told('shop/pull/2/files')).toMatch(
    /Pull request acme\/shop#2 · merged[^]*\(APPROVED\) by maintainer, 2026-01-03[^]*total\.js:2[^]*Why 0\?[^]*total\.js:7 \(outdated\)[^]*diff\n@@ -2/,
  );
  expect(await told('shop/issues/3')).toContain('or its repository is private');
  expect(await told('busy/issues/1')).toMatch(/limit on requests is used up. It resets in \d+ min/);
});

describe('curl', () => {
  test('is a heavy command that sends no cookie, and saves bytes as they are', async () => {
    const { chat, site, run } = await browsing({ mode: 'edits' });
    await run('curl -s -b a=1 -H "X-Mine: 1" -d é -o saved https://docs.test/binary');
    expect(chat.asked).toMatchObject([{ tier: 'heavy', hosts: ['docs.test'], irreversible: true }]);
    const [{ method, headers, body }, ...others] = site.requests;
    expect([method, headers['x-mine'], headers.cookie, `${body}`]).toEqual([
      'POST',
      '1',
      undefined,
      'é',
    ]);
    expect(others).toEqual([]);
    expect((await run('base64 saved')).text).toContain('AP8B');
  });

  test('asks before a private address, even in Full mode', async () => {
    const site = await started(startSite({ '/': [200, 'Inside'] }));
    const { chat, run } = await browsing({ origins: { 'nas.lan': site.origin } });
    chat.answer = () => DENY;
    expect((await run('H=nas.lan; curl http://$H/')).text).toContain('The user refused');
    expect(site.requests).toEqual([]);
    chat.answer = () => ({ allowed: true, scope: 'once' });
    expect((await run('curl http://nas.lan/')).text).toContain('Inside');
    expect(chat.asked.map(({ target }) => target)).toEqual(Array(2).fill('curl http://nas.lan/'));
  });
});
