import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { readLibraries } from '../../build/typescript-assets';
import { unpackPublished } from '../../e2e/support/packages';
import { Branch } from '../fs/branch';

import { writeFiles, type FileMap } from '../shell/project.fixture';
import type { Search } from './search';
import { TextService } from './text-service';
import type { Installed } from './types/packages';

/** The `node_modules` of a folder on disk, as a runtime would hold it. */
export function installedIn(folder: string): Installed {
  const statOf = (path: string) => statSync(join(folder, path), { throwIfNoEntry: false });
  return {
    stamp: folder,
    read(path) {
      if (!statOf(path)) return null;
      if (statOf(path).isFile()) return { kind: 'file', bytes: readFileSync(join(folder, path)) };
      const children = readdirSync(join(folder, path)).map((name) => ({
        name,
        kind: statOf(join(path, name))?.isDirectory() ? 'directory' : 'file',
      }));
      return { kind: 'directory', children };
    },
  };
}

/** The real services, on this thread. TypeScript loads on first use here too. */
export function localSearch(installed: Installed = { stamp: '', read: () => null }): Search {
  let loading;
  const load = async () => new (await import('./types/type-service')).TypeService(readLibraries());
  const types = new Proxy(
    { isWarm: () => loading !== undefined },
    {
      get: (own, name) =>
        own[name] ??
        (async (project, query) =>
          (await (loading ??= load()))[name](
            { tree: project.tree, read: (hash) => project.read(hash), installed },
            query,
          )),
    },
  );
  return Object.assign(new TextService(), { types });
}

export async function workspaceOf(files: FileMap) {
  const workspace = new Branch();
  await writeFiles(workspace, files);
  return workspace;
}

/** The files of a folder on disk, less its `node_modules`. */
export function filesIn(folder: string): Record<string, Uint8Array> {
  const paths = readdirSync(folder).flatMap((name) => {
    if (name === 'node_modules') return [];
    if (statSync(join(folder, name)).isFile()) return [[name, readFileSync(join(folder, name))]];
    return Object.entries(filesIn(join(folder, name))).map(([path, bytes]) => [
      `${name}/${path}`,
      bytes,
    ]);
  });
  return Object.fromEntries(paths);
}

/** A folder that lasts for one test. */
export function folderOf(files: FileMap = {}): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'sandlark-search-')));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

export function publishedFolder(spec: string): string {
  const folder = folderOf();
  unpackPublished(spec, folder);
  return folder;
}
