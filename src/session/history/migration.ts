// Brings a project from store and log format 2 to format 3. No other code knows format 2, in which
// a turn logged a `checkpoint` event before its first change, and undo points lay under `undo/`.
import { z } from 'zod';
import { messageOf } from '../../base/errors';
import type { Hash } from '../../base/hash';
import type { JournalEntry } from '../../fs/journal';
import { changesSchema, entrySchema } from '../../fs/records';
import { readProjectRecord } from '../../store/catalog';
import type { Database, KeyValue } from '../../store/database';
import { journalRecord } from '../../store/journal';
import { sessionEventSchema, type SessionEvent } from '../events';
import { conversationRecords, listConversations } from '../log';
import { NO_PROJECT } from '../opened';
import { entriesOfTurns } from './turn-entries';

const checkpointSchema = z.object({
  type: z.literal('checkpoint'),
  id: z.string(),
  parent: z.string().nullable(),
  tree: z.string(),
});

const oldEventSchema = z.union([checkpointSchema, sessionEventSchema]);
const oldStampsSchema = z.array(z.object({ format: z.literal(2) })).nonempty();

/** One part of an undo point. A long one had several, under one id and time. */
const undoPartSchema = z.object({
  id: z.string(),
  label: z.string(),
  time: z.number(),
  conversationId: z.string().optional(),
  reverts: z.string().optional(),
  remainder: entrySchema.optional(),
  changes: changesSchema,
});

type OldEvent = z.infer<typeof oldEventSchema>;

/** Does all of it in one transaction, or nothing. A damaged conversation is left as it is. */
export async function migrate(database: Database, projectId: string): Promise<void> {
  const doneKey = `format/${projectId}/store`;
  if (await database.get(doneKey)) return;
  try {
    const { records, removed } = await converted(database, projectId);
    const writing = database.put([...records, [doneKey, 3]], removed);
    // With nothing to convert, a full disk only means that the next opening looks again.
    await (records.length > 0 ? writing : writing.catch(() => undefined));
  } catch (cause) {
    throw new Error(
      `This project's history could not be brought up to date, and is left as it was. Its files are whole, and can be exported. ${messageOf(cause)}`,
      { cause },
    );
  }
}

async function converted(
  database: Database,
  projectId: string,
): Promise<{ records: KeyValue[]; removed: string[] }> {
  const current =
    projectId === NO_PROJECT ? undefined : (await readProjectRecord(database, projectId)).tree;
  const ids = (await listConversations(database, projectId)).map(({ id }) => id);
  const points = z
    .array(undoPartSchema)
    .parse(await database.list(`undo/${projectId}/`))
    .filter(({ conversationId: id }) => id === undefined || ids.includes(id));
  // Entries are sorted by time, and a point's parts are listed in their order.
  const entries = points.map(({ time, changes, ...cause }, index): JournalEntry => ({
    id: crypto.randomUUID(),
    time: time + (index - points.findIndex(({ id }) => id === cause.id)) / 1000,
    cause,
    changes,
    conflicts: [],
  }));

  const records: KeyValue[] = [];
  const removed = [`undo/${projectId}/`];
  for (const id of ids) {
    const prefix = `event/${projectId}/${id}/`;
    const stored = await database.list(prefix);
    const old = z.array(oldEventSchema).safeParse(stored).data;
    if (!old || !oldStampsSchema.safeParse(stored).success) continue;
    const events = withTrees(old, current);
    for (const record of conversationRecords({ projectId, id }, events)) records.push(record);
    removed.push(prefix);

    // The turns that a fork came with had no undo points.
    const own = points.filter(({ conversationId }) => conversationId === id);
    const ownFrom = Math.min(...own.map(({ time }) => time));
    const forked = events.filter(({ time }) => time < ownFrom);
    entries.push(...entriesOfTurns(id, forked));
  }
  return {
    records: [...records, ...entries.map((each) => journalRecord(projectId, each))],
    removed,
  };
}

/** Each message takes the tree to which Restore took it, and the checkpoints go. */
function withTrees(old: readonly OldEvent[], current: Hash | undefined): SessionEvent[] {
  const parents = new Map(old.flatMap((e) => (e.type === 'checkpoint' ? [[e.id, e.parent]] : [])));
  const survivor = (id: string | null): string | null =>
    id !== null && parents.has(id) ? survivor(parents.get(id) ?? null) : id;
  const unsaved = turnsWithoutCheckpoint(old);

  const events: SessionEvent[] = [];
  // The first tree that the log cites after a message. With none, the agent has changed nothing since.
  let tree: Hash | null | undefined = current;
  for (const each of old.toReversed()) {
    if (each.type === 'checkpoint') {
      ({ tree } = each);
      continue;
    }
    if (unsaved.has(each.id)) tree = null;
    const event = { ...each, parent: survivor(each.parent) };
    if (event.type === 'user-message' || event.type === 'job-report') event.tree = tree;
    if (event.type === 'compaction') event.through &&= survivor(event.through) ?? undefined;
    if (event.type === 'restored') {
      event.left = { ...event.left, event: survivor(event.left.event) ?? event.id };
      if (event.tree !== event.left.tree) ({ tree } = event.left);
    }
    events.push(event);
  }
  return events.reverse();
}

/** The turns that changed files though no checkpoint could be saved, by their first event's id. */
function turnsWithoutCheckpoint(events: readonly OldEvent[]): Set<string> {
  const unsaved = new Set<string>();
  let turn: string | null = null;
  for (const event of events) {
    if (event.type === 'user-message') turn = event.dryRun ? null : event.id;
    else if (event.type === 'job-report') turn = event.id;
    else if (turn && event.type === 'tool-result' && event.changes.length > 0) unsaved.add(turn);
    else if (turn && event.type === 'checkpoint') {
      unsaved.delete(turn);
      turn = null;
    }
  }
  return unsaved;
}
