import { messageOf } from '../base/errors';
import type { Queue } from '../base/queue';
import { createProject, listProjects } from '../store/catalog';
import { readHandle } from '../store/disk';
import { ProjectLock } from '../store/lock';
import { Project } from '../store/project';
import { removeProject } from '../store/space';
import { EMPTY_TREE } from '../fs/tree';
import { listConversations } from '../session/log';
import { NO_PROJECT, openedSchema, type Opened } from '../session/opened';
import type { ProjectSource, Skipped } from '../protocol/protocol';
import type { App } from './app';
import type { Conversation } from './conversations/conversation';
import { Conversations } from './conversations/conversations';
import { moveConversation } from './conversations/move';
import { OpenProject } from './projects/open-project';
import { readSource } from './projects/project-source';
import { migrate } from '../session/history/migration';
import { Transfer } from './projects/transfer';

/** A running turn writes many times a second, and a tab that follows it catches up this often. */
const FOLLOW_MS = 500;

/** Which project and which conversation are open, and the moves from one to another. */
export class Studio {
  open: OpenProject | null = null;
  conversations: Conversations;
  /** The open project's. */
  lock: ProjectLock | null = null;
  readonly importing: Transfer;
  readonly exporting: Transfer;

  /** @param moves Where whatever replaces the project or the conversation waits its turn. */
  constructor(
    readonly app: App,
    private readonly moves: Queue,
  ) {
    this.importing = new Transfer(app.notices, 'importing');
    this.exporting = new Transfer(app.notices, 'exporting');
    this.conversations = new Conversations(app, null);
  }

  get conversation(): Conversation | null {
    return this.conversations.shown;
  }

  /** @param own What this tab had open before a reload. A new tab gets what any tab opened last. */
  async reopenLast(own?: Opened | null): Promise<void> {
    const { database } = this.app;
    await migrate(database, NO_PROJECT).catch(this.report);
    await this.announceProjects();
    const last = own ?? openedSchema.safeParse(await database.get('last-open')).data;
    if (!last || last.projectId === NO_PROJECT)
      return this.openConversation(last?.conversationId ?? null);
    try {
      await this.openProject(last.projectId, last.conversationId);
    } catch (error) {
      this.report(error);
      await this.conversations.show(crypto.randomUUID());
    }
  }

  createProject(source: ProjectSource): Promise<readonly Skipped[] | null> {
    return this.importing.run(async (progress) => {
      const linked = source.kind === 'link' && (await this.projectLinkedTo(source.folder));
      if (linked) {
        await this.openProject(linked);
        void this.open?.link?.check();
        return [];
      }
      const files = await readSource(source, progress, this.app.git);
      progress.signal.throwIfAborted();
      const id = await createProject(this.app.database, files);
      // Storing a large project takes seconds, and cannot be stopped part-way.
      if (progress.signal.aborted) await removeProject(this.app.database, id);
      progress.signal.throwIfAborted();
      // A tour and a fork bring conversations of their own.
      if (source.kind !== 'tour' && source.kind !== 'session') await this.bringConversation(id);
      await this.openProject(id);
      return files.skipped ?? [];
    });
  }

  /** With no conversation named, the project's newest is opened. */
  async openProject(id: string, conversationId?: string): Promise<void> {
    if (this.projectId === id)
      return conversationId ? this.openConversation(conversationId) : undefined;
    if (id === NO_PROJECT) {
      await this.leave();
      return this.enter(null, null, conversationId ?? crypto.randomUUID());
    }
    const lock = new ProjectLock(this.app.database, id);
    lock.onHandover = () => this.whileOpen(lock, () => this.load(lock, this.conversations.shownId));
    lock.onWritten = this.follower(lock);
    try {
      await lock.request();
      await this.load(lock, conversationId);
    } finally {
      if (this.lock !== lock) lock.release();
    }
  }

  async takeOver(): Promise<void> {
    const { lock } = this;
    if (!lock || lock.isHeld) return;
    await lock.takeOver();
    await this.load(lock, this.conversations.shownId);
  }

  /** `last` is done when nothing runs any more, and before another tab can have the project. */
  async closeProject(last?: () => Promise<void>): Promise<void> {
    try {
      await this.leave();
      await last?.();
    } finally {
      await this.enter(null, null);
    }
  }

  async openConversation(id: string | null): Promise<void> {
    const conversationId = id ?? crypto.randomUUID();
    await this.conversations.show(conversationId);
    // A project must open on a full disk too, to be exported.
    await this.app.database
      .put([['last-open', { projectId: this.projectId, conversationId }]])
      .catch(() => undefined);
  }

  get projectId(): string {
    return this.open?.project.record.id ?? NO_PROJECT;
  }

  async announceProjects(): Promise<void> {
    const { database, notices } = this.app;
    notices.state({
      projects: await listProjects(database),
      project: this.open?.project.record ?? null,
    });
  }

  private async projectLinkedTo(folder: FileSystemDirectoryHandle): Promise<string | undefined> {
    const { database } = this.app;
    for (const { id, disk } of await listProjects(database)) {
      const linked = disk && (await readHandle(database, id).catch(() => null));
      if (await linked?.isSameEntry(folder)) return id;
    }
    return undefined;
  }

  /** A conversation that was begun with no project goes on in the one that is made from it. */
  private async bringConversation(projectId: string): Promise<void> {
    const { conversations } = this;
    const id = conversations.shownId;
    if (this.open || !id || !conversations.shown?.log.events.length) return;
    await conversations.discard(id);
    // Where it cannot be moved, it is still listed under No project.
    await moveConversation(this.app.database, id, projectId).catch(this.report);
  }

  /** Reads the project afresh, to write to if the lock is held. What is open stays if that fails. */
  private async load(lock: ProjectLock, conversationId?: string | null): Promise<void> {
    const { database, isHeld, projectId } = lock;
    if (isHeld) await migrate(database, projectId).catch(this.report);
    const project = await Project.open(database, projectId);
    // Space that cannot be freed now is freed at a later opening.
    if (isHeld) await project.tidyIfDue().catch(() => undefined);
    await this.leave();
    this.app.notices.state({ readOnly: !isHeld });
    await this.enter(lock, new OpenProject(project, database, this.app), conversationId);
    if (isHeld) await this.open?.openLink().catch(this.report);
  }

  private async leave(): Promise<void> {
    await this.conversations.close();
    await this.open?.close();
  }

  private async enter(
    lock: ProjectLock | null,
    open: OpenProject | null,
    conversationId?: string | null,
  ): Promise<void> {
    const { database, notices } = this.app;
    if (this.lock !== lock) this.lock?.release();
    this.lock = lock;
    this.open = open;
    this.conversations = new Conversations(this.app, open);
    notices.state(open ? { project: open.project.record } : { project: null, readOnly: false });
    notices.state({ head: open?.head ?? null });
    notices.send({ type: 'tree', tree: open?.project.main.tree ?? EMPTY_TREE });
    notices.send({ type: 'jobs', jobs: [] });
    await this.openConversation(
      conversationId ?? (await listConversations(database, this.projectId))[0]?.id ?? null,
    );
    // The next message meets the same failure, and reports it.
    this.conversations.toolbox.configure().catch(() => undefined);
    await this.announceProjects();
  }

  private readonly report = (error: unknown): void =>
    this.app.notices.send({ type: 'problem', message: messageOf(error) });

  /** Keeps a read-only tab in step. Gives what to call each time that the other tab has written. */
  private follower(lock: ProjectLock): () => void {
    let isDue = false;
    const catchUp = async (): Promise<void> => {
      isDue = false;
      const { open, conversations } = this;
      if (!open || lock.isHeld) return;
      await open.project.follow();
      const { shownId } = conversations;
      if (shownId) {
        await conversations.discard(shownId);
        await conversations.show(shownId);
      }
      await this.announceProjects();
    };
    return () => {
      if (!isDue) setTimeout(() => this.whileOpen(lock, catchUp), FOLLOW_MS);
      isDue = true;
    };
  }

  /** Answers another tab, unless the project has been left by then. Closes it if that fails. */
  private whileOpen(lock: ProjectLock, work: () => Promise<void>): void {
    void this.moves.run(async () => {
      try {
        if (this.lock === lock) await work();
      } catch (error) {
        this.report(error);
        await this.closeProject();
      }
    });
  }
}
