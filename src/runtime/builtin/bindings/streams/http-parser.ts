// Node's HTTP parser is llhttp. This is the same parser, as the wasm that Node's `fetch` carries.
import type { System } from '../../process/system';
import { lazy } from '../../process/values';
import { bytesOf, decode, encode } from '../codecs';

const TYPES = { REQUEST: 1, RESPONSE: 2 };
/** The library sets its callbacks under these numbers. */
const CALLBACKS = {
  kOnMessageBegin: 0,
  kOnHeaders: 1,
  kOnHeadersComplete: 2,
  kOnBody: 3,
  kOnMessageComplete: 4,
  kOnExecute: 5,
  kOnTimeout: 6,
} as const;
/** In the order of their bits. */
const LENIENCIES = `headers chunked_length keep_alive transfer_encoding version data_after_close
  optional_lf_after_cr optional_crlf_after_chunk optional_cr_before_lf spaces_after_chunk_size`.split(
  /\s+/,
);
const [OK, PAUSED_UPGRADE, USER_ERROR] = [0, 22, 24];

type Exported = (...args: number[]) => number;

/** The parsers of a server, which it asks for those that are idle or have taken too long. */
class ConnectionsList {
  readonly parsers = new Set<{ startedAt: number; hasHeaders: boolean }>();

  all(): object[] {
    return [...this.parsers];
  }

  idle(): object[] {
    return [...this.parsers].filter(({ startedAt }) => startedAt === 0);
  }

  active(): object[] {
    return [...this.parsers].filter(({ startedAt }) => startedAt > 0);
  }

  expired(headersMs: number, requestMs: number): object[] {
    const now = performance.now();
    const late = [...this.parsers].filter(({ startedAt, hasHeaders }) => {
      const isOver = (limit: number): boolean => limit > 0 && now - startedAt > limit;
      return startedAt > 0 && (isOver(requestMs) || (!hasHeaders && isOver(headersMs)));
    });
    for (const parser of late) this.parsers.delete(parser);
    return late;
  }
}

export function httpParserBinding(system: System): object {
  const { library, node, loop } = system;
  /** By their addresses in the wasm's memory. */
  const parsers = new Map<number, HTTPParser>();

  const wasm = lazy(() => {
    const env: Record<string, Exported> = {};
    for (const event of EVENTS) {
      env[`wasm_on_${event}`] = (address = 0, ...args) =>
        parsers.get(address)?.handle(event, args) ?? OK;
    }
    const code = encode(library.text('#llhttp'), 'base64').slice();
    return new WebAssembly.Instance(new WebAssembly.Module(code), { env }).exports;
  });
  const call = (name: string, ...args: number[]): number => (wasm()[name] as Exported)(...args);
  const memory = (): Uint8Array => new Uint8Array((wasm().memory as WebAssembly.Memory).buffer);
  const textAt = (start: number, length = memory().indexOf(0, start) - start): string =>
    decode(memory().subarray(start, start + length), 'latin1');

  class HTTPParser {
    [callback: number]: ((...args: unknown[]) => unknown) | null | undefined;
    /** When the message in hand began, or 0 between two. */
    startedAt = 0;
    hasHeaders = false;
    #address = 0;
    #type = TYPES.REQUEST;
    #connections: ConnectionsList | undefined;
    #maxHeaderBytes = 0;
    #headerBytes = 0;
    #headers: string[] = [];
    /** A request's target, or a response's reason. */
    #line = '';
    #input: { readonly bytes: Uint8Array; readonly address: number } | undefined;
    #thrown: [unknown] | undefined;
    #isFreed = false;
    #inContext = (task: () => unknown): unknown => task();

    initialize(
      type: number,
      _resource: object,
      maxHeaderBytes = 0,
      lenient = 0,
      connections?: ConnectionsList,
    ): void {
      this.#release();
      this.#address = call('llhttp_alloc', type);
      parsers.set(this.#address, this);
      for (const [bit, name] of LENIENCIES.entries()) {
        if (lenient & (1 << bit)) call(`llhttp_set_lenient_${name}`, this.#address, 1);
      }
      this.#type = type;
      this.#isFreed = false;
      this.#maxHeaderBytes =
        maxHeaderBytes || Number(system.commandLine.values['--max-http-header-size']);
      this.#headerBytes = 0;
      this.#inContext = loop.bind((task: () => unknown) => task());
      // A connection that sends nothing must time out too.
      [this.startedAt, this.hasHeaders] = [performance.now(), false];
      this.#connections = connections;
      connections?.parsers.add(this);
    }

    /** Gives the number of bytes that were HTTP, or an error. */
    execute(data: ArrayBufferView): number | Error {
      const bytes = bytesOf(data);
      const [parser, address] = [this.#address, call('malloc', bytes.length)];
      memory().set(bytes, address);
      this.#input = { bytes, address };
      try {
        const status = this.#checked(call('llhttp_execute', parser, address, bytes.length));
        if (status === OK) return bytes.length;
        const parsed = call('llhttp_get_error_pos', parser) - address;
        if (status !== PAUSED_UPGRADE) return this.#errorOf(status, parsed);
        call('llhttp_resume_after_upgrade', parser);
        return parsed;
      } finally {
        this.#input = undefined;
        call('free', address);
        if (this.#isFreed) this.#release();
      }
    }

    finish(): Error | undefined {
      const status = this.#address ? this.#checked(call('llhttp_finish', this.#address)) : OK;
      return status === OK ? undefined : this.#errorOf(status, 0);
    }

    getCurrentBuffer(): Buffer {
      return node.buffer(this.#input?.bytes.slice() ?? new Uint8Array());
    }

    remove(): void {
      this.#connections?.parsers.delete(this);
    }

    /** The library may let go of a parser from one of its callbacks, while llhttp still runs. */
    free(): void {
      this.#isFreed = true;
      if (!this.#input) this.#release();
    }

    close(): void {
      this.free();
    }

    // The library pauses the socket itself, and what has been read is parsed.
    pause(): void {
      this.resume();
    }

    resume(): void {
      // Nothing.
    }

    /** An exception cannot pass through the wasm, so it is kept until that returns. */
    handle(event: (typeof EVENTS)[number], [first = 0, second = 0, third = 0]: number[]): number {
      try {
        if (event === 'headers_complete') return this.#onHeaders(first, second !== 0, third !== 0);
        if (event === 'message_begin') this.#onBegin();
        else if (event === 'message_complete') this.#onComplete();
        else if (event === 'body')
          this.#emit('kOnBody', node.buffer(memory().slice(first, first + second)));
        else return this.#onText(event, textAt(first, second));
        return OK;
      } catch (error) {
        this.#thrown = [error];
        return -1;
      }
    }

    #onBegin(): void {
      [this.#headers, this.#line] = [[], ''];
      [this.startedAt, this.hasHeaders] = [performance.now(), false];
      this.#emit('kOnMessageBegin');
    }

    /** Any of these can come in pieces. Names are at the even places of the list. */
    #onText(event: string, text: string): number {
      this.#headerBytes += text.length;
      if (this.#headerBytes >= this.#maxHeaderBytes) return USER_ERROR;
      const headers = this.#headers;
      if (event === 'url' || event === 'status') this.#line += text;
      else if (headers.length % 2 === Number(event === 'header_value')) headers.push(text);
      else headers.push((headers.pop() ?? '') + text);
      return OK;
    }

    #takeHeaders(): string[] {
      this.#headerBytes = 0;
      return this.#headers
        .splice(0)
        .map((text, index) => (index % 2 ? text.replace(/[ \t]+$/, '') : text));
    }

    #onHeaders(status: number, isUpgrade: boolean, keepsAlive: boolean): number {
      const get = (name: string): number => call(`llhttp_get_${name}`, this.#address);
      const start =
        this.#type === TYPES.REQUEST
          ? [get('method'), this.#line, undefined, undefined]
          : [undefined, undefined, status, this.#line];
      const version = [get('http_major'), get('http_minor')];
      this.hasHeaders = true;
      const args = [...version, this.#takeHeaders(), ...start, isUpgrade, keepsAlive];
      return Number(this.#emit('kOnHeadersComplete', ...args) ?? OK);
    }

    #onComplete(): void {
      this.startedAt = 0;
      const trailers = this.#takeHeaders();
      if (trailers.length > 0) this.#emit('kOnHeaders', trailers, '');
      this.#emit('kOnMessageComplete');
    }

    #emit(name: keyof typeof CALLBACKS, ...args: unknown[]): unknown {
      return this.#inContext(() => this[CALLBACKS[name]]?.(...args));
    }

    #checked(status: number): number {
      const thrown = this.#thrown;
      this.#thrown = undefined;
      if (thrown) throw thrown[0];
      return status;
    }

    #errorOf(status: number, bytesParsed: number): Error {
      const [code, reason] =
        status === USER_ERROR
          ? ['HPE_HEADER_OVERFLOW', 'Header overflow']
          : [
              textAt(call('llhttp_errno_name', status)),
              textAt(call('llhttp_get_error_reason', this.#address)),
            ];
      return Object.assign(new Error('Parse Error'), { bytesParsed, code, reason });
    }

    #release(): void {
      if (!this.#address || this.#input) return;
      parsers.delete(this.#address);
      call('llhttp_free', this.#address);
      this.#address = 0;
    }
  }

  const leniencies = { kLenientNone: 0, kLenientAll: 2 ** LENIENCIES.length - 1 };
  return {
    HTTPParser: Object.assign(HTTPParser, TYPES, CALLBACKS, leniencies),
    ConnectionsList,
  };
}

const EVENTS = [
  'message_begin',
  'url',
  'status',
  'header_field',
  'header_value',
  'headers_complete',
  'body',
  'message_complete',
] as const;
