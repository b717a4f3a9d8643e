// What the page asks of the service worker.
import { within } from '../base/waiting';
import { startServiceWorker } from './register';
import { cacheNameOf, IN_USE, RELEASE_META } from './release';

/** Set across the one reload that should bring isolation, so that there is never a second. */
const RELOADED = 'sandlark.reloaded';

/** The page stays blank meanwhile. */
const START_MS = 10_000;

/** The first screen has the network to itself for this long. */
const FIRST_SCREEN_MS = 3000;

export function thisRelease(): string {
  return document.querySelector<HTMLMetaElement>(`meta[name="${RELEASE_META}"]`)?.content ?? '';
}

/**
 * On a host that sends no isolation headers, loads the page again through the service worker, which
 * adds them. Says whether that is under way. Call it before anything is shown or started.
 */
export async function reloadForIsolation(): Promise<boolean> {
  const hasTried = sessionStorage.getItem(RELOADED) !== null;
  sessionStorage.removeItem(RELOADED);
  if (crossOriginIsolated || hasTried) return false;
  try {
    await within(START_MS, startServiceWorker(), 'The service worker did not start.');
  } catch {
    // The page goes on without, and says what is off.
    return false;
  }
  sessionStorage.setItem(RELOADED, '');
  location.reload();
  return true;
}

/**
 * Has the whole release copied into this browser, and kept there for as long as this tab is open.
 * The page then works offline, and no newer release on the host can take a file from under it.
 */
export async function keepOfflineCopy(delayMs = 0): Promise<void> {
  const release = thisRelease();
  void navigator.locks.request(IN_USE + release, { mode: 'shared' }, () => new Promise(() => null));
  await new Promise((resolve) => setTimeout(resolve, delayMs));
  await startServiceWorker();
  const { port1, port2 } = new MessageChannel();
  (await navigator.serviceWorker.ready).active?.postMessage(release, [port2]);
  const { data } = await new Promise<MessageEvent<string | null>>((resolve) => {
    port1.onmessage = resolve;
  });
  if (data !== null) throw new Error(data);
}

/** Keeps the copy, or deletes it. The page works without one, and Diagnostics says why there is none. */
export function tendOfflineCopy(isWanted: boolean): void {
  if (!isSecureContext) return;
  const scope = new URL('.', location.href).href;
  const work = isWanted ? keepOfflineCopy(FIRST_SCREEN_MS) : caches.delete(cacheNameOf(scope));
  work.catch(() => undefined);
}
