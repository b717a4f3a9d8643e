// The steps that `install`, `ci`, `uninstall`, `update` and `npx` share.
import { counted } from '../../../../base/wording';
import { createProgress, type Context } from '../context';
import { NpmError } from '../errors';
import type { Entry } from '../graph/entry';
import { Graph, isInstalled, isOptional, isPeer, type Edge } from '../graph/graph';
import { lockedEntries, readLock, settle, startingEntries, type Lock } from '../graph/lock';
import { PLAIN_NPM, policyOf, withLock, type Policy } from '../graph/policy';
import { resolveGraph } from '../graph/resolve';
import type { Options } from '../options';
import type { Project } from '../project';
import { Catalogue } from '../registry/catalogue';
import { entriesOnDisk } from './modules-folder';

const DAY_MS = 86_400_000;

/** Runs `work` with the registry. If it fails, says that the last install is intact. */
export async function withCatalogue<Result>(
  { host, options, log }: Context,
  work: (catalogue: Catalogue) => Promise<Result>,
  isOffline = options.isOn('offline'),
): Promise<Result> {
  if (options.get('registry') !== undefined) {
    log('warn', 'The registry option is ignored: packages come from the page’s npmRegistry.');
  }
  const preference = options.isOn('prefer-offline') ? 'cached' : 'fresh';
  const source = isOffline ? 'offline' : preference;
  const catalogue = new Catalogue(host.registry, source, host.nodeVersion, cutoffOf(options));
  try {
    return await work(catalogue);
  } catch (error) {
    if (!(error instanceof NpmError)) throw error;
    throw new NpmError(error.code, `${error.message}\nNothing was installed or removed.`);
  } finally {
    catalogue.close();
  }
}

/** The time that `before` or `min-release-age` sets. */
function cutoffOf(options: Options): number {
  const before = options.get('before');
  const days = options.get('min-release-age');
  if (!before && !days) return Infinity;
  const time = before ? Date.parse(before) : Date.now() - Number(days) * DAY_MS;
  if (!Number.isNaN(time)) return time;
  throw new NpmError('EUSAGE', 'before must be a date, and min-release-age a number of days.');
}

function graphOf(
  context: Context,
  project: Project,
  locked: ReadonlyMap<string, Entry>,
  policy: Policy,
): Graph {
  return new Graph(project, startingEntries(context.host.fs, project, locked), policy);
}

/** The graph as it is on disk. */
export function installedGraph(context: Context, project: Project): Graph {
  const entries = entriesOnDisk(context.host.fs, project);
  return graphOf(context, project, entries, policyOf(context, project));
}

/** The graph as the project's lock file has it. Yarn's and pnpm's only come in as it is completed. */
export async function lockedGraph(
  context: Context,
  project: Project,
  catalogue: Catalogue,
): Promise<{ graph: Graph; lock?: Lock }> {
  const policy = withLock(context.host.fs, project, policyOf(context, project));
  const usesLock = policy.manager === 'npm' && !context.options.isOff('package-lock');
  const lock = usesLock ? readLock(context.host.fs, project.root.folder) : undefined;
  const entries = lock ? await lockedEntries(lock, catalogue) : new Map<string, Entry>();
  return { graph: graphOf(context, project, entries, policy), lock };
}

export async function complete(
  context: Context,
  graph: Graph,
  catalogue: Catalogue,
): Promise<void> {
  const progress = createProgress(context);
  await resolveGraph(graph, {
    fs: context.host.fs,
    catalogue,
    force: context.options.isOn('force') || graph.policy.manager !== 'npm',
    warn: (text) => context.log('warn', text),
    onProgress: (count) => progress(`resolving: ${counted(count, 'package')} so far`),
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
  const graph = graphOf(context, { root, current: root, workspaces: [] }, new Map(), PLAIN_NPM);
  await complete(context, graph, catalogue);
  return graph;
}

/** What npm's lock file fails to provide, a line each. */
export function gapsInLock(graph: Graph): string[] {
  return graph
    .allEdges()
    .filter((edge) => !graph.isMet(edge) && edge.source.kind !== 'elsewhere')
    .flatMap((edge) => {
      const found = graph.find(edge.from, edge.name);
      const wanted = `${edge.name}@${edge.spec}`;
      if (found === undefined) return isOptional(edge) ? [] : [`Missing: ${wanted}`];
      // A conflict between peers was accepted when the lock file was made.
      if (isPeer(edge) && isInstalled(edge.from)) return [];
      return [`Invalid: ${graph.label(found)} does not satisfy ${wanted}`];
    });
}

/** What a completed graph asks of Yarn's or pnpm's lock file and does not find there, a line each. */
export function gapsInPins(graph: Graph): string[] {
  const isGap = (edge: Edge): boolean =>
    !edge.pin &&
    edge.source.kind === 'registry' &&
    !isPeer(edge) &&
    isInstalled(graph.target(edge) ?? '') &&
    (graph.roots.includes(edge.from) || graph.entries.get(edge.from)?.pin !== undefined);
  const gaps = graph.allEdges().filter(isGap);
  return [...new Set(gaps.map(({ name, spec }) => `Missing: ${name}@${spec}`))];
}
