import { gunzipSync } from 'fflate';
import { unpackTar } from 'modern-tar';
import { dirname, join } from 'pathe';
import { messageOf } from '../../../../fs/errors';
import type { Bytes } from '../../../../fs/hash';
import { NpmError } from '../errors';
import { makeFolder } from '../files';
import type { FileSystem } from '../host';

/**
 * Writes a package's files into `folder`, and gives their paths from there. As in npm, links and
 * paths that leave it are dropped.
 */
export async function unpack(
  fs: FileSystem,
  label: string,
  tarball: Bytes,
  folder: string,
): Promise<string[]> {
  const files: string[] = [];
  const folders = new Set<string>();
  for (const { header, data = new Uint8Array() } of await entriesOf(label, tarball)) {
    // Everything is in one top folder, usually `package`.
    const names = header.name
      .split(/[/\\]/)
      .filter((name) => name && name !== '.')
      .slice(1);
    if (header.type !== 'file' || names.length === 0 || names.includes('..')) continue;

    const path = join(folder, ...names);
    const parent = dirname(path);
    if (!folders.has(parent)) makeFolder(fs, parent);
    folders.add(parent);
    fs.writeFileSync(path, data, { mode: (header.mode ?? 0) & 0o111 ? 0o755 : 0o644 });
    files.push(names.join('/'));
  }
  return files;
}

async function entriesOf(label: string, tarball: Bytes): ReturnType<typeof unpackTar> {
  try {
    return await unpackTar(gunzipSync(tarball));
  } catch (error) {
    throw new NpmError(
      'TAR_BAD_ARCHIVE',
      `${label} cannot be unpacked (${messageOf(error)}). Try another version.`,
    );
  }
}
