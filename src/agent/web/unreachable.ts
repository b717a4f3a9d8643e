import { isLocal, localNetworkPermission } from '../../base/local-network';
import { isUp } from './http';

/** A page is not told why a request got no answer. One that needs no CORS tells the causes apart. */
export async function whyUnreachable(url: string): Promise<string> {
  const { host, protocol } = new URL(url);
  // Outside a browser there is no page, and nothing is blocked.
  const page = typeof location === 'undefined' ? null : location.origin;
  if (page && (await isUp(new URL(url), {}))) {
    return `${host} is running, but the browser blocked its answer (CORS). It must allow the origin ${page} and the headers that are sent.`;
  }
  if ((await localNetworkPermission(url)) === 'denied') {
    return `The browser keeps this page from reaching ${host}. Allow local network access in this site's settings.`;
  }
  if (protocol === 'http:' && page?.startsWith('https:') && !isLocal(url)) {
    return `A page on https:// may not call ${host} over http://. Give it an https:// address.`;
  }
  return `${host} could not be reached. Check that it is running, and its URL in Settings.`;
}
