import type { Progress } from '../../archive/pace';
import { messageOf } from '../../base/errors';
import type { Queue } from '../../base/queue';
import type { DiskCommands } from '../../protocol/disk';
import type { ProjectCommands } from '../../protocol/projects';
import type { OpenProject } from './open-project';
import { newCause } from '../../fs/journal';
import type { Studio } from '../studio';
import { Library } from './library';

export function projectCommands(
  studio: () => Studio,
  open: () => OpenProject,
  moves: Queue,
): ProjectCommands & DiskCommands {
  const library = (): Library => new Library(studio());
  return {
    describeProjects: () => library().describe(),
    renameProject: (id, name) => moves.run(() => library().rename(id, name)),
    deleteProject: (id) => moves.run(() => library().delete(id)),
    renameConversation: (projectId, id, title) =>
      moves.run(() => library().renameConversation(projectId, id, title)),
    deleteConversation: (projectId, id) =>
      moves.run(() => library().deleteConversation(projectId, id)),
    takeOver: () => moves.run(() => studio().takeOver()),

    checkFolder: async () => studio().open?.link?.check(),
    includeFolder: (path) =>
      moves.run(async () => {
        await studio().importing.run(async (progress) => open().link?.include(path, progress));
      }),
    forgetModes: async () => open().link?.forgetModes(),
    unlinkFolder: () =>
      moves.run(async () => {
        await open().unlink();
        await studio().announceProjects();
      }),

    changeFiles(operation) {
      async function change(progress?: Progress): ReturnType<ProjectCommands['changeFiles']> {
        const { prepareOperation } = await import('./file-operations');
        const { main } = open().project;
        const { label, changeSet, skipped } = await prepareOperation(main, operation, progress);
        await main.commit(changeSet, newCause(label));
        return skipped;
      }
      return moves.run(() =>
        operation.kind === 'add' ? studio().importing.run(change) : change(),
      );
    },

    exportFile: (request, unsaved) =>
      studio().exporting.run(async (progress) => {
        const { exportFile } = await import('./export');
        const { project, sandbox } = open();
        const tell = (message: string): void =>
          studio().app.notices.send({ type: 'problem', message });
        await sandbox.sync().catch((error: unknown) => {
          tell(`The export lacks what running programs wrote last. ${messageOf(error)}`);
        });
        return exportFile(project, request, unsaved, progress, tell);
      }),
    cancelExport() {
      studio().exporting.cancel();
      return Promise.resolve();
    },
  };
}
