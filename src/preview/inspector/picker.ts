import type { PickedElement } from '../messages';
import { labelOf, selectorOf } from './elements';

/** Lies over the page, so that the page gets none of the pointer's events. */
const COVER = 'all: initial; position: fixed; inset: 0; z-index: 2147483647; cursor: crosshair';
const HIGHLIGHT =
  'all: initial; position: fixed; pointer-events: none; background: #3d63dd2e; outline: 2px solid #3d63dd';

/** Lets the user click an element, or take the focused one with Enter. Escape calls it off. */
export function pickElement(picking: AbortController): Promise<PickedElement | null> {
  const { signal } = picking;
  const cover = Object.assign(document.createElement('div'), { style: COVER, popover: 'manual' });
  const highlight = Object.assign(document.createElement('div'), { style: HIGHLIGHT });
  let target: Element | undefined;

  function aim(element: Element | undefined): void {
    target = element;
    const { x, y, width, height } = element?.getBoundingClientRect() ?? new DOMRect();
    const box = { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` };
    Object.assign(highlight.style, box);
  }

  function aimAtPointer({ clientX, clientY }: MouseEvent): void {
    aim(document.elementsFromPoint(clientX, clientY).find((element) => element !== cover));
  }

  return new Promise((resolve) => {
    function take(event: Event): void {
      event.preventDefault();
      event.stopImmediatePropagation();
      resolve(target ? { label: labelOf(target), selector: selectorOf(target) } : null);
      picking.abort();
    }
    function onKey(event: KeyboardEvent): void {
      if (event.key === 'Escape') picking.abort();
      else if (event.key === 'Enter') take(event);
    }
    signal.addEventListener('abort', () => {
      cover.remove();
      resolve(null);
    });
    const first = { signal, capture: true };
    addEventListener('pointermove', aimAtPointer, first);
    addEventListener('pointerdown', aimAtPointer, first);
    addEventListener('focusin', () => aim(document.activeElement ?? undefined), first);
    addEventListener('click', take, first);
    addEventListener('keydown', onKey, first);
    cover.append(highlight);
    document.documentElement.append(cover);
    cover.showPopover();
  });
}
