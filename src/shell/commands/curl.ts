// curl. `localhost` is the sandbox, and any other host is on the web.
import { concatBytes, toBase64 } from '../../base/bytes';
import { messageOf } from '../../base/errors';
import type { Bytes } from '../../base/hash';
import { toBytes, toText } from '../../base/utf8';
import { nameOf, parentOf } from '../../fs/paths';
import { unlessAborted } from '../../base/waiting';
import { NO_BYTES } from '../kernel/descriptors';
import { CommandError, reasonOf, unsupported } from '../kernel/errors';
import type { Command, Process } from '../kernel/process';
import type { WebRequest, WebResponse } from '../interpreter/protocol';
import { CONTROL_ESCAPES } from './format';
import { parseOptions, type Options } from './options';

const OPTIONS = `X|request= H|header= d|data|data-ascii= data-raw= data-binary= data-urlencode= json= F|form=
  T|upload-file= G|get u|user= A|user-agent= e|referer= b|cookie= url= I|head i|include D|dump-header=
  o|output= O|remote-name create-dirs w|write-out= s|silent S|show-error v|verbose f|fail fail-with-body
  L|location max-redirs= m|max-time= connect-timeout= retry= retry-delay= retry-connrefused
  retry-all-errors compressed N|no-buffer g|globoff k|insecure 4|ipv4 #|progress-bar no-progress-meter`;

const LOOPBACK_HOSTS = new Set(['localhost', '127.0.0.1', '0.0.0.0', '[::1]']);
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const TRANSIENT = new Set([408, 429, 500, 502, 503, 504]);
const MAX_REDIRECTS = 50;

/** curl's own exit codes. */
const CODES = {
  other: 1,
  usage: 2,
  url: 3,
  connect: 7,
  status: 22,
  write: 23,
  read: 26,
  timeout: 28,
  redirects: 47,
  empty: 52,
};

const failure = (code: keyof typeof CODES, why: string): CommandError =>
  new CommandError(`(${CODES[code]}) ${why}`, CODES[code]);

export const curl: Command = async (process) => {
  const options = parseOptions(process, OPTIONS);
  const addresses = [...options.all('url'), ...options.operands];
  if (addresses.length === 0) throw failure('usage', 'no URL specified');
  const outputs = options.entries.filter(([name]) => name === 'o' || name === 'O');
  let exitCode = 0;
  for (const [index, address] of addresses.entries()) {
    const [how, file] = outputs[index] ?? [];
    exitCode = await new Transfer(process, options).run(
      address,
      how === 'O' ? null : (file ?? '-'),
    );
  }
  return exitCode;
};

class Transfer {
  /** One for each redirect, and the last. */
  private responses: WebResponse[] = [];
  private readonly startedAt = performance.now();

  constructor(
    private readonly process: Process,
    private readonly options: Options,
  ) {}

  /** @param output `null` names the file after the URL. */
  async run(address: string, output: string | null): Promise<number> {
    const { process, options } = this;
    let exitCode = 0;
    try {
      const request = await this.requestFor(address);
      const response = await this.withRetries(request);
      const hasFailed = response.status >= 400 && options.has('f', 'fail-with-body');
      const heads = toBytes(this.responses.map(headOf).join(''));
      const dump = options.get('D');
      if (dump) await this.save(dump, heads);
      if (!hasFailed || !options.has('f')) {
        const shown = concatBytes([options.has('i', 'I') ? heads : NO_BYTES, response.body]);
        await this.save(output ?? nameOf(new URL(request.url).pathname), shown);
      }
      if (hasFailed)
        throw failure('status', `The requested URL returned error: ${response.status}`);
    } catch (error) {
      if (!(error instanceof CommandError)) throw error;
      // What is this shell's own doing is said even under `-s`.
      const isOurs = error.exitCode <= CODES.usage;
      if (isOurs || !options.has('s') || options.has('S')) await process.warn(error.message);
      exitCode = error.exitCode;
    }
    await process.print(this.writeOut(address, exitCode));
    return exitCode;
  }

  private async requestFor(address: string): Promise<WebRequest> {
    const { options } = this;
    if (!options.has('g') && /\{.*,.*\}|\[\w+-\w+\]/.test(address))
      throw unsupported('A range or a list in a URL');
    const whole = /^[a-z][a-z\d+.-]*:\/\//i.test(address) ? address : `http://${address}`;
    if (!URL.canParse(whole) || /\s/.test(whole))
      throw failure('url', 'URL using bad/illegal format or missing URL');
    const url = new URL(whole);
    if (!/^https?:$/.test(url.protocol))
      throw failure('other', `Protocol "${url.protocol.slice(0, -1)}" not supported`);

    const headers: Record<string, string> = {};
    let body = await this.data();
    if (body && options.has('G')) {
      url.search += (url.search ? '&' : '') + toText(body);
      body = null;
    }
    if (body)
      headers['content-type'] = options.has('json')
        ? 'application/json'
        : 'application/x-www-form-urlencoded';
    if (options.has('json')) headers.accept = 'application/json';
    if (options.has('F')) {
      const encoded = new Response(await this.form());
      headers['content-type'] = encoded.headers.get('content-type') ?? '';
      body = new Uint8Array(await encoded.arrayBuffer());
    }
    const upload = options.get('T');
    if (upload) body = await this.read(upload);
    if (upload && url.pathname.endsWith('/')) url.pathname += nameOf(upload);

    const user =
      options.get('u') ?? (url.username && decodeURIComponent(`${url.username}:${url.password}`));
    url.username = url.password = '';
    if (user) headers.authorization = `Basic ${toBase64(toBytes(user))}`;
    if (options.all('b').some((cookie) => !cookie.includes('=')))
      throw unsupported('A file of cookies');
    if (options.has('b')) headers.cookie = options.all('b').join('; ');
    for (const [option, value] of options.entries) {
      const line = { A: `user-agent:${value}`, e: `referer:${value}`, H: value }[option];
      if (line === undefined) continue;
      const [, name, text] = /^([\w-]+):\s*(.*)$/.exec(line) ?? [];
      if (!name) throw unsupported(`The header ${line}`);
      if (text) headers[name.toLowerCase()] = text;
      else Reflect.deleteProperty(headers, name.toLowerCase());
    }
    const method =
      options.get('X') ?? (options.has('I') ? 'HEAD' : upload ? 'PUT' : body ? 'POST' : 'GET');
    return { url: url.href, method, headers, body: body ?? NO_BYTES };
  }

  private read(path: string): Promise<Bytes> {
    return this.process
      .read(path)
      .catch((error: unknown) => Promise.reject(failure('read', messageOf(error))));
  }

  private async data(): Promise<Bytes | null> {
    const parts: string[] = [];
    for (const [name, value] of this.options.entries) {
      if (name === 'data-urlencode') {
        const [, key = '', mark, rest = value] = /^([^=@]*)([=@])(.*)$/s.exec(value) ?? [];
        const text = mark === '@' ? toText(await this.read(rest)) : rest;
        const encoded = new URLSearchParams({ '': text }).toString().slice(1);
        parts.push(key ? `${key}=${encoded}` : encoded);
      } else if (/^(d|data-\w+|json)$/.test(name)) {
        const isFile = value.startsWith('@') && name !== 'data-raw';
        const text = isFile ? toText(await this.read(value.slice(1))) : value;
        parts.push(isFile && name === 'd' ? text.replace(/[\r\n]/g, '') : text);
      }
    }
    return parts.length > 0 ? toBytes(parts.join(this.options.has('json') ? '' : '&')) : null;
  }

  private async form(): Promise<FormData> {
    const form = new FormData();
    for (const field of this.options.all('F')) {
      const [, name, mark, value = '', type] =
        /^([^=]+)=([@<]?)([^;]*)(?:;type=([^;]*))?$/s.exec(field) ?? [];
      if (!name) throw unsupported(`The form field ${field}`);
      if (mark === '@')
        form.append(name, new Blob([await this.read(value)], { type }), nameOf(value));
      else form.append(name, mark ? toText(await this.read(value)) : value);
    }
    return form;
  }

  private async withRetries(request: WebRequest): Promise<WebResponse> {
    const { options } = this;
    const isWorthRetrying = (outcome: WebResponse | CommandError): boolean => {
      if (!(outcome instanceof CommandError)) return TRANSIENT.has(outcome.status);
      const isRefused = outcome.exitCode === CODES.connect && options.has('retry-connrefused');
      return isRefused || outcome.exitCode === CODES.timeout || options.has('retry-all-errors');
    };
    for (let attempt = 0; ; attempt++) {
      const outcome = await this.timed(request).catch((error: unknown) => {
        if (error instanceof CommandError) return error;
        throw error;
      });
      if (attempt >= (options.number('retry') ?? 0) || !isWorthRetrying(outcome)) {
        if (outcome instanceof CommandError) throw outcome;
        return outcome;
      }
      const seconds = options.number('retry-delay') || 2 ** attempt;
      await this.process.wait(new Promise((resolve) => setTimeout(resolve, seconds * 1000)));
    }
  }

  private async timed(request: WebRequest): Promise<WebResponse> {
    const ms = Math.ceil(Number(this.options.get('m') ?? 0) * 1000);
    if (!(ms >= 0)) throw failure('usage', 'option -m: expected a proper numerical parameter');
    this.responses = [];
    const exchange = this.process.wait(this.following(request));
    if (ms === 0) return exchange;
    const deadline = AbortSignal.timeout(ms);
    return unlessAborted(exchange, deadline).catch((error: unknown) => {
      throw deadline.aborted
        ? failure('timeout', `Operation timed out after ${ms} milliseconds`)
        : error;
    });
  }

  private async following(request: WebRequest): Promise<WebResponse> {
    const { options, process } = this;
    const response = await this.send(request);
    this.responses.push(response);
    if (options.has('v')) {
      const trace = `> ${request.method} ${request.url}\n${headOf(response).replace(/^(?=.*\r\n)/gm, '< ')}`;
      await process.print(trace, process.stderr);
    }
    const { location } = response.headers;
    if (!options.has('L') || !location || !REDIRECTS.has(response.status)) return response;
    const limit = options.number('max-redirs') ?? MAX_REDIRECTS;
    if (this.responses.length > limit)
      throw failure('redirects', `Maximum (${limit}) redirects followed`);
    const url = new URL(location, request.url);
    const isSameOrigin = url.origin === new URL(request.url).origin;
    const headers = Object.entries(request.headers).filter(
      ([name]) => isSameOrigin || !['authorization', 'cookie'].includes(name),
    );
    const becomesGet = response.status < 307 && request.method === 'POST';
    const rest = becomesGet ? { method: options.get('X') ?? 'GET', body: NO_BYTES } : request;
    return this.following({ ...rest, url: url.href, headers: Object.fromEntries(headers) });
  }

  private async send(request: WebRequest): Promise<WebResponse> {
    const { host } = this.process.kernel;
    const url = new URL(request.url);
    if (!LOOPBACK_HOSTS.has(url.hostname)) {
      return host.fetch(request).catch((error: unknown) => {
        const name = error instanceof Error ? error.name : '';
        const code =
          name === 'NetworkError' ? 'connect' : name === 'TimeoutError' ? 'timeout' : 'other';
        throw failure(code, messageOf(error));
      });
    }
    const port = Number(url.port || 80);
    const { method, body } = request;
    const headers = { host: url.host, accept: '*/*', ...request.headers };
    const response = await host
      .request({ port, method, path: url.pathname + url.search, headers, body })
      .catch((error: unknown) => {
        throw failure('empty', `Empty reply from server. ${messageOf(error)}`);
      });
    if (!response)
      throw failure(
        'connect',
        `Failed to connect to ${url.hostname} port ${port}: Connection refused`,
      );
    return { ...response, url: request.url };
  }

  private async save(path: string, bytes: Bytes): Promise<void> {
    const { process, options } = this;
    try {
      if (options.has('create-dirs'))
        await process.fs.makeDirectory(parentOf(process.fs.absolute(path)), true);
      await process.fs.write(path === '-' ? '/dev/stdout' : path, bytes);
    } catch (error) {
      throw failure(
        'write',
        `Failure writing output to ${path === '-' ? 'destination' : path}: ${reasonOf(error)}`,
      );
    }
  }

  private writeOut(address: string, exitCode: number): string {
    const last = this.responses.at(-1);
    const status = String(last?.status ?? 0).padStart(3, '0');
    const location = last && REDIRECTS.has(last.status) ? last.headers.location : undefined;
    const values: Record<string, string | number> = {
      content_type: last?.headers['content-type'] ?? '',
      exitcode: exitCode,
      http_code: status,
      num_redirects: Math.max(0, this.responses.length - 1),
      redirect_url: location ? new URL(location, last?.url).href : '',
      response_code: status,
      size_download: last?.body.length ?? 0,
      time_total: ((performance.now() - this.startedAt) / 1000).toFixed(6),
      url_effective: last?.url ?? address,
    };
    return (this.options.get('w') ?? '').replace(
      /%%|%\{(\w+)\}|\\([nrt])/g,
      (_, name?: string, escape?: string) => {
        if (name && !(name in values)) throw unsupported(`%{${name}}`);
        return String(name ? values[name] : escape ? CONTROL_ESCAPES[escape] : '%');
      },
    );
  }
}

function headOf({ status, statusText, headers }: WebResponse): string {
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
  return `HTTP/1.1 ${status} ${statusText}\r\n${lines.join('')}\r\n`;
}
