import type { Database } from '../../store/database';
import type { RestoreScope, SessionEvent } from '../../session/events';
import { appendOnly, conversationRecords, listConversations, SessionLog } from '../../session/log';
import type { Activity, FoundMessage } from '../../protocol/protocol';
import { restore, scopeOf } from '../../session/history/restore';
import { NO_PROJECT } from '../../session/opened';
import { eventsOnce, totalUsage } from '../../session/views/usage';
import type { App } from '../app';
import type { OpenProject } from '../projects/open-project';
import { Conversation } from './conversation';
import { ConversationNotices } from './conversation-notices';
import { openQueueStore } from './message-queue';
import { findMessages, pastMessages } from '../../agent/knowledge/past-messages';
import { Knowledge } from '../../agent/knowledge/knowledge';
import { connectModel, KnownLimits } from '../../agent/models/connect';
import type { Model } from '../../agent/models/model';
import { Toolbox } from '../../agent/tools/toolbox';

interface OpenConversation {
  readonly id: string;
  readonly conversation: Conversation;
  readonly line: ConversationNotices;
  /** As last announced. */
  activity?: Activity;
}

/**
 * One project's open conversations: the one that the page shows, and those left while at work.
 * They share the tree, the knowledge and the tools. Each has its own questions and grants, which end when it closes.
 */
export class Conversations {
  readonly knowledge: Knowledge;
  readonly toolbox: Toolbox;
  private readonly database: Database;
  private readonly projectId: string;
  private readonly loaded = new Map<string, OpenConversation>();
  private current: OpenConversation | null = null;

  constructor(
    readonly app: App,
    readonly open: OpenProject | null,
  ) {
    const { database, settings, notices } = app;
    this.database = open?.database ?? appendOnly(database);
    this.projectId = open?.project.record.id ?? NO_PROJECT;
    this.knowledge = new Knowledge(database, open?.project ?? null, settings);
    this.toolbox = new Toolbox({
      settings,
      project: open && {
        id: this.projectId,
        startService: (request) =>
          open.sandbox.startService({ ...request, branch: open.project.main }),
      },
      onStatus: (mcpServers) => notices.state({ mcpServers }),
      onLogin: (key, login) => notices.send({ type: 'mcp-login', key, login }),
    });
  }

  get shown(): Conversation | null {
    return this.current?.conversation ?? null;
  }

  get shownId(): string | null {
    return this.current?.id ?? null;
  }

  get isAtWork(): boolean {
    return [...this.loaded.values()].some(({ conversation }) => conversation.isAtWork);
  }

  async show(id: string): Promise<void> {
    if (id === this.shownId) return;
    const { notices } = this.app;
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
    await this.announceAttemptsUsage();
  }

  /** Call it when the settings have changed. */
  async configure(): Promise<void> {
    for (const { conversation } of this.loaded.values()) conversation.grants.review();
    await this.toolbox.configure();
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
    const { conversation, activity } = this.loaded.get(id) ?? {};
    const key = { projectId: this.projectId, id };
    const { events } = conversation?.log ?? (await SessionLog.open(this.database, key));
    return { events, activity };
  }

  async announce(): Promise<void> {
    const conversations = await listConversations(this.database, this.projectId);
    this.app.notices.state({ conversations });
  }

  async search(words: string): Promise<FoundMessage[]> {
    return findMessages(await pastMessages(this.database, this.projectId), words);
  }

  /** Restores the conversation that is shown. Before files move, all that could write is stopped. */
  async restore(eventId: string, asked: RestoreScope): Promise<void> {
    const { shown, open } = this;
    if (!shown) throw new Error('No conversation is open.');
    const scope = scopeOf(shown.log, eventId, asked);
    await shown.stop();
    if (scope !== 'conversation') {
      await Promise.all([...this.loaded.values()].map(({ conversation }) => conversation.stop()));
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
    await this.loaded.get(id)?.conversation.close();
    this.loaded.delete(id);
    if (id === this.shownId) this.current = null;
    this.announceActivity();
  }

  async close(): Promise<void> {
    await Promise.all([...this.loaded.keys()].map((id) => this.discard(id)));
    await this.toolbox.close();
  }

  private async opened(id: string): Promise<OpenConversation> {
    return this.loaded.get(id) ?? this.load(id);
  }

  private async load(id: string): Promise<OpenConversation> {
    const line = new ConversationNotices(this.app.notices, () => this.noteActivity());
    const { notices } = line;
    const key = { projectId: this.projectId, id };
    const log = await SessionLog.open(this.database, key, (event) => {
      notices.event(event);
      if ('usage' in event && id !== this.shownId) void this.announceAttemptsUsage();
    });
    const queued = await openQueueStore(this.database, key);
    const known = new KnownLimits();
    const conversation = new Conversation(
      this,
      log,
      queued,
      notices,
      () => this.modelFor(log, known),
      () => this.relatedLogs(id),
    );
    const opened = { id, line, conversation };
    this.loaded.set(id, opened);
    return opened;
  }

  /** The one in Settings, unless the conversation is an attempt with another. */
  private async modelFor({ events }: SessionLog, known: KnownLimits): Promise<Model> {
    const { model, refusal } = this.app.settings();
    if (refusal) throw new Error(refusal);
    if (this.open?.project.record.isTour)
      return (await import('../../agent/tour/script')).tourModel;
    const messages = events.filter((event) => event.type === 'user-message');
    const name = messages.findLast((message) => message.model)?.model;
    // A price is one model's.
    const isOther = model && name !== undefined && name !== model.name;
    return connectModel(isOther ? { ...model, name, price: undefined } : model, known);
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

  /** The status bar then counts all that the spending cap does. */
  private async announceAttemptsUsage(): Promise<void> {
    const { shown } = this;
    if (!shown) return;
    const related = eventsOnce(await shown.relatedLogs());
    const own = new Set(shown.log.events.map(({ id }) => id));
    shown.notices.state({ attemptsUsage: totalUsage(related.filter(({ id }) => !own.has(id))) });
  }

  private noteActivity(): void {
    const changed = [...this.loaded.values()].filter(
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
    const pairs = [...this.loaded.values()].map(({ id, activity }) => [id, activity] as const);
    this.app.notices.state({ activity: Object.fromEntries(pairs) });
  }
}
