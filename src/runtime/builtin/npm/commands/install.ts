import { basename, join } from 'pathe';
import type { Command, Context } from '../context';
import { NpmError, unsupported } from '../errors';
import { entryOfManifest } from '../graph/entry';
import { isInstalled, nameAt } from '../graph/graph';
import { settle, writeLock } from '../graph/lock';
import { splitArgument } from '../graph/spec';
import { complete, gapsInLock, gapsInPins, lockedGraph, withCatalogue } from '../install/installer';
import { additionFor, withDependency, withoutDependency } from '../install/requests';
import { summarise, writePackages } from '../install/write-packages';
import { DEPENDENCY_FIELDS, updateManifest, type Manifest } from '../manifest';
import {
  dependenciesFirst,
  findProject,
  projectAt,
  requireProject,
  selectPackages,
  type LocalPackage,
  type Project,
} from '../project';
import type { Catalogue } from '../registry/catalogue';
import { runScripts } from '../scripts';

const AFTER_INSTALL = [
  'install',
  'postinstall',
  'prepublish',
  'preprepare',
  'prepare',
  'postprepare',
];

/** New manifests for some of the project's own packages, by location. */
type Edits = ReadonlyMap<string, Manifest>;

interface Change {
  /** What to resolve with, where that is more exact than what is saved. */
  readonly pinned?: Edits;
  readonly saved?: Edits;
  /** The packages that the command names. */
  readonly asked?: readonly string[];
  /** Whether to forget the locked version of a package. */
  readonly unlocks?: (name: string) => boolean;
}

export const install: Command = async (context, words) => {
  if (words.length === 0) {
    const project = requireProject(context);
    return withOwnScripts(context, project, (catalogue) => apply(context, catalogue, project, {}));
  }
  const { host, folder } = context;
  const project = findProject(host.fs, folder) ?? projectAt(folder, {}, host.fs);
  await withCatalogue(context, async (catalogue) => {
    const pinned = new Map<string, Manifest>();
    const saved = new Map<string, Manifest>();
    const asked: string[] = [];
    for (const target of selectPackages(context, project)) {
      const { location, manifest } = target;
      const additions = words.map((word) => additionFor(context, catalogue, project, target, word));
      for (const { name, ...specs } of await Promise.all(additions)) {
        asked.push(name);
        pinned.set(
          location,
          withDependency(context, pinned.get(location) ?? manifest, name, specs.pinned),
        );
        saved.set(
          location,
          withDependency(context, saved.get(location) ?? manifest, name, specs.saved),
        );
      }
    }
    await apply(context, catalogue, project, { pinned, saved, asked });
  });
  return 0;
};

export const uninstall: Command = async (context, words) => {
  if (words.length === 0) throw new NpmError('EUSAGE', 'Name the packages to remove.');
  const project = requireProject(context);
  const names = words.map((word) => splitArgument(word).name ?? word);
  const saved = new Map(
    selectPackages(context, project).map(({ location, manifest }) => [
      location,
      names.reduce((rest, name) => withoutDependency(rest, name), manifest),
    ]),
  );
  await withCatalogue(context, (catalogue) => apply(context, catalogue, project, { saved }));
  return 0;
};

export const update: Command = async (context, names) => {
  const project = requireProject(context);
  const unlocks = (name: string): boolean => names.length === 0 || names.includes(name);
  await withCatalogue(context, (catalogue) => apply(context, catalogue, project, { unlocks }));
  return 0;
};

export const ci: Command = (context) => {
  const project = requireProject(context);
  return withOwnScripts(context, project, async (catalogue) => {
    const { graph, lock } = await lockedGraph(context, project, catalogue);
    const name = graph.policy.lock?.name ?? (lock?.exists ? basename(lock.path) : undefined);
    if (name === undefined) {
      throw new NpmError(
        'EUSAGE',
        'This needs a package-lock.json, yarn.lock or pnpm-lock.yaml. Run `npm install` instead.',
      );
    }
    // A version 1 file has no peers, and the other managers' files have no places.
    if (!lock || lock.old.size > 0) await complete(context, graph, catalogue);
    const gaps = lock ? gapsInLock(graph) : gapsInPins(graph);
    if (gaps.length > 0) {
      const problem = `package.json and ${name} are not in sync. Run \`npm install\` instead.`;
      throw new NpmError('EUSAGE', [problem, ...gaps].join('\n'));
    }
    settle(graph);
    context.say(summarise(await writePackages(context, graph, catalogue, { clean: true })));
  });
};

/** The project's own install scripts run. Only those of its dependencies are skipped. */
async function withOwnScripts(
  context: Context,
  project: Project,
  work: (catalogue: Catalogue) => Promise<void>,
): Promise<number> {
  const { root } = project;
  const run = async (local: LocalPackage, events: readonly string[]): Promise<number> =>
    writesModules(context) ? runScripts(context, local, events) : 0;

  let exitCode = await run(root, ['preinstall']);
  if (exitCode === 0) await withCatalogue(context, work);
  for (const workspace of dependenciesFirst(project.workspaces)) {
    exitCode ||= await run(workspace, ['preinstall', 'install', 'postinstall', 'prepare']);
  }
  return exitCode || run(root, AFTER_INSTALL);
}

function writesModules({ options }: Context): boolean {
  return !options.isOn('package-lock-only') && !options.isOn('dry-run');
}

/** Resolves, installs, and only then saves, so a failure changes no file. */
async function apply(
  context: Context,
  catalogue: Catalogue,
  project: Project,
  change: Change,
): Promise<void> {
  const { host, options, log, say } = context;
  const { saved = new Map<string, Manifest>(), pinned = saved, unlocks, asked } = change;
  const { graph, lock } = await lockedGraph(context, edited(project, pinned), catalogue);
  const foreign = graph.policy.lock?.name;
  if (foreign && unlocks) throw unsupported(`updating ${foreign}`);
  for (const location of graph.entries.keys()) {
    if (isInstalled(location) && unlocks?.(nameAt(location))) graph.remove(location);
  }
  await complete(context, graph, catalogue);
  if (options.isOn('dry-run')) {
    say('Resolved. Nothing was changed, as this is a dry run.');
    return;
  }

  if (writesModules(context))
    say(summarise(await writePackages(context, graph, catalogue, { asked })));
  if (options.isOff('save')) return;
  for (const [location, manifest] of saved) {
    const fields = DEPENDENCY_FIELDS.map((field) => [field, manifest[field]] as const);
    updateManifest(host.fs, join(project.root.folder, location), Object.fromEntries(fields));
    graph.entries.set(location, entryOfManifest(manifest));
  }
  // A lock file without what could not be fetched would be wrong on any other machine.
  const isWhole = graph
    .allEdges()
    .every((edge) => edge.source.kind !== 'elsewhere' || graph.isMet(edge));
  if (lock && isWhole) writeLock(host.fs, lock, graph);

  const gaps = foreign ? gapsInPins(graph) : [];
  if (foreign && (gaps.length > 0 || saved.size > 0)) {
    const owner = graph.policy.manager === 'pnpm' ? 'pnpm' : 'yarn';
    const advice = `${foreign} ${gaps.length > 0 ? 'is' : 'may be'} behind package.json, and the built-in npm does not write it. Run \`${owner} install\` on your own machine.`;
    log('warn', [advice, ...gaps].join('\n'));
  }
}

function edited(project: Project, edits: Edits): Project {
  const edit = (local: LocalPackage): LocalPackage => ({
    ...local,
    manifest: edits.get(local.location) ?? local.manifest,
  });
  return { ...project, root: edit(project.root), workspaces: project.workspaces.map(edit) };
}
