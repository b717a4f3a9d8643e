// A page is not told why a request got no answer. A few smaller requests tell the causes apart.
import { isLocal, isLoopback, localNetworkPermission } from '../../base/local-network';
import { PRESETS } from '../../settings/providers';
import { fetchFrom, Refusal, type Endpoint } from './endpoint';
import { ModelError, refusalFailure, TransientError } from './failures';

const PROBE_MS = 3000;

export function lostConnection({ host }: Endpoint): TransientError {
  const cause = `The connection to ${host} was lost`;
  return new TransientError(cause, `${cause}. Check your network and the server, then send again.`);
}

export async function connectionFailure(endpoint: Endpoint, stop: AbortSignal): Promise<Error> {
  const { baseUrl, host } = endpoint;
  const signal = AbortSignal.any([stop, AbortSignal.timeout(PROBE_MS)]);
  const [listing, anything] = await Promise.allSettled([
    fetchFrom(endpoint, `${baseUrl}/models`, { signal }),
    fetch(baseUrl, { mode: 'no-cors', credentials: 'omit', signal }),
  ]);
  if (listing.status === 'fulfilled') return lostConnection(endpoint);
  if (listing.reason instanceof Refusal) {
    // Some hosts leave CORS headers off the refusal of a key on one path, and not on another.
    const isKey = listing.reason.status === 401;
    return isKey ? refusalFailure(listing.reason, endpoint) : lostConnection(endpoint);
  }
  if (anything.status === 'fulfilled') return unreadableAnswer(endpoint);

  const permission = await localNetworkPermission(baseUrl);
  if (permission === 'denied') {
    const message = `The browser keeps this page from reaching ${host}. In this site's settings, left of the address bar, allow local network access (“Apps on device” for this machine), then try again.`;
    return new ModelError('local-network', message);
  }
  if (baseUrl.startsWith('http:') && pageOrigin().startsWith('https:') && !isLocal(baseUrl)) {
    const message = `A page on https:// may not call ${host} over http://. Give the server an https:// address, or run Sandlark on localhost.`;
    return new ModelError('unreachable', message);
  }
  const mayBeUnasked = permission === 'prompt' && !isLoopback(pageOrigin());
  const otherwise = mayBeUnasked
    ? 'press Test connection there, and allow local network access when the browser asks'
    : "it may not allow this page's origin (CORS)";
  const message = `Could not reach ${host}. Check that the server is running, and the base URL in Settings. If both are right, ${otherwise}.`;
  return new ModelError('unreachable', message);
}

function unreadableAnswer({ host, baseUrl, provider, apiKey }: Endpoint): ModelError {
  const preset = PRESETS[provider];
  // These services let any page call them, and nobody could change their CORS rules anyway.
  if (preset.keysUrl && preset.baseUrl === baseUrl) {
    const message = `${host} sent an error that the browser may not read (CORS), as some services do for a wrong key. Check the key in Settings, and your credit.`;
    return new ModelError('key', message);
  }
  const origin = pageOrigin();
  const how = preset.allowOrigin?.(origin);
  const remedy = `Allow the origin ${origin} on that server${how ? `: ${how}` : ''}.`;
  const doubt = apiKey ? ' Some hosted services also answer a wrong key this way.' : '';
  const message = `${host} is running, but the browser blocked its answer (CORS). ${remedy}${doubt}`;
  return new ModelError('cors', message);
}

/** Outside a browser there is no page, and nothing is blocked. */
function pageOrigin(): string {
  return typeof location === 'undefined' ? 'http://localhost' : location.origin;
}
