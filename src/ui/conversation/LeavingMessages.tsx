import type { ReactNode } from 'react';
import { currentBranch } from '../../session/views/current-path';
import { useAgent } from '../page/context';
import { counted } from '../page/wording';

/** What a restore to before this message takes out of the conversation. */
export function LeavingMessages({ messageId }: { readonly messageId: string }): ReactNode {
  const events = useAgent((agent) => agent.events);
  const messages = currentBranch(events).filter((event) => event.type === 'user-message');
  const position = messages.findIndex(({ id }) => id === messageId);
  if (position === -1) return null;
  const later = messages.length - position - 1;
  const others = later > 0 ? `, ${counted(later, 'later message')}` : '';
  return <p>This message{others} and the replies will leave the conversation.</p>;
}
