import { memo, useMemo, type ReactNode } from 'react';
import type { PartialReply } from '../../protocol/protocol';
import type { TranscriptEntry } from '../../session/views/transcript';
import { ToolCard } from '../cards/ToolCard';
import { useAgent } from '../page/context';
import { Reply } from './Reply';
import { SettledEntry } from './SettledEntry';
import { useEntryWindow } from './use-entry-window';
import type { Follow } from './use-follow';
import { useSought } from './use-sought';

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
        <div ref={edge} className="marker">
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
