// Which packages of a graph go on disk here, and the WebAssembly builds that go with them.
import { join } from 'pathe';
import type { Context } from '../context';
import { NpmError } from '../errors';
import type { Entry } from '../graph/entry';
import {
  childOf,
  isBelow,
  isBundled,
  isInstalled,
  isOptional,
  nameAt,
  type Edge,
  type Graph,
} from '../graph/graph';
import { isAbsence, type Catalogue } from '../registry/catalogue';
import { graphFor } from './installer';
import { fallbackOf, nativePartOf, nearestRelease, wantedAt, type Wanted } from './native';

/** What goes at each location, parents first. */
export type Plan = ReadonlyMap<string, Entry>;

/** An optional package is left out if one that it needs is unusable. */
export function planOf(graph: Graph, omit: readonly string[], unusable: ReadonlySet<string>): Plan {
  const dropped = new Set(unusable);
  for (const location of dropped) {
    for (const edge of graph.edgesOn(nameAt(location), '')) {
      const isBroken = !isOptional(edge) && graph.target(edge) === location;
      if (isBroken && graph.entries.get(edge.from)?.optional) dropped.add(edge.from);
    }
  }
  const follows = (edge: Edge, to: string): boolean =>
    edge.kind !== 'peerOptional' &&
    (edge.source.kind !== 'elsewhere' || edge.pin !== undefined) &&
    !omit.includes(edge.kind) &&
    !dropped.has(graph.follow(to));
  const locations = [...graph.reachable(follows)]
    .filter((location) => isInstalled(location) && !isBundled(graph.entries, location))
    .sort();
  return new Map(locations.map((location) => [location, graph.entries.get(location) ?? {}]));
}

export interface Fallbacks {
  /** Each build, with all that it needs nested in it, inside the package that loads it. */
  readonly added: Plan;
  /** By location, the build that a package has at a version other than its own. */
  readonly older: ReadonlyMap<string, string>;
  /** The locations of the packages for whose native part there is no build to add. */
  readonly lacking: ReadonlySet<string>;
}

/** Finds the builds that the graph does not bring by itself. The lock file never names them. */
export async function planFallbacks(
  context: Context,
  graph: Graph,
  catalogue: Catalogue,
  plan: Plan,
): Promise<Fallbacks> {
  const added = new Map<string, Entry>();
  const older = new Map<string, string>();
  const lacking = new Set<string>();

  const isServed = (location: string, entry: Entry): boolean =>
    [...graph.edgesFrom(location).values()].some((edge) => {
      const part = edge.kind === 'optional' ? plan.get(graph.target(edge) ?? '') : undefined;
      return part && (part.cpu !== undefined || edge.name === fallbackOf(location, entry)?.name);
    });
  const unserved = [...plan].filter(
    ([at, entry]) =>
      nativePartOf(entry) && !wantedAt(at, entry).standsInFor && !isServed(at, entry),
  );
  await Promise.all(
    unserved.map(async ([location, entry]) => {
      const wanted = fallbackOf(location, entry);
      const entries = wanted && (await entriesFor(context, catalogue, wanted));
      if (!wanted || !entries) {
        lacking.add(location);
        return;
      }

      const own = childOf('', wanted.name);
      for (const [at, inner] of entries) {
        if (isInstalled(at)) added.set(join(location, isBelow(at, own) ? '' : own, at), inner);
      }
      const version = entries.get(own)?.version ?? '';
      if (version !== wanted.version) older.set(location, `${wanted.name}@${version}`);
    }),
  );
  return { added, older, lacking };
}

async function entriesFor(
  context: Context,
  catalogue: Catalogue,
  wanted: Wanted,
): Promise<Plan | undefined> {
  // No lock file holds these versions, so it is the cache that keeps them the same.
  const cached = catalogue.preferringCache();
  // Nothing that the project could change bears on how a build's own dependencies resolve.
  const quiet = { ...context, log: () => undefined };
  try {
    const { name, version } = await nearestRelease(cached, wanted);
    return (await graphFor(quiet, cached, '/', { [name]: version })).entries;
  } catch (error) {
    if (error instanceof NpmError && isAbsence(error)) return undefined;
    throw error;
  }
}
