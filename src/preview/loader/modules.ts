// The browser links and runs the modules itself. Each is fetched ahead into a blob, and an import
// map leads from its URL to that blob.
import { init, parse, type Import } from 'es-module-lexer';
import { urlOf } from '../address';
import { blobUrlOf } from './blobs';
import type { Http } from './http';
import { textOf } from './text';

/** The global that takes the place of `import()`. */
const IMPORT = '$previewImport';
const JAVASCRIPT = 'text/javascript';

interface Compiled {
  readonly code: string;
  readonly imports: readonly URL[];
}

interface Fetched {
  readonly blobUrl: string;
  readonly imports: readonly URL[];
}

export class Modules {
  /** The `imports` of the page's own import maps. */
  readonly aliases = new Map<string, string>();
  private readonly fetched = new Map<string, Promise<Fetched>>();
  private readonly paths = new Map<string, string>();
  private unmapped: [url: string, blobUrl: string][] = [];

  constructor(private readonly http: Http) {
    Reflect.set(window, IMPORT, this.import.bind(this));
    // A syntax error is reported under the blob's URL, which tells nobody anything.
    const nameFile = (event: ErrorEvent): void => {
      const value = this.paths.get(event.filename);
      if (value) Object.defineProperty(event, 'filename', { value });
    };
    addEventListener('error', nameFile, { capture: true });
  }

  /** Fetches a module with all that it imports, and gives the URL to run it from. */
  async loadModule(url: URL, seen = new Set([url.href])): Promise<string> {
    const fetching = this.fetched.get(url.href) ?? this.fetch(url);
    this.fetched.set(url.href, fetching);
    fetching.catch(() => this.fetched.delete(url.href));
    const { blobUrl, imports } = await fetching;
    await this.loadAll(imports, seen);
    return blobUrl;
  }

  async loadClassic(url: URL): Promise<string> {
    const { code } = await this.compile(await textOf(await this.http.load(url)), url.href);
    return this.blobOf(code, url);
  }

  /** Fetches what a script in the page imports, and gives the code to put in its place. */
  async loadInline(source: string, base: string): Promise<string> {
    const { code, imports } = await this.compile(source, base);
    await this.loadAll(imports, new Set());
    return code;
  }

  /** An import map of the modules fetched since the last. It must be in the page before they run. */
  takeImportMap(): HTMLScriptElement {
    const textContent = JSON.stringify({ imports: Object.fromEntries(this.unmapped.splice(0)) });
    return Object.assign(document.createElement('script'), { type: 'importmap', textContent });
  }

  /** For once the page has been written. */
  applyImportMap(): void {
    document.documentElement.appendChild(this.takeImportMap()).remove();
  }

  private async import(
    base: string,
    given: unknown,
    options?: ImportCallOptions,
  ): Promise<unknown> {
    const resolved = this.resolve(String(given), base);
    const url = resolved && this.http.localUrl(resolved);
    if (url) {
      await this.loadModule(url);
      this.applyImportMap();
    }
    return import(/* @vite-ignore */ resolved?.href ?? String(given), options);
  }

  private async loadAll(urls: readonly URL[], seen: Set<string>): Promise<void> {
    const unseen = urls.filter(({ href }) => !seen.has(href) && seen.add(href));
    await Promise.all(unseen.map((url) => this.loadModule(url, seen)));
  }

  private async fetch(url: URL): Promise<Fetched> {
    const response = await this.http.load(url);
    const type = response.headers.get('content-type') ?? 'of no type';
    let fetched: Fetched;
    if (/(java|ecma)script/.test(type)) {
      const { code, imports } = await this.compile(await textOf(response), response.url);
      fetched = { blobUrl: this.blobOf(code, url), imports };
    } else if (/json|css/.test(type)) {
      fetched = { blobUrl: URL.createObjectURL(await response.blob()), imports: [] };
    } else {
      throw new TypeError(`${url.pathname} is not served as a JavaScript module: it is ${type}.`);
    }
    this.unmapped.push([url.href, fetched.blobUrl]);
    return fetched;
  }

  /** Makes each specifier absolute, since nothing is relative to a blob. Lines stay where they are. */
  private async compile(source: string, base: string): Promise<Compiled> {
    await init();
    const imports: URL[] = [];
    let [code, copied, preamble] = ['', 0, ''];
    const replace = (start: number, end: number, text: string): void => {
      code += source.slice(copied, start) + text;
      copied = end;
    };
    for (const found of importsIn(source)) {
      if (found.type === 'import-meta') {
        preamble = `import.meta.url=${JSON.stringify(base)};import.meta.resolve=(to)=>new URL(to,import.meta.url).href;`;
      } else if (found.type === 'dynamic') {
        replace(found.importStart, found.dynamicStart + 1, `${IMPORT}(${JSON.stringify(base)},`);
      } else {
        const url = this.resolve(found.specifier, base);
        if (url) replace(found.start - 1, found.end + 1, JSON.stringify(url.href));
        if (url && this.http.localUrl(url)) imports.push(url);
      }
    }
    return { code: preamble + (code + source.slice(copied)).replace(/^#!/, '//'), imports };
  }

  /** `null` for a bare name that no import map knows, which the browser then reports. */
  private resolve(specifier: string, base: string): URL | null {
    if (/^\.{0,2}\//.test(specifier)) return urlOf(specifier, base);
    const [name = '', target = ''] =
      [...this.aliases]
        .filter(([key]) => (key.endsWith('/') ? specifier.startsWith(key) : specifier === key))
        .sort(([a], [b]) => b.length - a.length)[0] ?? [];
    return urlOf(target + specifier.slice(name.length));
  }

  private blobOf(code: string, url: URL): string {
    const blobUrl = blobUrlOf(`${code}\n//# sourceURL=${url.pathname}`, JAVASCRIPT);
    this.paths.set(blobUrl, url.pathname);
    return blobUrl;
  }
}

/** None in code that cannot be read. The browser will say what is wrong with it. */
function importsIn(source: string): readonly Import[] {
  try {
    return source.includes('import') || source.includes('export') ? parse(source)[0] : [];
  } catch {
    return [];
  }
}
