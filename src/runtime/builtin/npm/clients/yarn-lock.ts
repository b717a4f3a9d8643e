// Reads `yarn.lock`. Both of its formats list each `name@range` with the version that it got.
import { hexToBytes } from '@noble/hashes/utils.js';
import { z } from 'zod';
import { toBase64 } from '../../../../base/bytes';
import { readYaml } from '../files';
import { parseSpec, splitArgument, type Pin, type Pins } from '../graph/spec';
import type { FileSystem } from '../host';

const entrySchema = z.object({
  version: z.string(),
  /** Yarn 1 only: an address, which is never fetched. Old files end it with the only hash they have. */
  resolved: z.string().optional(),
  integrity: z.string().optional(),
  /** Berry only: `name@npm:version` for a package from the registry. */
  resolution: z.string().optional(),
});

export function readYarnLock(fs: FileSystem, path: string): Pins {
  const pins = new Map<string, Pin>();
  for (const [descriptors, entry] of Object.entries(
    readYaml(fs, path, z.record(z.string(), entrySchema)),
  )) {
    if (entry.resolution?.includes('@npm:') === false) continue;
    for (const descriptor of descriptors.split(/, */)) {
      const { name, spec: text } = splitArgument(descriptor);
      const spec = name === undefined || name === '__metadata' ? undefined : parseSpec(name, text);
      if (spec?.kind !== 'registry') continue;
      const { version } = entry;
      pins.set(`${spec.name}@${spec.wanted}`, {
        kind: 'release',
        id: `${spec.name}@${version}`,
        name: spec.name,
        version,
        integrity: integrityOf(entry),
      });
    }
  }
  return (_dependent, _name, spec) =>
    spec.kind === 'registry' ? pins.get(`${spec.name}@${spec.wanted}`) : undefined;
}

/** Berry's checksum is of an archive of its own making, so there the registry's hash serves. */
function integrityOf({
  integrity,
  resolved = '',
}: z.infer<typeof entrySchema>): string | undefined {
  const sha1 = /#([\da-f]{40})$/.exec(resolved)?.[1];
  return integrity ?? (sha1 && `sha1-${toBase64(hexToBytes(sha1))}`);
}
