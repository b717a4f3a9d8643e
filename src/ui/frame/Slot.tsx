import { useCallback, type ReactNode } from 'react';
import type { Pane } from '../page/view';

export interface LayoutProps {
  readonly hasProject: boolean;
  /** The element that each pane is drawn in. A layout only says where it stands. */
  readonly hosts: Readonly<Record<Pane, HTMLElement>>;
}

/** Moving an element scrolls it to the top and takes its focus. These put each pane back as it was. */
const restorers = new WeakMap<HTMLElement, () => void>();

/** A pane's place in a layout. */
export function Slot({ host }: { readonly host: HTMLElement }): ReactNode {
  const hold = useCallback(
    (slot: HTMLDivElement) => {
      if (host.parentNode !== slot) slot.append(host);
      restorers.get(host)?.();
      return () => void restorers.set(host, restorerOf(host));
    },
    [host],
  );
  return <div ref={hold} className="pane-host" />;
}

function restorerOf(host: HTMLElement): () => void {
  const focused = host.querySelector<HTMLElement>(':focus');
  const scrolled = [...host.querySelectorAll('*')]
    .filter(({ scrollTop }) => scrollTop > 0)
    .map((element) => ({ element, top: element.scrollTop }));
  return () => {
    if (document.activeElement === document.body) focused?.focus({ preventScroll: true });
    for (const { element, top } of scrolled) element.scrollTop = top;
  };
}
