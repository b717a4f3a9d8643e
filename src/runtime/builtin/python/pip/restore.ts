// A reload empties `site-packages`. As npm does for `node_modules`, this refills it with what the
// project's files ask for, as far as the cache of downloads holds that.
import { join } from 'pathe';
import { counted } from '../../../../base/wording';
import { namesIn, upwardsFrom } from '../../npm/files';
import type { ToolHost } from '../host';
import { PYTHON_MANIFESTS } from '../names';
import { installCommand } from './install';
import { groupOf, lockedVersions, needsBackend, readPyproject, type Pyproject } from './project';
import { normalName, PipError } from './protocol';
import { installedPackages, uninstall } from './site';

/** Any other extra changes what the code can do, so it is there only when asked for. */
const FOR_DEVELOPMENT = /^(dev|tests?|testing)$/;

/** Runs ahead of another program, which must not hear of pip's troubles. */
export async function restore(host: ToolHost): Promise<number> {
  const { fs } = host;
  const root = upwardsFrom(host.cwd).find((folder) =>
    PYTHON_MANIFESTS.some((name) => fs.existsSync(join(folder, name))),
  );
  if (!root) return 0;
  const offline: ToolHost = {
    ...host,
    cwd: root,
    print: () => undefined,
    registry: (request) => host.registry({ ...request, isOffline: true }),
    // Nobody has asked for a build backend to run.
    spawn: () => Promise.resolve(1),
  };
  await unlessRefused(() => restoreIn(root, offline));
  const { length } = installedPackages(host);
  if (length > 0)
    host.print('stderr', `pip: restored ${counted(length, 'package')} from the cache\n`);
  return 0;
}

async function restoreIn(root: string, host: ToolHost): Promise<void> {
  const pyproject = readPyproject(host, root);
  const locked = lockedVersions(host, root);
  const files = namesIn(host.fs, root).filter((name) => /^requirements.*\.txt$/.test(name));
  const lists = [...listsOf(pyproject), ...files.map((name) => ['-r', name])];
  // Each list goes in whole or not at all, and moves no version that an earlier one needs.
  const accepted: string[] = [];
  for (const list of lists.filter(({ length }) => length > 0)) {
    await unlessRefused(async () => {
      await installCommand([...accepted, ...list], host, locked);
      accepted.push(...list);
    });
  }

  // A published copy of the project must not stand in for its source.
  const isOwn = (name: string): boolean => name === normalName(pyproject.project?.name ?? '');
  for (const each of installedPackages(host)) if (isOwn(each.name)) uninstall(host, each);
  // With nothing from the cache, there is no sign that the project was ever installed.
  if (installedPackages(host).length > 0 && !needsBackend(pyproject))
    await installCommand(['-e', '.'], host, locked);
}

function listsOf(pyproject: Pyproject): string[][] {
  const extras = Object.entries(pyproject.project?.['optional-dependencies'] ?? {});
  return [
    pyproject.project?.dependencies ?? [],
    ...extras.filter(([name]) => FOR_DEVELOPMENT.test(name)).map(([, list]) => list),
    ...Object.keys(pyproject['dependency-groups']).map((name) => groupOf(pyproject, name)),
    pyproject.tool.pytest ? ['pytest'] : [],
  ];
}

/** The program may well need no package. If it does, `pip install` will name the obstacle. */
async function unlessRefused(work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof PipError)) throw error;
  }
}
