import { z } from 'zod';
import { timestamp } from '../base/clock';
import { Queue } from '../base/queue';
import type { Database, FencedDatabase, KeyValue } from '../store/database';
import { titleOf } from '../base/wording';
import { currentBranch } from './views/current-path';
import { sessionEventSchema, type EventBody, type SessionEvent } from './events';

/**
 * Stored with each event. Raised, with a new sample in
 * `e2e/samples`, when events gain something that an older build would misread.
 */
export const LOG_FORMAT = 3;

const stampSchema = z.object({ format: z.number() });

const conversationSchema = z.object({ id: z.string(), title: z.string(), startedAt: z.number() });

export type ConversationRecord = z.infer<typeof conversationSchema>;

/** The newest first. A conversation is stored with its first message. */
export async function listConversations(
  database: Database,
  projectId: string,
): Promise<ConversationRecord[]> {
  const records = await database.list(`conversation/${projectId}/`);
  return z
    .array(conversationSchema)
    .parse(records)
    .sort((a, b) => b.startedAt - a.startedAt);
}

export async function renameConversation(
  database: Database,
  { projectId, id }: ConversationKey,
  title: string,
): Promise<void> {
  const key = `conversation/${projectId}/${id}`;
  const record = conversationSchema.safeParse(await database.get(key)).data;
  if (!record) throw new Error('That conversation has been deleted.');
  await database.put([[key, { ...record, title }]]);
}

export interface ConversationKey {
  readonly projectId: string;
  readonly id: string;
}

function prefixOf({ projectId, id }: ConversationKey): string {
  return `event/${projectId}/${id}/`;
}

function readEvent(stored: unknown, position: number): SessionEvent {
  const format = stampSchema.safeParse(stored).data?.format ?? LOG_FORMAT;
  if (format > LOG_FORMAT) {
    throw new Error(
      'This conversation was saved by a newer Sandlark, and is left untouched. Reload to get that version.',
    );
  }
  if (format < LOG_FORMAT) {
    throw new Error(
      'This conversation could not be brought up to date, and is left untouched. The files are not affected: make room in storage and reload, or start a new conversation.',
    );
  }
  const { data, error } = sessionEventSchema.safeParse(stored);
  if (data) return data;
  throw new Error(
    `Event ${position + 1} of this conversation is damaged, so it cannot be opened. The files are not affected: start a new conversation.`,
    { cause: error },
  );
}

/** How events are stored, the first of them at `position` in the log. A copy has a `name` of its own. */
export function conversationRecords(
  key: ConversationKey,
  events: readonly SessionEvent[],
  position = 0,
  name?: string,
): KeyValue[] {
  const records = events.map((event, index): KeyValue => [
    prefixOf(key) + String(position + index).padStart(9, '0'),
    { ...event, format: LOG_FORMAT },
  ]);
  const first = events.find((event) => event.type === 'user-message');
  if (position === 0 && first) {
    const { projectId, id } = key;
    const title = titleOf(name ?? first.text);
    records.push([
      `conversation/${projectId}/${id}`,
      { id, title, startedAt: name ? timestamp() : first.time },
    ]);
  }
  return records;
}

/** For logs that no project's lock guards: it refuses to write over another tab's event. */
export function appendOnly(database: FencedDatabase): Database {
  return {
    ...database,
    async put(entries, removed) {
      const [key = ''] = entries[0] ?? [];
      if (await database.putIf([key, undefined], entries, removed)) return;
      throw new Error(
        'This conversation has gone on in another tab. Reload to see it, or start a new one.',
      );
    },
  };
}

/** One conversation's events. They are only ever added to, and stored before they are shown. */
export class SessionLog {
  private readonly writes = new Queue();
  private isClosed = false;
  /** The current branch, from when it is first asked for until the conversation jumps. */
  private current: SessionEvent[] | null = null;

  constructor(
    private readonly all: SessionEvent[],
    private readonly store: (
      event: SessionEvent,
      position: number,
      put?: Database['put'],
    ) => Promise<void>,
    private readonly onAppend: (event: SessionEvent) => void,
    /** The conversation's. */
    readonly id: string,
  ) {}

  static async open(
    database: Database,
    key: ConversationKey,
    onAppend: (event: SessionEvent) => void = () => undefined,
  ): Promise<SessionLog> {
    const events = (await database.list(prefixOf(key))).map(readEvent);
    const store = (event: SessionEvent, position: number, put = database.put): Promise<void> =>
      put(conversationRecords(key, [event], position));
    return new SessionLog(events, store, onAppend, key.id);
  }

  get events(): readonly SessionEvent[] {
    return this.all;
  }

  branch(): SessionEvent[] {
    this.current ??= currentBranch(this.all);
    return this.current.slice();
  }

  /** A job outlives its conversation, and must not write over what a later opening of it adds. */
  async close(): Promise<void> {
    this.isClosed = true;
    await this.writes.run(() => Promise.resolve());
  }

  /**
   * @param parent Where the conversation goes on from, if not from the newest event.
   * @param put Stores the event in another's transaction.
   */
  append(body: EventBody, parent?: string | null, put?: Database['put']): Promise<SessionEvent> {
    if (this.isClosed) return Promise.reject(new Error('The conversation has been closed.'));
    return this.writes.run(async () => {
      const event: SessionEvent = {
        ...body,
        id: crypto.randomUUID(),
        parent: parent === undefined ? (this.all.at(-1)?.id ?? null) : parent,
        time: timestamp(),
      };
      await this.store(event, this.all.length, put);
      if (event.parent === this.all.at(-1)?.id) this.current?.push(event);
      else this.current = null;
      this.all.push(event);
      this.onAppend(event);
      return event;
    });
  }
}
