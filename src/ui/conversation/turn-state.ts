// What the turns that are running mean for the conversation that is shown.
import type { ConversationSummary } from '../../protocol/protocol';
import { useAgent, useBusy } from '../page/context';

/** Whether the conversation cannot be moved on or back now: a turn runs, or another tab has it. */
export function useIsLocked(): boolean {
  const readOnly = useAgent((agent) => agent.readOnly);
  return useBusy() || readOnly;
}

/** Whether there is a conversation, or soon may be. Until then its cards are not loaded. */
export function useIsUnderWay(): boolean {
  const hasBegun = useAgent(({ project, events }) => project !== null || events.length > 0);
  return useBusy() || hasBegun;
}

/** The conversations, but for the one shown, in which a turn is under way. */
export function useOtherTurns(): ConversationSummary[] {
  const conversations = useAgent((agent) => agent.conversations);
  const shown = useAgent((agent) => agent.conversationId);
  const activity = useAgent((agent) => agent.activity);
  return conversations.filter(
    ({ id }) => id !== shown && activity[id] && activity[id] !== 'finished',
  );
}
