// Where a new package goes: as near to the root as it can be without breaking another.
import semver from 'semver';
import type { Entry } from './entry';
import { childOf, isBelow, isInstalled, isPeer, parentOf, type Edge, type Graph } from './graph';

/** The deepest place that can serve an edge. A package shares its peers, so never holds them. */
export function deepestHolder(graph: Graph, { from, name }: Edge): string {
  let holder = from;
  while (isInstalled(holder) && hasPeer(graph, holder, name)) holder = parentOf(holder) ?? '';
  return holder;
}

/** The dependencies that would find a package of this name in `holder`, and find one today. */
export function edgesServedBy(graph: Graph, holder: string, name: string): Edge[] {
  const location = childOf(holder, name);
  return graph.edgesOn(name, holder).filter((edge) => {
    const found = graph.find(edge.from, name);
    if (found === undefined) return edge.from === holder || isPeer(edge);
    const isNearer = found !== location && isBelow(found, holder) && parentOf(found) !== holder;
    return !isNearer && (edge.from === holder || graph.isMet(edge));
  });
}

/** The shallowest holder in which `entry` serves `edge` and harms nothing, if there is one. */
export function bestHolder(graph: Graph, edge: Edge, entry: Entry): string | undefined {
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
