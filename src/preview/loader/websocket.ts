import { toBase64 } from '../../base/bytes';
import type { Bytes } from '../../base/hash';
import type { Exchange, ResponsePart } from '../../runtime/port';
import type { Http } from './http';
import { encodeMessage, MessageReader, OPCODES, type Message } from './websocket-frames';

const STATES = { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 };
const CODES = { normal: 1000, none: 1005, abnormal: 1006 };
const SWITCHING_PROTOCOLS = 101;

/** The browser's class, except that a socket to a server in the sandbox goes there. */
export function webSocketOver(http: Http): typeof WebSocket {
  Object.assign(LocalSocket.prototype, STATES);
  return new Proxy(WebSocket, {
    construct(Native, [written, protocols = []]: [string, (string | string[])?]) {
      const url = http.localUrl(written);
      return url ? new LocalSocket(http, url, [protocols].flat()) : new Native(written, protocols);
    },
  });
}

class LocalSocket extends EventTarget {
  readonly url: string;
  readonly bufferedAmount = 0;
  readonly extensions = '';
  readyState = STATES.CONNECTING;
  protocol = '';
  binaryType: BinaryType = 'blob';
  readonly #exchange: Exchange;
  readonly #reader = new MessageReader();
  /** A blob takes time to read, and what is sent after it must wait. */
  #sending = Promise.resolve();

  constructor(http: Http, url: URL, protocols: readonly string[]) {
    super();
    this.url = url.href;
    const headers = {
      connection: 'Upgrade',
      upgrade: 'websocket',
      'sec-websocket-version': '13',
      'sec-websocket-key': toBase64(crypto.getRandomValues(new Uint8Array(16))),
      ...(protocols.length > 0 && { 'sec-websocket-protocol': protocols.join(', ') }),
    };
    const request = { url, method: 'GET', headers, body: new Uint8Array() };
    this.#exchange = http.open(request, (part) => this.#receive(part));
    for (const type of ['open', 'message', 'error', 'close']) {
      this.addEventListener(type, (event) => {
        const handler: unknown = Reflect.get(this, `on${type}`);
        if (typeof handler === 'function') handler.call(this, event);
      });
    }
  }

  send(data: BlobPart): void {
    if (this.readyState === STATES.CONNECTING)
      throw new DOMException('The WebSocket is still connecting.', 'InvalidStateError');
    if (this.readyState === STATES.OPEN)
      this.#write(typeof data === 'string' ? OPCODES.text : OPCODES.binary, data);
  }

  close(code = CODES.normal, reason = ''): void {
    if (this.readyState === STATES.CONNECTING) queueMicrotask(() => this.#end(CODES.abnormal));
    else if (this.readyState !== STATES.OPEN) return;
    else this.#write(OPCODES.close, Uint8Array.of(code >> 8, code & 0xff), reason);
    this.readyState = STATES.CLOSING;
  }

  #write(opcode: number, ...parts: BlobPart[]): void {
    const blob = new Blob(parts);
    this.#sending = this.#sending.then(async () => {
      const payload = new Uint8Array(await blob.arrayBuffer());
      this.#exchange.write(encodeMessage({ opcode, payload }));
    });
  }

  #receive(part: ResponsePart): void {
    if (part.type === 'data') {
      for (const message of this.#reader.read(part.bytes)) this.#deliver(message);
    } else if (part.type === 'head' && part.status === SWITCHING_PROTOCOLS) {
      this.protocol = new Map(part.headers).get('sec-websocket-protocol') ?? '';
      this.readyState = STATES.OPEN;
      this.dispatchEvent(new Event('open'));
    } else {
      this.#end(CODES.abnormal);
    }
  }

  #deliver({ opcode, payload }: Message): void {
    if (opcode === OPCODES.ping) this.#write(OPCODES.pong, payload);
    else if (opcode === OPCODES.close) {
      if (this.readyState === STATES.OPEN) this.#write(OPCODES.close, payload);
      const code = payload.length < 2 ? CODES.none : new DataView(payload.buffer).getUint16(0);
      this.#end(code, new TextDecoder().decode(payload.subarray(2)));
    } else if (opcode !== OPCODES.pong) {
      this.dispatchEvent(new MessageEvent('message', { data: this.#dataOf(opcode, payload) }));
    }
  }

  #dataOf(opcode: number, payload: Bytes): string | Blob | ArrayBuffer {
    if (opcode === OPCODES.text) return new TextDecoder().decode(payload);
    return this.binaryType === 'blob' ? new Blob([payload]) : payload.buffer;
  }

  #end(code: number, reason = ''): void {
    if (this.readyState === STATES.CLOSED) return;
    const hasFailed = this.readyState === STATES.CONNECTING;
    this.readyState = STATES.CLOSED;
    void this.#sending.then(() => this.#exchange.close());
    if (hasFailed) this.dispatchEvent(new Event('error'));
    const wasClean = code !== CODES.abnormal;
    this.dispatchEvent(new CloseEvent('close', { code, reason, wasClean }));
  }
}
