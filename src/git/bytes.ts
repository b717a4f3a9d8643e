// Git compares and patches bytes, whatever their encoding. Here they are handled as "raw" strings,
// with one character for each byte.
import { Buffer } from 'buffer';
import type { Bytes } from '../base/hash';

/** Git looks this far into a file for the NUL that makes it binary. */
const SNIFFED_BYTES = 8000;

export const [LF, CR] = [10, 13];

export const toBytes = (text: string): Bytes => new TextEncoder().encode(text);
export const toText = (bytes: Uint8Array): string => view(bytes).toString('utf8');
export const toRaw = (bytes: Uint8Array): string => view(bytes).toString('latin1');
export const fromRaw = (raw: string): Bytes => new Uint8Array(Buffer.from(raw, 'latin1'));

const NOT_ASCII = /[^\0-\x7f]/;

/** For paths, of which there are many, and nearly all are ASCII. Raw ones sort as git sorts them. */
export const toRawName = (name: string): string =>
  NOT_ASCII.test(name) ? toRaw(toBytes(name)) : name;
export const fromRawName = (raw: string): string =>
  NOT_ASCII.test(raw) ? toText(fromRaw(raw)) : raw;

/** Gives where it ended. */
export function writeRaw(bytes: Uint8Array, start: number, raw: string): number {
  for (let at = 0; at < raw.length; at++) bytes[start + at] = raw.charCodeAt(at);
  return start + raw.length;
}

/** Writes the bytes that lower-case hex stands for, and gives where it ended. */
export function writeHex(bytes: Uint8Array, start: number, hex: string): number {
  for (let at = 0; at < hex.length; at += 2) {
    bytes[start + at / 2] = (digitOf(hex.charCodeAt(at)) << 4) | digitOf(hex.charCodeAt(at + 1));
  }
  return start + hex.length / 2;
}

const digitOf = (code: number): number => (code & 15) + (code >> 6) * 9;

export function isBinary(bytes: Uint8Array): boolean {
  return bytes.subarray(0, SNIFFED_BYTES).includes(0);
}

/** Each line keeps its newline. Only the last can lack one. */
export function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function view(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}
