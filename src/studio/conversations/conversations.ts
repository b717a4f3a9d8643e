import type { Database } from '../../store/database';
import type { RestoreScope, SessionEvent } from '../../session/events';
import { conversationRecords, listConversations, SessionLog } from '../../session/log';
import type { Activity, FoundMessage } from '../../protocol/protocol';
import { restore, scopeOf } from '../../session/history/restore';
import type { ProjectScope } from '../../agent/turn/turn';
import type { Notices } from '../notices';
import { Conversation } from './conversation';
import { ConversationNotices } from './conversation-notices';
import { openQueueStore } from './message-queue';
import { findMessages, pastMessages } from '../../agent/knowledge/past-messages';
import { KnownLimits } from '../../agent/models/connect';
import type { Model } from '../../agent/models/model';

interface OpenConversation {
  readonly id: string;
  readonly conversation: Conversation;
  readonly line: ConversationNotices;
  /** As last announced. */
  activity?: Activity;
}

/**
 * One project's open conversations: the one that the page shows, and those left while at work.
 * They share the tree. Each has its own questions and grants, which end when it closes.
 */
export class Conversations {
  private readonly open = new Map<string, OpenConversation>();
  private current: OpenConversation | null = null;

  constructor(
    private readonly database: Database,
    private readonly projectId: string,
    readonly scope: ProjectScope,
    private readonly notices: Notices,
    private readonly model: (known: KnownLimits, name?: string) => Promise<Model>,
  ) {}

  get shown(): Conversation | null {
    return this.current?.conversation ?? null;
  }

  get shownId(): string | null {
    return this.current?.id ?? null;
  }

  get isAtWork(): boolean {
    return [...this.open.values()].some(({ conversation }) => conversation.isAtWork);
  }

  async show(id: string): Promise<void> {
    if (id === this.shownId) return;
    const { notices } = this;
    const [left, next] = [this.current, await this.opened(id)];
    left?.line.hide();
    this.current = next;
    notices.send({ type: 'log', events: next.conversation.log.events });
    notices.state({ conversationId: id });
    next.line.show();
    this.noteActivity();
    // A dry run that waits to be settled keeps its packages and its servers.
    if (left && !left.conversation.isAtWork && !left.conversation.dryRuns?.branch)
      await this.discard(left.id);
    await this.announce();
  }

  /** Call it when the settings have changed. */
  configure(): void {
    for (const { conversation } of this.open.values()) conversation.grants.review();
  }

  /** Opens a conversation without showing it. */
  async get(id: string): Promise<Conversation> {
    return (await this.opened(id)).conversation;
  }

  /** Stores a conversation that starts with these events, and opens it without showing it. */
  async create(id: string, name: string, events: readonly SessionEvent[]): Promise<Conversation> {
    await this.database.put(
      conversationRecords({ projectId: this.projectId, id }, events, 0, name),
    );
    return this.get(id);
  }

  /** A conversation as it stands, whether it is open or not. */
  async peek(id: string): Promise<{ events: readonly SessionEvent[]; activity?: Activity }> {
    const { conversation, activity } = this.open.get(id) ?? {};
    const key = { projectId: this.projectId, id };
    const { events } =
      conversation?.log ?? (await SessionLog.open(this.database, key, () => undefined));
    return { events, activity };
  }

  async announce(): Promise<void> {
    const conversations = await listConversations(this.database, this.projectId);
    this.notices.state({ conversations });
  }

  async search(words: string): Promise<FoundMessage[]> {
    return findMessages(await pastMessages(this.database, this.projectId), words);
  }

  /** Restores the conversation that is shown. Before files move, all that could write is stopped. */
  async restore(eventId: string, asked: RestoreScope): Promise<void> {
    const { shown } = this;
    const { open } = this.scope;
    if (!shown) throw new Error('No conversation is open.');
    const scope = scopeOf(shown.log, eventId, asked);
    await shown.stop();
    if (scope !== 'conversation') {
      await Promise.all([...this.open.values()].map(({ conversation }) => conversation.stop()));
      await open?.sandbox.mount(open.project.main).stopAll();
    }
    const lastDryRun = (): string | undefined =>
      shown.log.branch().findLast((event) => event.type === 'user-message' && event.dryRun)?.id;
    const before = lastDryRun();
    await restore(shown.log, open?.project ?? null, eventId, scope);
    // Its jobs, its packages and its `/tmp` must not pass for those of another.
    if (lastDryRun() !== before) await shown.dryRuns?.close();
  }

  /** Stops a conversation and closes it, if it is open. Its log stays. */
  async discard(id: string): Promise<void> {
    await this.open.get(id)?.conversation.close();
    this.open.delete(id);
    if (id === this.shownId) this.current = null;
    this.announceActivity();
  }

  async close(): Promise<void> {
    await Promise.all([...this.open.keys()].map((id) => this.discard(id)));
  }

  private async opened(id: string): Promise<OpenConversation> {
    return this.open.get(id) ?? this.load(id);
  }

  private async load(id: string): Promise<OpenConversation> {
    const line = new ConversationNotices(this.notices, () => this.noteActivity());
    const { notices } = line;
    const key = { projectId: this.projectId, id };
    const log = await SessionLog.open(this.database, key, (event) => notices.event(event));
    const queued = await openQueueStore(this.database, key);
    const known = new KnownLimits();
    const model = (): Promise<Model> =>
      this.model(
        known,
        log.events
          .filter((event) => event.type === 'user-message')
          .findLast((message) => message.model)?.model,
      );
    const conversation = new Conversation(this.scope, log, queued, notices, model, () =>
      this.relatedLogs(id),
    );
    const opened = { id, line, conversation };
    this.open.set(id, opened);
    return opened;
  }

  /** Those of its attempts, of the conversation whose attempt it is, and so on from each of those. */
  private async relatedLogs(id: string): Promise<(readonly SessionEvent[])[]> {
    const logs: (readonly SessionEvent[])[] = [];
    const ids = new Set([id]);
    for (const each of ids) {
      // A log that cannot be opened must not keep the others from going on.
      const { events } = await this.peek(each).catch(() => ({ events: [] }));
      if (each !== id) logs.push(events);
      for (const event of events) {
        if (event.type === 'user-message' && event.attemptOf) ids.add(event.attemptOf);
        if (event.type !== 'attempts') continue;
        for (const { conversationId } of event.attempts) ids.add(conversationId);
      }
    }
    return logs;
  }

  private noteActivity(): void {
    const changed = [...this.open.values()].filter(
      (each) => each.activity !== this.activityOf(each),
    );
    for (const each of changed) each.activity = this.activityOf(each);
    if (changed.length > 0) this.announceActivity();
  }

  private activityOf({ id, line, activity }: OpenConversation): Activity | undefined {
    if (line.state.approval || line.state.asking) return 'asking';
    if (line.state.busy) return 'running';
    return activity && id !== this.shownId ? 'finished' : undefined;
  }

  private announceActivity(): void {
    const pairs = [...this.open.values()].map(({ id, activity }) => [id, activity] as const);
    this.notices.state({ activity: Object.fromEntries(pairs) });
  }
}
