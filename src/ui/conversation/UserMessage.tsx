import { Pencil, Undo2 } from 'lucide-react';
import { useState, type KeyboardEvent, type ReactNode } from 'react';
import type { EventOf } from '../../session/events';
import { Enclosures } from '../composer/Enclosures';
import { IconButton } from '../controls/IconButton';
import { usePage } from '../page/context';
import { RestoreDialog } from './RestoreDialog';
import './message-editor.css';
import { useIsLocked } from './turn-state';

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

interface MessageEditorProps {
  readonly message: EventOf<'user-message'>;
  readonly onClose: () => void;
}

function focusAtEnd(box: HTMLTextAreaElement | null): void {
  box?.focus();
  box?.setSelectionRange(box.value.length, box.value.length);
}

/** Rewrites an earlier message: goes back to before it, and sends the new text in its place. */
function MessageEditor({ message, onClose }: MessageEditorProps): ReactNode {
  const { actions, view } = usePage();
  const [text, setText] = useState(message.text);
  const [confirming, setConfirming] = useState(false);
  const canSend = !useIsLocked() && text.trim() !== '';

  async function retry(): Promise<void> {
    const { plan, dryRun, images } = message;
    if (await actions.send(text, { plan, dryRun }, images)) return;
    // The restore has taken this editor away, so the message box keeps the text.
    view.update({ draft: [text, view.state.draft].filter(Boolean).join('\n\n') });
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing) return;
    if (event.key === 'Escape') onClose();
    if (event.key !== 'Enter' || event.shiftKey) return;
    event.preventDefault();
    setConfirming(canSend);
  }

  return (
    <div className="composer message-editor">
      <textarea
        ref={focusAtEnd}
        aria-label="Edited text"
        value={text}
        onChange={({ target }) => setText(target.value)}
        onKeyDown={onKeyDown}
      />
      <div className="composer-bar">
        <span className="spacer" />
        <button className="button quiet small" onClick={onClose}>
          Cancel
        </button>
        <button
          className="button primary small"
          disabled={!canSend}
          onClick={() => setConfirming(true)}
        >
          Retry
        </button>
      </div>
      {confirming && (
        <RestoreDialog
          eventId={message.id}
          title="Go back, and try the edited text?"
          verb="Go back and retry"
          scopes={['both', 'conversation']}
          onRestored={retry}
          onClose={() => setConfirming(false)}
        />
      )}
    </div>
  );
}
