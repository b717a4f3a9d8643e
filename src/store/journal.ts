// The main branch's journal in storage. A stored format: add to it, never change it.
import { z } from 'zod';
import type { JournalEntry } from '../fs/journal';
import { changesSchema, entrySchema } from '../fs/records';
import type { Database, KeyValue } from './database';

const journalEntrySchema = z.object({
  id: z.string(),
  time: z.number(),
  cause: z.object({
    id: z.string(),
    label: z.string(),
    conversationId: z.string().optional(),
    callId: z.string().optional(),
    line: z.string().optional(),
    exitCode: z.number().optional(),
    reverts: z.string().optional(),
    remainder: entrySchema.optional(),
    isOutside: z.boolean().optional(),
  }),
  changes: changesSchema,
  conflicts: changesSchema,
});

/** A turn's entries lie under its conversation, and so are deleted with it. */
export function journalRecord(projectId: string, entry: JournalEntry): KeyValue {
  return [`journal/${projectId}/${entry.cause.conversationId ?? 'user'}/${entry.id}`, entry];
}

/** All of a project's entries, or one conversation's. The oldest first. */
export async function readJournal(
  database: Database,
  projectId: string,
  conversationId?: string,
): Promise<JournalEntry[]> {
  const prefix = `journal/${projectId}/${conversationId ? `${conversationId}/` : ''}`;
  const entries = z.array(journalEntrySchema).parse(await database.list(prefix));
  return entries.sort((a, b) => a.time - b.time);
}
