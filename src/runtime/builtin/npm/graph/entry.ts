// A package as `package-lock.json` records it. The resolver works on these directly.
import { z } from 'zod';
import { sortedByKey } from '../files';
import { binsOf, DEPENDENCY_FIELDS, packageFields, scriptOf, type Manifest } from '../manifest';
import { integrityOf, type Release } from '../registry/catalogue';

const flag = z.boolean().optional();

/** Fields that we do not use, such as `funding`, are kept. */
export const entrySchema = z.looseObject({
  ...packageFields,
  /** Of a link, its target's location. Of anything else an address, which is never fetched. */
  resolved: z.string().optional(),
  integrity: z.string().optional(),
  deprecated: z.string().optional(),
  /** The id of the pin that it came by. Such an entry is never written to a file. */
  pin: z.string().optional(),
  link: flag,
  inBundle: flag,
  hasInstallScript: flag,
  dev: flag,
  optional: flag,
  devOptional: flag,
  peer: flag,
});

export type Entry = z.infer<typeof entrySchema>;

export function installScriptsOf(manifest: Manifest): string[] {
  return ['preinstall', 'install', 'postinstall'].filter((event) => scriptOf(manifest, event));
}

export function entryOfManifest(manifest: Manifest): Entry {
  const { name, version, license, engines, os, cpu, workspaces, peerDependenciesMeta } = manifest;
  const entry: Entry = {
    name,
    version,
    license,
    engines,
    os,
    cpu,
    workspaces,
    peerDependenciesMeta,
  };
  for (const field of DEPENDENCY_FIELDS) {
    const declared = Object.entries(manifest[field] ?? {}).filter(
      // The registry lists an optional dependency under both fields.
      ([dependency]) => field !== 'dependencies' || !manifest.optionalDependencies?.[dependency],
    );
    if (declared.length > 0) entry[field] = sortedByKey(declared);
  }
  const bins = binsOf(manifest);
  if (bins.size > 0) entry.bin = sortedByKey(bins);
  if (installScriptsOf(manifest).length > 0) entry.hasInstallScript = true;
  return entry;
}

/** The entry for a release that is installed as `name`, which differs from its own in an alias. */
export function entryOfRelease(name: string, release: Release): Entry {
  const entry = entryOfManifest(release);
  const { bundleDependencies: bundled = release.bundledDependencies, dependencies = {} } = release;
  const names = bundled === true ? Object.keys(dependencies) : bundled || [];
  return {
    ...entry,
    name: release.name === name ? undefined : release.name,
    integrity: integrityOf(release),
    deprecated: release.deprecated,
    hasInstallScript: release.hasInstallScript ?? entry.hasInstallScript,
    bundleDependencies: names.length > 0 ? names : undefined,
  };
}
