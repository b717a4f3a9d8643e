import { joinPath, parentOf } from '../../fs/paths';
import type { Snapshot } from '../../fs/snapshot';
import type { Sandbox } from '../../shell/sandbox';
import { manifestsOf } from './declared';

const PACKAGE_NAME = /^(@\w[\w.-]*\/)?\w[\w.-]*$/;

export interface Dependency {
  readonly name: string;
  /** The folder of the package.json that asks for it. */
  readonly folder: string;
}

/** What every package.json asks for, since a check may run the tests of workspaces. */
export async function dependenciesOf(snapshot: Snapshot): Promise<Dependency[]> {
  return [...(await manifestsOf(snapshot))].flatMap(([folder, manifest]) =>
    Object.keys({ ...manifest.dependencies, ...manifest.devDependencies })
      .filter((name) => PACKAGE_NAME.test(name))
      .map((name) => ({ name, folder })),
  );
}

export async function missingAmong(
  dependencies: readonly Dependency[],
  mounts: Pick<Sandbox, 'readOwned'>,
): Promise<Dependency[]> {
  async function isInstalled({ name, folder }: Dependency): Promise<boolean> {
    if (await mounts.readOwned(joinPath(folder, `node_modules/${name}`))) return true;
    return folder !== '' && isInstalled({ name, folder: parentOf(folder) });
  }
  const installed = await Promise.all(dependencies.map(isInstalled));
  return dependencies.filter((_, index) => !installed[index]);
}
