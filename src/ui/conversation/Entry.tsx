import type { ReactNode } from 'react';
import type { TranscriptEntry } from '../../session/views/transcript';
import { AttemptsCard } from '../cards/AttemptsCard';
import { CompactionCard } from '../cards/CompactionCard';
import { ExploredCard } from '../cards/ExploredCard';
import { JobReportCard } from '../cards/JobReportCard';
import { InstructionsCard, NoticeCard } from '../cards/NoticeCard';
import { PlanCard } from '../cards/PlanCard';
import { ProposalCard } from '../cards/ProposalCard';
import { SubagentsCard } from '../cards/SubagentsCard';
import { ToolCard } from '../cards/ToolCard';
import { Verdict } from '../cards/Verdict';
import { Alert } from '../controls/Alert';
import { ContinueButton } from './ContinueButton';
import { Interruption } from './Interruption';
import { Jump } from './Jump';
import { Reply } from './Reply';
import { Steering } from './Steering';
import { UserMessage } from './UserMessage';

interface Props {
  readonly entry: TranscriptEntry;
  /** Whether it belongs to the newest turn. */
  readonly recent: boolean;
}

export function Entry({ entry, recent }: Props): ReactNode {
  switch (entry.kind) {
    case 'message':
      return <UserMessage message={entry.event} />;
    case 'steering':
      return <Steering message={entry.event} />;
    case 'notice':
      return <NoticeCard notice={entry.event} />;
    case 'instructions':
      return <InstructionsCard instructions={entry.event} />;
    case 'reply':
      return <Reply reply={entry.event} />;
    case 'call':
      return <ToolCard entry={entry} age={recent ? 'recent' : 'old'} />;
    case 'explored':
      return <ExploredCard calls={entry.calls} />;
    case 'subagents':
      return (
        <SubagentsCard
          entry={entry}
          renderEntry={(each) => <Entry key={each.id} entry={each} recent={recent} />}
        />
      );
    case 'verification':
      return <Verdict entry={entry} />;
    case 'compaction':
      return <CompactionCard compaction={entry.event} />;
    case 'reminder':
      return <p className="marker">Reminded the model of its unfinished todos</p>;
    case 'job-report':
      return <JobReportCard report={entry.event} />;
    case 'plan':
      return <PlanCard plan={entry.event} recent={recent} />;
    case 'proposal':
      return <ProposalCard entry={entry} />;
    case 'attempts':
      return <AttemptsCard event={entry.event} />;
    case 'restored':
      return <Jump event={entry.event} />;
    case 'interrupted':
      return <Interruption recent={recent} />;
    case 'ended': {
      const { reason, message = 'Stopped' } = entry.event;
      if (reason === 'paused') {
        return (
          <div className="marker">
            {message}
            {recent && <ContinueButton />}
          </div>
        );
      }
      if (reason !== 'failed') return <p className="marker">{message}</p>;
      // An older failure is history, and no longer calls for attention.
      return recent ? <Alert>{message}</Alert> : <p className="callout">{message}</p>;
    }
  }
}
