import { Pencil, Undo2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { EventOf } from '../../session/events';
import { Enclosures } from '../composer/Enclosures';
import { IconButton } from '../controls/IconButton';
import { MessageEditor } from './MessageEditor';
import { RestoreDialog } from './RestoreDialog';
import { useIsLocked } from './use-is-locked';

interface Props {
  readonly message: EventOf<'user-message'>;
}

export function UserMessage({ message }: Props): ReactNode {
  const isLocked = useIsLocked();
  const [doing, setDoing] = useState<'editing' | 'restoring' | null>(null);
  const close = (): void => setDoing(null);
  if (doing === 'editing') return <MessageEditor message={message} onClose={close} />;
  return (
    <article className="user-message" aria-label="You" data-event={message.id}>
      <div>
        <p className="verbatim">{message.text}</p>
        <Enclosures images={message.images} attachments={message.attachments} />
      </div>
      {message.plan && <span className="tag">Plan</span>}
      {message.dryRun && <span className="tag">Dry run</span>}
      {message.tree === null && (
        <span className="tag no-undo-point" title="The files as they stood then were not saved">
          No undo point
        </span>
      )}
      <IconButton
        icon={Pencil}
        label="Edit and retry"
        className="quiet small edit-message"
        disabled={isLocked}
        onClick={() => setDoing('editing')}
      />
      <button
        className="button quiet small"
        title="Take the files, the conversation or both back to before this"
        disabled={isLocked}
        onClick={() => setDoing('restoring')}
      >
        <Undo2 /> Restore
      </button>
      {doing === 'restoring' && (
        <RestoreDialog
          eventId={message.id}
          title="Go back to before this turn?"
          verb="Restore"
          scopes={['both', 'files', 'conversation']}
          onClose={close}
        />
      )}
    </article>
  );
}
