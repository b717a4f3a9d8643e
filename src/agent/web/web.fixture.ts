import { onTestFinished, vi } from 'vitest';
import { call, say } from '../../../e2e/support/model-server';
import { NO_WEB_SETTINGS } from '../../settings/web';
import { conversationOver } from '../../studio/conversations/conversation.fixture';

const realFetch = fetch;

/** Stands in for DNS: these names lead to loopback servers, and no other leads anywhere. */
function resolving(origins: Record<string, string>) {
  vi.stubGlobal('fetch', async (input, init) => {
    const request = new Request(input, init);
    const { protocol, hostname, pathname, search } = new URL(request.url);
    if (protocol === 'data:' || hostname === '127.0.0.1') return realFetch(request);
    if (!origins[hostname]) throw new TypeError('Failed to fetch');
    const { method, headers, redirect, signal } = request;
    const body = request.body && (await request.arrayBuffer());
    const options = { method, headers, redirect, signal, body };
    const response = await realFetch(origins[hostname] + pathname + search, options);
    return Object.defineProperty(response, 'url', { value: request.url });
  });
  onTestFinished(() => void vi.unstubAllGlobals());
}

export async function started<Service extends { close(): void }>(starting: Promise<Service>) {
  const service = await starting;
  onTestFinished(() => service.close());
  return service;
}

/** A conversation with these services set up. `use` makes one call, and gives its result. */
export async function webChat(web = {}, { files = {}, origins = {}, ...settings } = {}) {
  resolving(origins);
  const chosen = { verify: false, ...settings, web: { ...NO_WEB_SETTINGS, ...web } };
  const chat = await conversationOver(files, chosen);
  return Object.assign(chat, {
    async use(name: string, input: object, message = 'Go on') {
      await chat.send(message, call(name, input), say('Done.'));
      return chat.events('tool-result').at(-1);
    },
  });
}
