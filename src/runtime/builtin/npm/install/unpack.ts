import { unpackTar } from 'modern-tar';
import { ungzip } from 'pako';
import { dirname, join } from 'pathe';
import { messageOf } from '../../../../base/errors';
import type { Bytes } from '../../../../base/hash';
import { NpmError } from '../errors';
import { makeFolder } from '../files';
import type { FileSystem } from '../host';

export interface PackedFile {
  /** From the package's own folder. */
  readonly path: string;
  readonly data: Uint8Array;
  readonly isExecutable: boolean;
}

/** A package's files. As in npm, links and paths that leave it are dropped. */
export async function filesOf(label: string, tarball: Bytes): Promise<PackedFile[]> {
  return (await entriesOf(label, tarball)).flatMap(({ header, data = new Uint8Array() }) => {
    // Everything is in one top folder, usually `package`.
    const names = header.name
      .split(/[/\\]/)
      .filter((name) => name && name !== '.')
      .slice(1);
    if (header.type !== 'file' || names.length === 0 || names.includes('..')) return [];
    return { path: names.join('/'), data, isExecutable: ((header.mode ?? 0) & 0o111) !== 0 };
  });
}

/** Writes a package's files into `folder`, and gives their paths from there. */
export async function unpack(
  fs: FileSystem,
  label: string,
  tarball: Bytes,
  folder: string,
): Promise<string[]> {
  const files = await filesOf(label, tarball);
  const folders = new Set<string>();
  for (const { path, data, isExecutable } of files) {
    const target = join(folder, path);
    const parent = dirname(target);
    if (!folders.has(parent)) makeFolder(fs, parent);
    folders.add(parent);
    fs.writeFileSync(target, data, { mode: isExecutable ? 0o755 : 0o644 });
  }
  return files.map(({ path }) => path);
}

async function entriesOf(label: string, tarball: Bytes): ReturnType<typeof unpackTar> {
  try {
    // Old tarballs are padded with zeros, which pako passes over and fflate takes for a size.
    return await unpackTar(ungzip(tarball));
  } catch (error) {
    throw new NpmError(
      'TAR_BAD_ARCHIVE',
      `${label} cannot be unpacked (${messageOf(error)}). Try another version.`,
    );
  }
}
