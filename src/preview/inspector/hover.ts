// No event that a script sends makes `:hover` match. So the page's rules are widened to a mark of ours.
const MARK = 'data-sandlark-hover';
/** Of the same specificity. */
const WIDENED = `:is(:hover, [${MARK}])`;
/** Not the `\:hover` in a class's name. */
const HOVER = /(?<!\\):hover\b/g;

export class Hover {
  /** The element under the pointer, then those around it. */
  private path: readonly Element[] = [];

  constructor() {
    // The user's own pointer takes over.
    addEventListener('pointermove', ({ isTrusted }) => {
      if (isTrusted) this.mark([]);
    });
  }

  /** Sends what a pointer would, on its way from the last element to this one. */
  moveTo(target: Element, init: PointerEventInit): void {
    const [from, to] = [this.path, pathOf(target)];
    function send(element: Element, type: string, relatedTarget?: Element): void {
      const bubbles = !/enter|leave/.test(type);
      for (const device of ['pointer', 'mouse']) {
        element.dispatchEvent(new PointerEvent(device + type, { ...init, bubbles, relatedTarget }));
      }
    }
    this.mark(to);
    const [last] = from;
    if (last !== target) {
      if (last) send(last, 'out', target);
      for (const left of from) if (!to.includes(left)) send(left, 'leave', target);
      send(target, 'over', last);
      for (const entered of to.toReversed())
        if (!from.includes(entered)) send(entered, 'enter', last);
    }
    send(target, 'move');
  }

  /** From now on the page's styles for `:hover` follow the mark. */
  applyStyles(): void {
    for (const root of new Set(this.path.map((element) => element.getRootNode()))) {
      if (!(root instanceof Document || root instanceof ShadowRoot)) continue;
      for (const sheet of [...root.styleSheets, ...root.adoptedStyleSheets]) widenSheet(sheet);
    }
  }

  private mark(path: readonly Element[]): void {
    for (const element of this.path) element.removeAttribute(MARK);
    for (const element of path) element.setAttribute(MARK, '');
    this.path = path;
  }
}

function pathOf(element: Element): Element[] {
  const { parentNode } = element;
  const parent = parentNode instanceof ShadowRoot ? parentNode.host : element.parentElement;
  return [element, ...(parent ? pathOf(parent) : [])];
}

function widenSheet(sheet: CSSStyleSheet): void {
  try {
    widen(sheet.cssRules);
  } catch {
    // The rules of another origin's sheet cannot be read.
  }
}

function widen(rules: CSSRuleList): void {
  for (const rule of rules) {
    if (rule instanceof CSSImportRule && rule.styleSheet) widenSheet(rule.styleSheet);
    if (rule instanceof CSSStyleRule && !rule.selectorText.includes(MARK)) {
      const widened = rule.selectorText.replace(HOVER, WIDENED);
      if (widened !== rule.selectorText) rule.selectorText = widened;
    }
    if (rule instanceof CSSStyleRule || rule instanceof CSSGroupingRule) widen(rule.cssRules);
  }
}
