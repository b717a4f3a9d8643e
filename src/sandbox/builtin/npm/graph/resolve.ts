// Completes a graph: whatever is locked and still fits stays, and the rest comes from the registry.
import { join } from 'pathe';
import { NpmError, unsupported } from '../errors';
import type { FileSystem } from '../host';
import { manifestPath, readManifest } from '../manifest';
import { isAbsence, type Catalogue } from '../registry/catalogue';
import { entryOfManifest, entryOfRelease, type Entry } from './entry';
import { childOf, isInstalled, isOptional, isPeer, type Edge, type Graph } from './graph';
import { bestHolder, deepestHolder, edgesServedBy } from './placement';
import { parseSpec } from './spec';

/** Real trees nest a few levels. Only a cycle of conflicting versions gets this deep. */
const MAX_NESTING = 32;

/** A dependency that peers displace is met again. A bound on that is what makes resolving end. */
const MAX_TRIES = 4;

export interface Resolution {
  readonly fs: FileSystem;
  readonly catalogue: Catalogue;
  /** Whether a conflict between the project's own dependencies and their peers is only a warning. */
  readonly force: boolean;
  /** `name@version` for each version that an old lock file holds. */
  readonly preferred: ReadonlySet<string>;
  readonly warn: (text: string) => void;
  readonly onProgress: (count: number) => void;
}

export async function resolveGraph(graph: Graph, resolution: Resolution): Promise<void> {
  const resolver = new Resolver(graph, resolution);
  // Replacing a package drops what was nested in it, and may leave its new peers unmet.
  while (await resolver.pass());
}

class Resolver {
  private readonly tries = new WeakMap<Edge, number>();
  private placed = 0;

  constructor(
    private readonly graph: Graph,
    private readonly resolution: Resolution,
  ) {}

  /** Visits all that the root needs, nearest first. Tells whether anything was placed. */
  async pass(): Promise<boolean> {
    const { graph } = this;
    const before = this.placed;
    const queue = new Set(['']);
    for (const location of queue) {
      const edges = [...graph.edgesFrom(location).values()];
      await this.meet(edges);
      for (const edge of edges) {
        const found = graph.find(location, edge.name);
        if (found !== undefined && edge.kind !== 'peerOptional') queue.add(graph.follow(found));
      }
    }
    return this.placed > before;
  }

  /** Meets edges, then the peers of what that added, before anything else can take their place. */
  private async meet(edges: readonly Edge[]): Promise<void> {
    const { graph } = this;
    this.prefetch(edges);
    const peers: Edge[] = [];
    for (const edge of edges.toSorted((a, b) => a.name.localeCompare(b.name, 'en'))) {
      const isCurrent = graph.edgesFrom(edge.from).get(edge.name) === edge;
      const tries = this.tries.get(edge) ?? 0;
      if (!isCurrent || tries === MAX_TRIES || graph.isMet(edge)) continue;

      const entry = await this.entryFor(edge);
      const location = entry && this.place(edge, entry);
      this.tries.set(edge, location === undefined ? MAX_TRIES : tries + 1);
      if (location === undefined) continue;
      const next = [...graph.edgesFrom(location).values()];
      this.prefetch(next);
      peers.push(...next.filter(isPeer));
    }
    if (peers.length > 0) await this.meet(peers);
  }

  private prefetch(edges: readonly Edge[]): void {
    for (const edge of edges) {
      const spec = parseSpec(edge.name, edge.spec);
      if (spec.kind === 'registry' && !this.graph.isMet(edge))
        this.resolution.catalogue.prefetch(spec.name);
    }
  }

  private async entryFor(edge: Edge): Promise<Entry | undefined> {
    const { graph } = this;
    const spec = parseSpec(edge.name, edge.spec);
    const needed = `${edge.name}@${edge.spec}, which ${graph.label(edge.from)} needs`;
    switch (spec.kind) {
      case 'elsewhere':
        throw unsupported(`packages from git, a URL or a tarball: ${needed}`);
      case 'workspace':
        throw new NpmError('ENOWORKSPACE', `No workspace provides ${needed}.`);
      case 'folder':
        if (isInstalled(edge.from)) throw unsupported(`a folder inside a package: ${needed}`);
        return this.linkTo(graph.locate(edge.from, spec.path), needed);
      case 'registry':
        try {
          return await this.pick(edge, spec.name, spec.wanted);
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

  private async pick(edge: Edge, name: string, wanted: string): Promise<Entry> {
    const { graph } = this;
    const { catalogue, preferred } = this.resolution;
    // A peer is shared, so the best version is one that all who share it accept.
    const sharers = isPeer(edge) ? edgesServedBy(graph, deepestHolder(graph, edge), edge.name) : [];
    const isPreferred = (version: string): boolean =>
      sharers.length > 1
        ? sharers.every((sharer) => graph.accepts(sharer, { name, version }))
        : preferred.has(`${edge.name}@${version}`);
    return entryOfRelease(edge.name, await catalogue.pick(name, wanted, isPreferred));
  }

  private linkTo(location: string, needed: string): Entry {
    const { fs } = this.resolution;
    const folder = join(this.graph.project.root.folder, location);
    if (!fs.existsSync(manifestPath(folder))) {
      throw new NpmError('ENOENT', `There is no package.json in ${folder} for ${needed}.`);
    }
    if (!this.graph.entries.has(location)) {
      this.graph.entries.set(location, entryOfManifest(readManifest(fs, folder)));
    }
    return { link: true, resolved: location };
  }

  private place(edge: Edge, entry: Entry): string | undefined {
    const { graph } = this;
    const deepest = deepestHolder(graph, edge);
    const holder = bestHolder(graph, edge, entry);
    // A package always gets its own dependency. Those that it displaces find theirs in turn.
    if (holder === undefined && deepest !== edge.from && !this.mayDisplace(edge, deepest, entry)) {
      return undefined;
    }
    const location = childOf(holder ?? deepest, edge.name);
    if (location.split('node_modules/').length > MAX_NESTING) {
      throw unsupported(`the endless cycle of versions around ${edge.name}`);
    }
    graph.remove(location);
    graph.entries.set(location, entry);
    this.resolution.onProgress(++this.placed);
    return location;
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
