import { useMemo, type ReactNode } from 'react';
import { transcriptOf } from '../../session/views/transcript';
import Entries from '../conversation/Entries';
import { TodoList } from '../conversation/TodoList';
import { useFollow } from '../conversation/use-follow';
import { useAgent } from '../page/context';

/** @param midway Whether more is to come, so that an open turn was not cut off. */
export function ReplayTranscript({ midway }: { readonly midway: boolean }): ReactNode {
  const events = useAgent((agent) => agent.events);
  const entries = useMemo(() => transcriptOf(events, midway), [events, midway]);
  const { scroller, following, show } = useFollow(events.length);
  return (
    <>
      <div className="transcript-frame">
        <div ref={scroller} role="log" aria-label="Transcript" tabIndex={0} className="transcript">
          <div className="entries">
            <Entries {...{ entries, scroller, following, show }} recentFrom={Infinity} />
            {entries.length === 0 && <p className="marker">Nothing has been said yet</p>}
          </div>
        </div>
      </div>
      <div className="conversation-foot">
        <TodoList />
      </div>
    </>
  );
}
