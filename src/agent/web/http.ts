import sniffEncoding from 'html-encoding-sniffer';
import { MIMEType } from 'whatwg-mimetype';
import { chunksOf } from '../../base/streams';
import { jsonIn } from '../../base/parsing';
import type { Bytes } from '../../base/hash';

export interface Limits {
  readonly bytes: number;
  readonly seconds: number;
}

const PROBE_LIMITS: Limits = { bytes: 0, seconds: 5 };

export interface Reply {
  /** 0 if the browser hides the answer, as it does a redirect that was not followed. */
  readonly status: number;
  readonly statusText: string;
  readonly ok: boolean;
  readonly headers: Headers;
  /** Where the redirects ended. */
  readonly url: URL;
  readonly body: Bytes;
  /** Whether the body went on past the limit. */
  readonly isCut: boolean;
}

/** The DOM's types lack this option, by which Chromium checks the address that it connects to. */
export type Init = RequestInit & { readonly targetAddressSpace?: 'public' };

/** The browser gave no answer. It does not tell a page why. */
export class NoAnswer extends Error {}

/** Every request of the web tools: with no cookies and no referrer, and bounded in size and time. */
export async function send(url: URL, init: Init, limits: Limits): Promise<Reply> {
  const deadline = AbortSignal.timeout(limits.seconds * 1000);
  const signal = AbortSignal.any(init.signal ? [init.signal, deadline] : [deadline]);
  const options: Init = { ...init, credentials: 'omit', referrerPolicy: 'no-referrer', signal };
  // Made first, so that a bad header is not taken for a failure of the network.
  const request = new Request(url, options);
  try {
    // Chromium forgets `targetAddressSpace` when it copies a request, so it is given again.
    const response = await fetch(request, options);
    const { status, statusText, ok, headers } = response;
    const content = await readUpTo(response, limits.bytes);
    return { status, statusText, ok, headers, url: new URL(response.url || url), ...content };
  } catch (cause) {
    init.signal?.throwIfAborted();
    if (!deadline.aborted) throw new NoAnswer(`${url.host} gave no answer.`, { cause });
    const doubt = init.body ? ' It may have acted on the request.' : '';
    const message = `${url.host} did not finish answering in ${limits.seconds} s.${doubt}`;
    throw Object.assign(new Error(message, { cause }), { name: 'TimeoutError' });
  }
}

/** A request whose answer need not be read tells a refusal by CORS from an outage. */
export async function isUp({ origin }: URL, init: Init): Promise<boolean> {
  try {
    await send(new URL(origin), { ...init, method: 'HEAD', mode: 'no-cors' }, PROBE_LIMITS);
    return true;
  } catch {
    init.signal?.throwIfAborted();
    return false;
  }
}

async function readUpTo(response: Response, limit: number): Promise<Pick<Reply, 'body' | 'isCut'>> {
  const chunks: Bytes[] = [];
  let size = 0;
  for await (const chunk of response.body ? chunksOf(response.body) : []) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > limit) break;
  }
  const body = new Uint8Array(await new Blob(chunks).slice(0, limit).arrayBuffer());
  return { body, isCut: size > limit };
}

/** By its BOM, its header or its `<meta>`, in that order, as a browser would. */
export function textOf({ body, headers }: Pick<Reply, 'body' | 'headers'>): string {
  const type = MIMEType.parse(headers.get('content-type') ?? '');
  const known = {
    transportLayerEncodingLabel: type?.parameters.get('charset'),
    // Only HTML has a `<meta>` to look for.
    xml: !type?.subtype.includes('html'),
    defaultEncoding: 'UTF-8',
  };
  const encoding = sniffEncoding(body, known);
  // Browsers refuse a few encodings as unsafe. Their ASCII can still be read.
  return new TextDecoder(encoding === 'replacement' ? 'utf-8' : encoding).decode(body);
}

/** `undefined` if the body is not JSON. */
export function jsonOf(reply: Reply): unknown {
  return jsonIn(textOf(reply));
}
