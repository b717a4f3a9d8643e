import { messageOf } from '../base/errors';
import { movable } from './codec';
import { CodecPool } from './codec-pool';
import type { Content } from './content';
import type { Packed } from './deflate';
import { importListed, type Imported, type ImportOptions } from './import';
import type { Listed } from './selection';
import { EXPORT_COMMENT } from './zip';
import { listZip, type ZipEntry } from './zip-entries';
import { UNIX } from './zip-writer';

type Item = Listed & Pick<ZipEntry, 'packed'>;

export async function importZip(file: File, options: ImportOptions = {}): Promise<Imported> {
  // Started first, so that the workers load while the directory is read.
  const pool = new CodecPool(file.size);
  async function readAll(batch: Item[]): Promise<Content[]> {
    try {
      const packed = await Promise.all(batch.map(packedOf));
      return await pool.run((codec) => codec.inflateAll(movable(packed)));
    } catch (cause) {
      throw new Error(
        `${file.name} cannot be read at ${messageOf(cause)}. Download or zip it again.`,
        { cause },
      );
    }
  }
  try {
    const { entries, comment } = await entriesOf(file);
    if (entries.some(({ isEncrypted }) => isEncrypted)) {
      throw new Error(`${file.name} is encrypted. Zip the project again without a password.`);
    }
    const isExport = comment === EXPORT_COMMENT;
    const hasSlashes = entries.some(({ name }) => name.includes('/'));
    const items = entries.map((entry) => itemOf(entry, isExport, hasSlashes));
    return await importListed(items, readAll, { ...options, keepRoot: isExport, isExport });
  } finally {
    pool.close();
  }
}

async function entriesOf(file: File): ReturnType<typeof listZip> {
  const zip = await file.arrayBuffer().catch((cause: unknown) => {
    throw new Error(
      `${file.name} is too large for this browser, or has changed since it was picked. Open it as a folder, or try again.`,
      { cause },
    );
  });
  return listZip(new Uint8Array(zip)).catch((cause: unknown) => {
    throw new Error(
      `${file.name} is not a zip file, or is cut short (${messageOf(cause)}). Download or zip it again.`,
      { cause },
    );
  });
}

async function packedOf({ path, packed }: Item): Promise<Packed & { readonly path: string }> {
  try {
    return { path, ...(await packed()) };
  } catch (cause) {
    throw new Error(`${path} (${messageOf(cause)})`, { cause });
  }
}

function itemOf(entry: ZipEntry, isExport: boolean, hasSlashes: boolean): Item {
  const { name, unixMode, size, packed } = entry;
  const type = unixMode & UNIX.typeMask;
  // Some tools on Windows part folders by a backslash. On Unix it is a letter like any other.
  const path = isExport || (hasSlashes && type !== 0) ? name : name.replaceAll('\\', '/');
  const isFolder = path.endsWith('/') || (size === 0 && entry.isFolder);
  const kind = isFolder ? 'directory' : type === UNIX.symlink ? 'symlink' : 'file';
  const mode = unixMode & 0o777;
  return { path, kind, mode: isExport || mode ? mode : undefined, size, packed };
}
