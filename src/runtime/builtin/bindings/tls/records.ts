// Bytes on the wire. Records are framed as TLS frames them, so that a program that looks at the
// first byte sees a handshake, and a plain peer on either side fails as it does with TLS.
import { chacha20poly1305 } from '@noble/ciphers/chacha.js';
import { concatBytes } from '@noble/hashes/utils.js';
import { toLatin1 } from '../../../../base/bytes';
import { toBytes } from '../crypto/keys/numbers';
import { opensslError } from '../crypto/openssl';

export const RecordType = { alert: 21, handshake: 22, data: 23 } as const;

export const ALERTS = {
  closeNotify: [0, 'ssl/tls alert close notify'],
  unexpectedMessage: [10, 'ssl/tls alert unexpected message'],
  badRecordMac: [20, 'ssl/tls alert bad record mac'],
  handshakeFailure: [40, 'ssl/tls alert handshake failure'],
  decryptError: [51, 'tlsv1 alert decrypt error'],
  protocolVersion: [70, 'tlsv1 alert protocol version'],
  certificateRequired: [116, 'tlsv13 alert certificate required'],
  noApplicationProtocol: [120, 'tlsv1 alert no application protocol'],
} as const;

export type Alert = keyof typeof ALERTS;

const SSL_LIBRARY = 0x0a000000;
const HEADER_BYTES = 5;
const NONCE_BYTES = 12;
const MAJOR_VERSION = 3;
export const MAX_FRAGMENT_BYTES = 2 ** 14;

/** What ends a connection: OpenSSL's number and words for it, and what the peer is told. */
export class Failure extends Error {
  readonly error: Error;

  constructor(
    reasonNumber: number,
    reason: string,
    readonly alert?: Alert,
  ) {
    super(reason);
    this.error = opensslError(SSL_LIBRARY + reasonNumber, reason);
  }

  static fromAlert(number = 0): Failure {
    const known = Object.values(ALERTS).find(([one]) => one === number);
    return new Failure(1000 + number, known?.[1] ?? 'unknown alert');
  }

  static unexpected(): Failure {
    return new Failure(0xf4, 'unexpected message', 'unexpectedMessage');
  }
}

/** One direction of a connection. Its records are plain until it has a key. */
class Direction {
  key?: Uint8Array;
  #count = 0n;

  protected cipher(type: number): ReturnType<typeof chacha20poly1305> | undefined {
    if (!this.key) return undefined;
    return chacha20poly1305(this.key, toBytes(this.#count++, NONCE_BYTES), Uint8Array.of(type));
  }
}

export class RecordWriter extends Direction {
  fragmentBytes = MAX_FRAGMENT_BYTES;
  #ready: Uint8Array[] = [];

  write(type: number, bytes: Uint8Array): void {
    for (let start = 0; start < bytes.length; start += this.fragmentBytes) {
      const fragment = bytes.slice(start, start + this.fragmentBytes);
      const body = this.cipher(type)?.encrypt(fragment) ?? fragment;
      this.#ready.push(Uint8Array.of(type, MAJOR_VERSION, 3, body.length >> 8, body.length), body);
    }
  }

  alert(alert: Alert): void {
    const level = alert === 'closeNotify' ? 1 : 2;
    this.write(RecordType.alert, Uint8Array.of(level, ALERTS[alert][0]));
  }

  /** All that has been written since the last call. */
  take(): Uint8Array[] {
    return this.#ready.splice(0);
  }
}

export class RecordReader extends Direction {
  #unread: Uint8Array = new Uint8Array();

  append(bytes: Uint8Array): void {
    this.#unread = concatBytes(this.#unread, bytes);
  }

  next(): { type: number; body: Uint8Array } | undefined {
    if (this.#unread.length < HEADER_BYTES) return undefined;
    const [type = 0, major, , high = 0, low = 0] = this.#unread;
    if (major !== MAJOR_VERSION) throw notARecord(toLatin1(this.#unread.subarray(0, HEADER_BYTES)));
    const end = HEADER_BYTES + high * 256 + low;
    if (this.#unread.length < end) return undefined;
    const body = this.#unread.slice(HEADER_BYTES, end);
    this.#unread = this.#unread.subarray(end);
    try {
      return { type, body: this.cipher(type)?.decrypt(body) ?? body };
    } catch {
      throw new Failure(0x119, 'decryption failed or bad record mac', 'badRecordMac');
    }
  }
}

function notARecord(start: string): Failure {
  if (/^(GET|POST|HEAD|PUT) /.test(start)) return new Failure(0x9c, 'http request');
  if (start === 'CONNE') return new Failure(0x9b, 'https proxy request');
  return new Failure(0x10b, 'wrong version number');
}
