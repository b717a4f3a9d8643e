// A linked folder of the origin-private file system, and the same work done with the bare API.
import { wrap } from 'comlink';
import { toBytes } from '../../src/base/utf8';
import { Link } from '../../src/disk/link';
import { projectFrom } from '../../src/disk/read';
import { Draft } from '../../src/fs/draft';
import { newCause } from '../../src/fs/journal';
import { textAt } from '../../src/fs/snapshot';
import { walk } from '../../src/fs/tree';
import { createProject } from '../../src/store/catalog';
import { openDatabase } from '../../src/store/database';
import { Project } from '../../src/store/project';
import { removeProject } from '../../src/store/space';

async function timed(work: () => Promise<unknown>) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function put(folder: FileSystemDirectoryHandle, name: string, content) {
  const copy = await (await folder.getFileHandle(name, { create: true })).createWritable();
  await copy.write(content);
  await copy.close();
}

/** All at once, which is the quickest way. */
async function eachFile(folder: FileSystemDirectoryHandle, work: (file: File) => unknown) {
  const visits = [];
  for await (const handle of folder.values()) {
    visits.push(handle.kind === 'file' ? handle.getFile().then(work) : eachFile(handle, work));
  }
  await Promise.all(visits);
}

/** Tens of thousands of reads at once crash the tab. */
const READS_AT_ONCE = 400;

async function readAll(root: FileSystemDirectoryHandle) {
  const files: File[] = [];
  await eachFile(root, (file) => files.push(file));
  const readers = Array.from({ length: READS_AT_ONCE }, async () => {
    for (let file = files.pop(); file; file = files.pop()) await file.arrayBuffer();
  });
  await Promise.all(readers);
}

export async function openDisk(zip: File) {
  const root = await navigator.storage.getDirectory();
  const database = await openDatabase();
  const worker = new Worker(new URL('./disk-worker.ts', import.meta.url), { type: 'module' });
  await wrap(worker)(zip);
  worker.terminate();

  let project: Project;
  let link: Link;
  let edits = 0;

  return {
    read: () => timed(() => readAll(root)),
    list: () => timed(() => eachFile(root, (file) => file.size + file.lastModified)),
    fileCount: () => [...walk(project.main.tree)].filter(([, { kind }]) => kind === 'file').length,

    /** Until the project can be worked on. The scan with which every link opens is timed as `rescan`. */
    async link() {
      await link?.close();
      if (project) await removeProject(database, project.record.id);
      return timed(async () => {
        const id = await createProject(database, await projectFrom(root, {}));
        project = await Project.open(database, id);
        link = await Link.open(project, database, { onStatus() {}, onNotice() {} });
      });
    },
    rescan: () => timed(() => link.check()),

    async toDisk(path: string) {
      const draft = new Draft(project.main);
      const text = `${await textAt(draft, path)}// Edit ${++edits}\n`;
      draft.writeFile(path, toBytes(text));
      const ms = await timed(async () => {
        await project.main.commit(draft.changeSet(), newCause('Edit'));
        await link.sync();
      });
      if (project.record.disk.known !== project.record.tree) throw new Error('It was not written.');
      return ms;
    },

    /** From the observer's report. The fixed wait for the folder to fall quiet is left out. */
    async fromDisk(path: string) {
      const names = path.split('/');
      let folder = root;
      for (const name of names.slice(0, -1)) folder = await folder.getDirectoryHandle(name);
      const text = `${await textAt(project.main, path)}// Edit ${++edits}\n`;
      await put(folder, names.at(-1), text);
      const ms = await timed(() => link.look([path]));
      if ((await textAt(project.main, path)) !== text) throw new Error('It did not arrive.');
      return ms;
    },
  };
}
