import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import type { Bytes } from '../base/hash';
import { toBytes, toText } from '../base/utf8';
import { FileError } from './errors';

/** How a file spells its text. `latin1` stands for any legacy single-byte encoding. */
export interface TextFormat {
  readonly encoding: 'utf-8' | 'utf-16le' | 'utf-16be' | 'latin1';
  readonly bom: boolean;
}

/**
 * A decoded file. `text` has its line endings as they are, and no byte order mark. A stray byte in
 * UTF-8 is a lone surrogate, which shows as U+FFFD.
 */
export interface TextFile extends TextFormat {
  readonly text: string;
}

const PLAIN_UTF8: TextFormat = { encoding: 'utf-8', bom: false };

const BOM = '\ufeff';

/** Control characters that text does not hold: all but bell to return, and escape. */
const isBinaryByte = (byte: number): boolean => byte < 7 || (byte > 13 && byte < 32 && byte !== 27);

/** The file as text, such that `encodeText` gives the same bytes back; `null` if it is binary. */
export function decodeText(bytes: Uint8Array): TextFile | null {
  const marked = getBOMEncoding(bytes);
  if (marked === 'utf-16le' || marked === 'utf-16be') return decodeUtf16(bytes, marked);
  if (bytes.includes(0)) return null;
  if (marked) return { text: toText(bytes).slice(BOM.length), encoding: marked, bom: true };
  const text = toText(bytes);
  if (text.isWellFormed() || !isMostlyStray(text)) return { text, ...PLAIN_UTF8 };
  if (bytes.some(isBinaryByte)) return null;
  return { text: decodeLatin1(bytes), encoding: 'latin1', bom: false };
}

/**
 * Beyond ASCII, a legacy encoding is nearly all stray bytes to UTF-8, and UTF-8 is nearly none.
 * chardet, jschardet and chardetng cannot decide this: one stray byte rules UTF-8 out for them.
 */
function isMostlyStray(text: string): boolean {
  const beyondAscii = text.replace(/[\0-\x7f]+/g, '');
  return beyondAscii.replace(/\p{Surrogate}/gu, '').length < beyondAscii.length / 2;
}

function decodeUtf16(bytes: Uint8Array, encoding: 'utf-16le' | 'utf-16be'): TextFile | null {
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    return text.includes('\0') ? null : { text, encoding, bom: true };
  } catch {
    return null;
  }
}

/** As Windows has it. Unless it streams, Node 20 takes Windows' quotes for control characters. */
function decodeLatin1(bytes: Uint8Array): string {
  return new TextDecoder('latin1').decode(bytes, { stream: true });
}

/** Throws if the text holds a character that the encoding lacks. */
export function encodeText(text: string, { encoding, bom }: TextFormat = PLAIN_UTF8): Bytes {
  const marked = bom ? BOM + text : text;
  switch (encoding) {
    case 'utf-8':
      return toBytes(marked);
    case 'utf-16le':
    case 'utf-16be':
      return encodeUtf16(marked, encoding === 'utf-16le');
    case 'latin1':
      return encodeLatin1(text);
  }
}

// The editor is part of the first screen, for which a library's encoders would be 5 KB too many.

function encodeUtf16(text: string, littleEndian: boolean): Bytes {
  const view = new DataView(new ArrayBuffer(text.length * 2));
  for (let index = 0; index < text.length; index++) {
    view.setUint16(index * 2, text.charCodeAt(index), littleEndian);
  }
  return new Uint8Array(view.buffer);
}

function encodeLatin1(text: string): Bytes {
  const everyByte = Uint8Array.from({ length: 256 }, (_, byte) => byte);
  const alphabet = decodeLatin1(everyByte);
  return Uint8Array.from(text, (character) => {
    const byte = alphabet.indexOf(character);
    if (byte >= 0) return byte;
    throw new FileError(
      'EINVAL',
      `This file is in Latin-1, which has no "${character}". Write it as an escape, or leave it out.`,
    );
  });
}
