import { computeAccessibleName, getRole } from 'dom-accessibility-api';

const MAX_LABEL_LENGTH = 80;

/** Short names for elements, such as `e7`. Each lasts as long as its element does. */
export class References {
  private readonly names = new WeakMap<Element, string>();
  private readonly elements = new Map<string, WeakRef<Element>>();

  of(element: Element): string {
    const name = this.names.get(element) ?? `e${this.elements.size + 1}`;
    this.names.set(element, name);
    this.elements.set(name, new WeakRef(element));
    return name;
  }

  /** Takes a reference, or a CSS selector that matches one element. */
  find(written: string): Element {
    const reference = /^\[?(e\d+)\]?$/.exec(written)?.[1];
    if (reference) {
      const element = this.elements.get(reference)?.deref();
      if (element?.isConnected) return element;
      throw new Error(`${reference} is not in the page now. Read the page again.`);
    }
    if (!CSS.supports(`selector(${written})`))
      throw new Error(`${written} is neither a reference, such as e7, nor a CSS selector.`);
    const [first, ...others] = document.querySelectorAll(written);
    if (first && others.length === 0) return first;
    const count = first ? `${others.length + 1} elements match` : 'No element matches';
    throw new Error(`${count} ${written}. Read the page, and use a reference from it.`);
  }
}

export function nameOf(element: Element): string {
  return computeAccessibleName(element) || (element.getAttribute('placeholder') ?? '');
}

/** Such as `button "Save"`. */
export function labelOf(element: Element): string {
  const name = (nameOf(element) || element.textContent).replace(/\s+/g, ' ').trim();
  const short = name.length > MAX_LABEL_LENGTH ? `${name.slice(0, MAX_LABEL_LENGTH)}…` : name;
  return `${getRole(element) ?? element.localName} ${short && JSON.stringify(short)}`.trim();
}

/** A selector that matches this element alone, and starts no further up than it must. */
export function selectorOf(element: Element, below = ''): string {
  const { id, localName, classList, parentElement: parent } = element;
  const classes = [...classList].filter((name) => /^[a-z][\w-]*$/i.test(name)).slice(0, 2);
  let step = id ? `#${CSS.escape(id)}` : [CSS.escape(localName), ...classes].join('.');
  const siblings = [...(parent?.children ?? [])];
  if (siblings.filter((sibling) => sibling.matches(step)).length > 1)
    step += `:nth-child(${siblings.indexOf(element) + 1})`;
  const selector = step + below;
  const isUnique = document.querySelectorAll(selector).length === 1;
  return isUnique || !parent ? selector : selectorOf(parent, ` > ${selector}`);
}

export function isDisabled(element: Element): boolean {
  return element.matches(':disabled, [aria-disabled="true"]');
}
