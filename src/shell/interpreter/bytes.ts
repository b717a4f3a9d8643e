// just-bash holds data as strings, and turns bytes that are not UTF-8 into other bytes. So here each
// such byte becomes a lone surrogate, U+DC80 to U+DCFF, which no real text holds, and back.
import { fromLatin1, toLatin1 } from '../../base/bytes';
import type { Bytes } from '../../base/hash';

const ESCAPE_BASE = 0xdc00;
const ESCAPED_BYTES = /([\udc80-\udcff]+)/u;

/** In a string of one character a byte: a run of valid UTF-8 sequences, or else one stray byte. */
const SEQUENCES_OR_STRAY =
  /((?:[\xc2-\xdf][\x80-\xbf]|\xe0[\xa0-\xbf][\x80-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]{2}|\xed[\x80-\x9f][\x80-\xbf]|\xf0[\x90-\xbf][\x80-\xbf]{2}|[\xf1-\xf3][\x80-\xbf]{3}|\xf4[\x80-\x8f][\x80-\xbf]{2}){1,1000})|[\x80-\xff]/g;

const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** Whether a string of one character a byte is valid UTF-8. */
export function isUtf8(latin1: string): boolean {
  return [...latin1.matchAll(SEQUENCES_OR_STRAY)].every(([, valid]) => valid);
}

function escapeByte(character: string): string {
  return String.fromCharCode(ESCAPE_BASE + character.charCodeAt(0));
}

/** Like `toText`, but escapes every byte beyond ASCII. */
export function escapeAll(bytes: Uint8Array): string {
  return toLatin1(bytes).replace(/[\x80-\xff]/g, escapeByte);
}

/** Any bytes as text, such that `toBytes` gives them back. */
export function toText(bytes: Uint8Array): string {
  try {
    return decoder.decode(bytes);
  } catch {
    return toLatin1(bytes).replace(SEQUENCES_OR_STRAY, (stray, valid?: string) =>
      valid ? decoder.decode(fromLatin1(valid)) : escapeByte(stray),
    );
  }
}

export function toBytes(text: string): Bytes {
  if (!ESCAPED_BYTES.test(text)) return encoder.encode(text);
  const bytes = new Uint8Array(text.length * 3);
  let length = 0;
  for (const [index, part] of text.split(ESCAPED_BYTES).entries()) {
    if (index % 2 === 0) {
      length += encoder.encodeInto(part, bytes.subarray(length)).written;
    } else {
      // A typed array keeps the low byte, which is the escaped one.
      bytes.set(fromLatin1(part), length);
      length += part.length;
    }
  }
  return bytes.slice(0, length);
}
