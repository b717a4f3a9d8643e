// Links and forms. A navigation by script cannot be seen from here, and the frame's guard takes it.
import { urlOf } from '../address';
import type { Destination } from '../messages';
import type { Link } from './link';

export function followNavigation(link: Link): void {
  function go(url: URL, form?: Destination['form']): void {
    const address = link.addressOf(url);
    if (address) link.navigate({ ...address, form });
    else console.warn(`The preview stays within the project, so it did not open ${url.href}`);
  }

  async function submit(form: HTMLFormElement, submitter: HTMLElement | null): Promise<void> {
    const url = new URL(settingOf('action', form, submitter), document.baseURI);
    const data = new FormData(form, submitter);
    const query = new URLSearchParams(
      [...data].map(([name, value]) => [name, typeof value === 'string' ? value : value.name]),
    );
    if (settingOf('method', form, submitter).toLowerCase() !== 'post') {
      go(Object.assign(url, { search: query.toString() }));
      return;
    }
    const isMultipart = settingOf('enctype', form, submitter) === 'multipart/form-data';
    const encoded = new Response(isMultipart ? data : query);
    const contentType = encoded.headers.get('content-type') ?? '';
    go(url, { contentType, body: new Uint8Array(await encoded.arrayBuffer()) });
  }

  unlessPrevented('click', (event) => {
    const anchor = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
    const url = anchor && !anchor.hasAttribute('download') && urlOf(anchor.href);
    if (!url || url.protocol === 'javascript:' || isInThisPage(url)) return;
    event.preventDefault();
    go(url);
  });
  unlessPrevented('submit', (event) => {
    const { target: form, submitter } = event;
    if (!(form instanceof HTMLFormElement) || settingOf('method', form, submitter) === 'dialog')
      return;
    event.preventDefault();
    void submit(form, submitter);
  });
  HTMLFormElement.prototype.submit = function () {
    void submit(this, null);
  };
}

/** Read from attributes, since a field named `action` hides the form's property. */
function settingOf(name: string, form: HTMLFormElement, submitter: HTMLElement | null): string {
  return submitter?.getAttribute(`form${name}`) ?? form.getAttribute(name) ?? '';
}

function isInThisPage({ href }: URL): boolean {
  return href.includes('#') && href.split('#')[0] === location.href.split('#')[0];
}

/** Acts as the browser's default does: after every listener of the page. */
function unlessPrevented<Type extends 'click' | 'submit'>(
  type: Type,
  act: (event: WindowEventMap[Type]) => void,
): void {
  const last = (event: WindowEventMap[Type]): void => {
    if (!event.defaultPrevented) act(event);
  };
  const moveToEnd = (): void => {
    removeEventListener(type, last);
    addEventListener(type, last);
  };
  addEventListener(type, moveToEnd, { capture: true });
}
