// Serves the app's own files: with the isolation headers, and from the offline copy where that helps.
// Nothing here depends on the release, so a new service worker serves an old tab as well as its own.
import type { Route } from './route';
import { isolated } from './isolation';
import { CONFIG, ICONS, PAGE } from './offline-copy';
import { cacheNameOf, ON_USE } from './release';

/** How long a host may keep the page waiting when there is a copy to fall back on. */
const HOST_TIMEOUT_MS = 4000;

export const appFiles: Route = (request, scope) => {
  const { origin, pathname } = new URL(request.url);
  const address = origin + pathname;
  if (!address.startsWith(scope) || !['GET', 'HEAD'].includes(request.method)) return null;
  const path = address.slice(scope.length).replace(/^index\.html$/, PAGE);
  const isAsset = path.startsWith('assets/');
  // The folder may also hold other sites, or a proxy to a model.
  if (!isAsset && ![PAGE, CONFIG, ...ICONS].includes(path)) return null;

  const copy = caches.match(scope + path, { cacheName: cacheNameOf(scope), ignoreVary: true });
  const answer = isAsset ? copyFirst : hostFirst;
  // Storage that is broken must not take the page down with it.
  return copy
    .catch(() => undefined)
    .then(async (kept) => {
      const response = await answer(request, kept);
      if (!kept && path.includes(ON_USE)) keep(scope, path, request, response);
      return response;
    })
    .then(isolated);
};

function keep(scope: string, path: string, { method }: Request, response: Response): void {
  // Many hosts answer for a missing file with their index page.
  const isPage = response.headers.get('Content-Type')?.startsWith('text/html');
  if (method !== 'GET' || response.status !== 200 || isPage) return;
  const copy = response.clone();
  caches
    .open(cacheNameOf(scope))
    .then((cache) => cache.put(scope + path, copy))
    .catch(() => undefined);
}

/** An asset never changes under its name, and the host may have dropped it for a newer one. */
async function copyFirst(request: Request, copy: Response | undefined): Promise<Response> {
  // By its address alone, a redirect is followed here. Firefox reports one passed on to a frame as an error.
  return copy ?? fetch(request.mode === 'navigate' ? request.url : request);
}

/** So that each load gets the newest release and the host's newest rules. */
async function hostFirst(request: Request, copy: Response | undefined): Promise<Response> {
  const fresh = fetch(request, { cache: 'no-cache' });
  if (!copy) return fresh;
  return Promise.race([
    fresh.then((response) => (response.status < 500 ? response : copy)).catch(() => copy),
    new Promise<Response>((resolve) => setTimeout(resolve, HOST_TIMEOUT_MS, copy)),
  ]);
}
