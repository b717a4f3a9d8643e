import { Users } from 'lucide-react';
import type { ReactNode } from 'react';
import type { EntryOf, SubagentEntry, TranscriptEntry } from '../../session/views/transcript';
import { Fold } from '../controls/Fold';
import { Reply } from '../conversation/Reply';
import { useAgent } from '../page/context';
import { counted } from '../page/wording';
import { describeCall } from './describe-call';
import { StateIcon, type CallState } from './StateIcon';
import './long-runs.css';

interface Props {
  readonly entry: EntryOf<'subagents'>;
  /** Draws an entry of a sub-agent's transcript. */
  readonly renderEntry: (entry: TranscriptEntry) => ReactNode;
}

/** A `dispatch_subagents` call, with each sub-agent's transcript folded inside. */
export function SubagentsCard({ entry, renderEntry }: Props): ReactNode {
  const { why } = describeCall(entry.call);
  return (
    <div className="tool-card" role="group" aria-label="Sub-agents call">
      {why && <p className="tool-why">{why}</p>}
      <div className="subagents">
        <header className="fold-row">
          <Users className="call-state" />
          <span className="tool-title">{counted(entry.subagents.length, 'sub-agent')}</span>
        </header>
        {entry.subagents.map((subagent, index) => (
          <Subagent key={subagent.started.id} subagent={subagent} number={index + 1}>
            {subagent.entries.map(renderEntry)}
          </Subagent>
        ))}
      </div>
    </div>
  );
}

interface SubagentProps {
  readonly subagent: SubagentEntry;
  readonly number: number;
  readonly children: ReactNode;
}

function Subagent({ subagent, number, children }: SubagentProps): ReactNode {
  const { started, ended, steps } = subagent;
  const state = stateOf(subagent);
  const reply = useAgent((agent) => agent.subagentReplies[started.id]);
  const row = (
    <>
      <StateIcon state={state} />
      <span className="tool-title">{number}</span>
      <span className="tag">{started.role}</span>
      <span className="clipped">{started.prompt}</span>
      <span className="spacer" />
      <span className="tool-fact">{reply?.retry ? 'retrying' : counted(steps, 'step')}</span>
    </>
  );
  return (
    <div role="group" aria-label={`Sub-agent ${number} (${started.role})`}>
      <Fold label="Show transcript" row={row}>
        <p className="subagent-task verbatim">{started.prompt}</p>
        {children}
        {reply && <Reply reply={reply} />}
        {ended && ended.reason !== 'done' && <p className="marker">{ended.message ?? 'Stopped'}</p>}
      </Fold>
    </div>
  );
}

function stateOf({ ended, live }: SubagentEntry): CallState {
  if (!ended) return live ? 'working' : 'unfinished';
  return ended.reason === 'paused' ? 'unfinished' : ended.reason;
}
