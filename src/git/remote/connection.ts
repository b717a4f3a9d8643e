import { Buffer } from 'buffer';
import type { GitHttpRequest, GitHttpResponse, HttpClient } from 'isomorphic-git';
import { fromRaw, toRaw } from '../bytes';
import { needsProxy, type Address } from './address';
import { PUBLIC_PROXY, type GitUser } from './user';

const PRIVATE_HOST =
  /^(localhost|\[.*\]|[^.]+|(127|10|192\.168|172\.(1[6-9]|2\d|3[01]))\.[\d.]+|.*\.(local|internal|lan))$/;
/** A download is held in memory, and no project may be larger. */
const MAX_BYTES = 2 ** 30;
const ZIP_INSTEAD = 'download the repository as a zip and open that';

/** A remote that cannot be used. The message names the cause and the next step, and never a token. */
export class RemoteError extends Error {
  override readonly name = 'RemoteError';
}

/**
 * Carries isomorphic-git's requests to one remote. The proxy and the token are added only here, so
 * nothing in the repository's config or in an argument can send either elsewhere.
 */
export class Connection implements HttpClient {
  /** Told how many bytes have arrived so far. */
  onReceived?: (bytes: number) => void;
  private readonly origin: string;
  private readonly host: string;
  private proxy: string | null;
  private hasAnswered = false;
  /** Only a remote that has asked for a token gets one. */
  private token: string | undefined;

  constructor(
    private readonly address: Address,
    private readonly user: GitUser,
    readonly signal: AbortSignal,
  ) {
    ({ origin: this.origin, host: this.host } = new URL(address.url));
    this.proxy = needsProxy(address.url) ? user.settings().proxy : null;
  }

  /** What each call of isomorphic-git that uses the network is given. */
  get options(): { http: HttpClient; url: string; corsProxy: string } {
    return { http: this, url: this.address.url, corsProxy: '' };
  }

  /** What the remote said, fit to print. */
  masked(text: string): string {
    const secret = this.token?.replace(/^[^:]*:/, '');
    return secret ? text.replaceAll(secret, '***') : text;
  }

  async request({ url, method, headers, body }: GitHttpRequest): Promise<GitHttpResponse> {
    const chunks: Uint8Array[] = [];
    for await (const chunk of body ?? []) chunks.push(chunk);
    const request = { method, headers, body: body && new Uint8Array(Buffer.concat(chunks)) };

    let response = await this.send(url, request);
    while (response.status === 401) {
      this.token = await this.nextToken();
      response = await this.send(url, request);
    }
    const type = response.headers.get('content-type') ?? '';
    if (!response.ok || !type.startsWith('application/x-git-')) throw this.failureOf(response);
    const bytes = await this.download(response);
    return {
      url,
      statusCode: response.status,
      statusMessage: response.statusText,
      headers: { 'content-type': type },
      body: (async function* () {
        yield await Promise.resolve(method === 'GET' ? withDefaultBranch(bytes) : bytes);
      })(),
    };
  }

  private async send(url: string, request: Outgoing): Promise<Response> {
    if (this.proxy) await this.getConsent(this.proxy);
    const headers = { ...request.headers, ...(this.token && { authorization: basic(this.token) }) };
    try {
      const target = this.proxy ? through(this.proxy, url) : url;
      const { signal } = this;
      // With credentials, the browser would put up its own password box on a 401.
      const response = await fetch(target, { ...request, headers, signal, credentials: 'omit' });
      this.hasAnswered = true;
      return response;
    } catch {
      this.signal.throwIfAborted();
      // To a page, a host that sends no CORS headers looks just like one that is down.
      const { proxy } = this.user.settings();
      const isBeyondProxy = proxy === PUBLIC_PROXY && PRIVATE_HOST.test(new URL(url).hostname);
      if (this.proxy || this.hasAnswered || isBeyondProxy) throw this.unreachable();
      this.proxy = proxy;
      return this.send(url, request);
    }
  }

  private async getConsent(proxy: string): Promise<void> {
    const withToken = this.token !== undefined;
    const isAgreed = (): boolean => {
      const settings = this.user.settings();
      const needed = withToken ? ['tokens'] : ['tokens', 'code'];
      return settings.proxy === proxy && needed.includes(settings.proxyCarries);
    };
    if (isAgreed()) return;
    await this.user.ask({ kind: 'proxy', origin: this.origin, proxy, withToken }, this.signal);
    if (isAgreed()) return;
    throw new RemoteError(
      `${this.host} can be reached only through a proxy, and ${hostOf(proxy)} was not agreed to. Name another in Settings, or ${ZIP_INSTEAD}.`,
    );
  }

  private async nextToken(): Promise<string> {
    const { origin, proxy, token: refused } = this;
    const saved = (): string | undefined => this.user.settings().tokens[origin];
    const known = this.address.token ?? saved();
    if (!refused && known) return known;

    const before = saved();
    await this.user.ask({ kind: 'token', origin, proxy, wasRefused: !!refused }, this.signal);
    const given = saved();
    if (given && given !== before) return given;
    throw new RemoteError(
      refused
        ? `${this.host} refused the token. Check that it has not expired, and that it covers ${this.address.name}.`
        : `${this.host} wants a token for ${this.address.url}, and none was given. Check the address: a repository that does not exist gets the same answer.`,
    );
  }

  private async download(response: Response): Promise<Uint8Array> {
    const reader = response.body?.getReader();
    const chunks: Uint8Array[] = [];
    for (let size = 0; size <= MAX_BYTES; this.onReceived?.(size)) {
      const chunk = await reader?.read().catch(() => {
        this.signal.throwIfAborted();
        throw new RemoteError(`The connection to ${this.route} broke off. Try again.`);
      });
      if (!chunk?.value) return Buffer.concat(chunks);
      chunks.push(chunk.value);
      size += chunk.value.length;
    }
    await reader?.cancel();
    throw new RemoteError('This repository is over 1 GB, which is more than a project may hold.');
  }

  private get route(): string {
    return this.proxy ? `${this.host} through the proxy ${hostOf(this.proxy)}` : this.host;
  }

  private unreachable(): RemoteError {
    if (this.proxy) return this.proxyFailure(this.proxy, 'could not be reached');
    return new RemoteError(
      `${this.host} could not be reached, or does not let web pages reach it. Check the address, name a git proxy in Settings, or ${ZIP_INSTEAD}.`,
    );
  }

  private proxyFailure(proxy: string, what: string): RemoteError {
    return new RemoteError(
      `The git proxy ${hostOf(proxy)} ${what}. Name another in Settings, or ${ZIP_INSTEAD}.`,
    );
  }

  private failureOf({ status }: Response): RemoteError {
    const { url } = this.address;
    if (status === 404) {
      return new RemoteError(
        `No repository was found at ${url}, asking ${this.route}. Check the address.`,
      );
    }
    if (status === 403 && this.token) {
      return new RemoteError(`The token does not allow this on ${url}. Replace it in Settings.`);
    }
    const what =
      status === 200 ? 'did not answer as a git server' : `answered with error ${status}`;
    if (this.proxy) return this.proxyFailure(this.proxy, `${what} for ${this.host}`);
    return new RemoteError(`${this.host} ${what} for ${url}. Check the address, or try again.`);
  }
}

interface Outgoing extends Pick<GitHttpRequest, 'method' | 'headers'> {
  readonly body?: BodyInit;
}

/** The two forms that isomorphic-git's proxies take. */
function through(proxy: string, url: string): string {
  if (proxy.endsWith('?')) return proxy + url;
  return `${proxy.replace(/\/+$/, '')}/${url.replace(/^https?:\/\//, '')}`;
}

/** isomorphic-git cannot fetch from a remote whose `HEAD` is a branch that was never pushed. */
function withDefaultBranch(advertisement: Uint8Array): Uint8Array {
  const firstRef = /(?<=\n0000)\w{4}(\w{40} (refs\/heads\/[^\0]+)\0.*)\n/;
  const mended = toRaw(advertisement).replace(firstRef, (_, line: string, ref: string) => {
    const packet = `${line} symref=HEAD:${ref}\n`;
    return (packet.length + 4).toString(16).padStart(4, '0') + packet;
  });
  return fromRaw(mended);
}

function hostOf(url: string): string {
  return URL.canParse(url) ? new URL(url).host : url;
}

/** Hosts take a token as the password, whatever the name. Bitbucket wants this one. */
function basic(token: string): string {
  const pair = token.includes(':') ? token : `x-token-auth:${token}`;
  return `Basic ${Buffer.from(pair).toString('base64')}`;
}
