// Turns the words after `npm install` and `npm uninstall` into changes to a `package.json`.
import { relative, resolve } from 'pathe';
import semver from 'semver';
import { managerOf } from '../clients/manager';
import type { Context } from '../context';
import { NpmError, unsupported } from '../errors';
import { sortedByKey } from '../files';
import { checkName, parseSpec, splitArgument } from '../graph/spec';
import {
  declarationOf,
  DEPENDENCY_FIELDS,
  manifestPath,
  readManifest,
  type DependencyField,
  type Manifest,
} from '../manifest';
import type { LocalPackage, Project } from '../project';
import type { Catalogue } from '../registry/catalogue';

export interface Addition {
  readonly name: string;
  /** The spec that selects exactly what was asked for. */
  readonly pinned: string;
  /** The spec that goes in `package.json`. */
  readonly saved: string;
}

const SAVE_FLAGS = new Map<string, DependencyField>([
  ['save-prod', 'dependencies'],
  ['save-dev', 'devDependencies'],
  ['save-optional', 'optionalDependencies'],
  ['save-peer', 'peerDependencies'],
]);

export async function additionFor(
  context: Context,
  catalogue: Catalogue,
  { root, workspaces }: Project,
  target: LocalPackage,
  word: string,
): Promise<Addition> {
  const { host, options } = context;
  const { name, spec: given } = splitArgument(word);
  const workspace = workspaces.find((candidate) => candidate.name === name);
  const manager = managerOf(host.fs, root, context.client);
  const isLocal =
    manager !== 'pnpm' || given.startsWith('workspace:') || options.isOn('from-workspace');
  if (workspace && isLocal) {
    const { version } = workspace.manifest;
    const usual =
      manager === 'pnpm' || manager === 'berry' ? 'workspace:^' : version ? `^${version}` : '*';
    return { name: workspace.name, pinned: given || usual, saved: given || usual };
  }

  // A bare name keeps to the range that the package already has for it.
  const declared = declarationOf(target.manifest, name ?? '')?.spec ?? '';
  if (name !== undefined && /^(catalog|workspace):/.test(given || declared)) {
    return { name, pinned: given || declared, saved: given || declared };
  }
  const spec = parseSpec(name ?? word, given || declared);
  if (spec.kind === 'folder') {
    const folder = resolve(given ? host.cwd : target.folder, spec.path);
    if (!host.fs.existsSync(manifestPath(folder))) {
      throw new NpmError('ENOENT', `There is no package.json in ${folder}.`);
    }
    const saved = `file:${relative(target.folder, folder)}`;
    return {
      name: checkName(name ?? readManifest(host.fs, folder).name ?? ''),
      pinned: saved,
      saved,
    };
  }
  if (spec.kind !== 'registry' || name === undefined) {
    throw unsupported(`packages from git, a URL or a tarball: ${word}`);
  }

  const { version } = await catalogue.pick(spec.name, spec.wanted);
  const alias = spec.name === name ? '' : `npm:${spec.name}@`;
  const usual = (options.isOn('save-exact') ? '' : (options.get('save-prefix') ?? '^')) + version;
  // Like npm, never save a range that is wider than the one that was asked for.
  const isRange = semver.validRange(spec.wanted) !== null && semver.valid(spec.wanted) === null;
  const isNarrower = isRange && spec.wanted !== '*' && !semver.subset(usual, spec.wanted);
  return {
    name: checkName(name),
    pinned: alias + version,
    saved: alias + (isNarrower ? spec.wanted : usual),
  };
}

export function withDependency(
  { options }: Context,
  manifest: Manifest,
  name: string,
  spec: string,
): Manifest {
  const field =
    [...SAVE_FLAGS].find(([flag]) => options.isOn(flag))?.[1] ??
    declarationOf(manifest, name)?.field ??
    'dependencies';
  // A library often has one package both as a peer and for development.
  const partner = { devDependencies: 'peerDependencies', peerDependencies: 'devDependencies' };
  const kept = field === 'devDependencies' || field === 'peerDependencies' ? partner[field] : '';
  const rest = withoutDependency(
    manifest,
    name,
    DEPENDENCY_FIELDS.filter((other) => other !== kept),
  );
  return { ...rest, [field]: sortedByKey([...Object.entries(rest[field] ?? {}), [name, spec]]) };
}

export function withoutDependency(
  manifest: Manifest,
  name: string,
  fields: readonly DependencyField[] = DEPENDENCY_FIELDS,
): Manifest {
  const result = { ...manifest };
  for (const field of fields.filter((one) => manifest[one]?.[name] !== undefined)) {
    const rest = Object.entries(manifest[field] ?? {}).filter(([other]) => other !== name);
    result[field] = rest.length > 0 ? Object.fromEntries(rest) : undefined;
  }
  return result;
}
