import { Redo2, Undo2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { EventOf } from '../../session/events';
import { useAgent } from '../page/context';
import { RestoreDialog } from './RestoreDialog';
import { useIsLocked } from './turn-state';

const JUMPS = {
  restore: {
    icon: Redo2,
    way: 'Redo',
    both: 'Restored to this point',
    files: 'Files restored',
    conversation: 'Conversation restored to this point',
  },
  redo: {
    icon: Undo2,
    way: 'Undo',
    both: 'Brought back',
    files: 'Files brought back',
    conversation: 'Conversation brought back',
  },
};

/** A restore or a redo, with the way back. That shows what it will change first. */
export function Jump({ event }: { readonly event: EventOf<'restored'> }): ReactNode {
  const [confirming, setConfirming] = useState(false);
  const disabled = useIsLocked();
  const { id, direction, scope = 'both' } = event;
  // After a redo of the files alone, the marker of their restore stays in the conversation.
  const isTakenBack = useAgent(({ events }) =>
    events.some(
      (next) =>
        next.parent === id &&
        next.type === 'restored' &&
        next.scope === 'files' &&
        scope === 'files' &&
        next.tree === event.left.tree,
    ),
  );
  const { icon: Icon, way, [scope]: text } = JUMPS[direction];

  return (
    <div className="marker">
      {text}
      {!isTakenBack && (
        <button className="button small" disabled={disabled} onClick={() => setConfirming(true)}>
          <Icon /> {way}
        </button>
      )}
      {confirming && (
        <RestoreDialog
          eventId={id}
          title="Go back to before this jump?"
          verb={way}
          scopes={[scope]}
          onClose={() => setConfirming(false)}
        />
      )}
    </div>
  );
}
