import type { ReactNode } from 'react';
import type { PartialReply } from '../../protocol/protocol';
import { CopyButton } from '../controls/CopyButton';
import { Fold } from '../controls/Fold';
import { RetryCountdown } from '../models/RetryCountdown';
import { useAgent } from '../page/context';
import { Prose } from './Prose';

interface Props {
  /** It has an id once it is whole. */
  readonly reply: PartialReply & { readonly id?: string };
}

/** The words of a reply. Its calls have cards of their own. */
export function Reply({ reply }: Props): ReactNode {
  const scripted = useAgent((agent) => agent.project?.isTour);
  const [text, reasoning] = [reply.text.trim(), reply.reasoning.trim()];
  if (reply.retry) return <RetryCountdown retry={reply.retry} />;
  if (!text && !reasoning) return null;
  return (
    <div className="reply" data-event={reply.id}>
      {reasoning && (
        <div className="reasoning">
          <Fold label="Show reasoning" row="Reasoning">
            <Prose text={reasoning} />
          </Fold>
        </div>
      )}
      {text && <CopyButton label="Copy reply" text={() => text} />}
      {text && scripted && <span className="tag">Scripted reply</span>}
      {text && <Prose text={text} />}
    </div>
  );
}
