import { ArrowDown } from 'lucide-react';
import { lazy, useMemo, type ReactNode } from 'react';
import { transcriptOf } from '../../session/views/transcript';
import { Deferred } from '../controls/Deferred';
import { IconButton } from '../controls/IconButton';
import { useAgent, useBusy } from '../page/context';
import { Opening } from './Opening';
import { useFollow } from './use-follow';
import { useIsUnderWay } from './use-is-under-way';

const Entries = lazy(() => import('./Entries'));

export function Transcript(): ReactNode {
  const events = useAgent((agent) => agent.events);
  const turnRuns = useAgent((agent) => agent.busy);
  const waiting = useAgent((agent) => agent.approval !== null);
  const summarising = useAgent((agent) => agent.summarising);
  const busy = useBusy();
  const isUnderWay = useIsUnderWay();
  const entries = useMemo(() => transcriptOf(events, turnRuns), [events, turnRuns]);
  const lastMessage = entries.findLastIndex((entry) => entry.kind === 'message');
  const { scroller, following, follow, show } = useFollow(entries[lastMessage]?.id);

  return (
    <div className="transcript-frame">
      <div
        ref={scroller}
        role="log"
        aria-label="Transcript"
        aria-busy={busy}
        tabIndex={0}
        className="transcript"
        data-blurred={waiting}
      >
        <div className="entries">
          <Deferred fallback={null}>
            {isUnderWay && (
              <Entries {...{ entries, scroller, following, show }} recentFrom={lastMessage + 1} />
            )}
          </Deferred>
          {busy && !waiting && (
            <p className="working">{summarising ? 'Summarising the conversation…' : 'Working…'}</p>
          )}
        </div>
      </div>
      {entries.length === 0 && !busy && <Opening />}
      {!following && entries.length > 0 && (
        <IconButton icon={ArrowDown} label="Jump to the end" className="jump" onClick={follow} />
      )}
    </div>
  );
}
