import type { Bytes } from './hash';

/** Well under the number of arguments that a call may take. */
const CHUNK_UNITS = 8192;

export function concatBytes(chunks: readonly Uint8Array[]): Bytes {
  const bytes = new Uint8Array(chunks.reduce((length, chunk) => length + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, offset);
    offset += chunk.length;
  }
  return bytes;
}

/** Unlike a `TextDecoder`, it keeps a lone surrogate. */
export function fromCodeUnits(units: Uint8Array | Uint16Array): string {
  let text = '';
  for (let start = 0; start < units.length; start += CHUNK_UNITS) {
    const chunk = units.subarray(start, start + CHUNK_UNITS);
    text += String(Reflect.apply(String.fromCharCode, null, chunk));
  }
  return text;
}

/** One character for each byte. A `TextDecoder` takes this name for Windows-1252. */
export function toLatin1(bytes: Uint8Array): string {
  return fromCodeUnits(bytes);
}

export function fromLatin1(text: string): Bytes {
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

export function toBase64(bytes: Uint8Array): string {
  return btoa(toLatin1(bytes));
}

export function toBase64Url(bytes: Uint8Array): string {
  return toBase64(bytes).replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

/** Takes either alphabet, with or without padding. Throws if it is neither. */
export function fromBase64(text: string): Bytes {
  return fromLatin1(atob(text.replaceAll('-', '+').replaceAll('_', '/')));
}
