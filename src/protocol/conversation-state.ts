import type { ConversationState } from './protocol';

/** A conversation in which nothing is going on. */
export const AT_REST: ConversationState = {
  busy: false,
  reply: null,
  subagentReplies: {},
  summarising: false,
  approval: null,
  asking: false,
  running: null,
  grants: [],
  queue: [],
  attemptsUsage: undefined,
};
