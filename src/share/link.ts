// A session in a URL's fragment, which a browser sends to no server.
import { urlDecoded } from '../base/parsing';
import { fromBase64, toBase64Url } from '../base/bytes';

export const SESSION_EXTENSION = '.sandlark';

/** Also as a browser renames a second download, and as the share sheet takes it. */
export function isSessionFile({ name }: { readonly name: string }): boolean {
  return /\.sandlark( ?\(\d+\))?(\.txt)?$/i.test(name);
}

/** The longest URL that Chromium opens. */
export const MAX_LINK_LENGTH = 2 * 1024 * 1024;

export const INLINE = '#share=';
export const HOSTED = '#session=';

export type SessionAddress =
  { readonly kind: 'link'; readonly data: string } | { readonly kind: 'url'; readonly url: string };

/** The session that a fragment names, if it names one. */
export function addressIn(hash: string): SessionAddress | null {
  if (hash.startsWith(INLINE)) return { kind: 'link', data: hash.slice(INLINE.length) };
  if (!hash.startsWith(HOSTED)) return null;
  const url = hash.slice(HOSTED.length);
  // An address that is not encoded as a whole may have escapes of its own, which must stay.
  return { kind: 'url', url: url.includes('/') ? url : urlDecoded(url) };
}

export function fragmentOf(bytes: Uint8Array): string {
  return INLINE + toBase64Url(bytes);
}

/** Passes over the breaks of a wrapped mail, and whatever follows the data, such as `).` or `…`. */
export function bytesIn(data: string): Uint8Array<ArrayBuffer> {
  const [letters = ''] = /^[\w-]*/.exec(urlDecoded(data).replace(/\s/g, '')) ?? [];
  // One letter left over is less than a byte.
  const whole = letters.length % 4 === 1 ? letters.slice(0, -1) : letters;
  return fromBase64(whole);
}
