// The store and the archives as the agent worker uses them. Each step gives its milliseconds.
import { migrate } from '../../src/session/history/migration';
import { newCause } from '../../src/fs/journal';
import { commit } from '../../src/fs/branch.fixture';
import { importArchive } from '../../src/archive/archive';
import { importItems } from '../../src/archive/import';
import { exportZip } from '../../src/archive/zip';
import { Draft } from '../../src/fs/draft';
import { createProject } from '../../src/store/catalog';
import { openDatabase } from '../../src/store/database';
import { ProjectLock } from '../../src/store/lock';
import { Project } from '../../src/store/project';
import { removeProject } from '../../src/store/space';
import { encodeText } from '../../src/fs/text';
import { lookup, walk } from '../../src/fs/tree';
import { SessionLog } from '../../src/session/log';

async function timed(work: () => Promise<unknown>) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function openStorage(zip: File) {
  const database = await openDatabase();
  let lock: ProjectLock;
  let project: Project;
  let log: SessionLog;

  async function store(files) {
    const id = await createProject(database, { ...files, name: 'corpus' });
    lock = new ProjectLock(database, id);
    await lock.request();
    project = await Project.open(lock.database, id);
    log = await SessionLog.open(lock.database, { projectId: id, id: 'bench' }, () => {});
  }

  async function clear() {
    if (!lock) return;
    await removeProject(database, lock.projectId);
    lock.release();
  }

  const files = () => [...walk(project.main.tree)].filter(([, node]) => node.kind === 'file');

  return {
    fileCount: () => files().length,

    /** From the zip on disk to a stored, open project. */
    async import() {
      await clear();
      return timed(async () => store(await importArchive(zip)));
    },

    /** From the files' bytes in memory, as they are in git's page cache, to the same. */
    async firstCheckpoint() {
      const items = [];
      for (const [path, node] of files()) {
        const bytes = await project.main.read(node.hash);
        items.push({ ...node, path, read: async () => bytes });
      }
      await clear();
      return timed(async () => store(await importItems(items, { keepRoot: true })));
    },

    /** Hashes and stores the changed files, and logs the tree. Here no change is left unstored. */
    async checkpoint(paths: string[], line: string) {
      const texts = [];
      for (const path of paths) {
        texts.push([
          path,
          encodeText(
            new TextDecoder().decode(
              await project.main.read(lookup(project.main.tree, path).hash),
            ) + line,
          ),
        ]);
      }
      return timed(async () => {
        const draft = new Draft(project.main);
        for (const [path, bytes] of texts) draft.writeFile(path, bytes);
        await commit(project.main, draft.changeSet());
        await log.append({
          type: 'user-message',
          text: '',
          plan: false,
          dryRun: false,
          tree: project.cite(),
        });
      });
    },

    async restore() {
      const { imported: tree, tree: current } = project.record;
      const ms = await timed(() =>
        project.restore(tree, newCause('Restore'), (left, land) =>
          log.append(
            { type: 'restored', direction: 'restore', tree, left: { event: '', tree: left } },
            null,
            land,
          ),
        ),
      );
      if (current === tree || project.record.tree !== tree)
        throw new Error('Nothing was restored.');
      return ms;
    },

    /** A project of these files with so many journal entries, each an edit of one file. Gives its id. */
    async withHistory(entries: number, paths: string[]) {
      const id = await createProject(database, { ...(await importArchive(zip)), name: 'history' });
      const { main } = await Project.open(database, id);
      for (let entry = 0; entry < entries; entry++) {
        const draft = new Draft(main);
        draft.writeFile(paths[entry % paths.length], encodeText(`// Edit ${entry}\n`));
        await commit(main, draft.changeSet());
      }
      await migrate(database, id);
      return id;
    },

    /** All that the agent worker does with the store before it shows a project and one of its files. */
    open: (id: string, path: string) =>
      timed(async () => {
        await migrate(database, id);
        const opened = await Project.open(database, id);
        await opened.tidyIfDue();
        await opened.main.read(lookup(opened.main.tree, path).hash);
      }),

    /** On a project just opened, so that every pack is read from storage. */
    async export() {
      const opened = await Project.open(database, project.record.id);
      let size = 0;
      const ms = await timed(async () => ({ size } = await exportZip(opened.main)));
      return { ms, size };
    },
  };
}
