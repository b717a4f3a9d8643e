import type { SessionEvent } from '../events';

/**
 * One agent's part of a branch: the main agent's, or that of the sub-agent whose `subagent-started`
 * event has the id `agent`.
 */
export function threadOf(branch: readonly SessionEvent[], agent?: string): SessionEvent[] {
  return branch.filter((event) => agentOf(event) === agent);
}

/** The sub-agent whose event it is, if any. */
export function agentOf(event: SessionEvent): string | undefined {
  if (event.type === 'subagent-started') return event.id;
  return 'agent' in event ? event.agent : undefined;
}
