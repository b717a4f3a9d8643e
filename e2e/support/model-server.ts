// A scripted model behind the three real wire formats. It rejects what real providers reject.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { buffer, json } from 'node:stream/consumers';
import { listen } from './loopback';
import { chat } from './model-formats/chat';
import type { Format } from './model-formats/format';
import { messages } from './model-formats/messages';
import { responses } from './model-formats/responses';
import { loginDouble } from './model-login';
import { refusalUnder, replyLimitOf, type Plan } from './model-plans';

export interface ScriptedCall {
  name: string;
  /** An object is sent as JSON; a string is sent as it is. */
  input: object | string;
  /** Sent as `extra_content`, as Gemini does. */
  extra?: object;
}

export interface ScriptedReply {
  text?: string;
  reasoning?: string;
  calls?: ScriptedCall[];
  /**
   * `die` drops the connection, `end` closes it with no finish reason, `hang` never ends.
   * `malformed` is how Gemini ends when it cannot read its own call.
   */
  finish?: 'length' | 'die' | 'end' | 'hang' | 'malformed';
  /** Answer with this HTTP error instead. */
  error?: { status: number; body: object; headers?: Record<string, string> };
}

export const call = (name: string, input: object | string): ScriptedReply => ({
  calls: [{ name, input }],
});
export const run = (command: string, more = {}) => call('run_command', { command, ...more });
export const say = (text: string): ScriptedReply => ({ text });

const FORMATS: Record<string, Format> = {
  '/v1/chat/completions': chat,
  '/v1/responses': responses,
  '/v1/messages': messages,
};

const ALLOWED_HEADERS =
  'authorization, content-type, x-api-key, anthropic-version, anthropic-workspace-id, anthropic-dangerous-direct-browser-access';

const tokensIn = (text: string) => Math.ceil(text.length / 4);
/** A picture costs the same however large its file is. */
const withoutPictures = (text: string) =>
  text.replace(/[\w+/]{4000,}/g, (all) => all.slice(0, 4000));

function sharedStart(one: string, other: string) {
  let length = 0;
  while (length < one.length && one[length] === other[length]) length++;
  return one.slice(0, length);
}

/** An event as it goes over the wire. */
export const framed = (event) =>
  `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`;

function send(response: ServerResponse, status: number, body: object, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(JSON.stringify(body));
}

const refuse = (response: ServerResponse, status: number, message: string) =>
  send(response, status, { error: { message } });

export async function startModelServer() {
  const replies: ScriptedReply[] = [];
  const login = loginDouble();
  let callCount = 0;
  let latest = { format: chat, prompt: '' };

  function stream(response: ServerResponse, reply: ScriptedReply, body, cached: number) {
    const { text = '', reasoning = '', finish } = reply;
    const { format, prompt } = latest;
    const calls = (reply.calls ?? []).map(({ name, input, extra }) => ({
      id: `call_${++callCount}`,
      json: typeof input === 'string' ? input : JSON.stringify(input),
      name,
      extra,
    }));
    const output = tokensIn([text, reasoning, ...calls.map((each) => each.json)].join(''));
    const usage = { input: tokensIn(prompt), cached, output, cost: model.price };
    const isCutOff = finish === 'length' || output > replyLimitOf(body, model.accent);
    const answer = { text, reasoning, calls, usage, isCutOff, isMalformed: finish === 'malformed' };
    const { content, ending } = format.events(answer, body, model.accent);

    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of content) response.write(framed(event));
    if (finish === 'hang') model.hanging = response;
    else if (finish === 'die') response.write('data: {"cut', () => response.socket.end());
    else if (finish === 'end') response.end();
    else response.end(ending.map(framed).join('') + (format === chat ? 'data: [DONE]\n\n' : ''));
  }

  async function complete({ headers }: IncomingMessage, response: ServerResponse, format, body) {
    const prompt = withoutPictures(JSON.stringify(body));
    const asked = { body, headers, promptTokens: tokensIn(prompt), accent: model.accent };
    const refusal = refusalUnder(model.plan, asked);
    if (refusal) return send(response, refusal.status, refusal.body);
    if (tokensIn(prompt) > model.contextTokens) {
      model.overflows++;
      return send(response, 400, format.overflow(tokensIn(prompt), model.contextTokens));
    }
    const cached = tokensIn(sharedStart(prompt, latest.prompt));
    latest = { format, prompt };
    model.requests.push(body);

    const reply = model.respond?.(body) ?? replies.shift();
    const fault =
      body.model && body.stream === true
        ? format.faultIn(body, { headers, accent: model.accent })
        : 'model and stream are required';
    if (fault || !reply) {
      model.faults.push(fault ?? 'the script has run out');
      return refuse(response, 400, model.faults.at(-1));
    }
    if (reply.error) send(response, reply.error.status, reply.error.body, reply.error.headers);
    else stream(response, reply, body, cached);
  }

  const server = await listen(async (request, response) => {
    if (model.cors) {
      response.setHeader('access-control-allow-origin', '*');
      response.setHeader('access-control-allow-headers', ALLOWED_HEADERS);
      response.setHeader('access-control-expose-headers', 'retry-after');
      response.setHeader('access-control-max-age', '0');
    }
    if (request.method === 'OPTIONS') return response.writeHead(204).end();
    const url = new URL(request.url, server.origin);
    if (url.pathname === '/auth') {
      return response.writeHead(200, { 'content-type': 'text/html' }).end(login.page(url));
    }
    if (url.pathname === '/v1/auth/keys') {
      return login.redeem((await json(request)) as never)
        ? send(response, 200, { key: model.key })
        : refuse(response, 403, 'Invalid code or code_verifier');
    }

    if (model.ollama && url.pathname === '/api/generate') {
      const { model: name } = (await json(request)) as { model: string };
      if (!model.listed.some(({ id }) => id === name)) {
        return send(response, 404, { error: `model '${name}' not found` });
      }
      model.ollama.loaded = `${name}:latest`;
      return send(response, 200, { model: name, response: '', done: true, done_reason: 'load' });
    }
    if (model.ollama && url.pathname === '/api/ps') {
      const { loaded: name, window } = model.ollama;
      return send(response, 200, { models: name ? [{ name, context_length: window }] : [] });
    }

    const format = request.method === 'POST' ? FORMATS[url.pathname] : undefined;
    if (!format && url.pathname !== '/v1/models') return refuse(response, 404, 'Not found');
    const { headers } = request;
    const key = format ? format.keyIn(headers) : chat.keyIn(headers) || messages.keyIn(headers);
    if (key) model.keysSeen.add(key);
    if (model.key && key !== model.key) {
      return refuse(response, 401, `Incorrect API key provided: ${key}`);
    }
    if (!format) return send(response, 200, { object: 'list', data: model.listed });
    const body = await buffer(request);
    model.receivedAt = performance.now();
    await complete(request, response, format, JSON.parse(body.toString()));
  });

  const model = {
    baseUrl: `${server.origin}/v1`,
    /** When set, requests must carry it. A login hands it out. */
    key: '',
    keysSeen: new Set<string>(),
    cors: true,
    /** Adds that provider's own demands to those of Chat Completions. */
    accent: '' as
      '' | 'gemini' | 'deepseek' | 'mistral' | 'mistral-template' | 'openrouter' | 'groq',
    /** A request that the key's plan refuses takes no reply. */
    plan: {} as Plan,
    listed: [{ id: 'scripted' }] as object[],
    /** In dollars a reply. When set, Chat Completions reports it, as OpenRouter does. */
    price: undefined as number | undefined,
    /** A longer request, at four characters a token, overflows and takes no reply. */
    contextTokens: Infinity,
    overflows: 0,
    /** When set, Ollama's own API is served too. It tells the window of a model that is loaded. */
    ollama: null as { window?: number; loaded?: string } | null,
    /** Asked before the script. Giving nothing leaves the request to the script. */
    respond: null as ((request) => ScriptedReply | undefined) | null,
    /** The response of the last `hang` reply, for a test that wants to end it. */
    hanging: null as ServerResponse | null,
    requests: [],
    /** When the last byte of the latest request came, by `performance.now()`. */
    receivedAt: 0,
    /** Why requests were rejected. A correct client leaves it empty. */
    faults: [] as string[],
    script: (...more: ScriptedReply[]) => void replies.push(...more),
    /** The tool results in the latest request, oldest first. */
    results: (): string[] => latest.format.results(model.requests.at(-1)),
    close: server.close,
  };
  return model;
}

export type ModelServer = Awaited<ReturnType<typeof startModelServer>>;
