// Unpacks a zip into the origin-private file system. Only a worker has the quick way to write there.
import { expose } from 'comlink';
import { importArchive } from '../../src/archive/archive';
import type { Tree } from '../../src/fs/tree';

expose(async (zip: File) => {
  const { tree, contents } = await importArchive(zip, { keepRoot: true });
  async function fill(folder: FileSystemDirectoryHandle, { children }: Tree) {
    const files = [...children].filter(([, node]) => node.kind === 'file');
    const writes = files.map(async ([name, { hash }]) => {
      const handle = await folder.getFileHandle(name, { create: true });
      const file = await handle.createSyncAccessHandle();
      file.write(contents.get(hash));
      file.close();
    });
    await Promise.all(writes);
    for (const [name, node] of children) {
      if (node.kind !== 'directory') continue;
      await fill(await folder.getDirectoryHandle(name, { create: true }), node);
    }
  }
  await fill(await navigator.storage.getDirectory(), tree);
});
