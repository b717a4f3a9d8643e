// The one way by which `web_fetch` and `curl` reach an address that the model chose.
import type { Bytes } from '../../base/hash';
import { isPrivate } from './address';
import { readThread, threadAt } from './github';
import { isUp, NoAnswer, send, type Init, type Limits, type Reply } from './http';
import type { Visitor } from './permission';
import { bearer, refusalIn } from './service';

export interface Visit {
  readonly url: URL;
  readonly limits: Limits;
  readonly method?: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: Bytes;
}

export interface Visited extends Reply {
  /** Who gave the page, as Markdown, if its own host did not. */
  readonly through?: string;
}

export async function visit(request: Visit, visitor: Visitor): Promise<Visited> {
  const { url, method = 'GET', headers = {} } = request;
  // Nothing but a URL is handed to a third party, and never one of the user's own network.
  const isPlain = method === 'GET' && Object.keys(headers).length === 0 && !isPrivate(url);
  const thread = isPlain && threadAt(url);
  if (thread) return asPage(url, await readThread(thread, visitor), "GitHub's API");

  const answer = await direct(request, visitor);
  if (typeof answer !== 'string') return answer;
  if (isPlain && visitor.web.readerUrl) return throughReader(request, visitor);
  const advice = ' The user can set a reader service in Settings, or paste the text.';
  // The name passes to the shell's worker, where it gives `curl` its exit code.
  throw Object.assign(new Error(answer + (isPlain ? advice : '')), { name: 'NetworkError' });
}

/** The host's own answer, or why there is none. */
async function direct(request: Visit, visitor: Visitor): Promise<Reply | string> {
  const { url, limits, method, headers, body } = request;
  const { web, signal } = visitor;
  // A page cannot see where a redirect leads. It is followed only if the browser keeps it public.
  const isChecked =
    'targetAddressSpace' in Request.prototype && !isPrivate(url) && !web.trustsNames;
  const route: Init = isChecked ? { targetAddressSpace: 'public' } : { redirect: 'manual' };

  let reply: Reply;
  try {
    reply = await send(url, { ...route, method, headers, body, signal }, limits);
  } catch (error) {
    if (!(error instanceof NoAnswer)) throw error;
    return isChecked ? diagnose(url, { ...route, signal }) : blockedOrDown(url);
  }
  if (reply.status === 0 || (reply.headers.has('location') && reply.status >= 300)) {
    return `${url.href} redirects, and the browser cannot check where to, so it was not followed. Try the final address, which may differ only by a closing slash.`;
  }
  if (isPrivate(reply.url) && !isPrivate(url)) {
    return `${url.host} redirects to a private address, whose answer is not shown.`;
  }
  if (reply.url.hostname !== url.hostname) await visitor.admit(reply.url);
  return reply;
}

async function diagnose(url: URL, init: Init): Promise<string> {
  if (url.protocol === 'http:' && location.protocol === 'https:') {
    return `A page on https may not fetch ${url.host} over http. Try https.`;
  }
  return (await isUp(url, init))
    ? `${url.host} is up, but does not let other sites read this (CORS), or redirects it to a private address.`
    : `${url.host} could not be reached. It is down or misspelt, or its name leads to a private address or through a proxy, which the user can allow in Settings.`;
}

function blockedOrDown({ host }: URL): string {
  return `${host} gave no answer that this page may read. It is down, or does not let other sites read it (CORS).`;
}

async function throughReader({ url, limits }: Visit, visitor: Visitor): Promise<Visited> {
  const { web, signal } = visitor;
  const isQuery = web.readerUrl.endsWith('=');
  const address = new URL(
    isQuery
      ? web.readerUrl + encodeURIComponent(url.href)
      : `${web.readerUrl.replace(/\/+$/, '')}/${url.href}`,
  );
  const reader = `the reader at ${address.host}`;
  await visitor.admit(address);
  const init: Init = { headers: bearer(web.readerKey), redirect: 'error', signal };
  const reply = await send(address, init, limits).catch((cause: unknown) => {
    if (!(cause instanceof NoAnswer)) throw cause;
    throw new Error(`Neither ${url.host} nor ${reader} gave an answer that this page may read.`);
  });
  if (!reply.ok) throw refusalIn(reply, `${url.host} cannot be read directly, and ${reader}`);
  return { ...reply, url, through: reader };
}

function asPage(url: URL, markdown: string, through: string): Visited {
  const headers = new Headers({ 'content-type': 'text/markdown; charset=utf-8' });
  const body = new TextEncoder().encode(markdown);
  return { status: 200, statusText: 'OK', ok: true, headers, url, body, isCut: false, through };
}
