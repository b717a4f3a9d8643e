import { basename, join } from 'pathe';
import { z } from 'zod';
import { readJson, writeJson } from './files';
import type { FileSystem } from './host';

/** A field that npm passes over when it is malformed, as it is in many old packages. */
function lenient<Value>(schema: z.ZodType<Value>): z.ZodCatch<z.ZodOptional<z.ZodType<Value>>> {
  return schema.optional().catch(undefined);
}

const strings = z.record(z.string(), z.string());
const anyObject = z.record(z.string(), z.unknown());
const oneOrMore = z.union([z.array(z.string()), z.string().transform((one) => [one])]);
const dependencies = z
  .union([
    strings,
    z
      .tuple([])
      .or(z.null())
      .transform((): Record<string, string> => ({})),
  ])
  .optional();

/** The fields that a `package.json`, the registry and a lock file all have. */
export const packageFields = {
  name: lenient(z.string()),
  version: lenient(z.string()),
  dependencies,
  devDependencies: dependencies,
  optionalDependencies: dependencies,
  peerDependencies: dependencies,
  peerDependenciesMeta: lenient(
    z.record(z.string(), z.object({ optional: z.boolean().optional() })),
  ),
  bundleDependencies: lenient(z.union([z.array(z.string()), z.boolean()])),
  bin: lenient(z.union([z.string(), strings])),
  engines: lenient(strings),
  os: lenient(oneOrMore),
  cpu: lenient(oneOrMore),
  license: lenient(z.string()),
  workspaces: lenient(z.union([z.array(z.string()), z.object({ packages: z.array(z.string()) })])),
};

/** The settings that pnpm takes from `pnpm-workspace.yaml`, or from `pnpm` in a `package.json`. */
export const pnpmFields = {
  overrides: strings.nullish(),
  patchedDependencies: strings.nullish(),
};

export const manifestSchema = z.object({
  ...packageFields,
  main: lenient(z.string()),
  gypfile: lenient(z.boolean()),
  scripts: lenient(anyObject),
  config: lenient(anyObject),
  overrides: lenient(anyObject),
  resolutions: lenient(strings),
  pnpm: lenient(z.object(pnpmFields)),
  packageManager: lenient(z.string()),
});

export type Manifest = z.infer<typeof manifestSchema>;

export const DEPENDENCY_FIELDS = [
  'dependencies',
  'devDependencies',
  'optionalDependencies',
  'peerDependencies',
] as const;

export type DependencyField = (typeof DEPENDENCY_FIELDS)[number];

/** The first field of a manifest that declares a dependency, and the spec that it has there. */
export function declarationOf(
  manifest: Manifest,
  name: string,
): { field: DependencyField; spec: string } | undefined {
  for (const field of DEPENDENCY_FIELDS) {
    const spec = manifest[field]?.[name];
    if (typeof spec === 'string') return { field, spec };
  }
  return undefined;
}

export function manifestPath(folder: string): string {
  return join(folder, 'package.json');
}

export function readManifest(fs: FileSystem, folder: string): Manifest {
  return readJson(fs, manifestPath(folder), manifestSchema);
}

/** Sets fields of a `package.json` and keeps the rest as it is. `undefined` removes a field. */
export function updateManifest(fs: FileSystem, folder: string, fields: object): void {
  const path = manifestPath(folder);
  const old = fs.existsSync(path) ? readJson(fs, path, anyObject) : {};
  writeJson(fs, path, { ...old, ...fields });
}

export function scriptOf(manifest: Manifest, event: string): string | undefined {
  const script = manifest.scripts?.[event];
  return typeof script === 'string' ? script : undefined;
}

/** Each command of a package, and its file. Neither can point outside the package. */
export function binsOf({
  name = '',
  bin = {},
}: Pick<Manifest, 'name' | 'bin'>): Map<string, string> {
  const declared = Object.entries(typeof bin === 'string' ? { [name]: bin } : bin);
  return new Map(
    declared
      .map(([command, file]) => [basename(join('/', command)), join('/', file).slice(1)] as const)
      .filter(([command, file]) => command && file),
  );
}
