import { ChevronLeft, ChevronRight, FileDiff, Pause, Play } from 'lucide-react';
import {
  useDeferredValue,
  useEffect,
  useLayoutEffect,
  useMemo,
  useState,
  type ReactNode,
} from 'react';
import { diffTrees } from '../../fs/change-set';
import { transcriptOf } from '../../session/views/transcript';
import { stopsOf } from '../../share/outline';
import { treeAfter, type SharedSession } from '../../share/timeline';
import { Empty } from '../controls/Empty';
import { IconButton } from '../controls/IconButton';
import { Tabs } from '../controls/Tabs';
import { TodoList } from '../conversation/TodoList';
import { useFollow } from '../conversation/use-follow';
import { useAgent, usePage } from '../page/context';
import { useMedia } from '../page/use-media';
import { ReplayFiles } from './ReplayFiles';
import { TellingChanges } from './TellingChanges';
import Entries from '../conversation/Entries';

/** Long enough to take in one card. */
const STEP_MS = 900;

export const REPLAY_ID = 'replay';

const PANES = { conversation: 'Conversation', changes: 'Changes so far', files: 'Files' };
type Pane = keyof typeof PANES;

/** The conversation and the files as they stood at one point, which the scrubber moves. */
export function Replay({ session }: { readonly session: SharedSession }): ReactNode {
  const { agent, documents } = usePage();
  const stops = useMemo(() => stopsOf(session), [session]);
  const [position, setPosition] = useState(stops.length - 1);
  // The thumb follows the hand at once, however long the panes take.
  const count = stops[useDeferredValue(position)] ?? 0;

  useLayoutEffect(() => {
    const events = session.steps.slice(0, count).map(({ event }) => event);
    agent.update({ events, tree: treeAfter(session, count) });
  }, [agent, session, count]);

  const isNarrow = useMedia('(max-width: 799px)');
  const offered: Pane[] = isNarrow ? ['conversation', 'changes', 'files'] : ['changes', 'files'];
  const [chosen, setChosen] = useState<Pane>('conversation');
  const pane = offered.includes(chosen) ? chosen : 'changes';
  // A path in the transcript opens its file.
  useLayoutEffect(() => documents.subscribe(() => setChosen('files')), [documents]);

  const transcript = <ReplayTranscript midway={count < session.steps.length} />;
  return (
    <section id={REPLAY_ID} aria-label="Replay" className="replay">
      <Scrubber position={position} last={stops.length - 1} onMove={setPosition} />
      <div className="replay-panes">
        {!isNarrow && <div className="pane">{transcript}</div>}
        <div className="pane">
          <Tabs
            label="Replay views"
            tabs={offered.map((id) => ({
              id,
              label: PANES[id],
              selected: id === pane,
              onSelect: () => setChosen(id),
            }))}
          />
          {pane === 'conversation' && transcript}
          {pane === 'changes' && <ChangesSoFar session={session} />}
          {pane === 'files' && <ReplayFiles />}
        </div>
      </div>
    </section>
  );
}

function ChangesSoFar({ session }: { readonly session: SharedSession }): ReactNode {
  const tree = useAgent((agent) => agent.tree);
  const start = useMemo(() => treeAfter(session, 0), [session]);
  const changes = useMemo(() => diffTrees(start, tree), [start, tree]);
  return (
    <div role="group" aria-label="Changes so far" tabIndex={0} className="replay-changes">
      <TellingChanges session={session} changes={changes} />
      {changes.length === 0 && (
        <Empty icon={FileDiff} title="No changes yet">
          At this point the files are as they were at the start.
        </Empty>
      )}
    </div>
  );
}

/** @param midway Whether more is to come, so that an open turn was not cut off. */
function ReplayTranscript({ midway }: { readonly midway: boolean }): ReactNode {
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

interface ScrubberProps {
  readonly position: number;
  readonly last: number;
  readonly onMove: (position: number) => void;
}

function Scrubber({ position, last, onMove }: ScrubberProps): ReactNode {
  const [wantsToPlay, setWantsToPlay] = useState(false);
  const playing = wantsToPlay && position < last;

  useEffect(() => {
    if (!playing) return;
    const timer = setTimeout(() => onMove(position + 1), STEP_MS);
    return () => clearTimeout(timer);
  }, [playing, position, onMove]);

  function moveTo(to: number): void {
    setWantsToPlay(false);
    onMove(Math.min(Math.max(0, to), last));
  }

  function toggle(): void {
    if (position === last) onMove(0);
    setWantsToPlay(!playing);
  }

  const place = `Step ${position} of ${last}`;
  return (
    <div className="scrubber">
      <IconButton
        icon={playing ? Pause : Play}
        label={playing ? 'Pause' : 'Play'}
        onClick={toggle}
      />
      <IconButton icon={ChevronLeft} label="Previous step" onClick={() => moveTo(position - 1)} />
      <IconButton icon={ChevronRight} label="Next step" onClick={() => moveTo(position + 1)} />
      <input
        type="range"
        aria-label="Replay position"
        aria-valuetext={place}
        style={{ backgroundSize: `${(100 * position) / (last || 1)}% 3px, 100% 3px` }}
        max={last}
        value={position}
        onChange={(event) => moveTo(event.currentTarget.valueAsNumber)}
      />
      <span className="hint">{place}</span>
    </div>
  );
}
