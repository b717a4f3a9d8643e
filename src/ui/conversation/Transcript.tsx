import { ArrowDown, Compass, MessageSquare } from 'lucide-react';
import { lazy, useMemo, useState, type ReactNode } from 'react';
import { transcriptReader } from '../../session/views/transcript';
import { Deferred } from '../controls/Deferred';
import { Empty } from '../controls/Empty';
import { IconButton } from '../controls/IconButton';
import { useAgent, useBusy, usePage } from '../page/context';
import { useIsUnderWay } from './turn-state';
import { useFollow } from './use-follow';

const TOUR_MESSAGE = 'A test is failing. Find out why and fix it.';
const TOUR_FILE = 'src/split.js';

const Entries = lazy(() => import('./Entries'));

export function Transcript(): ReactNode {
  const events = useAgent((agent) => agent.events);
  const turnRuns = useAgent((agent) => agent.busy);
  const waiting = useAgent((agent) => agent.approval !== null);
  const asking = useAgent((agent) => agent.asking);
  const summarising = useAgent((agent) => agent.summarising);
  const busy = useBusy();
  const isUnderWay = useIsUnderWay();
  const [read] = useState(transcriptReader);
  const entries = useMemo(() => read(events, turnRuns), [read, events, turnRuns]);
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
          {busy && !waiting && !asking && (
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

/** What a conversation shows before its first message. */
function Opening(): ReactNode {
  const { actions, documents } = usePage();
  const project = useAgent((agent) => agent.project);

  if (project?.isTour) {
    const start = (): void => {
      // So that the fix, and then its undoing, are seen to land.
      documents.open(TOUR_FILE);
      actions.ask(TOUR_MESSAGE);
    };
    const suggestion = (
      <button className="button primary" onClick={start}>
        {TOUR_MESSAGE}
      </button>
    );
    return (
      <Empty icon={Compass} title="Welcome to the tour" action={suggestion}>
        This small project has a bug. In two minutes you will see it fixed, undo the fix and share
        it. Start with this message:
      </Empty>
    );
  }
  return (
    <Empty icon={MessageSquare} title={project ? 'What should change?' : 'Ask anything'}>
      {project
        ? 'Describe a bug or a feature. The agent reads, edits and runs tests, and any turn can be undone.'
        : 'Without a project the model can talk, but it has no files to work on.'}
    </Empty>
  );
}
