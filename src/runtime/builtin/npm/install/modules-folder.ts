// The `node_modules` folders on disk: what they hold, and the step that changes them.
import { dirname, join, relative } from 'pathe';
import { z } from 'zod';
import { makeFolder, namesIn, readJson, remove } from '../files';
import { entryOfManifest, type Entry } from '../graph/entry';
import { childOf, isInstalled, nameAt, parentOf, type Graph } from '../graph/graph';
import type { FileSystem } from '../host';
import { binsOf, manifestPath, readManifest, type Manifest } from '../manifest';
import type { Project } from '../project';

/** Says what was unpacked at each location. It is written last, so it never claims too much. */
const RECORD = 'node_modules/.installed.json';

const receiptSchema = z.object({
  version: z.string().optional(),
  integrity: z.string().optional(),
  /** Of a link, the location that it leads to. */
  target: z.string().optional(),
  /** The hash of the patch that was applied. */
  patch: z.string().optional(),
  /** The `name@version` that does the package's work, where that is not the locked version. */
  substitute: z.string().optional(),
});

/** The locked package that a location was filled for. On disk may be its stand-in. */
export type Receipt = z.infer<typeof receiptSchema>;
export type Installed = ReadonlyMap<string, Receipt>;

export function isSame(a: Receipt | undefined, b: Receipt): boolean {
  const fields = ['version', 'integrity', 'target', 'patch'] as const;
  return a !== undefined && fields.every((field) => a[field] === b[field]);
}

export function readInstalled(fs: FileSystem, root: string): Installed {
  try {
    const record = readJson(fs, join(root, RECORD), z.record(z.string(), receiptSchema));
    return new Map(
      Object.entries(record).filter(([location]) =>
        fs.existsSync(manifestPath(join(root, location))),
      ),
    );
  } catch {
    // Without a record nothing is trusted, and everything is unpacked again.
    return new Map();
  }
}

/** The locations of the packages in one package's `node_modules`. */
export function locationsIn(fs: FileSystem, root: string, holder: string): string[] {
  const modules = join(root, holder, 'node_modules');
  return namesIn(fs, modules)
    .filter((name) => !name.startsWith('.'))
    .flatMap((name) =>
      name.startsWith('@')
        ? namesIn(fs, join(modules, name)).map((inner) => `${name}/${inner}`)
        : [name],
    )
    .map((name) => childOf(holder, name));
}

/** What is installed. A stand-in counts as the version that it stands in for. */
export function entriesOnDisk(fs: FileSystem, { root, workspaces }: Project): Map<string, Entry> {
  const installed = readInstalled(fs, root.folder);
  const entries = new Map<string, Entry>();
  const holders = new Set([root, ...workspaces].map(({ location }) => location));
  for (const holder of holders) {
    for (const location of locationsIn(fs, root.folder, holder)) {
      const folder = join(root.folder, location);
      if (!fs.existsSync(manifestPath(folder))) continue;
      const { target, version } = installed.get(location) ?? {};
      const found = entryOfManifest(readManifest(fs, folder));
      const entry = { ...found, version: version ?? found.version };
      entries.set(location, target === undefined ? entry : { link: true, resolved: target });
      holders.add(target ?? location);
    }
  }
  return entries;
}

export interface Staged {
  readonly folder: string;
  readonly manifest: Manifest;
  readonly isAddon: boolean;
  readonly hasWasm: boolean;
}

export interface Swap {
  readonly before: Installed;
  /** Parents come before what is nested in them. */
  readonly after: Installed;
  readonly staged: ReadonlyMap<string, Staged>;
}

/** Makes the folders match `after`. All that can fail has been done by now: this only moves. */
export function swapIn(fs: FileSystem, graph: Graph, { before, after, staged }: Swap): void {
  const root = graph.project.root.folder;
  remove(fs, join(root, RECORD));

  const own = [...graph.entries.keys()].filter((at) => !isInstalled(at) && !at.startsWith('..'));
  const present = [...before.keys(), ...own.flatMap((holder) => locationsIn(fs, root, holder))];
  for (const location of present) {
    if (!after.has(location)) remove(fs, join(root, location));
  }

  for (const [location, { target = location }] of after) {
    const path = join(root, location);
    const waiting = staged.get(location)?.folder;
    if (waiting === undefined && target === location) continue;
    remove(fs, path);
    makeFolder(fs, dirname(path));
    if (waiting === undefined) fs.symlinkSync(relative(dirname(path), join(root, target)), path);
    else fs.renameSync(waiting, path);
  }

  for (const holder of own) remove(fs, join(root, holder, 'node_modules/.bin'));
  linkBins(fs, graph, [...after.keys()]);
  makeFolder(fs, join(root, 'node_modules'));
  fs.writeFileSync(join(root, RECORD), JSON.stringify(Object.fromEntries(after)));
}

function linkBins(fs: FileSystem, graph: Graph, locations: readonly string[]): void {
  const root = graph.project.root.folder;
  // Where two packages have a command of one name, the one that was asked for is linked last.
  const isDirect = (location: string): number =>
    Number(graph.edgesFrom(parentOf(location) ?? '').has(nameAt(location)));
  // pnpm's lock file does not say what a package's commands are.
  const mayHaveBins = (location: string): boolean => {
    const entry = graph.packageAt(location);
    return entry?.bin !== undefined || entry?.pin !== undefined;
  };

  for (const location of locations.filter(mayHaveBins).sort((a, b) => isDirect(a) - isDirect(b))) {
    const binFolder = join(root, parentOf(location) ?? '', 'node_modules/.bin');
    for (const [command, file] of binsOf(readManifest(fs, join(root, location)))) {
      const target = join(root, location, file);
      if (fs.existsSync(target)) fs.chmodSync(target, 0o755);
      makeFolder(fs, binFolder);
      remove(fs, join(binFolder, command));
      fs.symlinkSync(relative(binFolder, target), join(binFolder, command));
    }
  }
}
