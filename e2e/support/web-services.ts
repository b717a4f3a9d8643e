// The outside services of the web tools, on loopback. Each refuses what the real one refuses.
import { createHmac } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { crc32, deflateSync } from 'node:zlib';
import { listen } from './loopback';

export const KEYS = {
  reader: 'dummy-reader-key',
  tavily: 'dummy-tavily-key',
  relay: 'dummy-relay-key',
  image: 'dummy-image-key',
  signing: 'dummy-signing-secret',
  token: 'dummy-webhook-token',
};

export interface Seen {
  method: string;
  url: URL;
  headers: IncomingHttpHeaders;
  body: Buffer<ArrayBuffer>;
}

/** An object is sent as JSON. */
export type Answer = [status: number, body?: string | Buffer | object, headers?: object];

/** What a page may read, and which request headers pass a preflight. `null` sends no CORS headers. */
type Cors = string | null;

export async function serviceOn(answer: (seen: Seen) => Answer | null, cors: Cors) {
  const requests: Seen[] = [];
  const server = await listen(async (request, response) => {
    if (service.cors !== null) {
      response.setHeader('access-control-allow-origin', '*');
      response.setHeader('access-control-allow-headers', service.cors);
      response.setHeader('access-control-max-age', '0');
    }
    if (request.method === 'OPTIONS') return response.writeHead(204).end();
    const { method, headers } = request;
    const url = new URL(server.origin + request.url);
    const seen = { method, url, headers, body: await buffer(request) };
    requests.push(seen);
    const answered = answer(seen);
    if (!answered) return;
    const [status, body = '', more] = answered;
    const isJson = typeof body !== 'string' && !Buffer.isBuffer(body);
    response.writeHead(status, {
      'content-type': isJson ? 'application/json' : 'text/plain',
      ...more,
    });
    response.end(isJson ? JSON.stringify(body) : body);
  });
  const service = { ...server, port: new URL(server.origin).port, requests, cors };
  return service;
}

export const html = (text: string): Answer => [200, text, { 'content-type': 'text/html' }];

/** Serves these paths. A `null` one never answers. */
export const startSite = (pages: Record<string, Answer | null>, cors: Cors = '*') =>
  serviceOn(
    ({ url }) => (url.pathname in pages ? pages[url.pathname] : [404, 'No such page']),
    cors,
  );

function parsed(text: unknown) {
  try {
    return JSON.parse(String(text));
  } catch {
    return null;
  }
}

const typeOf = ({ headers }: Seen) => headers['content-type']?.split(';')[0];
const jsonIn = (seen: Seen) =>
  seen.method === 'POST' && typeOf(seen) === 'application/json' ? parsed(seen.body) : null;
const hasOnly = (body: object, ...fields: string[]) =>
  Object.keys(body).every((field) => fields.includes(field));
const signed = (key: string, text: string) =>
  createHmac('sha256', key).update(text).digest('base64');
const isRecent = (ms: number) => Math.abs(Date.now() - ms) < 3_600_000;

const API_HEADERS = 'authorization, content-type, x-goog-api-key';

export const startReader = () =>
  serviceOn(({ url, headers }) => {
    if (headers.authorization !== `Bearer ${KEYS.reader}`) {
      return [401, { code: 401, name: 'AuthenticationFailedError', message: 'Invalid API key' }];
    }
    const source = url.pathname.slice(1) + url.search;
    return [200, `Title: Read\n\nURL Source: ${source}\n\nMarkdown Content:\nAs the reader saw it`];
  }, API_HEADERS);

export const startTavily = (results: object[]) =>
  serviceOn((seen) => {
    const fail = (status: number, error: string): Answer => [status, { detail: { error } }];
    if (seen.url.pathname !== '/search') return [404, { detail: 'Not Found' }];
    if (seen.headers.authorization !== `Bearer ${KEYS.tavily}`) {
      return fail(401, 'Unauthorized: missing or invalid API key.');
    }
    const { query, max_results: max = 5 } = jsonIn(seen) ?? {};
    if (!query || query.length > 400 || max > 20) return fail(400, 'Invalid query.');
    if (query === 'over the limit') return fail(432, "This request exceeds your plan's limit.");
    return [200, { query, results: results.slice(0, max), response_time: 0.1 }];
  }, API_HEADERS);

/** Each gives its answer, and puts the message that it accepts in `posts`. */
const WEBHOOKS = {
  slack: {
    path: `/services/T000/B000/${KEYS.token}`,
    // Its preflight does not allow `content-type`, so a page cannot send it JSON.
    cors: '',
    answer(seen: Seen, posts: string[]): Answer {
      if (!seen.url.pathname.endsWith(KEYS.token)) return [403, 'invalid_token'];
      const isForm = typeOf(seen) === 'application/x-www-form-urlencoded';
      const body = parsed(isForm ? new URLSearchParams(`${seen.body}`).get('payload') : seen.body);
      if (!body) return [400, 'invalid_payload'];
      if (!body.text) return [400, 'no_text'];
      posts.push(body.text);
      return [200, 'ok'];
    },
  },
  discord: {
    path: `/api/webhooks/1/${KEYS.token}`,
    cors: 'content-type',
    answer(seen: Seen, posts: string[]): Answer {
      if (!seen.url.pathname.endsWith(KEYS.token)) {
        return [401, { message: 'Invalid Webhook Token', code: 50027 }];
      }
      if (seen.method === 'GET') return [200, { id: '1', type: 1 }];
      const field = /name="payload_json"\r\n\r\n(.*)\r\n/.exec(`${seen.body}`)?.[1];
      const body = typeOf(seen) === 'multipart/form-data' ? parsed(field) : jsonIn(seen);
      if (!body?.content) return [400, { message: 'Cannot send an empty message', code: 50006 }];
      if (body.content.length > 2000) return [400, { message: 'Invalid Form Body', code: 50035 }];
      posts.push(body.content);
      return seen.url.searchParams.get('wait') === 'true' ? [200, { id: '2' }] : [204];
    },
  },
  feishu: {
    path: `/open-apis/bot/v2/hook/${KEYS.token}`,
    cors: 'content-type',
    answer({ url, body: bytes }: Seen, posts: string[]): Answer {
      const fail = (code: number, msg: string): Answer => [200, { code, msg, data: {} }];
      if (!url.pathname.endsWith(KEYS.token)) {
        return fail(19001, 'param invalid: incoming webhook access token invalid');
      }
      const { msg_type: type, content, timestamp, sign } = parsed(bytes) ?? {};
      if (type !== 'text' || !content?.text) return [400, { code: 9499, msg: 'Bad Request' }];
      if (sign !== signed(`${timestamp}\n${KEYS.signing}`, '') || !isRecent(timestamp * 1000)) {
        return fail(19021, 'sign match fail or timestamp is not within one hour from current time');
      }
      posts.push(content.text);
      return [200, { code: 0, msg: 'success', data: {} }];
    },
  },
  dingtalk: {
    path: `/robot/send?access_token=${KEYS.token}`,
    cors: null,
    answer(seen: Seen, posts: string[]): Answer {
      const reply = (errcode: number, errmsg: string): Answer => [200, { errcode, errmsg }];
      const { access_token: token, timestamp, sign } = Object.fromEntries(seen.url.searchParams);
      if (seen.method !== 'POST') return reply(43002, '需要POST请求');
      if (token !== KEYS.token) return reply(300005, 'token is not exist');
      const body = jsonIn(seen);
      if (!body) return reply(43004, '无效的HTTP HEADER Content-Type');
      if (sign !== signed(KEYS.signing, `${timestamp}\n${KEYS.signing}`) || !isRecent(+timestamp)) {
        return reply(310000, 'sign not match');
      }
      if (body.msgtype !== 'text' || !body.text?.content) return reply(300001, 'param error');
      posts.push(body.text.content);
      return reply(0, 'ok');
    },
  },
};

export async function startWebhook(name: keyof typeof WEBHOOKS) {
  const { path, cors, answer } = WEBHOOKS[name];
  const posts: string[] = [];
  const service = await serviceOn((seen) => answer(seen, posts), cors);
  return Object.assign(service, { posts, url: service.origin + path });
}

export async function startRelay() {
  const mails: object[] = [];
  const service = await serviceOn((seen) => {
    const key = seen.headers.authorization?.replace('Bearer ', '');
    if (key !== KEYS.relay) return [401, { message: `The key ${key} is invalid` }];
    const body = jsonIn(seen);
    if (!Array.isArray(body?.to) || !hasOnly(body, 'from', 'to', 'subject', 'text')) {
      return [422, { message: 'Invalid body' }];
    }
    mails.push(body);
    return [200, { id: '1' }];
  }, API_HEADERS);
  return Object.assign(service, { mails });
}

/** A 96 × 64 gradient. */
export const PNG = (() => {
  const word = (value: number) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');
  const chunk = (type: string, data: Buffer) => {
    const named = Buffer.concat([Buffer.from(type), data]);
    return Buffer.concat([word(data.length), named, word(crc32(named))]);
  };
  const row = (y: number) => [
    0,
    ...Array.from({ length: 96 }, (_, x) => [x * 2, y * 3, 220]).flat(),
  ];
  return Buffer.concat([
    Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
    chunk('IHDR', Buffer.concat([word(96), word(64), Buffer.from([8, 2, 0, 0, 0])])),
    chunk('IDAT', deflateSync(Buffer.from(Array.from({ length: 64 }, (_, y) => row(y)).flat()))),
    chunk('IEND', Buffer.alloc(0)),
  ]);
})();

/** Each refuses the prompt `forbidden` in its own way. */
const IMAGE_PROVIDERS = {
  openai(seen: Seen): Answer {
    const fail = (status: number, message: string): Answer => [status, { error: { message } }];
    const key = seen.headers.authorization?.replace('Bearer ', '');
    if (key !== KEYS.image) return fail(401, `Incorrect API key provided: ${key}`);
    const body = jsonIn(seen);
    const [field, values, long] =
      body?.model === 'dall-e-3'
        ? (['response_format', ['url', 'b64_json'], 1792] as const)
        : (['output_format', ['png', 'jpeg', 'webp'], 1536] as const);
    const isValid =
      seen.url.pathname === '/images/generations' &&
      /^(gpt-image|dall-e-3)/.test(body?.model) &&
      hasOnly(body, 'model', 'prompt', 'size', field) &&
      ['1024x1024', `${long}x1024`, `1024x${long}`].includes(body.size) &&
      values.some((value) => value === body[field]);
    if (!isValid) return fail(400, 'Unknown parameter or invalid value.');
    if (body.prompt === 'forbidden') return fail(400, 'Rejected by the safety system.');
    return [200, { created: 1, data: [{ b64_json: PNG.toString('base64') }] }];
  },
  google(seen: Seen): Answer {
    const fail = (message: string): Answer => [400, { error: { code: 400, message } }];
    if (seen.headers['x-goog-api-key'] !== KEYS.image) return fail('API key not valid.');
    const { contents, generationConfig: config } = jsonIn(seen) ?? {};
    const isValid =
      /^\/models\/[\w.-]+:generateContent$/.test(seen.url.pathname) &&
      config?.responseModalities.includes('IMAGE') &&
      ['1:1', '2:3', '3:2', '3:4', '4:3', '9:16', '16:9'].includes(config.imageConfig.aspectRatio);
    if (!isValid) return fail('Invalid JSON payload received.');
    if (contents[0].parts[0].text === 'forbidden') {
      return [200, { candidates: [{ finishReason: 'IMAGE_SAFETY' }] }];
    }
    const parts = [
      { thought: true, inlineData: { mimeType: 'image/png', data: 'AAAA' } },
      { text: 'Here it is.' },
      { inlineData: { mimeType: 'image/png', data: PNG.toString('base64') } },
    ];
    return [200, { candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }] }];
  },
  fal(seen: Seen): Answer {
    if (seen.url.pathname === '/files/1.png') return [200, PNG, { 'content-type': 'image/png' }];
    if (seen.headers.authorization !== `Key ${KEYS.image}`) {
      return [401, { detail: 'Authentication is required to access this application.' }];
    }
    const body = jsonIn(seen);
    const isValid =
      ['square_hd', 'landscape_4_3', 'portrait_4_3'].includes(body?.image_size) &&
      ['png', 'jpeg'].includes(body.output_format);
    if (!isValid || body.prompt === 'forbidden') {
      const msg = isValid ? 'Flagged by a content checker.' : 'Input should be a valid value';
      return [422, { detail: [{ loc: ['body'], msg, type: 'value_error' }] }];
    }
    // Not every model knows `sync_mode`.
    const isInline = body.sync_mode && seen.url.pathname === '/fal-ai/flux/schnell';
    const url = isInline
      ? `data:image/png;base64,${PNG.toString('base64')}`
      : `${seen.url.origin}/files/1.png`;
    return [200, { images: [{ url, content_type: 'image/png' }], has_nsfw_concepts: [false] }];
  },
};

export const startImages = (name: keyof typeof IMAGE_PROVIDERS) =>
  serviceOn(IMAGE_PROVIDERS[name], API_HEADERS);

/** `acme/shop`, whose number 1 is an issue with 101 comments, and 2 a pull request. */
export const startGitHub = () =>
  serviceOn(({ url }) => {
    const post = (login: string, body: string) => ({
      user: { login },
      body,
      created_at: '2026-01-02T03:04:05Z',
    });
    const issue = { state: 'open', labels: [{ name: 'bug' }, { id: 2 }], comments: 0 };
    const found = {
      'issues/1': {
        ...issue,
        ...post('reporter', 'It throws.\r\nAlways.'),
        title: 'Empty cart',
        comments: 101,
      },
      'issues/1/comments': Array.from({ length: 101 }, (_, n) =>
        post('commenter', `Remark ${n + 1}`),
      ),
      'issues/2': {
        ...issue,
        user: null,
        body: null,
        title: 'Start at 0',
        pull_request: { merged_at: '2026-01-03T00:00:00Z' },
      },
      'pulls/2/reviews': [
        {
          user: { login: 'maintainer' },
          body: '',
          state: 'APPROVED',
          submitted_at: '2026-01-03T00:00:00Z',
        },
      ],
      'pulls/2/comments': [
        { ...post('maintainer', 'Why 0?'), path: 'total.js', line: 2 },
        { ...post('maintainer', 'A typo'), path: 'total.js', line: null, original_line: 7 },
      ],
      'pulls/2/files': [{ filename: 'total.js', status: 'modified', patch: '@@ -2 +2 @@\n-a\n+b' }],
    }[url.pathname.replace('/repos/acme/shop/', '')];
    if (url.pathname.startsWith('/repos/acme/busy/')) {
      const reset = Math.floor(Date.now() / 1000) + 600;
      const headers = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': reset };
      return [403, { message: 'API rate limit exceeded' }, headers];
    }
    if (!found) return [404, { message: 'Not Found' }];
    const size = Math.min(100, Number(url.searchParams.get('per_page') ?? 30));
    const start = (Number(url.searchParams.get('page') ?? 1) - 1) * size;
    return [200, Array.isArray(found) ? found.slice(start, start + size) : found];
  }, 'accept');
