import { flushSync } from 'react-dom';

/** How long a pane may take to load and still be given the focus. */
const TIMEOUT_MS = 5000;

/** Shows something and moves the focus into it, unless the user moves it first while that loads. */
export function focusAfter(show: () => void, selector: string): void {
  // A hidden element takes no focus, so it is drawn at once.
  flushSync(show);
  const from = document.activeElement;
  const deadline = performance.now() + TIMEOUT_MS;

  function attempt(): void {
    if (document.activeElement !== from || performance.now() > deadline) return;
    const target = document.querySelector<HTMLElement>(selector);
    target?.focus();
    if (document.activeElement !== target) requestAnimationFrame(attempt);
  }
  attempt();
}

/** For a dialog that has closed. That is told a moment late, by when another may have the focus. */
export function returnFocus(opener: Element | null): void {
  if (document.activeElement === document.body && opener instanceof HTMLElement) opener.focus();
}
