import { useState, type ReactNode } from 'react';
import { openQuestionOf } from '../../session/views/question';
import { useAgent } from '../page/context';
import { ApprovalCard } from './ApprovalCard';
import { QuestionsCard } from './QuestionsCard';

/** The open question, if any. Being there before one is asked, it has its code loaded by then. */
export default function Approval({ onTyping }: { readonly onTyping: () => void }): ReactNode {
  const request = useAgent((agent) => agent.approval);
  const asked = useAgent((agent) => openQuestionOf(agent.events));
  const [followsKey, setFollowsKey] = useState(false);
  if (!request && asked) return <QuestionsCard key={asked.id} asked={asked} />;
  return (
    request && (
      <ApprovalCard
        key={request.id}
        request={request}
        followsKey={followsKey}
        onAnswered={(by) => setFollowsKey(by === 'key')}
        onTyping={onTyping}
      />
    )
  );
}
