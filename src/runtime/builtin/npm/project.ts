import { basename, join, relative, resolve } from 'pathe';
import picomatch from 'picomatch';
import { PNPM_LOCK, settingsOf } from './clients/manager';
import type { Context } from './context';
import { NpmError } from './errors';
import { isFolder, namesIn, upwardsFrom } from './files';
import type { FileSystem } from './host';
import { declarationOf, manifestPath, readManifest, type Manifest } from './manifest';

/** The root package or one of its workspaces. */
export interface LocalPackage {
  readonly name: string;
  readonly folder: string;
  /** Its folder, from the root: `''` for the root itself. */
  readonly location: string;
  readonly manifest: Manifest;
}

export interface Project {
  readonly root: LocalPackage;
  readonly workspaces: readonly LocalPackage[];
  /** The package that the command was run in. */
  readonly current: LocalPackage;
}

function nearestPackageFolder(fs: FileSystem, folder: string): string | undefined {
  return upwardsFrom(folder).find((candidate) => fs.existsSync(manifestPath(candidate)));
}

/** The project that `folder` is in. Inside a workspace, its root is the workspace's root. */
export function findProject(fs: FileSystem, folder: string): Project | undefined {
  const nearest = nearestPackageFolder(fs, folder);
  if (nearest === undefined) return undefined;

  for (const above of upwardsFrom(nearest).slice(1)) {
    if (!fs.existsSync(manifestPath(above))) continue;
    const project = projectAt(above, readManifest(fs, above), fs);
    const current = project.workspaces.find((workspace) => workspace.folder === nearest);
    if (current) return { ...project, current };
  }
  return projectAt(nearest, readManifest(fs, nearest), fs);
}

export function requireProject({ host, folder }: Context): Project {
  const project = findProject(host.fs, folder);
  if (project) return project;
  throw new NpmError(
    'ENOENT',
    `There is no package.json in ${folder} or above it. Run \`npm init -y\` to make one.`,
  );
}

export function projectAt(folder: string, manifest: Manifest, fs: FileSystem): Project {
  const root = { name: manifest.name ?? basename(folder), folder, location: '', manifest };
  const workspaces = workspaceLocations(fs, root).map((location) => {
    const own = readManifest(fs, join(folder, location));
    const name = own.name ?? basename(location);
    return { name, folder: join(folder, location), location, manifest: own };
  });
  return { root, workspaces, current: root };
}

/** The packages that `--workspace` and `--workspaces` name, else the current one. */
export function selectPackages({ options, folder }: Context, project: Project): LocalPackage[] {
  const filters = options.all('filter');
  if (filters.length > 0) return filtered(project, folder, filters);
  const wanted = options.all('workspace');
  if (wanted.length === 0 && !options.isOn('workspaces')) return [project.current];

  const named = (name: string): LocalPackage[] =>
    project.workspaces.filter(
      (workspace) =>
        workspace.name === name ||
        !relative(resolve(folder, name), workspace.folder).startsWith('..'),
    );
  const unknown = wanted.find((name) => named(name).length === 0);
  if (unknown !== undefined || project.workspaces.length === 0) {
    const known = project.workspaces.map(({ name }) => name).join(', ') || 'none';
    throw new NpmError(
      'ENOWORKSPACE',
      `No workspace matches ${unknown ?? '*'}. Workspaces: ${known}.`,
    );
  }
  const chosen = wanted.length > 0 ? new Set(wanted.flatMap(named)) : project.workspaces;
  return options.isOn('include-workspace-root') ? [project.root, ...chosen] : [...chosen];
}

/** pnpm's selectors: a name or a folder as a glob, `!` to leave out, and `...` for its relatives. */
function filtered(project: Project, folder: string, filters: readonly string[]): LocalPackage[] {
  const all = [project.root, ...project.workspaces];
  const dependsOn = (a: LocalPackage, b: LocalPackage): boolean =>
    declarationOf(a.manifest, b.name) !== undefined;
  const select = (filter: string): LocalPackage[] => {
    const [, up, glob = '', down] = /^!?(\.\.\.\^?)?\{?(.*?)\}?(\^?\.\.\.)?$/.exec(filter) ?? [];
    const isPath = glob.startsWith('.') || filter.includes('{');
    const matches = isPath
      ? picomatch(resolve(folder, glob), { windows: false, dot: true })
      : picomatch([glob, `@*/${glob}`], { windows: false, bash: true });
    const named = all.filter((local) => matches(isPath ? local.folder : local.name));
    const exact = named.filter(({ name }) => name === glob);
    const own = exact.length > 0 ? exact : named;
    const chosen = new Set(own);
    for (const one of chosen) {
      for (const other of project.workspaces) {
        if ((down && dependsOn(one, other)) || (up && dependsOn(other, one))) chosen.add(other);
      }
    }
    return [...chosen].filter((local) => !filter.includes('^') || !own.includes(local));
  };
  const wanted = filters.filter((filter) => !filter.startsWith('!'));
  const unwanted = filters.filter((filter) => filter.startsWith('!')).flatMap(select);
  const chosen = wanted.length > 0 ? wanted.flatMap(select) : project.workspaces;
  const left = all.filter((local) => chosen.includes(local) && !unwanted.includes(local));
  if (left.length > 0) return left;
  throw new NpmError('ENOWORKSPACE', `No workspace matches ${filters.join(' ')}.`);
}

/** The same packages, each after those of them that it depends on. */
export function dependenciesFirst(packages: readonly LocalPackage[]): LocalPackage[] {
  const seen = new Set<LocalPackage>();
  const visit = (local: LocalPackage): LocalPackage[] => {
    if (seen.has(local)) return [];
    seen.add(local);
    const needed = packages.filter(({ name }) => declarationOf(local.manifest, name));
    return [...needed.flatMap(visit), local];
  };
  return packages.flatMap(visit);
}

function workspaceLocations(fs: FileSystem, root: LocalPackage): string[] {
  const globs = workspaceGlobs(fs, root).map((glob) => glob.replace(/^(!?)\.\/|\/$/g, '$1'));
  const ignore = globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1));
  const locations = globs
    .filter((glob) => !glob.startsWith('!'))
    .flatMap((glob) => {
      const { base, glob: pattern } = picomatch.scan(glob);
      const levels = pattern.includes('**') ? Infinity : pattern.split('/').filter(Boolean).length;
      const matches = picomatch(glob, { ignore, windows: false });
      return foldersBelow(fs, root.folder, base, levels).filter((location) => matches(location));
    });
  return [...new Set(locations)].filter(
    (location) => location !== '.' && fs.existsSync(manifestPath(join(root.folder, location))),
  );
}

function workspaceGlobs(fs: FileSystem, { folder, manifest }: LocalPackage): string[] {
  const { workspaces = [] } = manifest;
  const listed = Array.isArray(workspaces) ? workspaces : workspaces.packages;
  const isPnpm = listed.length === 0 || fs.existsSync(join(folder, PNPM_LOCK));
  return (isPnpm ? settingsOf(fs, folder, 'pnpm').packages : undefined) ?? listed;
}

function foldersBelow(fs: FileSystem, root: string, location: string, levels: number): string[] {
  if (!isFolder(fs, join(root, location))) return [];
  const children = levels > 0 ? namesIn(fs, join(root, location)) : [];
  return [
    location,
    ...children
      .filter((name) => name !== 'node_modules' && !name.startsWith('.'))
      .flatMap((name) => foldersBelow(fs, root, join(location, name), levels - 1)),
  ];
}
