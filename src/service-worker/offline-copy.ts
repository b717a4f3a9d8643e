// One cache holds the page of the last release that was copied whole, its assets, and the assets of
// any release that a tab still runs.
import pLimit from 'p-limit';
import { cacheNameOf, IN_USE, listPathOf, ON_USE, releaseIn } from './release';

// The files whose names outlast a release, relative to the app's own address.
export const PAGE = '';
export const CONFIG = 'config.json';
export const ICONS = ['manifest.json', 'favicon.svg', 'icon-192.png', 'icon-512.png'];

/** Leaves connections free for what the page is loading meanwhile. */
const DOWNLOADS_AT_ONCE = 3;

/** A download that stalls for good would keep every later one waiting for the lock. */
const DOWNLOAD_MS = 240_000;

/** Answers a page that sent its release's id: with `null` once that is copied, or with why not. */
export async function answerCopyRequest(
  { data, ports: [port] }: ExtendableMessageEvent,
  scope: string,
): Promise<void> {
  if (typeof data !== 'string') return;
  const name = cacheNameOf(scope);
  try {
    await navigator.locks.request(name, async () =>
      new OfflineCopy(await caches.open(name), scope).update(data),
    );
    port?.postMessage(null);
  } catch (error) {
    port?.postMessage(error instanceof Error ? error.message : String(error));
  }
}

class OfflineCopy {
  constructor(
    private readonly cache: Cache,
    private readonly scope: string,
  ) {}

  /** Takes up where an earlier try stopped, and fetches nothing that another release brought. */
  async update(release: string): Promise<void> {
    const isCopied = (await this.copiedRelease()) === release;
    if (!isCopied) {
      // Asked for first: by the time that the assets are in, the host may have a newer one.
      const page = await this.download(PAGE);
      const html = await page.text();
      await this.copyAssets(release);
      if (releaseIn(html) !== release) throw new Error('The host has a newer version. Reload.');
      for (const path of ICONS) await this.put(path, await this.download(path));
      // Stored last, so that the page is never served without all that it needs.
      await this.put(PAGE, new Response(html, page));
    }
    await this.copyConfig();
    await this.sweep(release);
  }

  private async copyAssets(release: string): Promise<void> {
    const copy = async (path: string): Promise<void> => {
      if (!(await this.get(path))) await this.put(path, await this.download(path));
    };
    await copy(listPathOf(release));
    const limit = pLimit(DOWNLOADS_AT_ONCE);
    const assets = (await this.assetsOf(release)).filter((path) => !path.includes(ON_USE));
    await limit.map(assets, copy).finally(limit.clearQueue);
  }

  /** That the host has none is worth keeping too. An outage leaves the last answer in place. */
  private async copyConfig(): Promise<void> {
    const response = await this.ask(CONFIG).catch(() => null);
    if (response && response.status < 500) await this.put(CONFIG, response);
  }

  private async sweep(copied: string): Promise<void> {
    const { held = [] } = await navigator.locks.query();
    const inUse = held.flatMap(({ name }) =>
      name?.startsWith(IN_USE) ? [name.slice(IN_USE.length)] : [],
    );
    const needed = new Set<string>();
    for (const release of new Set([copied, ...inUse])) {
      for (const path of [listPathOf(release), ...(await this.assetsOf(release))]) {
        needed.add(new URL(path, this.scope).href);
      }
    }
    for (const { url } of await this.cache.keys()) {
      const isAsset = url.startsWith(`${this.scope}assets/`);
      if (isAsset && !needed.has(url)) await this.cache.delete(url, { ignoreVary: true });
    }
  }

  private async copiedRelease(): Promise<string | undefined> {
    const page = await this.get(PAGE);
    return page && releaseIn(await page.text());
  }

  private async assetsOf(release: string): Promise<string[]> {
    const list: unknown = await (await this.get(listPathOf(release)))?.json();
    return Array.isArray(list) ? list.map(String) : [];
  }

  private async download(path: string): Promise<Response> {
    const response = await this.ask(path);
    // Many hosts answer for a missing file with their index page.
    const isStandIn =
      path !== PAGE &&
      !path.endsWith('.html') &&
      response.headers.get('Content-Type')?.startsWith('text/html');
    if (response.ok && !isStandIn) return response;
    throw new Error(`The host did not serve ${path || 'the page'} (HTTP ${response.status}).`);
  }

  private ask(path: string): Promise<Response> {
    const signal = AbortSignal.timeout(DOWNLOAD_MS);
    return fetch(this.scope + path, { cache: 'no-cache', signal });
  }

  private get(path: string): Promise<Response | undefined> {
    return this.cache.match(this.scope + path, { ignoreVary: true });
  }

  private put(path: string, response: Response): Promise<void> {
    return this.cache.put(this.scope + path, response);
  }
}
