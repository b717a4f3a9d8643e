import {
  memo,
  useCallback,
  useEffect,
  useMemo,
  useRef,
  useState,
  type ReactNode,
  type RefObject,
} from 'react';
import { flushSync } from 'react-dom';
import type { PartialReply } from '../../protocol/protocol';
import type { TranscriptEntry } from '../../session/views/transcript';
import { ToolCard } from '../cards/ToolCard';
import { useAgent, usePage, useView } from '../page/context';
import { Reply } from './Reply';
import { SettledEntry } from './SettledEntry';
import type { Follow } from './use-follow';

/** Several screens of entries: what stays in the page while the view is at the end. */
const KEPT = 100;
/** Few enough to draw at once without a stall. */
const PAGE = 10;
/** Earlier entries are drawn this long before the view reaches them. */
const AHEAD = '600px 0px 0px';

const SettledReply = memo(Reply);

interface Props extends Omit<Follow, 'follow'> {
  readonly entries: readonly TranscriptEntry[];
  /** The entries from here on belong to the newest turn. */
  readonly recentFrom: number;
}

/** The newest entries, then the reply that is streaming. Earlier ones come as the user scrolls up. */
export default function Entries({
  entries,
  recentFrom,
  scroller,
  following,
  show,
}: Props): ReactNode {
  const streaming = useAgent((agent) => agent.reply);
  const { start, edge, showEarlier } = useEntryWindow(entries, following);
  useSought(scroller, show);

  const settled = useMemo(
    () =>
      entries.slice(start).map((entry, offset) => {
        const index = start + offset;
        return entry.kind === 'reply' ? (
          <SettledReply key={replyKey(entries, index)} reply={entry.event} />
        ) : (
          <SettledEntry key={entry.id} entry={entry} recent={index >= recentFrom} />
        );
      }),
    [entries, recentFrom, start],
  );

  return (
    <>
      {start > 0 && (
        <div ref={edge} className="marker earlier">
          <button className="button quiet small" onClick={showEarlier}>
            Show earlier entries ({start.toLocaleString('en')})
          </button>
        </div>
      )}
      {streaming
        ? [...settled, <SettledReply key={replyKey(entries, entries.length)} reply={streaming} />]
        : settled}
      {streaming && <StreamingCalls calls={streaming.calls} />}
    </>
  );
}

/** By its place, so that a streamed reply is not parsed and drawn afresh when it enters the log. */
function replyKey(entries: readonly TranscriptEntry[], index: number): string {
  return `after-${entries[index - 1]?.id ?? ''}`;
}

function StreamingCalls({ calls }: Pick<PartialReply, 'calls'>): ReactNode {
  return calls
    .filter((call) => call.name)
    .map((call) => (
      <ToolCard
        key={call.id}
        age="streaming"
        entry={{ kind: 'call', id: call.id, call, decisions: [], result: null, live: true }}
      />
    ));
}

interface EntryWindow {
  /** The index of the first entry to draw. */
  readonly start: number;
  /** For an element before that entry. Scrolling near it shows more. */
  readonly edge: RefObject<HTMLDivElement | null>;
  readonly showEarlier: () => void;
}

/** Bounds what a long conversation puts in the page. Nothing goes while the user is scrolled up. */
function useEntryWindow(entries: readonly TranscriptEntry[], following: boolean): EntryWindow {
  const edge = useRef<HTMLDivElement>(null);
  const newest = Math.max(0, entries.length - KEPT);
  const [held, setHeld] = useState({ entries, start: newest });
  const sought = useView((view) => view.sought);
  const found = sought === null ? -1 : entries.findIndex(({ id }) => id.startsWith(sought));
  const isOther = held.entries[0]?.id !== entries[0]?.id;
  const movesOn = held.entries !== entries && (following || isOther);
  const start = Math.min(newest, movesOn ? newest : held.start, found < 0 ? newest : found);
  if (held.entries !== entries || held.start !== start) setHeld({ entries, start });

  const showEarlier = useCallback(() => {
    const first = edge.current?.nextElementSibling;
    if (!first) return;
    // It must stay where it is on the screen as others arrive above it.
    const { top } = first.getBoundingClientRect();
    flushSync(() => setHeld((last) => ({ ...last, start: Math.max(0, start - PAGE) })));
    scrollerOf(first)?.scrollBy(0, first.getBoundingClientRect().top - top);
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

/** Brings the message that a search has led to into view, and gives it the focus. */
function useSought(
  scroller: RefObject<HTMLElement | null>,
  show: (element: HTMLElement) => void,
): void {
  const { view } = usePage();
  const sought = useView((state) => state.sought);
  useEffect(() => {
    if (sought === null) return;
    view.update({ sought: null });
    const message = scroller.current?.querySelector(`[data-event^="${CSS.escape(sought)}"]`);
    if (!(message instanceof HTMLElement)) return;
    message.tabIndex = -1;
    message.addEventListener('blur', () => message.removeAttribute('tabindex'), { once: true });
    message.focus({ preventScroll: true });
    show(message);
  }, [scroller, show, sought, view]);
}
