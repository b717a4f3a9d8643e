// How to see a project's app working, as its files tell it.
import { z } from 'zod';
import type { Hash } from '../../base/hash';
import { joinPath } from '../../fs/paths';
import { lookup, sortedChildren, type Tree } from '../../fs/tree';
import { pythonLinesOf } from './recipe-python';

export type Recipe =
  /** Plain files, which need no server. */
  | { readonly kind: 'site'; readonly path: string }
  /** Shell lines, run in order from the project's root. The last one serves. */
  | { readonly kind: 'server'; readonly install?: string; readonly start: string };

type Read = (hash: Hash) => Promise<Uint8Array>;

const SCRIPTS = ['dev', 'start', 'serve'];
const CLIENTS = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn' };
/** Reaches `apps/web`. What lies deeper is more likely a fixture than the app. */
const MAX_DEPTH = 2;
/** A folder's name goes into a shell line, so it must mean nothing there. */
const PLAIN_NAME = /^\w[\w.@-]*$/;
const NOT_THE_APP = /^(node_modules|coverage|tests?|fixtures|vendor)$/;

const names = z.record(z.string(), z.unknown()).catch({});
const manifestSchema = z.object({
  scripts: names,
  dependencies: names,
  devDependencies: names,
  workspaces: z.unknown().optional(),
});

/** For the app nearest to the root, or `null` if the files show none. */
export async function recipeFor(tree: Tree, read: Read): Promise<Recipe | null> {
  for (const folder of foldersOf(tree)) {
    const recipe = await recipeIn(folder, tree, read);
    if (recipe) return recipe;
  }
  return null;
}

/** Those that may hold the app, the shallowest first. */
function foldersOf(tree: Tree): string[] {
  const found = [{ path: '', depth: 0, folder: tree }];
  for (const { path, depth, folder } of found) {
    for (const [name, node] of depth < MAX_DEPTH ? sortedChildren(folder) : []) {
      if (node.kind === 'directory' && PLAIN_NAME.test(name) && !NOT_THE_APP.test(name))
        found.push({ path: joinPath(path, name), depth: depth + 1, folder: node });
    }
  }
  return found.map(({ path }) => path);
}

async function recipeIn(folder: string, tree: Tree, read: Read): Promise<Recipe | null> {
  const file = lookup(tree, joinPath(folder, 'package.json'));
  const manifest = file?.kind === 'file' ? parseManifest(await read(file.hash)) : undefined;
  const script = SCRIPTS.find((name) => typeof manifest?.scripts[name] === 'string');
  const inFolder = (line: string): string => (folder ? `(cd ${folder} && ${line})` : line);
  if (!manifest || !script) {
    const python = await pythonLinesOf(async (path) => {
      const source = lookup(tree, joinPath(folder, path));
      return source?.kind === 'file'
        ? new TextDecoder().decode(await read(source.hash))
        : undefined;
    });
    if (python)
      return { kind: 'server', install: inFolder(python.install), start: inFolder(python.start) };
    const page = joinPath(folder, 'index.html');
    return lookup(tree, page)?.kind === 'file' ? { kind: 'site', path: `/${page}` } : null;
  }

  const has = (name: string): boolean =>
    [name, joinPath(folder, name)].some((path) => lookup(tree, path));
  const client = Object.entries(CLIENTS).find(([lock]) => has(lock))?.[1] ?? 'npm';
  const { dependencies, devDependencies, workspaces } = manifest;
  const needsPackages =
    Object.keys({ ...dependencies, ...devDependencies }).length > 0 ||
    workspaces !== undefined ||
    has('pnpm-workspace.yaml');
  return {
    kind: 'server',
    install: needsPackages ? inFolder(`${client} install`) : undefined,
    start: inFolder(`${client} run ${script}`),
  };
}

/** A manifest that cannot be read names no script. */
function parseManifest(bytes: Uint8Array): z.infer<typeof manifestSchema> | undefined {
  try {
    return manifestSchema.parse(JSON.parse(new TextDecoder().decode(bytes)));
  } catch {
    return undefined;
  }
}
