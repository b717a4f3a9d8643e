// The changes that a project makes to its packages: pnpm's `patchedDependencies` and Berry's `patch:`.
import { applyPatch, parsePatch, type StructuredPatch } from 'diff';
import { dirname, join } from 'pathe';
import semver from 'semver';
import { hashOf } from '../../../../base/hash';
import { NpmError } from '../errors';
import { makeFolder, readText, remove } from '../files';
import type { Graph } from '../graph/graph';
import { parseSpec, splitArgument, splitPatch } from '../graph/spec';
import type { FileSystem } from '../host';
import { DEPENDENCY_FIELDS } from '../manifest';

export interface Patch {
  readonly name: string;
  readonly range: string;
  readonly path: string;
  /** Of the file, so that a package is unpacked again when its patch changes. */
  readonly hash: string;
}

/** Those for an exact version come first, since they win over those for a range. */
export function patchesOf(fs: FileSystem, graph: Graph): Patch[] {
  const declared = graph.policy.manager === 'pnpm' ? pnpmPatches(graph) : berryPatches(graph);
  const rank = ({ range }: Patch): number => (semver.valid(range) ? 0 : range === '*' ? 2 : 1);
  return declared
    .map(([selector, path]) => {
      if (!fs.existsSync(path)) {
        throw new NpmError('ENOENT', `The patch for ${selector} is missing: ${path}.`);
      }
      const { name = '', spec: text } = splitArgument(selector);
      const spec = parseSpec(name, text);
      const range = spec.kind === 'registry' ? spec.wanted : '*';
      return { name, range, path, hash: hashOf(new Uint8Array(fs.readFileSync(path))) };
    })
    .sort((a, b) => rank(a) - rank(b));
}

type Declared = readonly [selector: string, path: string];

function pnpmPatches({ project: { root }, policy }: Graph): Declared[] {
  return Object.entries({
    ...root.manifest.pnpm?.patchedDependencies,
    ...policy.settings.patchedDependencies,
  }).map(([selector, path]) => [selector, join(root.folder, path)]);
}

function berryPatches({ project: { root, workspaces } }: Graph): Declared[] {
  return [root, ...workspaces].flatMap(({ folder, manifest }) =>
    [...DEPENDENCY_FIELDS, 'resolutions' as const]
      .flatMap((field) => Object.values(manifest[field] ?? {}))
      .flatMap((text) => {
        const { descriptor = '', paths = [] } = splitPatch(text) ?? {};
        return paths.map((path): Declared => {
          const fromRoot = path.startsWith('~/');
          return [descriptor, fromRoot ? join(root.folder, path.slice(2)) : join(folder, path)];
        });
      }),
  );
}

export function patchFor(
  patches: readonly Patch[],
  name: string,
  version: string,
): Patch | undefined {
  return patches.find(
    (patch) =>
      patch.name === name && semver.satisfies(version, patch.range, { includePrerelease: true }),
  );
}

/** Changes the package that is unpacked in `folder`. */
export function patchFolder(fs: FileSystem, folder: string, { name, path }: Patch): void {
  for (const change of parsePatch(readText(fs, path))) {
    const [from, to] = [change.oldFileName, change.newFileName].map((file) => pathIn(folder, file));
    const text = patched(fs, from, change);
    if (text === false) {
      throw new NpmError(
        'EPATCH',
        `${path} does not apply to ${change.oldFileName ?? ''} of ${name}.`,
      );
    }
    if (from !== undefined && from !== to) remove(fs, from);
    if (to === undefined) continue;
    makeFolder(fs, dirname(to));
    fs.writeFileSync(to, text);
  }
}

function patched(
  fs: FileSystem,
  path: string | undefined,
  change: StructuredPatch,
): string | false {
  if (path === undefined) return applyPatch('', change);
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  return fs.existsSync(path) && applyPatch(decoder.decode(fs.readFileSync(path)), change);
}

/** A patch names a file `a/…` or `b/…`. No name leads out of the package. */
function pathIn(folder: string, file: string | undefined): string | undefined {
  if (file === undefined || file === '/dev/null') return undefined;
  return join(folder, join('/', file.replace(/^[ab]\//, '')));
}
