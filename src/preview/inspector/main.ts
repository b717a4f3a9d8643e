// The one script that the app puts in a previewed page, on either runtime.
import { expose } from 'comlink';
import { pathOf } from '../address';
import type { InspectorEvent, PickedElement, Screenshot } from '../messages';
import { followBuildErrors, followConsole } from './console';
import { Dialogs } from './dialogs';
import { References } from './elements';
import { evaluate } from './evaluate';
import { Input } from './input';
import { pickElement } from './picker';
import { takeScreenshot } from './screenshot';
import { readTree } from './tree';

/** How long the document must not change to count as at rest, and how long that is waited for. */
const [QUIET_MS, PATIENCE_MS] = [120, 1000];

/** All that the app can ask of the page. An element is named by a reference or a CSS selector. */
export interface Inspector {
  ping(): void;
  settle(): Promise<void>;
  read(element?: string): string[];
  shows(text: string): boolean;
  click(element: string): void;
  hover(element: string): void;
  type(element: string, text: string): void;
  /** Throws if the field that was last typed in does not hold that text. */
  checkTyped(): void;
  evaluate(script: string, element?: string): Promise<string>;
  press(keys: string, element?: string): void;
  screenshot(element: string | undefined, isFullPage: boolean): Promise<Screenshot>;
  /** Resolves with what the user clicks, or with `null` if that is called off. */
  pick(): Promise<PickedElement | null>;
  stopPicking(): void;
}

function createInspector(): Inspector {
  const references = new References();
  const dialogs = new Dialogs();
  const input = new Input(() => dialogs.answerByDefault());
  const find = (element?: string): Element | undefined =>
    element ? references.find(element) : undefined;
  let picking = new AbortController();
  return {
    ping: () => undefined,
    settle,
    read: (element) => readTree(find(element) ?? document.documentElement, references),
    shows: (text) =>
      [document.documentElement.innerText, ...readTree(document.documentElement, references)].some(
        (shown) => plain(shown).includes(plain(text)),
      ),
    click: (element) => input.click(references.find(element)),
    type: (element, text) => input.type(references.find(element), text),
    checkTyped: () => input.checkTyped(),
    hover: (element) => input.hover(references.find(element)),
    evaluate(script, element) {
      dialogs.answerByDefault();
      return evaluate(script, find(element));
    },
    press: (keys, element) => input.press(keys, find(element)),
    screenshot: (element, isFullPage) => takeScreenshot(find(element), isFullPage),
    pick() {
      picking.abort();
      picking = new AbortController();
      return pickElement(picking);
    },
    stopPicking: () => picking.abort(),
  };
}

function plain(text: string): string {
  return text.replace(/\s+/g, ' ').trim().toLowerCase();
}

function settle(): Promise<void> {
  return new Promise((resolve) => {
    const done = (): void => {
      observer.disconnect();
      resolve();
    };
    let quiet = setTimeout(done, QUIET_MS);
    const observer = new MutationObserver(() => {
      clearTimeout(quiet);
      quiet = setTimeout(done, QUIET_MS);
    });
    observer.observe(document, { subtree: true, childList: true, characterData: true });
    setTimeout(done, PATIENCE_MS);
  });
}

function followAddress(tell: (event: InspectorEvent) => void): void {
  const report = (): void => tell({ type: 'address', path: pathOf(location) });
  for (const name of ['pushState', 'replaceState'] as const) {
    const change = history[name].bind(history);
    history[name] = (...args) => {
      change(...args);
      report();
    };
  }
  addEventListener('popstate', report);
  report();
}

// WebContainer also puts this in a page that has been opened in a tab of its own.
if (parent !== window) {
  const [calls, events] = [new MessageChannel(), new MessageChannel()];
  const tell = (event: InspectorEvent): void => events.port1.postMessage(event);
  expose(createInspector(), calls.port1);
  parent.postMessage('sandlark:inspector', '*', [calls.port2, events.port2]);
  followAddress(tell);
  followConsole(tell);
  followBuildErrors(tell);
  addEventListener('load', () => tell({ type: 'loaded' }));
}
