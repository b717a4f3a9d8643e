import { listProjects } from '../../store/catalog';
import type { Database } from '../../store/database';
import { ProjectLock } from '../../store/lock';
import { Project } from '../../store/project';
import { removeConversation, removeProject, sizeOfProject } from '../../store/space';
import { migrate } from '../../session/history/migration';
import { listConversations, renameConversation } from '../../session/log';
import { NO_PROJECT } from '../../session/opened';
import type { ProjectDetails } from '../../protocol/projects';
import type { Studio } from '../studio';

const MAX_NAME_LENGTH = 100;

/** The stored projects, open or not. One that another tab holds is left alone. */
export class Library {
  constructor(private readonly studio: Studio) {}

  async describe(): Promise<ProjectDetails[]> {
    const { database } = this.studio.app;
    const [latest] = await listConversations(database, NO_PROJECT);
    const outside = latest && { id: NO_PROJECT, name: 'No project', changedAt: latest.startedAt };
    const rows = [...(await listProjects(database)), ...(outside ? [outside] : [])];
    const details = rows.map(async ({ id, name, changedAt }) => ({
      id,
      name,
      changedAt,
      size: await sizeOfProject(database, id),
      conversations: await listConversations(database, id),
    }));
    return Promise.all(details);
  }

  async rename(id: string, written: string): Promise<void> {
    const name = nameFrom(written);
    await this.holding(id, async (database) => (await this.project(database, id)).rename(name));
    await this.studio.announceProjects();
  }

  async renameConversation(projectId: string, id: string, written: string): Promise<void> {
    const title = nameFrom(written);
    await this.holding(projectId, (database) =>
      renameConversation(database, { projectId, id }, title),
    );
    await this.studio.conversations.announce();
  }

  async delete(id: string): Promise<void> {
    const { studio } = this;
    await this.holding(id, async (database) => {
      const remove = (): Promise<void> => removeProject(database, id);
      await (studio.projectId === id ? studio.closeProject(remove) : remove());
    });
    await studio.announceProjects();
  }

  async deleteConversation(projectId: string, id: string): Promise<void> {
    const { studio } = this;
    const isHere = studio.projectId === projectId;
    await this.holding(projectId, async (database) => {
      if (isHere) await studio.conversations.discard(id);
      try {
        await removeConversation(database, projectId, id);
      } finally {
        if (isHere) await studio.openConversation(studio.conversations.shownId);
      }
      if (isHere) await studio.conversations.announce();
      if (projectId === NO_PROJECT) return;

      // Until then its history would still cite what is to be freed. With no room, that has to wait.
      await migrate(database, projectId).catch(() => undefined);
      const project = await this.project(database, projectId);
      // What is at work may hold content that no record cites yet.
      const isAtWork =
        isHere && (studio.conversations.isAtWork || studio.open?.sandbox.jobs.list().length !== 0);
      await (isAtWork ? project.tidyLater() : project.tidy());
    });
  }

  private async project(database: Database, id: string): Promise<Project> {
    const { open, projectId } = this.studio;
    return open && projectId === id ? open.project : Project.open(database, id);
  }

  private async holding(id: string, work: (database: Database) => Promise<void>): Promise<void> {
    const { app, lock: current } = this.studio;
    if (id === NO_PROJECT) return work(app.database);
    const lock = current?.projectId === id ? current : new ProjectLock(app.database, id);
    try {
      if (lock !== current) await lock.request();
      if (!lock.isHeld) {
        throw new Error(
          'That project is open in another tab. Do this there, or open it here and take over.',
        );
      }
      await work(lock.database);
    } finally {
      if (lock !== current) lock.release();
    }
  }
}

function nameFrom(written: string): string {
  const name = written.trim().replace(/\s+/g, ' ');
  if (name !== '' && name.length <= MAX_NAME_LENGTH) return name;
  throw new Error(`A name has 1 to ${MAX_NAME_LENGTH} characters.`);
}
