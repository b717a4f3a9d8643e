import type { Database } from '../../store/database';
import { newNoteId, noteSchema, type Note, type NoteDraft } from '../../protocol/knowledge';

/** Orders and the whiteboard are paid for on every request, so they are kept short. */
const LIMITS = {
  fact: { name: 'A memory', length: 2000, count: 1000 },
  order: { name: 'A standing order', length: 500, count: 20 },
  whiteboard: { name: 'The whiteboard', length: 4000, count: 1 },
} as const;

/** The notes of one project, and those for all. Each is a record, so two tabs never overwrite each other. */
export class Memory {
  constructor(
    private readonly database: Database,
    private readonly projectId: string | null,
  ) {}

  /** Oldest first. A note in a newer format is passed over, and left as it is. */
  async list(kind?: Note['kind']): Promise<Note[]> {
    const scopes = this.projectId === null ? (['all'] as const) : (['all', 'project'] as const);
    const records = await Promise.all(
      scopes.map((scope) => this.database.list(this.prefixOf(scope))),
    );
    return records
      .flat()
      .flatMap((record) => noteSchema.safeParse(record).data ?? [])
      .filter((note) => !kind || note.kind === kind)
      .sort((a, b) => a.time - b.time);
  }

  /** Gives the note's id, which is that of an older one if that says the same. */
  async add(note: Omit<NoteDraft, 'id'>): Promise<string> {
    const twin = (await this.list(note.kind)).find(
      ({ scope, text }) => scope === note.scope && text === note.text,
    );
    const id = twin?.id ?? newNoteId(note.kind);
    await this.change([{ ...note, id }], []);
    return id;
  }

  /** Throws, having changed nothing, if the result would pass a limit. */
  async change(saved: readonly NoteDraft[], deletedIds: readonly string[]): Promise<void> {
    const before = await this.list();
    // Notes made in one millisecond still keep their order.
    const now = Math.max(Date.now(), (before.at(-1)?.time ?? 0) + 1);
    const written = saved.map((draft, index) =>
      noteOf(draft, before.find(({ id }) => id === draft.id)?.time ?? now + index),
    );
    const replaced = new Set([...saved.map(({ id }) => id), ...deletedIds]);
    const after = [...before.filter(({ id }) => !replaced.has(id)), ...written];
    for (const note of written) assertWithinLimits(note, after);

    // What is replaced is also removed, since a note that changes scope moves to another key.
    await this.database.put(
      written.map((note) => [this.keyOf(note), note]),
      before.filter(({ id }) => replaced.has(id)).map((note) => this.keyOf(note)),
    );
  }

  private keyOf({ scope, id }: Note): string {
    return this.prefixOf(scope) + id;
  }

  private prefixOf(scope: Note['scope']): string {
    if (scope === 'all') return 'memory/all/';
    if (this.projectId !== null) return `memory/${this.projectId}/`;
    throw new Error('No project is open, so a note can only be for all projects.');
  }
}

function noteOf({ id, kind, scope, text }: NoteDraft, time: number): Note {
  return { version: 1, id, kind, scope, text: text.trim(), time };
}

function assertWithinLimits({ kind, scope, text }: Note, all: readonly Note[]): void {
  const { name, length, count } = LIMITS[kind];
  if (!text) throw new Error(`${name} cannot be empty.`);
  if (text.length > length) {
    throw new Error(`${name} holds at most ${length} characters, not ${text.length}. Shorten it.`);
  }
  if (all.filter((other) => other.kind === kind && other.scope === scope).length > count) {
    const where = scope === 'all' ? 'all projects' : 'this project';
    throw new Error(`${name} cannot be added: there are ${count} for ${where}. Remove one first.`);
  }
}
