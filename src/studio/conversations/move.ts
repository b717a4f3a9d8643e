import type { Hash } from '../../base/hash';
import type { SessionEvent } from '../../session/events';
import { conversationRecords, SessionLog } from '../../session/log';
import { NO_PROJECT } from '../../session/opened';
import { readProjectRecord } from '../../store/catalog';
import type { Database } from '../../store/database';

/** Moves a closed conversation that has no project, and its queue, into a project that was just made. */
export async function moveConversation(
  database: Database,
  id: string,
  projectId: string,
): Promise<void> {
  const { tree } = await readProjectRecord(database, projectId);
  const { events } = await SessionLog.open(database, { projectId: NO_PROJECT, id });
  const placed = events.map((event) => onTree(event, tree));
  const records = new Map(conversationRecords({ projectId, id }, placed));

  const under = (kind: string): string => `${kind}/${NO_PROJECT}/${id}`;
  const keys = [under('conversation'), ...(await database.keys(`${under('queue')}/`))];
  for (const key of keys) records.set(key.replace(NO_PROJECT, projectId), await database.get(key));
  await database.put([...records], [...keys, `${under('event')}/`]);
}

/** Going back to what was said before the project was made gives the project as it began. */
function onTree(event: SessionEvent, tree: Hash): SessionEvent {
  if (event.type === 'restored') return { ...event, tree, left: { ...event.left, tree } };
  return event.type === 'user-message' ? { ...event, tree } : event;
}
