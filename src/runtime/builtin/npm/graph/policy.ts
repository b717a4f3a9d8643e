// What a dependency means under the project's own package manager, settings and lock file.
import { join } from 'pathe';
import semver from 'semver';
import {
  managerOf,
  PNPM_LOCK,
  settingsOf,
  YARN_LOCK,
  type Manager,
  type Settings,
} from '../clients/manager';
import { readPnpmLock } from '../clients/pnpm-lock';
import { readYarnLock } from '../clients/yarn-lock';
import type { Context } from '../context';
import { NpmError } from '../errors';
import type { FileSystem } from '../host';
import type { LocalPackage, Project } from '../project';
import { overridesOf, type Override } from './overrides';
import { splitArgument, type Pin, type Pins, type Spec } from './spec';

export interface Policy {
  readonly manager: Manager;
  readonly settings: Settings;
  readonly overrides: readonly Override[];
  readonly ignoresPeers: boolean;
  /** Whether a range that a workspace fits means that workspace, as it does except under pnpm. */
  readonly linksByRange: boolean;
  /** Yarn's or pnpm's. npm's own lock file is a graph already. */
  readonly lock?: { readonly name: string; readonly pins: Pins };
}

/** For packages that are no project's: those of `npx`, and WebAssembly builds. */
export const PLAIN_NPM: Policy = {
  manager: 'npm',
  settings: {},
  overrides: [],
  ignoresPeers: false,
  linksByRange: true,
};

export function policyOf({ host: { fs }, options, client }: Context, { root }: Project): Policy {
  const manager = managerOf(fs, root, client);
  const settings = settingsOf(fs, root.folder, manager);
  const linking = settings.linkWorkspacePackages ?? options.get('link-workspace-packages');
  return {
    manager,
    settings,
    overrides: overridesOf(manager, root.manifest, settings),
    ignoresPeers: manager === 'npm' && options.isOn('legacy-peer-deps'),
    linksByRange: manager !== 'pnpm' || linking === 'true' || linking === 'deep',
  };
}

/** The same policy, held to the lock file of Yarn or pnpm if the project has one. */
export function withLock(fs: FileSystem, { root }: Project, policy: Policy): Policy {
  if (policy.manager === 'npm') return policy;
  const isPnpm = policy.manager === 'pnpm';
  const [name, read] = isPnpm ? [PNPM_LOCK, readPnpmLock] : [YARN_LOCK, readYarnLock];
  const path = join(root.folder, name);
  return fs.existsSync(path) ? { ...policy, lock: { name, pins: read(fs, path) } } : policy;
}

/** The spec that `catalog:` or `catalog:name` stands for. Any other is given back. */
export function fromCatalog({ settings }: Policy, name: string, text: string): string {
  if (!text.startsWith('catalog:')) return text;
  const title = text.slice('catalog:'.length).trim() || 'default';
  const { catalog, catalogs } = settings;
  const spec = (title === 'default' ? catalog?.[name] : undefined) ?? catalogs?.[title]?.[name];
  if (spec !== undefined) return spec;
  throw new NpmError('ENOCATALOG', `The catalog "${title}" has no entry for ${name}. Add one.`);
}

/** The workspace that a dependency of one of the project's own packages means, if it means one. */
export function workspacePin(
  { manager, linksByRange }: Policy,
  { root, workspaces }: Project,
  from: string,
  name: string,
  spec: Spec,
): Pin | undefined {
  let found: LocalPackage | undefined;
  if (spec.kind === 'workspace') {
    // `workspace:*`, `workspace:other@*`, or a path: from the dependent, or for Berry from the root.
    const named = /.@/.test(spec.wanted) ? splitArgument(spec.wanted).name : name;
    const paths = [join(from, spec.wanted), spec.wanted];
    const all = [...workspaces, root];
    found =
      all.find(({ location }) => paths.includes(location || '.')) ??
      all.find((local) => local.name === named);
  } else if (spec.kind === 'registry' && manager === 'pnpm' && linksByRange) {
    found = workspaces.find(
      (local) =>
        local.name === spec.name && semver.satisfies(local.manifest.version ?? '', spec.wanted),
    );
  }
  return found && { kind: 'folder', location: found.location };
}
