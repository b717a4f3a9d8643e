// What the user has done to memory in Settings, and has yet to save.
import type { Note, NoteDraft } from '../../protocol/knowledge';
import type { Commands } from '../../protocol/protocol';

/** By id. `null` deletes the note. */
export type NoteEdits = ReadonlyMap<string, NoteDraft | null>;

/** The stored notes as edited, then the new ones. */
export function rowsOf(notes: readonly Note[], edits: NoteEdits): NoteDraft[] {
  const rows = new Map<string, NoteDraft | null>([
    ...notes.map((note) => [note.id, note] as const),
    ...edits,
  ]);
  return [...rows.values()].filter((row) => row !== null);
}

/** A note that was emptied is deleted. */
export async function saveNotes(edits: NoteEdits, commands: Commands): Promise<void> {
  if (edits.size === 0) return;
  const saved = [...edits.values()].flatMap((row) => (row?.text.trim() ? [row] : []));
  const deleted = [...edits.keys()].filter((id) => !saved.some((row) => row.id === id));
  await commands.changeNotes(saved, deleted);
}
