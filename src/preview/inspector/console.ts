import { MAX_TEXT_LENGTH } from '../limits';
import type { InspectorEvent } from '../messages';
import { formatLog, formatTable } from './format';

type Tell = (event: InspectorEvent) => void;
type Level = Extract<InspectorEvent, { type: 'console' }>['level'];

const LEVELS = {
  debug: 'log',
  log: 'log',
  info: 'log',
  table: 'log',
  warn: 'warn',
  error: 'error',
} as const;

/** Of each level. A page that logs in a loop must not keep the app busy. */
const MAX_A_SECOND = 100;

export function followConsole(tell: Tell): void {
  const counts = new Map<Level, number>();

  function report(level: Level, write: () => string): void {
    if (counts.size === 0) setTimeout(() => counts.clear(), 1000);
    const count = (counts.get(level) ?? 0) + 1;
    counts.set(level, count);
    if (count > MAX_A_SECOND) return;
    const text = count < MAX_A_SECOND ? write() : '[Too many messages: some were left out.]';
    tell({ type: 'console', level, text: text.slice(0, MAX_TEXT_LENGTH) });
  }

  for (const name of ['debug', 'log', 'info', 'table', 'warn', 'error'] as const) {
    const print = console[name].bind(console);
    const format = name === 'table' ? formatTable : formatLog;
    console[name] = (...values: unknown[]) => {
      report(LEVELS[name], () => format(values));
      Reflect.apply(print, console, values);
    };
  }
  addEventListener('error', ({ error, message, filename, lineno, colno }) => {
    const text = error === null ? message : formatLog([error]);
    // A syntax error has no stack.
    const place = /\n\s*at |@.*:\d+/.test(text) ? '' : `\n    at ${filename}:${lineno}:${colno}`;
    report('error', () => `Uncaught ${text}${filename ? place : ''}`);
  });
  addEventListener('unhandledrejection', ({ reason }) =>
    report('error', () => `Uncaught (in promise) ${formatLog([reason])}`),
  );
}

/** Vite tells a page of a build error by laying an overlay over its body. */
export function followBuildErrors(tell: Tell): void {
  let shown: ShadowRoot | null | undefined;
  const observer = new MutationObserver(() => {
    const overlay = document.querySelector('body > vite-error-overlay')?.shadowRoot;
    if (overlay === shown) return;
    shown = overlay;
    const parts = [...(overlay?.querySelectorAll('.message, .file, .frame') ?? [])];
    const text = parts.map((part) => part.textContent.trimEnd()).filter(Boolean);
    tell({ type: 'build-error', text: overlay ? text.join('\n') : null });
  });
  observer.observe(document, { subtree: true, childList: true });
}
