import { useCallback, useEffect, useLayoutEffect, useRef, useState, type RefObject } from 'react';
import type { TranscriptEntry } from '../../session/views/transcript';
import { useView } from '../page/context';

/** Several screens of entries: what stays in the page while the view is at the end. */
const KEPT = 100;
/** Few enough to draw at once without a stall. */
const PAGE = 20;
/** Earlier entries are drawn this long before the view reaches them. */
const AHEAD = '600px 0px 0px';

interface EntryWindow {
  /** The index of the first entry to draw. */
  readonly start: number;
  /** For an element before that entry. Scrolling near it shows more. */
  readonly edge: RefObject<HTMLDivElement | null>;
  readonly showEarlier: () => void;
}

/** Bounds what a long conversation puts in the page. Nothing goes while the user is scrolled up. */
export function useEntryWindow(
  entries: readonly TranscriptEntry[],
  following: boolean,
): EntryWindow {
  const edge = useRef<HTMLDivElement>(null);
  /** An entry that must stay where it is on the screen as others arrive above it. */
  const anchor = useRef<{ element: Element; top: number }>(null);
  const newest = Math.max(0, entries.length - KEPT);
  const [held, setHeld] = useState({ entries, start: newest });
  const sought = useView((view) => view.sought);
  const found = sought === null ? -1 : entries.findIndex(({ id }) => id.startsWith(sought));
  const isOther = held.entries[0]?.id !== entries[0]?.id;
  const movesOn = held.entries !== entries && (following || isOther);
  const start = Math.min(newest, movesOn ? newest : held.start, found < 0 ? newest : found);
  if (held.entries !== entries || held.start !== start) setHeld({ entries, start });

  const showEarlier = useCallback(() => {
    const element = edge.current?.nextElementSibling;
    anchor.current = element ? { element, top: offsetOf(element) } : null;
    setHeld((last) => ({ ...last, start: Math.max(0, start - PAGE) }));
  }, [start]);

  useLayoutEffect(() => {
    if (!anchor.current) return;
    const { element, top } = anchor.current;
    anchor.current = null;
    scrollerOf(element)?.scrollBy(0, offsetOf(element) - top);
  }, [start]);

  useEffect(() => {
    if (!edge.current || following) return;
    const observer = new IntersectionObserver(
      (sightings) => {
        if (sightings.at(-1)?.isIntersecting) showEarlier();
      },
      { root: scrollerOf(edge.current), rootMargin: AHEAD },
    );
    observer.observe(edge.current);
    return () => observer.disconnect();
  }, [following, showEarlier]);

  return { start, edge, showEarlier };
}

function scrollerOf(element: Element): Element | null {
  return element.closest('[role=log]');
}

/** How far down the content an element is, wherever that is scrolled to. */
function offsetOf(element: Element): number {
  return element.getBoundingClientRect().top + (scrollerOf(element)?.scrollTop ?? 0);
}
