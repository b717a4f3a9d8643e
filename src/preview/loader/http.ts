import pLimit from 'p-limit';
import type { Bytes } from '../../base/hash';
import type { Exchange, ResponsePart } from '../../runtime/port';
import { urlOf } from '../address';
import type { Cookies } from './cookies';
import type { Link } from './link';

/** Keeps a page that asks without end from swamping the app, which passes each request on. */
const MAX_UNANSWERED = 32;
const MAX_REDIRECTS = 20;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const BODILESS = new Set([204, 205, 304]);

interface Outgoing {
  readonly url: URL;
  readonly method: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: Bytes;
}

const browserFetch = fetch.bind(window);

/** HTTP to the servers in the sandbox, with a browser's cookies and redirects. */
export class Http {
  private readonly limit = pLimit(MAX_UNANSWERED);

  constructor(
    private readonly link: Link,
    private readonly cookies: Cookies,
  ) {}

  /** The URL that `written` stands for, if it leads into the sandbox. */
  localUrl(written: string | URL, base = document.baseURI): URL | null {
    const url = urlOf(String(written), base);
    return url && this.link.addressOf(url) && url;
  }

  readonly fetch = async (input: RequestInfo | URL, init?: RequestInit): Promise<Response> => {
    const url = this.localUrl(input instanceof Request ? input.url : input);
    if (!url) return browserFetch(input, init);
    const request = new Request(input, init);
    const headers = { accept: '*/*', ...Object.fromEntries(request.headers) };
    const body = new Uint8Array(await request.arrayBuffer());
    return this.follow({ url, method: request.method, headers, body }, request);
  };

  /** Fetches what a page is made of. Dev servers answer by the `Accept` header. */
  async load(url: URL, accept = '*/*'): Promise<Response> {
    const response = await this.fetch(url, { headers: { accept } });
    if (response.ok) return response;
    throw new TypeError(`${url.pathname} could not be loaded: it gave ${response.status}.`);
  }

  open({ url, headers, ...rest }: Outgoing, onPart: (part: ResponsePart) => void): Exchange {
    const address = this.link.addressOf(url);
    if (!address) throw new TypeError(`The preview does not follow a redirect to ${url.origin}.`);
    const cookie = this.cookies.header('server');
    const isSimple = rest.method === 'GET' && !headers.upgrade && address.port === this.link.port;
    const all = {
      'user-agent': navigator.userAgent,
      ...(cookie && { cookie }),
      ...(!isSimple && { origin: `http://localhost:${this.link.port}` }),
      ...headers,
    };
    const path = url.pathname + url.search;
    return this.link.request({ ...rest, port: address.port, path, headers: all }, onPart);
  }

  private async follow(outgoing: Outgoing, request: Request, redirects = 0): Promise<Response> {
    const response = await this.limit(() => this.send(outgoing, request.signal));
    const next = REDIRECTS.has(response.status) && response.headers.get('location');
    if (!next || request.redirect === 'manual') {
      const facts = { url: { value: outgoing.url.href }, redirected: { value: redirects > 0 } };
      return Object.defineProperties(response, facts);
    }
    if (request.redirect === 'error' || redirects === MAX_REDIRECTS)
      throw new TypeError(`Failed to fetch ${outgoing.url.pathname}: too many redirects.`);
    const asGet = {
      method: 'GET',
      headers: { accept: outgoing.headers.accept ?? '*/*' },
      body: new Uint8Array(),
    };
    const url = new URL(next, outgoing.url);
    const redirected = { ...outgoing, url, ...(response.status < 307 && asGet) };
    return this.follow(redirected, request, redirects + 1);
  }

  /** Resolves with the head of the response, whose body streams in. */
  private send(outgoing: Outgoing, signal: AbortSignal): Promise<Response> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      let incoming: ReadableStreamDefaultController<Bytes>;
      const body = new ReadableStream<Bytes>({
        start: (controller) => void (incoming = controller),
        cancel: () => exchange.close(),
      });
      const fail = (error: Error): void => {
        exchange.close();
        incoming.error(error);
        reject(error);
      };
      const exchange = this.open(outgoing, (part) => {
        if (part.type === 'data') incoming.enqueue(part.bytes);
        else if (part.type === 'end') incoming.close();
        else if (part.type === 'error') fail(new TypeError(`Failed to fetch: ${part.message}`));
        else if (part.status < 200 || part.status > 599)
          fail(new TypeError(`Failed to fetch: the status is ${part.status}.`));
        else {
          for (const [name, value] of part.headers)
            if (name === 'set-cookie') this.cookies.set(value, 'server');
          resolve(new Response(BODILESS.has(part.status) ? null : body, part));
        }
      });
      signal.addEventListener('abort', () => fail(signal.reason as Error));
    });
  }
}
