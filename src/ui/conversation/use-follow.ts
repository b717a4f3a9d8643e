import { useCallback, useEffect, useRef, useState, type RefObject } from 'react';

/** This close to the end still counts as being there. */
const SLACK_PX = 24;

const STEERING = ['wheel', 'touchmove', 'keydown'];

export interface Follow {
  /** For the scrolling element, whose one child holds the content. */
  readonly scroller: RefObject<HTMLDivElement | null>;
  readonly following: boolean;
  readonly follow: () => void;
  /** Scrolls to a part of the content, and stays there. */
  readonly show: (part: HTMLElement) => void;
}

/** Keeps the end in view as content grows, unless the user has scrolled up. A new `topic` resumes. */
export function useFollow(topic: unknown): Follow {
  const scroller = useRef<HTMLDivElement>(null);
  const [following, setFollowing] = useState(true);
  const attached = useRef(true);
  const attach = useCallback((isAttached: boolean) => {
    attached.current = isAttached;
    // At the end, the browser's own corrections would pass for the user's scrolling.
    scroller.current?.style.setProperty('overflow-anchor', isAttached ? 'none' : 'auto');
    setFollowing(isAttached);
  }, []);

  useEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild) return;
    attached.current = true;
    let steered = false;
    let [lastTop, lastHeight] = [element.scrollTop, element.scrollHeight];

    const onScroll = (): void => {
      const { scrollTop, scrollHeight } = element;
      // A diff that is finding its height also moves the view, and that is not the user's doing.
      const byUser = steered || scrollHeight === lastHeight;
      attach(isAtEnd(element) || (attached.current && !(scrollTop < lastTop && byUser)));
      steered = false;
      lastTop = scrollTop;
    };
    const observer = new ResizeObserver(() => {
      if (attached.current) element.scrollTop = element.scrollHeight;
      // Content that fits sends no scroll event.
      attach(attached.current);
      [lastTop, lastHeight] = [element.scrollTop, element.scrollHeight];
    });

    const listening = new AbortController();
    const options = { passive: true, signal: listening.signal };
    element.addEventListener('scroll', onScroll, options);
    for (const type of STEERING) element.addEventListener(type, () => (steered = true), options);
    observer.observe(element);
    observer.observe(element.firstElementChild);
    return () => {
      listening.abort();
      observer.disconnect();
    };
  }, [attach, topic]);

  const follow = (): void => scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  const show = useCallback(
    (part: HTMLElement) => {
      part.scrollIntoView({ block: 'start' });
      attach(scroller.current !== null && isAtEnd(scroller.current));
    },
    [attach],
  );
  return { scroller, following, follow, show };
}

function isAtEnd({ scrollTop, scrollHeight, clientHeight }: HTMLElement): boolean {
  return scrollHeight - scrollTop - clientHeight <= SLACK_PX;
}
