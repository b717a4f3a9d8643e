import { useState, type ReactNode } from 'react';
import { useAgent } from '../page/context';
import { ApprovalCard } from './ApprovalCard';

/** The open question, if any. Being there before one is asked, it has its code loaded by then. */
export default function Approval({ onTyping }: { readonly onTyping: () => void }): ReactNode {
  const request = useAgent((agent) => agent.approval);
  const [followsKey, setFollowsKey] = useState(false);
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
