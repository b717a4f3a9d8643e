import { messageOf } from '../base/errors';
import { decodeText } from '../fs/text';
import { collect, UnreadableSession } from './format';
import { bytesIn, INLINE, MAX_LINK_LENGTH, type SessionAddress } from './link';

/** @param page The page's own address, which a relative one starts from. */
export async function fetchSession(address: SessionAddress, page: string): Promise<Blob> {
  if (address.kind === 'link') return new Blob([bytesIn(address.data)]);

  const url = address.url && URL.canParse(address.url, page) ? new URL(address.url, page) : null;
  if (!url || !/^(https?|blob):$/.test(url.protocol)) {
    throw new Error('After #session= must come the web address of a session file.');
  }
  const fail = (cause: string): never => {
    throw new Error(
      url.protocol === 'blob:'
        ? 'A session file is kept only until the page reloads. Drop it on this page again.'
        : `The session could not be fetched from ${url.host}: ${cause}. Download the file and drop it on this page.`,
    );
  };
  const { ok, status, body } = await fetch(url, {
    credentials: 'omit',
    referrerPolicy: 'no-referrer',
  }).catch(() => fail('it is out of reach, or does not let other sites read the file (CORS)'));
  if (!ok || !body) return fail(`it answered ${status}`);
  const bytes = await collect(body).catch((error: unknown) => {
    if (error instanceof UnreadableSession) throw error;
    return fail(`the download broke off (${messageOf(error)})`);
  });

  // A link saved as text is a session file too: as a gist, or by a chat app that found it long.
  const text = bytes.length < MAX_LINK_LENGTH * 3 ? (decodeText(bytes)?.text ?? '') : '';
  const start = text.indexOf(INLINE);
  return new Blob([start < 0 ? bytes : bytesIn(text.slice(start + INLINE.length))]);
}
