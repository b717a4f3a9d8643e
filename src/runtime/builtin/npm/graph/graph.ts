// Which package is where, and which one each dependency finds. A location is a folder's path from
// the project's root, as in a lock file: `''`, `packages/app` or `node_modules/a/node_modules/b`.
import { dirname, join, relative, resolve } from 'pathe';
import type { Project } from '../project';
import type { Entry } from './entry';
import { advance, override, type Dependent, type Override, type Progress } from './overrides';
import { fromCatalog, workspacePin, type Policy } from './policy';
import { checkName, fits, parseSpec, type Pin, type Spec } from './spec';

export type EdgeKind = 'prod' | 'dev' | 'optional' | 'peer' | 'peerOptional';

export interface Edge {
  readonly from: string;
  readonly name: string;
  /** What is asked for, after overrides and catalogs. */
  readonly spec: string;
  readonly source: Spec;
  readonly pin?: Pin;
  readonly kind: EdgeKind;
}

const MODULES = 'node_modules/';

/** How pnpm's `overrides` say that a dependency is not wanted at all. */
const REMOVED = '-';

const NO_PROGRESS: Progress = new Map();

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
  if (ancestor === '' || location === ancestor) return true;
  return location[ancestor.length] === '/' && location.startsWith(ancestor);
}

/** Like `parentOf`, but that a workspace inside another folder also sees that folder's packages. */
function searchedAfter(location: string): string | undefined {
  if (isInstalled(location) || !location.includes('/')) return parentOf(location);
  return location.startsWith('..') ? '' : dirname(location);
}

export class Graph {
  private readonly edges = new WeakMap<Entry, Map<string, Edge>>();
  private readonly progress = new WeakMap<Entry, Progress>();
  /** The overrides that hold only below some package. */
  private readonly nested: readonly Override[];

  constructor(
    readonly project: Project,
    readonly entries: Map<string, Entry>,
    readonly policy: Policy,
  ) {
    this.nested = policy.overrides.filter(({ ancestors }) => ancestors.length > 0);
    this.spreadOverrides();
  }

  /** Where everything starts. Under pnpm the root does not lead to the workspaces. */
  get roots(): string[] {
    const workspaces = this.policy.manager === 'npm' ? [] : this.project.workspaces;
    return ['', ...workspaces.map(({ location }) => location)];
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
    for (let at: string | undefined = from; at !== undefined; at = searchedAfter(at)) {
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
    // A linked folder outside the project looks after its own dependencies, and so does a bundle.
    if (from.startsWith('..') || isBundled(this.entries, from)) return edges;

    const { manager, ignoresPeers } = this.policy;
    const bundled = Array.isArray(entry.bundleDependencies) ? entry.bundleDependencies : [];
    const add = (kind: EdgeKind, declared: Record<string, string> = {}): void => {
      for (const [name, text] of Object.entries(declared)) {
        if (bundled.includes(name) && isInstalled(from)) continue;
        const edge = this.edgeOf(entry, from, kind, [checkName(name), text]);
        if (edge) edges.set(name, edge);
      }
    };
    // Where a name is declared twice, the later kind wins.
    if (!ignoresPeers) add('peer', entry.peerDependencies);
    add('prod', entry.dependencies);
    add('optional', entry.optionalDependencies);
    if (!isInstalled(from)) add('dev', entry.devDependencies);

    const linked = from === '' && manager !== 'pnpm' ? this.project.workspaces : [];
    for (const { name, location } of linked) {
      if (edges.get(name)?.pin?.kind === 'release') continue;
      const source = { kind: 'folder', path: location } as const;
      edges.set(checkName(name), { from, name, spec: `file:${location}`, source, kind: 'prod' });
    }
    return edges;
  }

  private edgeOf(
    entry: Entry,
    from: string,
    declaredAs: EdgeKind,
    [name, text]: readonly [string, string],
  ): Edge | undefined {
    const { policy, project } = this;
    // Yarn installs no peers, and gives a package whichever version is at hand.
    if (declaredAs === 'peer' && (policy.manager === 'yarn' || policy.manager === 'berry')) {
      return { from, name, spec: '*', source: parseSpec(name, '*'), kind: 'peerOptional' };
    }
    const asked = fromCatalog(policy, name, text);
    const isExempt = from === '' && (policy.manager === 'npm' || policy.manager === 'yarn');
    const progress = this.progress.get(entry) ?? NO_PROGRESS;
    const ruled = override(policy.overrides, identify(entry, from), progress, [name, asked]);
    const spec = isExempt ? asked : fromCatalog(policy, name, ruled);
    if (spec === REMOVED) return undefined;

    const source = parseSpec(name, spec);
    const isOverridden = spec !== asked;
    const pin: Pin | undefined =
      // An override's path starts at the root, whoever the dependent is.
      isOverridden && source.kind === 'folder'
        ? { kind: 'folder', location: this.locate('', source.path) }
        : (policy.lock?.pins({ location: from, pin: entry.pin }, name, source) ??
          workspacePin(policy, project, from, name, source));
    // pnpm's lock file pins the peers that it installed, optional or not, and no others.
    if (declaredAs === 'peer' && policy.lock && !pin && !isInstalled(from)) return undefined;
    const isOptionalPeer =
      declaredAs === 'peer' && !pin && entry.peerDependenciesMeta?.[name]?.optional;
    return { from, name, spec, source, pin, kind: isOptionalPeer ? 'peerOptional' : declaredAs };
  }

  /**
   * Hands the nested overrides that hold for a dependent on to the package that it finds. As in
   * npm, a package that several share obeys the rules of them all. Tells whether any were new.
   */
  inheritOverrides(edge: Edge): boolean {
    const to = this.nested.length > 0 ? this.target(edge) : undefined;
    const [dependent, entry] = [edge.from, to].map((at) => at && this.entries.get(at));
    if (to === undefined || !entry) return false;

    const above = (dependent && this.progress.get(dependent)) || NO_PROGRESS;
    const known = this.progress.get(entry) ?? NO_PROGRESS;
    const offered = [...advance(this.nested, above, identify(entry, to))];
    const gains = offered.filter(([rule, met]) => met > (known.get(rule) ?? 0));
    if (gains.length === 0) return false;
    this.progress.set(entry, new Map([...known, ...gains]));
    this.edges.delete(entry);
    return true;
  }

  /** Does that for the whole graph. */
  spreadOverrides(): boolean {
    if (this.nested.length === 0) return false;
    const gained = this.allEdges().filter((edge) => this.inheritOverrides(edge));
    if (gained.length > 0) this.spreadOverrides();
    return gained.length > 0;
  }

  /** The dependencies of all that the project leads to. */
  allEdges(): Edge[] {
    return [...this.reachable(() => true)].flatMap((at) => [...this.edgesFrom(at).values()]);
  }

  /** Every dependency on `name`, from `ancestor` or from below it. */
  edgesOn(name: string, ancestor: string): Edge[] {
    const edges: Edge[] = [];
    for (const location of this.entries.keys()) {
      const edge = isBelow(location, ancestor) && this.edgesFrom(location).get(name);
      if (edge) edges.push(edge);
    }
    return edges;
  }

  /** The location of the folder that a `file:` dependency names. */
  locate(from: string, path: string): string {
    const { folder } = this.project.root;
    return relative(folder, resolve(folder, from, path));
  }

  accepts({ from, name, source, pin }: Edge, entry: Entry): boolean {
    const target = entry.link ? (entry.resolved ?? '') : undefined;
    if (pin) return pin.kind === 'folder' ? target === pin.location : entry.pin === pin.id;
    switch (source.kind) {
      case 'folder':
        return target === this.locate(from, source.path);
      case 'workspace':
        return false;
      case 'elsewhere':
        // A registry's addresses all have this form, and npm's lock file keeps any other.
        return target === undefined && entry.resolved?.includes('/-/') === false;
      case 'registry': {
        if (target !== undefined && !this.policy.linksByRange) return false;
        const found = (target === undefined ? entry : this.entries.get(target)) ?? {};
        if (source.name !== name && source.name !== found.name) return false;
        return fits(found.version ?? '', source.wanted);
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
    const reached = new Set(this.roots);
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

function identify({ name, version = '*' }: Entry, location: string): Dependent {
  return { name: name ?? nameAt(location), version };
}

/** Whether a package comes inside another's tarball. The root's bundle is only what it will publish. */
export function isBundled(entries: ReadonlyMap<string, Entry>, location: string): boolean {
  const { inBundle = false, integrity } = entries.get(location) ?? {};
  return inBundle && integrity === undefined;
}
