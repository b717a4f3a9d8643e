import { basename, join } from 'pathe';
import { z } from 'zod';
import { readJson, sortedByKey, writeJson } from '../files';
import type { FileSystem } from '../host';
import { DEPENDENCY_FIELDS, manifestPath, readManifest } from '../manifest';
import type { Project } from '../project';
import type { Catalogue } from '../registry/catalogue';
import { entryOfManifest, entryOfRelease, entrySchema, type Entry } from './entry';
import { childOf, isInstalled, isOptional, isPeer, nameAt, parentOf, type Graph } from './graph';
import { parseSpec } from './spec';

/** What a version 1 file has for a package. */
const oldEntrySchema = z.object({
  version: z.string(),
  integrity: z.string().optional(),
  bundled: z.boolean().optional(),
  get dependencies() {
    return z.record(z.string(), oldEntrySchema).optional();
  },
});

type OldEntry = z.infer<typeof oldEntrySchema>;

const lockSchema = z.object({
  packages: z.record(z.string(), entrySchema).optional(),
  dependencies: z.record(z.string(), oldEntrySchema).optional().catch(undefined),
});

export interface Lock {
  readonly path: string;
  readonly exists: boolean;
  readonly entries: ReadonlyMap<string, Entry>;
  /** What a version 1 file has instead, by location. It says too little to install from. */
  readonly old: ReadonlyMap<string, OldEntry>;
}

export function readLock(fs: FileSystem, folder: string): Lock {
  const shrinkwrap = join(folder, 'npm-shrinkwrap.json');
  const path = fs.existsSync(shrinkwrap) ? shrinkwrap : join(folder, 'package-lock.json');
  const exists = fs.existsSync(path);
  const { packages, dependencies } = exists ? readJson(fs, path, lockSchema) : lockSchema.parse({});
  return {
    path,
    exists,
    entries: new Map(Object.entries(packages ?? {})),
    old: new Map(packages ? [] : flatten('', dependencies)),
  };
}

function flatten(holder: string, nested: Record<string, OldEntry> = {}): [string, OldEntry][] {
  return Object.entries(nested).flatMap(([name, entry]): [string, OldEntry][] => {
    const location = childOf(holder, name);
    return entry.bundled ? [] : [[location, entry], ...flatten(location, entry.dependencies)];
  });
}

/** The lock file's entries. Those of a version 1 file are completed from the registry. */
export async function lockedEntries(lock: Lock, catalogue: Catalogue): Promise<Lock['entries']> {
  const completed = [...lock.old].map(async ([location, old]): Promise<[string, Entry][]> => {
    const spec = parseSpec(nameAt(location), old.version);
    if (spec.kind === 'elsewhere') return [[location, { resolved: old.version }]];
    if (spec.kind !== 'registry') return [];
    const entry = entryOfRelease(nameAt(location), await catalogue.exact(spec.name, spec.wanted));
    return [[location, { ...entry, integrity: old.integrity ?? entry.integrity }]];
  });
  return new Map([...lock.entries, ...(await Promise.all(completed)).flat()]);
}

/** Locked packages, beside the project's own folders as they are now. */
export function startingEntries(
  fs: FileSystem,
  { root, workspaces }: Project,
  locked: ReadonlyMap<string, Entry>,
): Map<string, Entry> {
  const entries = new Map([...locked].filter(([location]) => isInstalled(location)));
  for (const [location, { link, resolved = '' }] of entries) {
    if (!link) continue;
    const folder = join(root.folder, resolved);
    if (fs.existsSync(manifestPath(folder)))
      entries.set(resolved, entryOfManifest(readManifest(fs, folder)));
    else entries.delete(location);
  }
  for (const { location, manifest } of [root, ...workspaces]) {
    entries.set(location, entryOfManifest(manifest));
  }
  return entries;
}

/** Drops what nothing needs, and marks what only development, options or peers need. */
export function settle(graph: Graph): void {
  const needed = graph.reachable((edge) => edge.kind !== 'peerOptional');
  const isKept = (location: string): boolean =>
    needed.has(location) ||
    (graph.entries.get(location)?.inBundle === true && isKept(parentOf(location) ?? ''));
  for (const location of graph.entries.keys()) {
    if (!isKept(location)) graph.entries.delete(location);
  }

  const withoutDev = graph.reachable((edge) => edge.kind !== 'dev');
  const withoutOptional = graph.reachable((edge) => !isOptional(edge));
  const withoutEither = graph.reachable((edge) => edge.kind !== 'dev' && !isOptional(edge));
  const withoutPeers = graph.reachable((edge) => !isPeer(edge));
  for (const [location, entry] of graph.entries) {
    if (entry.link || !needed.has(location)) continue;
    const dev = !withoutDev.has(location);
    const optional = !withoutOptional.has(location);
    const devOptional = !dev && !optional && !withoutEither.has(location);
    Object.assign(entry, { dev, optional, devOptional, peer: !withoutPeers.has(location) });
  }
}

/** Leaves the file alone unless a package is new or changed: npm versions differ in the details. */
export function writeLock(fs: FileSystem, lock: Lock, { project, entries }: Graph): void {
  const isSame = ([location, entry]: [string, Entry]): boolean => {
    const locked = lock.entries.get(location);
    return locked !== undefined && essence(locked) === essence(entry);
  };
  if ([...entries].every(isSame)) return;

  const packages = [...entries].map(([location, entry]): [string, object] => [
    location,
    inLockOrder(
      location !== '' && entry.name === impliedName(location)
        ? { ...entry, name: undefined }
        : entry,
    ),
  ]);
  const { name, manifest } = project.root;
  const header = { name, version: manifest.version, lockfileVersion: 3, requires: true };
  writeJson(fs, lock.path, { ...header, packages: sortedByKey(packages) });
}

function impliedName(location: string): string {
  return isInstalled(location) ? nameAt(location) : basename(location);
}

function essence(entry: Entry): string {
  const declared = DEPENDENCY_FIELDS.map((field) => Object.entries(entry[field] ?? {}).sort());
  return JSON.stringify([entry.version, entry.resolved, entry.integrity, declared]);
}

const FIRST_KEYS = ['name', 'version', 'resolved', 'integrity', 'dependencies'];

/** npm's order: plain values before objects, and in each group a few known keys, then the rest. */
function inLockOrder(entry: Entry): object {
  const rank = ([key, value]: [string, unknown]): number => {
    const known = FIRST_KEYS.includes(key) ? FIRST_KEYS.indexOf(key) : FIRST_KEYS.length;
    return typeof value === 'object' && !Array.isArray(value)
      ? known + 1 + FIRST_KEYS.length
      : known;
  };
  const fields = Object.entries(sortedByKey(Object.entries(entry).filter(([, value]) => value)));
  return Object.fromEntries(fields.sort((a, b) => rank(a) - rank(b)));
}
