// Node's encodings, between text and bytes.
import { fromCodeUnits, fromLatin1, toLatin1 } from '../../../base/bytes';

/** In the order of Node's native half, which passes an encoding as its place here. */
export const ENCODINGS = [
  'ascii',
  'utf8',
  'base64',
  'utf16le',
  'latin1',
  'hex',
  'buffer',
  'base64url',
] as const;
export type Encoding = (typeof ENCODINGS)[number];

/** The language has these now, and TypeScript's library for it not yet. */
interface Recoding {
  toBase64(options?: { alphabet: string; omitPadding: boolean }): string;
  toHex(): string;
}
const recoding = Uint8Array.prototype as unknown as Recoding;
const parsing = Uint8Array as unknown as Record<
  'fromBase64' | 'fromHex',
  (text: string) => Uint8Array
>;

const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

/** The bytes of any view, as a plain array over the same memory. */
export function bytesOf(source: ArrayBufferView | ArrayBufferLike): Uint8Array {
  return ArrayBuffer.isView(source)
    ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
    : new Uint8Array(source);
}

/** The browser's codecs refuse memory that is shared or can grow. */
export function unshared(bytes: Uint8Array): Uint8Array {
  return bytes.buffer instanceof ArrayBuffer && !bytes.buffer.resizable ? bytes : bytes.slice();
}

export function encode(text: string, encoding: Encoding): Uint8Array {
  switch (encoding) {
    case 'utf8':
    case 'buffer':
      return encoder.encode(text);
    case 'ascii':
    case 'latin1':
      return fromLatin1(text);
    case 'utf16le':
      return bytesOf(new Uint16Array(text.length).map((_, index) => text.charCodeAt(index)));
    case 'hex':
      return parsing.fromHex(text.slice(0, (text + '.').search(/[^\da-f]/i) & ~1));
    case 'base64':
    case 'base64url': {
      // Node takes both alphabets, passes over what is in neither, and stops at the padding.
      const digits = (text.split('=', 1)[0] ?? '').replace(/[^A-Za-z\d+/]/g, (other) =>
        other === '-' ? '+' : other === '_' ? '/' : '',
      );
      return parsing.fromBase64(digits.length % 4 === 1 ? digits.slice(0, -1) : digits);
    }
  }
}

export function decode(bytes: Uint8Array, encoding: Encoding): string {
  switch (encoding) {
    case 'utf8':
    case 'buffer':
      return decoder.decode(unshared(bytes));
    case 'ascii':
      return toLatin1(bytes.map((byte) => byte & 0x7f));
    case 'latin1':
      return toLatin1(bytes);
    case 'utf16le':
      return fromCodeUnits(
        new Uint16Array(bytes.slice(0, bytes.length - (bytes.length % 2)).buffer),
      );
    case 'hex':
      return recoding.toHex.call(bytes);
    case 'base64':
      return recoding.toBase64.call(bytes);
    case 'base64url':
      return recoding.toBase64.call(bytes, { alphabet: 'base64url', omitPadding: true });
  }
}

/** Writes as many whole characters as fit, and gives the number of bytes. */
export function encodeInto(text: string, encoding: Encoding, target: Uint8Array): number {
  if (encoding === 'utf8') return encodeUtf8Into(text, target).written;
  const bytes = encode(text, encoding);
  const room = target.length - (encoding === 'utf16le' ? target.length % 2 : 0);
  target.set(bytes.length > room ? bytes.subarray(0, room) : bytes);
  return Math.min(bytes.length, room);
}

export function encodeUtf8Into(text: string, target: Uint8Array): TextEncoderEncodeIntoResult {
  const own = unshared(target);
  const result = encoder.encodeInto(text, own);
  if (own !== target) target.set(own.subarray(0, result.written));
  return result;
}

/** An encoding by any of the names that programs give it. */
export function encodingNamed(name: unknown): Encoding {
  const plain = typeof name === 'string' ? name.toLowerCase().replace('-', '') : '';
  if (plain === 'binary') return 'latin1';
  return plain === 'ucs2' ? 'utf16le' : (ENCODINGS.find((known) => known === plain) ?? 'utf8');
}
