// Which package is where, and which one each dependency finds. A location is a folder's path from
// the project's root, as in a lock file: `''`, `packages/app` or `node_modules/a/node_modules/b`.
import { join, relative, resolve } from 'pathe';
import semver from 'semver';
import type { Project } from '../project';
import type { Entry } from './entry';
import { overridesOf, type Override } from './overrides';
import { checkName, parseSpec } from './spec';

export type EdgeKind = 'prod' | 'dev' | 'optional' | 'peer' | 'peerOptional';

export interface Edge {
  readonly from: string;
  readonly name: string;
  readonly spec: string;
  readonly kind: EdgeKind;
}

const MODULES = 'node_modules/';

export const isPeer = ({ kind }: Edge): boolean => kind === 'peer' || kind === 'peerOptional';
export const isOptional = ({ kind }: Edge): boolean =>
  kind === 'optional' || kind === 'peerOptional';

/** Whether a location is in a `node_modules`, rather than a folder of the project's own. */
export function isInstalled(location: string): boolean {
  return location.includes(MODULES);
}

export function childOf(location: string, name: string): string {
  return join(location, MODULES, name);
}

/** The name by which the package at an installed location is imported. */
export function nameAt(location: string): string {
  return location.slice(location.lastIndexOf(MODULES) + MODULES.length);
}

/** The location whose `node_modules` is searched next. The root has none. */
export function parentOf(location: string): string | undefined {
  if (location === '') return undefined;
  return location.slice(0, Math.max(0, location.lastIndexOf(MODULES) - 1));
}

export function isBelow(location: string, ancestor: string): boolean {
  return ancestor === '' || location === ancestor || location.startsWith(`${ancestor}/`);
}

export class Graph {
  private readonly override: Override;
  private readonly edges = new WeakMap<Entry, Map<string, Edge>>();

  constructor(
    readonly project: Project,
    readonly entries: Map<string, Entry>,
    private readonly ignorePeers: boolean,
  ) {
    this.override = overridesOf(project.root.manifest);
  }

  /** The entry at a location, or that of its target if it is a link. */
  packageAt(location: string): Entry | undefined {
    return this.entries.get(this.follow(location));
  }

  follow(location: string): string {
    const entry = this.entries.get(location);
    return entry?.link ? (entry.resolved ?? '') : location;
  }

  /** `name@version`, for messages. */
  label(location: string): string {
    const { name, version } = this.packageAt(location) ?? {};
    const fallback = isInstalled(location) ? nameAt(location) : location || this.project.root.name;
    return `${name ?? fallback}${version ? `@${version}` : ''}`;
  }

  /** Where `require(name)` ends up, from a location. */
  find(from: string, name: string): string | undefined {
    for (let at: string | undefined = from; at !== undefined; at = parentOf(at)) {
      const location = at === '' ? MODULES + name : `${at}/${MODULES}${name}`;
      if (this.entries.has(location)) return location;
    }
    return undefined;
  }

  /** The location of the package that a dependency finds, past any link. */
  target({ from, name }: Edge): string | undefined {
    const found = this.find(from, name);
    return found === undefined ? undefined : this.follow(found);
  }

  edgesFrom(location: string): ReadonlyMap<string, Edge> {
    const entry = this.entries.get(location);
    if (!entry) return new Map();
    const edges = this.edges.get(entry) ?? this.edgesOf(entry, location);
    this.edges.set(entry, edges);
    return edges;
  }

  /** The dependencies that an entry would have at a location. */
  edgesOf(entry: Entry, from: string): Map<string, Edge> {
    const edges = new Map<string, Edge>();
    // A linked folder outside the project looks after its own dependencies.
    if (from.startsWith('..')) return edges;

    const dependent = { name: entry.name ?? nameAt(from), version: entry.version ?? '*' };
    const bundled = Array.isArray(entry.bundleDependencies) ? entry.bundleDependencies : [];
    const add = (kind: EdgeKind, declared: Record<string, string> = {}): void => {
      for (const [name, text] of Object.entries(declared)) {
        if (bundled.includes(name) && isInstalled(from)) continue;
        const optionalPeer = kind === 'peer' && entry.peerDependenciesMeta?.[name]?.optional;
        const spec = from === '' ? text : this.override(dependent, name, text);
        edges.set(checkName(name), {
          from,
          name,
          spec,
          kind: optionalPeer ? 'peerOptional' : kind,
        });
      }
    };
    // Where a name is declared twice, the later kind wins.
    if (!this.ignorePeers) add('peer', entry.peerDependencies);
    add('prod', entry.dependencies);
    add('optional', entry.optionalDependencies);
    if (!isInstalled(from)) add('dev', entry.devDependencies);
    for (const { name, location } of from === '' ? this.project.workspaces : []) {
      add('prod', { [name]: `file:${location}` });
    }
    return edges;
  }

  /** Every dependency on `name`, from `ancestor` or from below it. */
  edgesOn(name: string, ancestor: string): Edge[] {
    return [...this.entries.keys()]
      .filter((location) => isBelow(location, ancestor))
      .flatMap((location) => this.edgesFrom(location).get(name) ?? []);
  }

  /** The location of the folder that a `file:` dependency names. */
  locate(from: string, path: string): string {
    const { folder } = this.project.root;
    return relative(folder, resolve(folder, from, path));
  }

  accepts(edge: Edge, entry: Entry): boolean {
    const spec = parseSpec(edge.name, edge.spec);
    const target = entry.link ? (entry.resolved ?? '') : undefined;
    switch (spec.kind) {
      case 'folder':
        return target === this.locate(edge.from, spec.path);
      case 'workspace':
        return target !== undefined;
      case 'elsewhere':
        return false;
      case 'registry': {
        const { name = edge.name, version = '' } =
          (target === undefined ? entry : this.entries.get(target)) ?? {};
        if (spec.name !== edge.name && spec.name !== name) return false;
        // A tag moves, so whatever was locked for it stays good.
        const isTag = semver.validRange(spec.wanted, true) === null;
        return isTag || spec.wanted === '*' || semver.satisfies(version, spec.wanted, true);
      }
    }
  }

  /** Whether a dependency finds a package that it accepts, or finds none and can do without. */
  isMet(edge: Edge): boolean {
    const found = this.find(edge.from, edge.name);
    const entry = found === undefined ? undefined : this.entries.get(found);
    return entry ? this.accepts(edge, entry) : edge.kind === 'peerOptional';
  }

  /** The locations that the root leads to, by the edges that `follows` lets through. */
  reachable(follows: (edge: Edge, to: string) => boolean): Set<string> {
    const reached = new Set(['']);
    for (const location of reached) {
      reached.add(this.follow(location));
      for (const edge of this.edgesFrom(location).values()) {
        const to = this.find(location, edge.name);
        if (to !== undefined && follows(edge, to)) reached.add(to);
      }
    }
    return reached;
  }

  /** Removes a location, with all that is nested in it. */
  remove(location: string): void {
    for (const other of this.entries.keys()) {
      if (isBelow(other, location)) this.entries.delete(other);
    }
  }
}
