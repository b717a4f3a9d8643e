import type { ConversationSummary } from '../../protocol/protocol';
import { useAgent } from '../page/context';

/** The conversations, but for the one shown, in which a turn is under way. */
export function useOtherTurns(): ConversationSummary[] {
  const conversations = useAgent((agent) => agent.conversations);
  const shown = useAgent((agent) => agent.conversationId);
  const activity = useAgent((agent) => agent.activity);
  return conversations.filter(
    ({ id }) => id !== shown && activity[id] && activity[id] !== 'finished',
  );
}
