// Reads `pnpm-lock.yaml`, versions 5 to 9. It says enough of each package to install it unasked.
import { join } from 'pathe';
import semver from 'semver';
import { z } from 'zod';
import { NpmError } from '../errors';
import { readYaml } from '../files';
import type { Entry } from '../graph/entry';
import { fits, type Pin, type Pins, type Spec } from '../graph/spec';
import type { FileSystem } from '../host';

const OLDEST_VERSION = 5;
const NEWEST_VERSION = 9;

/** By name, what a dependency got: a version with its peers, another package's key, or `link:…`. */
const references = z
  .record(
    z.string(),
    z.union([z.string(), z.object({ version: z.string() }).transform(({ version }) => version)]),
  )
  .optional();

const dependentSchema = z.object({
  dependencies: references,
  devDependencies: references,
  optionalDependencies: references,
});

/** Before version 9 a package has its dependencies with it. Since, they are in `snapshots`. */
const packageSchema = dependentSchema.extend({
  resolution: z.object({ integrity: z.string().optional() }).optional(),
  peerDependencies: z.record(z.string(), z.string()).optional(),
  os: z.array(z.string()).optional(),
  cpu: z.array(z.string()).optional(),
  deprecated: z.string().optional(),
  bundledDependencies: z.unknown().optional(),
});

/** Before version 9 a project without workspaces has its own dependencies at the top. */
const lockSchema = dependentSchema.extend({
  lockfileVersion: z.string(),
  importers: z.record(z.string(), dependentSchema).optional(),
  packages: z.record(z.string(), packageSchema).default({}),
  snapshots: z.record(z.string(), dependentSchema).optional(),
});

type Dependent = z.infer<typeof dependentSchema>;

/** A key is `/name/1.0.0_peers` in version 5, `/name@1.0.0(peers)` in 6, and has no slash in 9. */
const KEY = /^\/?((?:@[^/]+\/)?[^/@(]+)[/@](\d+\.\d+\.\d+[^_(]*)(.*)$/;

export function readPnpmLock(fs: FileSystem, path: string): Pins {
  const lock = readYaml(fs, path, lockSchema);
  const format = parseInt(lock.lockfileVersion);
  if (!(format >= OLDEST_VERSION && format <= NEWEST_VERSION)) {
    throw new NpmError(
      'EUNSUPPORTED',
      `The built-in npm does not support version ${lock.lockfileVersion} of ${path}: it reads ${OLDEST_VERSION} to ${NEWEST_VERSION}.`,
    );
  }
  const importers = lock.importers ?? { '.': lock };
  const packages = new Map(Object.entries(lock.packages).map(([key, one]) => [idOf(key), one]));
  const snapshots = lock.snapshots ? new Map(Object.entries(lock.snapshots)) : packages;

  function pinOf(folder: string, name: string, reference: string): Pin | undefined {
    const [, protocol, path = ''] = /^(?:[^:(]+@)?(link|file):([^(]*)/.exec(reference) ?? [];
    if (protocol && !/\.(tgz|tar\.gz)$/.test(path)) {
      const location = join(protocol === 'link' ? folder : '', path);
      return { kind: 'folder', location: location === '.' ? '' : location };
    }
    const id = idOf(/^\d+\.\d+\.\d+/.test(reference) ? `${name}@${reference}` : reference);
    const [, realName, version] = KEY.exec(id) ?? [];
    const snapshot = snapshots.get(id);
    if (realName === undefined || version === undefined || !snapshot) return undefined;

    const own = packages.get(id) ?? packages.get(`${realName}@${version}`) ?? {};
    const integrity = own.resolution?.integrity;
    const describe = (): Entry => entryOf(own, snapshot);
    return { kind: 'release', id, name: realName, version, integrity, describe };
  }

  return ({ location, pin }, name, spec) => {
    const dependent = pin === undefined ? importers[location || '.'] : snapshots.get(pin);
    const reference = referenceIn(dependent, name);
    const found = reference === undefined ? undefined : pinOf(pin ? '' : location, name, reference);
    return found && isStillGood(found, spec) ? found : undefined;
  };
}

function idOf(key: string): string {
  return key.replace(KEY, '$1@$2$3');
}

function referenceIn(dependent: Dependent | undefined, name: string): string | undefined {
  const { dependencies, optionalDependencies, devDependencies } = dependent ?? {};
  return dependencies?.[name] ?? optionalDependencies?.[name] ?? devDependencies?.[name];
}

/** A manifest or an override may have changed since the lock file was written. */
function isStillGood(pin: Pin, spec: Spec): boolean {
  if (pin.kind === 'folder') return spec.kind !== 'workspace';
  return spec.kind === 'registry' && spec.name === pin.name && fits(pin.version, spec.wanted);
}

/** The lock file lists the peers that a package got among its dependencies. */
function entryOf(own: z.infer<typeof packageSchema>, snapshot: Dependent): Entry {
  const { os, cpu, deprecated, peerDependencies: peers = {} } = own;
  const specs = (listed: Record<string, string> = {}, arePeers = false): Record<string, string> =>
    Object.fromEntries(
      Object.entries(listed)
        .filter(([name]) => Object.hasOwn(peers, name) === arePeers)
        .map(([name, reference]) => [name, specOf(reference)]),
    );
  return {
    os,
    cpu,
    deprecated,
    bundleDependencies: own.bundledDependencies !== undefined,
    dependencies: specs(snapshot.dependencies),
    optionalDependencies: specs(snapshot.optionalDependencies),
    peerDependencies: specs({ ...snapshot.dependencies, ...snapshot.optionalDependencies }, true),
  };
}

/** The spec that asks for just what a reference got. */
function specOf(reference: string): string {
  const [, alias, version] = KEY.exec(reference) ?? [];
  const own = semver.valid(reference.replace(/[_(].*/, ''));
  return own ?? (alias && version ? `npm:${alias}@${version}` : reference);
}
