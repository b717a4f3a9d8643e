import { counted } from '../../../../base/wording';
import type { Context } from '../context';
import { NpmError } from '../errors';
import { settle } from '../graph/lock';
import { findProject, type Project } from '../project';
import type { Catalogue } from '../registry/catalogue';
import { complete, gapsInLock, lockedGraph, withCatalogue } from './installer';
import { locationsIn } from './modules-folder';
import { writePackages } from './write-packages';

/**
 * A reload empties `node_modules`. If the cache has all that the project needs, this puts it back.
 * It uses no network, runs no script and changes none of the project's files.
 */
export async function restoreFromCache(context: Context, project: Project): Promise<void> {
  if (locationsIn(context.host.fs, project.root.folder, '').length > 0) return;

  const quiet = { ...context, log: () => undefined };
  async function refill(catalogue: Catalogue): Promise<void> {
    const { graph, lock } = await lockedGraph(context, project, catalogue);
    if (lock && gapsInLock(graph).length > 0) return;
    if (lock) settle(graph);
    else await complete(quiet, graph, catalogue);
    if (graph.entries.size === 1) return;
    const { added } = await writePackages(quiet, graph, catalogue);
    context.log('notice', `restored ${counted(added, 'package')} from the cache`);
  }
  try {
    await withCatalogue(quiet, refill, true);
  } catch (error) {
    // The command may well need no package. If it does, `npm install` will name the obstacle.
    if (!(error instanceof NpmError)) throw error;
  }
}

/** Runs ahead of a program that is not npm, which must not hear of npm's troubles. */
export async function restore(context: Context): Promise<number> {
  try {
    const project = findProject(context.host.fs, context.folder);
    if (project) await restoreFromCache(context, project);
  } catch (error) {
    if (!(error instanceof NpmError)) throw error;
  }
  return 0;
}
