import { NO_PROJECT, openedSchema, type Opened } from '../../session/opened';
import { readStored, type KeyValues } from '../../base/stored';
import type { AgentState } from './agent-state';
import type { Store } from './store';

const KEY = 'sandlark.open';

/** Notes what this tab has open, and gives what it had before a reload. Another tab may have opened something since. */
export function keepOpened(agent: Store<AgentState>, thisTab: KeyValues): Opened | null {
  addEventListener('pagehide', () => {
    const { project, conversationId } = agent.state;
    const place = { projectId: project?.id ?? NO_PROJECT, conversationId };
    if (conversationId) thisTab.setItem(KEY, JSON.stringify(place));
  });
  return readStored(thisTab, KEY, openedSchema);
}
