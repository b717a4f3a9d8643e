import { FileError } from './errors';
import type { Bytes } from '../base/hash';

/** How a file spells its text. `latin1` stands for any legacy single-byte encoding. */
export interface TextFormat {
  readonly encoding: 'utf-8' | 'utf-16le' | 'utf-16be' | 'latin1';
  readonly bom: boolean;
}

/** A decoded file. `text` has its line endings as they are, and no byte order mark. */
export interface TextFile extends TextFormat {
  readonly text: string;
}

const PLAIN_UTF8: TextFormat = { encoding: 'utf-8', bom: false };

const BOM = '\ufeff';

/** Control characters that text does not hold: all but bell to return, and escape. */
const isBinaryByte = (byte: number): boolean => byte < 7 || (byte > 13 && byte < 32 && byte !== 27);

/** The file as text, such that `encodeText` gives the same bytes back; `null` if it is binary. */
export function decodeText(bytes: Uint8Array): TextFile | null {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return decodeUnicode(bytes, 'utf-16le');
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return decodeUnicode(bytes, 'utf-16be');
  const unicode = decodeUnicode(bytes, 'utf-8');
  if (unicode || bytes.some(isBinaryByte)) return unicode;
  return { text: new TextDecoder('latin1').decode(bytes), encoding: 'latin1', bom: false };
}

function decodeUnicode(bytes: Uint8Array, encoding: TextFormat['encoding']): TextFile | null {
  try {
    const text = new TextDecoder(encoding, { fatal: true, ignoreBOM: true }).decode(bytes);
    const bom = text.startsWith(BOM);
    return text.includes('\0') ? null : { text: bom ? text.slice(1) : text, encoding, bom };
  } catch {
    return null;
  }
}

/** Throws if the text holds a character that the encoding lacks. */
export function encodeText(text: string, { encoding, bom }: TextFormat = PLAIN_UTF8): Bytes {
  const marked = bom ? BOM + text : text;
  switch (encoding) {
    case 'utf-8':
      return new TextEncoder().encode(marked);
    case 'utf-16le':
    case 'utf-16be':
      return encodeUtf16(marked, encoding === 'utf-16le');
    case 'latin1':
      return encodeLatin1(text);
  }
}

function encodeUtf16(text: string, littleEndian: boolean): Bytes {
  const view = new DataView(new ArrayBuffer(text.length * 2));
  for (let index = 0; index < text.length; index++) {
    view.setUint16(index * 2, text.charCodeAt(index), littleEndian);
  }
  return new Uint8Array(view.buffer);
}

function encodeLatin1(text: string): Bytes {
  const everyByte = Uint8Array.from({ length: 256 }, (_, byte) => byte);
  const alphabet = new TextDecoder('latin1').decode(everyByte);
  return Uint8Array.from(text, (character) => {
    const byte = alphabet.indexOf(character);
    if (byte >= 0) return byte;
    throw new FileError(
      'EINVAL',
      `This file is in Latin-1, which has no "${character}". Write it as an escape, or leave it out.`,
    );
  });
}
