import { blobUrlOf, deadUrl } from './blobs';
import { replaceUrls } from './css';
import type { Http } from './http';
import type { Modules } from './modules';
import { textOf } from './text';

/** The attributes through which an element loads something, by the element's name. */
export const URL_ATTRIBUTES: Readonly<Partial<Record<string, readonly string[]>>> = {
  audio: ['src'],
  image: ['href', 'xlink:href'],
  img: ['src', 'srcset'],
  link: ['href'],
  script: ['src'],
  source: ['src', 'srcset'],
  track: ['src'],
  use: ['href', 'xlink:href'],
  video: ['src', 'poster'],
};

/** One image of a `srcset`: its URL, which may hold a comma, and what is said of it. */
const CANDIDATE = /([^\s,]\S*[^\s,]|[^\s,])(\s[^,]*)?/g;

/** Fetches the images, styles and scripts that a page names, and gives blob URLs to use instead. */
export class Assets {
  /** What each attribute's value was before it was replaced. */
  readonly originals = new Map<string, string>();
  private readonly files = new Map<string, Promise<string>>();

  constructor(
    private readonly http: Http,
    readonly modules: Modules,
  ) {}

  /** Whether an attribute would have the element load something from the sandbox. */
  isLocal({ localName }: Element, name: string, value: string, base?: string): boolean {
    if (!URL_ATTRIBUTES[localName]?.includes(name)) return false;
    const urls = name === 'srcset' ? [...value.matchAll(CANDIDATE)].map(([, url]) => url) : [value];
    return urls.some((url) => url && !url.startsWith('#') && this.http.localUrl(url, base));
  }

  async attribute(element: Element, name: string, value: string, base: string): Promise<string> {
    const loaded = await (name === 'srcset'
      ? this.sourceSet(value, base)
      : this.resource(element, new URL(value, base)));
    this.originals.set(loaded, value);
    return loaded;
  }

  /** @param importers The style sheets on the way here, which an import must not lead back to. */
  css(text: string, base: string, importers: readonly string[] = []): Promise<string> {
    return replaceUrls(text, async (written, isImport) => {
      const url = this.http.localUrl(written, base);
      if (!url) return null;
      return isImport ? this.styleSheet(url, importers).catch(deadUrl) : this.file(url);
    });
  }

  private async resource(element: Element, url: URL): Promise<string> {
    if (element instanceof HTMLScriptElement) {
      const loading =
        element.type === 'module' ? this.modules.loadModule(url) : this.modules.loadClassic(url);
      return loading.catch((error: unknown) => {
        console.error(String(error));
        return deadUrl();
      });
    }
    if (!(element instanceof HTMLLinkElement)) return this.file(url);
    // An icon or a hint to preload is of no use here.
    if (!element.relList.contains('stylesheet')) return blobUrlOf('', 'text/javascript');
    return this.styleSheet(url, []).catch(deadUrl);
  }

  private async sourceSet(value: string, base: string): Promise<string> {
    const candidates = [...value.matchAll(CANDIDATE)].map(async ([, written = '', rest = '']) => {
      const url = this.http.localUrl(written, base);
      return (url ? await this.file(url) : written) + rest;
    });
    return (await Promise.all(candidates)).join(', ');
  }

  private async styleSheet(url: URL, importers: readonly string[]): Promise<string> {
    if (importers.includes(url.href)) return deadUrl();
    const response = await this.http.load(url, 'text/css,*/*;q=0.1');
    const text = await this.css(await textOf(response), response.url, [...importers, url.href]);
    return blobUrlOf(text, 'text/css');
  }

  private async file(url: URL): Promise<string> {
    const whole = new URL(url.pathname + url.search, url.origin);
    const loading =
      this.files.get(whole.href) ??
      this.http
        .load(whole)
        .then(async (response) => URL.createObjectURL(await response.blob()))
        .catch(deadUrl);
    this.files.set(whole.href, loading);
    return (await loading) + url.hash;
  }
}
