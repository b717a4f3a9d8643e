import { useDeferredValue, useLayoutEffect, useMemo, useState, type ReactNode } from 'react';
import { stopsOf } from '../../share/outline';
import { treeAfter, type SharedSession } from '../../share/timeline';
import { Tabs } from '../controls/Tabs';
import { usePage } from '../page/context';
import { useMedia } from '../page/use-media';
import { ChangesSoFar } from './ChangesSoFar';
import { ReplayFiles } from './ReplayFiles';
import { ReplayTranscript } from './ReplayTranscript';
import { Scrubber } from './Scrubber';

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
