// Completes a graph: whatever is locked and still fits stays, and the rest comes from the registry.
import { dirname, join } from 'pathe';
import semver from 'semver';
import { NpmError, unsupported } from '../errors';
import type { FileSystem } from '../host';
import { filesOf } from '../install/unpack';
import { manifestPath, manifestSchema, readManifest } from '../manifest';
import { isAbsence, type Catalogue } from '../registry/catalogue';
import { entryOfManifest, entryOfRelease, type Entry } from './entry';
import {
  childOf,
  isBelow,
  isInstalled,
  isOptional,
  isPeer,
  nameAt,
  parentOf,
  type Edge,
  type Graph,
} from './graph';
import type { Pin } from './spec';

/** Real trees nest a few levels. Only a cycle of conflicting versions gets this deep. */
const MAX_NESTING = 32;

/** A dependency that peers displace is met again. A bound on that is what makes resolving end. */
const MAX_TRIES = 4;

const BUNDLED_MANIFEST = /^(node_modules\/(@[^/]+\/)?[^/@.][^/]*\/)+package\.json$/;

export interface Resolution {
  readonly fs: FileSystem;
  readonly catalogue: Catalogue;
  /** Whether a conflict between the project's own dependencies and their peers is only a warning. */
  readonly force: boolean;
  readonly warn: (text: string) => void;
  readonly onProgress: (count: number) => void;
}

export async function resolveGraph(graph: Graph, resolution: Resolution): Promise<void> {
  const resolver = new Resolver(graph, resolution);
  // Replacing a package drops what was nested in it, and may leave its new peers unmet.
  while (await resolver.pass());
}

const ALPHABET = new Intl.Collator('en');

function depthOf(location: string): number {
  return location.split('node_modules/').length;
}

/** npm's order, on which it depends which of a package's versions is hoisted. */
function byTurn(a: string, b: string): number {
  return depthOf(a) - depthOf(b) || ALPHABET.compare(a, b);
}

class Resolver {
  private readonly tries = new WeakMap<Edge, number>();
  private placed = 0;

  constructor(
    private readonly graph: Graph,
    private readonly resolution: Resolution,
  ) {}

  /** Visits all that the root needs. Tells whether anything changed. */
  async pass(): Promise<boolean> {
    const { graph } = this;
    const before = this.placed;
    const queued = new Set(graph.roots);
    const queue = graph.roots.sort(byTurn);
    for (let location = queue.shift(); location !== undefined; location = queue.shift()) {
      const edges = [...graph.edgesFrom(location).values()];
      await this.meet(edges);
      for (const edge of edges) {
        const target = graph.target(edge);
        if (target === undefined || edge.kind === 'peerOptional' || queued.has(target)) continue;
        queued.add(target);
        const later = queue.findIndex((other) => byTurn(target, other) < 0);
        queue.splice(later < 0 ? queue.length : later, 0, target);
      }
    }
    return graph.spreadOverrides() || this.placed > before;
  }

  /** Meets edges, then the peers of what that added, before anything else can take their place. */
  private async meet(edges: readonly Edge[]): Promise<void> {
    const { graph } = this;
    this.prefetch(edges);
    const peers: Edge[] = [];
    for (const edge of edges.toSorted((a, b) => ALPHABET.compare(a.name, b.name))) {
      const isCurrent = graph.edgesFrom(edge.from).get(edge.name) === edge;
      const tries = this.tries.get(edge) ?? 0;
      if (!isCurrent || tries === MAX_TRIES || graph.isMet(edge)) continue;

      const entry = await this.entryFor(edge);
      const location = entry && this.place(edge, entry);
      this.tries.set(edge, location === undefined ? MAX_TRIES : tries + 1);
      if (location === undefined) continue;
      if (entry?.bundleDependencies) await this.addBundle(location, entry);
      graph.inheritOverrides(edge);
      const next = [...graph.edgesFrom(location).values()];
      this.prefetch(next);
      peers.push(...next.filter(isPeer));
    }
    if (peers.length > 0) await this.meet(peers);
  }

  /** What a package brings in its own `node_modules` hides what is above from all that is put there. */
  private async addBundle(location: string, entry: Entry): Promise<void> {
    const { name = nameAt(location), version = '', integrity = '' } = entry;
    const tarball = await this.resolution.catalogue.tarball(name, version, integrity);
    for (const { path, bytes } of await filesOf(`${name}@${version}`, tarball)) {
      if (!BUNDLED_MANIFEST.test(path)) continue;
      const manifest = manifestSchema.parse(JSON.parse(new TextDecoder().decode(bytes)));
      const bundled = { ...entryOfManifest(manifest), devDependencies: undefined, inBundle: true };
      this.graph.entries.set(join(location, dirname(path)), bundled);
    }
  }

  private prefetch(edges: readonly Edge[]): void {
    const { catalogue } = this.resolution;
    for (const edge of edges) {
      const { source, pin } = edge;
      if (source.kind !== 'registry' || this.graph.isMet(edge)) continue;
      if (!pin) catalogue.prefetch(source.name);
      else if (pin.kind === 'release' && !pin.describe)
        catalogue.preferringCache().prefetch(pin.name);
    }
  }

  private async entryFor(edge: Edge): Promise<Entry | undefined> {
    const { graph } = this;
    const { source, pin } = edge;
    const needed = `${edge.name}@${edge.spec}, which ${graph.label(edge.from)} needs`;
    if (pin?.kind === 'folder') return this.linkTo(pin.location, edge, needed);
    switch (source.kind) {
      case 'elsewhere':
        // A page cannot fetch it. The install says so, and goes on with the rest.
        return undefined;
      case 'workspace':
        throw new NpmError('ENOWORKSPACE', `No workspace provides ${needed}.`);
      case 'folder':
        if (isInstalled(edge.from)) throw unsupported(`a folder inside a package: ${needed}`);
        return this.linkTo(graph.locate(edge.from, source.path), edge, needed);
      case 'registry':
        try {
          return await (pin ? this.pinned(edge, pin) : this.pick(edge, source.name, source.wanted));
        } catch (error) {
          if (!(error instanceof NpmError)) throw error;
          if (!isOptional(edge) || !isAbsence(error)) {
            throw new NpmError(error.code, `${error.message}\nIt was wanted as ${needed}.`);
          }
          this.resolution.warn(`Left out the optional ${needed}: ${error.code}`);
          return undefined;
        }
    }
  }

  private async pinned(edge: Edge, pin: Extract<Pin, { kind: 'release' }>): Promise<Entry> {
    const { id, name, version, describe } = pin;
    const entry =
      describe?.() ?? entryOfRelease(name, await this.resolution.catalogue.exact(name, version));
    const integrity = pin.integrity ?? entry.integrity;
    return { ...entry, name: name === edge.name ? undefined : name, version, integrity, pin: id };
  }

  private async pick(edge: Edge, name: string, wanted: string): Promise<Entry> {
    const { graph } = this;
    // A peer is shared, so the best version is one that all who share it accept.
    const sharers = isPeer(edge) ? edgesServedBy(graph, deepestHolder(graph, edge), edge.name) : [];
    const isPreferred = (version: string): boolean =>
      sharers.length > 1 && sharers.every((sharer) => graph.accepts(sharer, { name, version }));
    return entryOfRelease(
      edge.name,
      await this.resolution.catalogue.pick(name, wanted, isPreferred),
    );
  }

  private linkTo(location: string, { spec }: Edge, needed: string): Entry {
    const { fs } = this.resolution;
    const { entries, project, policy } = this.graph;
    const folder = join(project.root.folder, location);
    // To Yarn and pnpm, `link:` is only a link: the folder need not be a package, and gets nothing.
    const isBare = spec.startsWith('link:') && policy.manager !== 'npm';
    if (!isBare && !fs.existsSync(manifestPath(folder))) {
      throw new NpmError('ENOENT', `There is no package.json in ${folder} for ${needed}.`);
    }
    if (!isBare && !entries.has(location)) {
      entries.set(location, entryOfManifest(readManifest(fs, folder)));
    }
    return { link: true, resolved: location };
  }

  private place(edge: Edge, entry: Entry): string | undefined {
    const { graph } = this;
    const holder = this.holderFor(edge, entry);
    if (holder === undefined) return undefined;
    const location = childOf(holder, edge.name);
    if (depthOf(location) > MAX_NESTING) {
      throw unsupported(`the endless cycle of versions around ${edge.name}`);
    }
    graph.remove(location);
    graph.entries.set(location, entry);
    this.resolution.onProgress(++this.placed);
    return location;
  }

  private holderFor(edge: Edge, entry: Entry): string | undefined {
    const { graph } = this;
    // Under pnpm a workspace is seen only by those who ask for it.
    if (entry.link && graph.policy.manager === 'pnpm') return edge.from;
    const best = bestHolder(graph, edge, entry);
    if (best !== undefined) return best;
    // A package always gets its own dependency, and what a lock file pins. Those that it displaces
    // find theirs in turn.
    const deepest = deepestHolder(graph, edge);
    if (deepest === edge.from || edge.pin) return edge.from;
    return this.mayDisplace(edge, deepest, entry) ? deepest : undefined;
  }

  /** Whether a peer can go in `holder` although others there want another version of it. */
  private mayDisplace(peer: Edge, holder: string, entry: Entry): boolean {
    const { graph } = this;
    // Only those that are still needed, and cannot nest a copy of their own, are in the way.
    const needed = graph.reachable(() => true);
    const rival = edgesServedBy(graph, holder, peer.name).find(
      (other) =>
        needed.has(other.from) &&
        deepestHolder(graph, other) === holder &&
        !graph.accepts(other, entry),
    );
    if (!rival) return true;

    const conflict = `${graph.label(peer.from)} needs the peer ${peer.name}@${peer.spec}, but ${graph.label(rival.from)} needs ${rival.name}@${rival.spec}.`;
    // As in npm, a conflict that the project's own package.json cannot mend is only a warning.
    const chosen = graph.reachable((edge) => !isInstalled(edge.from) || isPeer(edge));
    if (chosen.has(peer.from) && !this.resolution.force) {
      throw new NpmError('ERESOLVE', `${conflict}\nChange one, or retry with --legacy-peer-deps.`);
    }
    this.resolution.warn(`ERESOLVE ${conflict}`);
    return false;
  }
}

// Where a new package goes: as near to the root as it can be without breaking another.

/** The deepest place that can serve an edge. A package shares its peers, so never holds them. */
function deepestHolder(graph: Graph, { from, name }: Edge): string {
  let holder = from;
  while (isInstalled(holder) && hasPeer(graph, holder, name)) holder = parentOf(holder) ?? '';
  return holder;
}

/** The dependencies that would find a package of this name in `holder`, and find one today. */
function edgesServedBy(graph: Graph, holder: string, name: string): Edge[] {
  const location = childOf(holder, name);
  return graph.edgesOn(name, holder).filter((edge) => {
    const found = graph.find(edge.from, name);
    if (found === undefined) return edge.from === holder || isPeer(edge);
    const isNearer = found !== location && isBelow(found, holder) && parentOf(found) !== holder;
    return !isNearer && (edge.from === holder || graph.isMet(edge));
  });
}

/** The shallowest holder in which `entry` serves `edge` and harms nothing, if there is one. */
function bestHolder(graph: Graph, edge: Edge, entry: Entry): string | undefined {
  const deepest = deepestHolder(graph, edge);
  let best: string | undefined;
  for (let at: string | undefined = deepest; at !== undefined; at = parentOf(at)) {
    if (isInstalled(at) && hasPeer(graph, at, edge.name)) continue;
    const occupant = graph.entries.get(childOf(at, edge.name));
    if (occupant?.inBundle) break;
    // As in npm, only a peer or a package's own dependency makes others go back to an older version.
    if (at !== deepest && !isPeer(edge) && occupant && isNewer(occupant, entry)) break;
    const harmless = edgesServedBy(graph, at, edge.name).every((other) =>
      graph.accepts(other, entry),
    );
    if (!harmless || occupant?.link || (at !== deepest && !keepsPeers(graph, deepest, at, entry)))
      break;
    best = at;
    if (occupant) break;
  }
  return best;
}

function isNewer(one: Entry, other: Entry): boolean {
  const [a, b] = [one, other].map(({ version }) => semver.parse(version, true));
  return a && b ? a.compare(b) > 0 : false;
}

function hasPeer(graph: Graph, location: string, name: string): boolean {
  const edge = graph.edgesFrom(location).get(name);
  return edge !== undefined && isPeer(edge);
}

/** Whether `entry`, hoisted to `holder`, would see the same peers as the package that needs it. */
function keepsPeers(graph: Graph, dependent: string, holder: string, entry: Entry): boolean {
  const edges = graph.edgesOf(entry, childOf(holder, 'hoisted')).values();
  return [...edges].filter(isPeer).every((peer) => {
    const found = graph.find(holder, peer.name);
    if (found !== graph.find(dependent, peer.name)) return false;
    const shared = found === undefined ? undefined : graph.entries.get(found);
    const own = graph.edgesFrom(dependent).get(peer.name);
    return !shared || (graph.accepts(peer, shared) && (!own || graph.accepts(own, shared)));
  });
}
