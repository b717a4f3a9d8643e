import { describe, expect, test } from 'vitest';
import {
  KEYS,
  PNG,
  serviceOn,
  startImages,
  startRelay,
  startTavily,
  startWebhook,
} from '../../../e2e/support/web-services';
import { lookup } from '../../fs/tree';
import { DENY, ONCE } from '../agent.fixture';
import { started, webChat } from './web.fixture';

const TEXT = 'Done: "a" & <b> 完成\n100%';
const MAIL = { to: ['team@example.com'], subject: 'Done', body: TEXT };

async function webhook(service, fields = {}) {
  const server = await started(startWebhook(service));
  return { server, hook: { service, name: '', url: server.url, secret: KEYS.signing, ...fields } };
}

test('a tool whose service is not set up is not offered', async () => {
  const chat = await webChat();
  const { text } = await chat.use('web_search', { query: 'a' });
  expect(text).toMatch(/no tool named web_search.*web_fetch, send_email, render_widget/);
});

test("web_search gives Tavily's results, whose URLs can then be fetched unasked, and its errors", async () => {
  const result = { title: 'Guide', url: 'https://docs.test/guide', content: 'How to.', score: 1 };
  const tavily = await started(startTavily([result]));
  const web = { searchUrl: tavily.origin, searchKey: KEYS.tavily };
  const chat = await webChat(web, { mode: 'manual' });
  const search = async (query) => (await chat.use('web_search', { query })).text;
  expect(await search('site:docs.test')).toBe('1. Guide\nhttps://docs.test/guide\nHow to.\n');
  await chat.use('web_fetch', { url: result.url });
  expect(chat.asked).toEqual([]);
  expect(await search('over the limit')).toBe(
    "Tavily answered 432: This request exceeds your plan's limit.",
  );
});

describe('send_notification', () => {
  test.each([
    ['slack', 'Done: "a" &amp; &lt;b&gt; 完成\n100%', 'Slack answered 403: invalid_token'],
    ['discord', TEXT, 'Discord answered 401: Invalid Webhook Token'],
    ['feishu', TEXT, 'Feishu refused it: param invalid'],
    ['dingtalk', TEXT, 'DingTalk refused it: token is not exist (code 300005)'],
  ])("posts in %s's format, and reads its errors", async (service, posted, error) => {
    const { server, hook } = await webhook(service);
    const revoked = { ...hook, name: 'Old', url: `${hook.url}-revoked` };
    const chat = await webChat({ webhooks: [hook, revoked] }, { mode: 'edits' });
    const notify = (channel?) => chat.use('send_notification', { text: TEXT, channel });

    expect((await notify(service)).text).toMatch(/^Sent\. \w+ confirmed it/);
    expect(await notify('old')).toMatchObject({
      outcome: 'failed',
      text: expect.stringContaining(error),
    });
    expect((await notify()).text).toContain(`one of: ${service}, Old`);
    expect(server.posts).toEqual([posted]);

    expect(chat.asked[0]).toMatchObject({
      hosts: ['127.0.0.1'],
      irreversible: true,
      skippedIn: ['full'],
    });
    expect(chat.asked[0].payload).toContain(JSON.stringify(posted));
    expect(JSON.stringify([chat.asked, chat.log.events])).not.toMatch(/dummy-/);
  });

  test('refuses a text that the service would, before it asks', async () => {
    const { server, hook } = await webhook('discord');
    const chat = await webChat({ webhooks: [hook] }, { mode: 'manual' });
    const { text } = await chat.use('send_notification', { text: 'a'.repeat(2001) });
    expect(text).toContain('at most 2,000 characters');
    expect([chat.asked, server.requests]).toEqual([[], []]);
  });

  test('does not call a message sent if its host is down, or answers as no webhook does', async () => {
    const page = await started(serviceOn(() => [200, 'Welcome'], '*'));
    const hook = (name, url) => ({ service: 'slack', name, url, secret: '' });
    const chat = await webChat({
      webhooks: [hook('a', 'https://down.test/'), hook('b', page.origin)],
    });
    for (const channel of ['a', 'b']) {
      expect((await chat.use('send_notification', { text: 'Hi', channel })).outcome).toBe('failed');
    }
  });
});

describe('send_email', () => {
  test('posts to the relay what the card showed', async () => {
    const relay = await started(startRelay());
    const web = { mailUrl: relay.origin, mailKey: KEYS.relay, mailFrom: 'bot@example.com' };
    const chat = await webChat(web, { mode: 'edits' });
    expect((await chat.use('send_email', MAIL)).text).toContain('accepted');
    expect(relay.mails).toEqual([{ from: web.mailFrom, to: MAIL.to, subject: 'Done', text: TEXT }]);
    expect(JSON.parse(chat.asked[0].payload)).toEqual(relay.mails[0]);
  });

  test('keeps a key that the relay quotes from the model', async () => {
    const relay = await started(startRelay());
    const chat = await webChat({ mailUrl: relay.origin, mailKey: 'a-wrong-key' });
    expect((await chat.use('send_email', MAIL)).text).toContain('401: The key [masked] is invalid');
  });

  test('with no relay says that nothing was sent, and takes no extra header', async () => {
    const chat = await webChat({}, { mode: 'manual' });
    expect((await chat.use('send_email', MAIL)).text).toMatch(/^Nothing was sent/);
    for (const bad of [{ subject: 'a\nBcc: b@example.com' }, { to: ['a@example.com\nBcc: b'] }]) {
      expect((await chat.use('send_email', { ...MAIL, ...bad })).text).toMatch(
        /^Invalid arguments/,
      );
    }
    expect(chat.asked).toEqual([]);
  });
});

describe('generate_image', () => {
  const IMAGE = { prompt: 'A lark', path: 'art/lark.png', shape: 'landscape' };

  async function painting(imageProvider, web = {}, settings = {}) {
    const server = await started(startImages(imageProvider));
    const chosen = { imageProvider, imageUrl: server.origin, imageKey: KEYS.image, ...web };
    return { server, chat: await webChat(chosen, settings) };
  }

  test.each([
    ['openai', '', 'OpenAI answered 400: Rejected by the safety system.'],
    ['openai', 'dall-e-3', 'OpenAI answered 400: Rejected by the safety system.'],
    ['google', '', 'Google made no image (IMAGE_SAFETY).'],
    ['fal', '', 'Fal answered 422: Flagged by a content checker.'],
    ['fal', 'fal-ai/other', 'Fal answered 422: Flagged by a content checker.'],
  ])('saves what %s %s makes, and reads its errors', async (provider, imageModel, error) => {
    const { chat } = await painting(provider, { imageModel });
    expect((await chat.use('generate_image', IMAGE)).text).toBe('Created art/lark.png.');
    const { hash } = lookup(chat.project.main.tree, IMAGE.path);
    expect(Buffer.from(await chat.project.main.read(hash))).toEqual(PNG);
    expect((await chat.use('generate_image', { ...IMAGE, prompt: 'forbidden' })).text).toBe(error);
  });

  test('asks to send, and then to write', async () => {
    const { chat } = await painting('openai', {}, { mode: 'manual' });
    chat.answer = (request) => (request.class === 'write' ? DENY : ONCE);
    expect((await chat.use('generate_image', IMAGE)).outcome).toBe('denied');
    expect(chat.asked.map((request) => request.class)).toEqual(['custom', 'write']);
    expect(lookup(chat.project.main.tree, 'art')).toBeFalsy();
  });

  test('pays for no image that could not be saved', async () => {
    const rules = [{ effect: 'deny', path: 'kept' }];
    const { chat, server } = await painting('openai', {}, { rules, files: { file: '' } });
    for (const path of ['../a.png', 'a.svg', 'file/a.png', 'kept/a.png', '.git/a.png']) {
      expect((await chat.use('generate_image', { ...IMAGE, path })).outcome).not.toBe('done');
    }
    expect(server.requests).toEqual([]);
  });
});

test('a dry run sends nothing unasked, and its calls are audited', async () => {
  const server = await started(serviceOn(() => [200], '*'));
  const url = server.origin;
  const webhooks = [{ service: 'slack', name: '', url, secret: '' }];
  const chat = await webChat({
    webhooks,
    mailUrl: url,
    imageUrl: url,
    imageKey: 'k',
    searchUrl: url,
    searchKey: 'k',
  });
  chat.options.dryRun = true;
  chat.answer = () => ({ allowed: false, note: '' });
  const calls = {
    send_notification: { text: 'Hi' },
    send_email: MAIL,
    generate_image: { prompt: 'A lark', path: 'a.png' },
    web_search: { query: 'a' },
  };
  for (const [name, input] of Object.entries(calls)) {
    expect((await chat.use(name, input)).outcome).toBe('denied');
  }
  expect(chat.events('decision').map(({ tool }) => tool)).toEqual(Object.keys(calls));
  expect(server.requests).toEqual([]);
});

test.each([
  [
    {
      type: 'table',
      columns: ['a', 'b'],
      rows: [
        [1, null],
        [true, 'x'],
      ],
    },
    /^It is shown/,
  ],
  [{ type: 'table', columns: ['a', 'b'], rows: [[1, 2], [3]] }, /rows\[1\] must have 2 cells/],
  [{ type: 'table', columns: ['a'], rows: Array(1001).fill([1]) }, /1000/],
  [{ type: 'bar', columns: ['a', 'b'], rows: [['x', 'many']] }, /"many" is not one/],
  [{ type: 'line', columns: ['a'], rows: [[1]] }, /1 to 6 columns of numbers/],
  [{ type: 'form' }, /needs fields/],
])('render_widget checks its data (%#)', async (widget, told) => {
  expect((await (await webChat()).use('render_widget', widget)).text).toMatch(told);
});
