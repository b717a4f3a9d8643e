import { Clock, CornerDownRight, Pause, Pencil, Play, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { OutgoingMessage } from '../../session/content/message';
import { IconButton } from '../controls/IconButton';
import { useAgent, useBusy, usePage } from '../page/context';
import { counted } from '../page/wording';

interface Props {
  readonly onEdit: (message: OutgoingMessage) => void;
  readonly onSend: (message: OutgoingMessage) => void;
}

/** The messages that wait for the running turn's next step or its end, or that a Stop or a failure has held back. */
export function Queue({ onEdit, onSend }: Props): ReactNode {
  const { commands, view } = usePage();
  const queue = useAgent((agent) => agent.queue);
  const isHeld = !useBusy();
  if (queue.length === 0) return null;

  function take(id: string, then?: (message: OutgoingMessage) => void): void {
    commands.unqueue(id).then((message) => message && then?.(message), view.report);
  }

  return (
    <ul aria-label="Queue" className="queue">
      {queue.map(({ id, steers, message: { text, images } }) => (
        <li key={id}>
          {isHeld ? <Pause /> : steers ? <CornerDownRight /> : <Clock />}
          <span className="hint">{isHeld ? 'Held' : steers ? 'Next step' : 'Queued'}</span>
          <span className="clipped" title={text}>
            {text}
          </span>
          {images.length > 0 && <span className="tag">{counted(images.length, 'image')}</span>}
          <span className="spacer" />
          {isHeld && (
            <IconButton
              icon={Play}
              label="Run now"
              className="quiet small"
              onClick={() => take(id, onSend)}
            />
          )}
          <IconButton
            icon={Pencil}
            label="Edit"
            className="quiet small"
            onClick={() => take(id, onEdit)}
          />
          <IconButton icon={X} label="Remove" className="quiet small" onClick={() => take(id)} />
        </li>
      ))}
    </ul>
  );
}
