// The steps that `install`, `ci`, `uninstall`, `update` and `npx` share.
import { countPackages, type Context } from '../context';
import { NpmError } from '../errors';
import type { Entry } from '../graph/entry';
import { Graph, isInstalled, isOptional, isPeer } from '../graph/graph';
import { settle, startingEntries, type Lock } from '../graph/lock';
import { resolveGraph } from '../graph/resolve';
import type { Project } from '../project';
import { Catalogue } from '../registry/catalogue';
import { createProgress } from './progress';

/** Runs `work` with the registry. If it fails, says that the last install is intact. */
export async function withCatalogue<Result>(
  { host, options, log }: Context,
  work: (catalogue: Catalogue) => Promise<Result>,
): Promise<Result> {
  if (options.get('registry') !== undefined) {
    log('warn', 'The registry option is ignored: packages come from the page’s npmRegistry.');
  }
  const preference = options.isOn('prefer-offline') ? 'cached' : 'fresh';
  const source = options.isOn('offline') ? 'offline' : preference;
  const catalogue = new Catalogue(host.registry, source, host.nodeVersion);
  try {
    return await work(catalogue);
  } catch (error) {
    if (!(error instanceof NpmError)) throw error;
    throw new NpmError(error.code, `${error.message}\nNothing was installed or removed.`);
  } finally {
    catalogue.close();
  }
}

export function graphOf(
  context: Context,
  project: Project,
  locked: ReadonlyMap<string, Entry>,
): Graph {
  const entries = startingEntries(context.host.fs, project, locked);
  return new Graph(project, entries, context.options.isOn('legacy-peer-deps'));
}

export async function complete(
  context: Context,
  graph: Graph,
  catalogue: Catalogue,
  preferred: Lock['oldVersions'] = new Set(),
): Promise<void> {
  const progress = createProgress(context);
  await resolveGraph(graph, {
    fs: context.host.fs,
    catalogue,
    preferred,
    force: context.options.isOn('force'),
    warn: (text) => context.log('warn', text),
    onProgress: (count) => progress(`resolving: ${countPackages(count)} so far`),
  });
  settle(graph);
}

/** The graph of a project in `folder` that has nothing but these dependencies. */
export async function graphFor(
  context: Context,
  catalogue: Catalogue,
  folder: string,
  dependencies: Record<string, string>,
): Promise<Graph> {
  const root = { name: 'npm', folder, location: '', manifest: { dependencies } };
  const graph = graphOf(context, { root, current: root, workspaces: [] }, new Map());
  await complete(context, graph, catalogue);
  return graph;
}

/** What the lock file fails to provide, a line each. */
export function gapsInLock(graph: Graph): string[] {
  return [...graph.reachable(() => true)]
    .flatMap((location) => [...graph.edgesFrom(location).values()])
    .filter((edge) => !graph.isMet(edge))
    .flatMap((edge) => {
      const found = graph.find(edge.from, edge.name);
      const wanted = `${edge.name}@${edge.spec}`;
      if (found === undefined) return isOptional(edge) ? [] : [`Missing: ${wanted}`];
      // A conflict between peers was accepted when the lock file was made.
      if (isPeer(edge) && isInstalled(edge.from)) return [];
      return [`Invalid: ${graph.label(found)} does not satisfy ${wanted}`];
    });
}
