// Fetches packages and unpacks them beside the install, where nothing imports them yet.
import { join } from 'pathe';
import type { Bytes } from '../../../../base/hash';
import { counted } from '../../../../base/wording';
import type { Context } from '../context';
import type { FileSystem } from '../host';
import { readManifest } from '../manifest';
import { integrityOf, type Catalogue } from '../registry/catalogue';
import type { Staged } from './modules-folder';
import { nearestRelease, wantedAt, type Wanted } from './native';
import type { Plan } from './plan';
import { createProgress } from './progress';
import { filesOf } from './unpack';

export const STAGING = 'node_modules/.staging';

export async function stageAll(
  context: Context,
  root: string,
  catalogue: Catalogue,
  plan: Plan,
): Promise<Map<string, Staged>> {
  const { fs, createFiles } = context.host;
  const total = counted(plan.size, 'package');
  const progress = createProgress(context);
  if (plan.size > 0) progress(`fetching ${total}`);

  const downloads = [...plan].map(([location, entry]) => {
    const wanted = wantedAt(location, entry);
    return { location, wanted, download: fetchTarball(catalogue, wanted) };
  });
  const all = Promise.all(downloads.map(({ download }) => download));
  const staged = new Map<string, Staged>();
  for (const { location, wanted, download } of downloads) {
    // Any failure ends the install at once, even while this download stalls.
    await Promise.race([all, download]);
    const folder = join(root, STAGING, String(staged.size));
    const files = await filesOf(`${wanted.name}@${wanted.version}`, await download);
    createFiles(files.map((file) => ({ ...file, path: `${folder}/${file.path}` })));
    staged.set(
      location,
      inspect(
        fs,
        folder,
        files.map(({ path }) => path),
      ),
    );
    progress(`unpacked ${staged.size} of ${total}`);
  }
  return staged;
}

async function fetchTarball(catalogue: Catalogue, wanted: Wanted): Promise<Bytes> {
  const { name, version, integrity, standsInFor } = wanted;
  if (integrity) return catalogue.tarball(name, version, integrity);
  const release = await (standsInFor
    ? nearestRelease(catalogue, wanted)
    : catalogue.exact(name, version));
  return catalogue.tarball(name, release.version, integrityOf(release));
}

function inspect(fs: FileSystem, folder: string, files: readonly string[]): Staged {
  const manifest = readManifest(fs, folder);
  const compiles = files.includes('binding.gyp') && manifest.gypfile !== false;
  return {
    folder,
    manifest,
    isAddon: compiles || manifest.main?.endsWith('.node') === true,
    hasWasm: files.some((file) => file.endsWith('.wasm')),
  };
}
