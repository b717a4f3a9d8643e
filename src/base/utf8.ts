// UTF-8 that loses nothing. A stray byte, which is part of no character, becomes a lone surrogate from
// U+DC80 to U+DCFF, which no real text holds, and back. Python's `surrogateescape` does the same.
import { fromLatin1, toLatin1 } from './bytes';
import type { Bytes } from './hash';

const STRAY_BASE = 0xdc00;
const STRAYS = /([\udc80-\udcff]+)/u;

/** What the platform's decoder gives for stray bytes. */
export const REPLACEMENT = '\ufffd';

const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

/** Any bytes as text, such that `toBytes` gives them back. */
export function toText(bytes: Uint8Array): string {
  const lossy = decoder.decode(bytes);
  if (!lossy.includes(REPLACEMENT)) return lossy;
  const raw = toLatin1(bytes);
  const respelled = spelled(lossy);
  if (respelled === raw) return lossy;

  // Whatever lies between the parts that were decoded is stray.
  const spellings = respelled.split(spelled(REPLACEMENT));
  let end = 0;
  const parts = lossy.split(REPLACEMENT).map((part, index) => {
    const spelling = spellings[index] ?? '';
    const strays = raw.slice(end, (end = raw.indexOf(spelling, end)));
    end += spelling.length;
    return escaped(strays) + part;
  });
  return parts.join('') + escaped(raw.slice(end));
}

export function toBytes(text: string): Bytes {
  if (!STRAYS.test(text)) return encoder.encode(text);
  const bytes = new Uint8Array(text.length * 3);
  let length = 0;
  for (const [index, part] of text.split(STRAYS).entries()) {
    if (index % 2 === 0) {
      length += encoder.encodeInto(part, bytes.subarray(length)).written;
    } else {
      // A typed array keeps the low byte, which is the stray one.
      bytes.set(fromLatin1(part), length);
      length += part.length;
    }
  }
  return bytes.slice(0, length);
}

/** The text's UTF-8, as one character a byte. */
function spelled(text: string): string {
  return toLatin1(encoder.encode(text));
}

/** Bytes that the decoder gave as `REPLACEMENT`. That character's own bytes are not stray. */
function escaped(raw: string): string {
  return raw.replace(/\xef\xbf\xbd|./gs, (bytes) =>
    bytes.length > 1 ? REPLACEMENT : String.fromCharCode(STRAY_BASE + bytes.charCodeAt(0)),
  );
}
