// Follows the URLs that a running page gives to its elements. Its scripts read back what they set.
import { urlOf } from '../address';
import { URL_ATTRIBUTES, type Assets } from './assets';

const LOADERS = [...Object.keys(URL_ATTRIBUTES), 'style', '[style*="url("]'].join();

// eslint-disable-next-line @typescript-eslint/unbound-method -- Each is called on an element.
const { getAttribute, setAttribute, attachShadow } = Element.prototype;

export function followElements(assets: Assets): void {
  /** The values that are being loaded, which their elements have yet to get. */
  const pending = new WeakMap<Element, Map<string, string>>();

  function read(element: Element, name: string): string | null {
    const value = getAttribute.call(element, name);
    return pending.get(element)?.get(name) ?? assets.originals.get(value ?? '') ?? value;
  }

  function write(element: Element, name: string, value: string): void {
    pending.get(element)?.delete(name);
    if (assets.isLocal(element, name, value)) void load(element, name, value);
    else setAttribute.call(element, name, value);
  }

  async function load(element: Element, name: string, value: string): Promise<void> {
    const values = pending.get(element) ?? new Map<string, string>();
    pending.set(element, values.set(name, value));
    // The element's `rel` or `type` may be set next.
    await Promise.resolve();
    const loaded = await assets.attribute(element, name, value, document.baseURI);
    if (values.get(name) !== value) return;
    values.delete(name);
    if (element.localName === 'script') assets.modules.applyImportMap();
    element.removeAttribute('integrity');
    setAttribute.call(element, name, loaded);
  }

  /** The attributes that got past `write`, as by `innerHTML`, and that the browser cannot load. */
  function strays(element: Element): Attr[] {
    return [...element.attributes].filter(({ name, value }) =>
      assets.isLocal(element, name, value),
    );
  }

  async function mendCss(holder: Node | null): Promise<void> {
    const text = holder?.textContent;
    if (!text || !/url\(|@import/.test(text)) return;
    const loaded = await assets.css(text, document.baseURI);
    if (loaded !== text && holder.textContent === text) holder.textContent = loaded;
  }

  function mend(element: Element): void {
    for (const { name, value } of strays(element)) void load(element, name, value);
    void mendCss(element.localName === 'style' ? element : element.getAttributeNode('style'));
  }

  const observer = new MutationObserver((records) => {
    for (const { type, target, addedNodes } of records) {
      if (target instanceof HTMLStyleElement) mend(target);
      else if (type === 'attributes' && target instanceof Element) mend(target);
      for (const node of addedNodes)
        if (node instanceof Element) [node, ...node.querySelectorAll(LOADERS)].forEach(mend);
    }
  });
  const attributeFilter = ['style', 'href'];
  const observe = (root: Node): void =>
    observer.observe(root, { subtree: true, childList: true, attributeFilter });
  observe(document);

  const hideStrayFailure = (event: Event): void => {
    if (event.target instanceof Element && strays(event.target).length > 0)
      event.stopImmediatePropagation();
  };
  addEventListener('error', hideStrayFailure, { capture: true });

  Object.assign(Element.prototype, {
    getAttribute(this: Element, name: string) {
      return read(this, name);
    },
    setAttribute(this: Element, name: string, value: unknown) {
      write(this, name, String(value));
    },
    attachShadow(this: Element, init: ShadowRootInit) {
      const root = attachShadow.call(this, init);
      observe(root);
      return root;
    },
  });
  for (const [tag, names = []] of Object.entries(URL_ATTRIBUTES)) {
    const sample = document.createElement(tag);
    for (const name of names.filter((each) => each in sample)) {
      Object.defineProperty(Object.getPrototypeOf(sample), name, {
        configurable: true,
        get(this: Element) {
          const value = read(this, name) ?? '';
          return (name !== 'srcset' && value && urlOf(value, document.baseURI)?.href) || value;
        },
        set(this: Element, value: unknown) {
          write(this, name, String(value));
        },
      });
    }
  }
  // `new Audio(url)` sets its attribute unseen.
  window.Audio = new Proxy(Audio, {
    construct: (Native, [src]: [string?]) => Object.assign(new Native(), src && { src }),
  });
}
