import { unpackTar } from 'modern-tar';
import { ungzip } from 'pako';
import { messageOf } from '../../../../base/errors';
import type { Bytes } from '../../../../base/hash';
import { NpmError } from '../errors';
import type { NewFile } from '../../abi';

/** A package's files, by their paths in it. As in npm, links and paths that leave it are dropped. */
export async function filesOf(label: string, tarball: Bytes): Promise<NewFile[]> {
  return (await entriesOf(label, tarball)).flatMap(({ header, data = new Uint8Array() }) => {
    // Everything is in one top folder, usually `package`.
    const names = header.name
      .split(/[/\\]/)
      .filter((name) => name && name !== '.')
      .slice(1);
    if (header.type !== 'file' || names.length === 0 || names.includes('..')) return [];
    const isExecutable = ((header.mode ?? 0) & 0o111) !== 0;
    // A copy, so that no file keeps the whole archive in memory.
    return { path: names.join('/'), bytes: data.slice(), mode: isExecutable ? 0o755 : 0o644 };
  });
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
