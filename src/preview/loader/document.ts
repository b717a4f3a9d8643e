import { pathOf, urlOf } from '../address';
import type { Destination } from '../messages';
import type { Assets } from './assets';
import type { Http } from './http';
import type { Link } from './link';
import type { Modules } from './modules';
import { textOf } from './text';

interface Parts {
  readonly link: Link;
  readonly http: Http;
  readonly assets: Assets;
  readonly modules: Modules;
}

const UNMOVED =
  "This browser does not let a sandboxed page change its address, so `location` is not the page's own and a router may not work.";

/** Makes a path the document's address, and gives its URL. WebKit refuses in a sandboxed page. */
export function moveTo(path: string): string {
  const { href } = new URL(location.origin + path);
  try {
    history.replaceState(null, '', href);
  } catch {
    // `writePage` then gives the page a base in its place.
  }
  return href;
}

/**
 * Fetches a page with all that it names, then hands it to the browser's own parser, so that its
 * scripts and events run in their usual order.
 */
export async function writePage({ form, path }: Destination, parts: Parts): Promise<void> {
  const { link, http, modules } = parts;
  let { href } = new URL(location.origin + path);
  const response = await http.fetch(href, {
    method: form ? 'POST' : 'GET',
    headers: { accept: 'text/html,*/*;q=0.8', ...(form && { 'content-type': form.contentType }) },
    body: form?.body,
  });
  if (response.redirected) {
    const url = new URL(response.url);
    const address = link.addressOf(url);
    if (address && address.port !== link.port) {
      link.navigate(address);
      return;
    }
    href = moveTo(pathOf(url));
  }

  const page = await parse(response);
  const declaredBase = page.querySelector('base[href]')?.getAttribute('href') ?? '';
  const base = urlOf(declaredBase, href)?.href ?? href;
  await loadResources(page, base, parts);
  if (location.href !== href) {
    console.warn(UNMOVED);
    page.head.prepend(Object.assign(page.createElement('base'), { href: base }));
  }
  page.head.prepend(modules.takeImportMap());
  const doctype = page.doctype ? new XMLSerializer().serializeToString(page.doctype) : '';
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- Nothing else runs a page's scripts.
  document.write(doctype + page.documentElement.outerHTML);
}

async function parse(response: Response): Promise<Document> {
  const type = response.headers.get('content-type');
  const parser = new DOMParser();
  if (type?.startsWith('image/')) {
    const src = URL.createObjectURL(await response.blob());
    return parser.parseFromString(`<img src="${src}">`, 'text/html');
  }
  const text = await textOf(response);
  if (type ? type.includes('html') : /^\s*</.test(text))
    return parser.parseFromString(text, 'text/html');
  const page = parser.parseFromString('<pre style="white-space: pre-wrap">', 'text/html');
  page.querySelector('pre')?.append(text);
  return page;
}

async function loadResources(
  page: Document,
  base: string,
  { assets, modules }: Parts,
): Promise<void> {
  // The page's own policy would refuse the blobs.
  for (const policy of page.querySelectorAll('meta[http-equiv="content-security-policy" i]'))
    policy.remove();
  for (const { textContent } of page.querySelectorAll('script[type="importmap"]')) {
    const { imports = {} } = JSON.parse(textContent) as { imports?: Record<string, string> };
    for (const [name, target] of Object.entries(imports))
      modules.aliases.set(name, new URL(target, base).href);
  }

  async function loadAttribute(element: Element, attribute: Attr): Promise<void> {
    const { name, value } = attribute;
    if (name === 'style') attribute.value = await assets.css(value, base);
    if (!assets.isLocal(element, name, value, base)) return;
    attribute.value = await assets.attribute(element, name, value, base);
    element.removeAttribute('integrity');
  }

  async function loadText(element: Element): Promise<void> {
    if (element.matches('style')) element.textContent = await assets.css(element.textContent, base);
    if (!element.matches('script:is([type="module"], [type*="javascript"], :not([type]))')) return;
    element.textContent = await modules
      .loadInline(element.textContent, base)
      .catch((error: unknown) => {
        console.error(String(error));
        return '';
      });
  }

  await Promise.all(
    [...page.querySelectorAll('*')].flatMap((element) => [
      loadText(element),
      ...[...element.attributes].map((attribute) => loadAttribute(element, attribute)),
    ]),
  );
}
