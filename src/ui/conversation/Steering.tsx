import type { ReactNode } from 'react';
import type { EventOf } from '../../session/events';
import { Enclosures } from '../composer/Enclosures';

/** A message where the model read it, within a turn. Restore goes to the turn's start, not to here. */
export function Steering({ message }: { readonly message: EventOf<'steering'> }): ReactNode {
  return (
    <article className="user-message" aria-label="You" data-event={message.id}>
      <div>
        <p className="verbatim">{message.text}</p>
        <Enclosures images={message.images} attachments={message.attachments} />
      </div>
      <span className="tag" title="The model read this during the turn">
        Steered
      </span>
    </article>
  );
}
