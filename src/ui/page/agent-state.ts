// The page's copy of what the agent worker knows, kept up by its notices.
import { EMPTY_TREE, withEntries, type Tree } from '../../fs/tree';
import { currentBranch } from '../../session/views/current-path';
import { AT_REST } from '../../protocol/conversation-state';
import type { SessionEvent } from '../../session/events';
import type { Job, LiveState, Notice } from '../../protocol/protocol';
import { shareStrings } from './shared-strings';

/** A reply, the gate's decision and a result. */
const EVENTS_A_STEP = 3;

/** About what a terminal's scrollback holds. Past it, the older half is let go. */
const MAX_LIVE_OUTPUT = 400_000;

export interface AgentState extends LiveState {
  readonly jobs: readonly Job[];
  readonly tree: Tree;
  readonly events: readonly SessionEvent[];
  /** What the running command has printed so far. */
  readonly output: { readonly callId: string; readonly text: string } | null;
}

export const INITIAL_AGENT_STATE: AgentState = {
  projects: [],
  project: null,
  conversations: [],
  conversationId: null,
  activity: {},
  ...AT_REST,
  importing: null,
  exporting: null,
  head: null,
  ownedStamp: '',
  mcpServers: [],
  readOnly: false,
  disk: null,
  previewedAttempt: null,
  gitQuestion: null,
  pullRequest: null,
  jobs: [],
  tree: EMPTY_TREE,
  events: [],
  output: null,
};

/** The message that began the newest turn of the conversation as it now stands. */
export function lastMessageOf({ events }: AgentState): SessionEvent | undefined {
  return currentBranch(events).findLast(({ type }) => type === 'user-message');
}

export function afterNotice(
  state: AgentState,
  notice: Exclude<Notice, { type: 'problem' | 'mcp-login' | 'terminal-output' | 'terminal-mode' }>,
): AgentState {
  switch (notice.type) {
    case 'state':
      return { ...state, ...notice.state };
    case 'tree':
      return { ...state, tree: notice.tree };
    case 'changes': {
      const entries = notice.changes.map(({ path, after }) => [path, after] as const);
      return { ...state, tree: withEntries(state.tree, entries) };
    }
    case 'log':
      return { ...state, events: notice.events, reply: null, output: null };
    case 'event':
      shareStrings(notice.event, state.events.slice(-EVENTS_A_STEP));
      return {
        ...state,
        events: [...state.events, notice.event],
        reply: notice.event.type === 'reply' ? null : state.reply,
        output:
          notice.event.type === 'tool-result' && notice.event.callId === state.output?.callId
            ? null
            : state.output,
      };
    case 'jobs':
      return { ...state, jobs: notice.jobs };
    case 'output': {
      const { callId } = notice;
      const all = (state.output?.callId === callId ? state.output.text : '') + notice.text;
      const text = all.length > MAX_LIVE_OUTPUT ? all.slice(-MAX_LIVE_OUTPUT / 2) : all;
      return { ...state, output: { callId, text } };
    }
  }
}
