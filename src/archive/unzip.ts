import { messageOf } from '../base/errors';
import { movable } from './codec';
import { CodecPool } from './codec-pool';
import type { Content } from './content';
import type { Packed } from './deflate';
import { readDirectory, type ZipEntry } from './directory';
import { importListed, type Imported, type ImportOptions } from './import';
import { assertWithinTotal } from './limits';
import type { Listed } from './selection';
import { EXPORT_COMMENT, UNIX } from './zip';

type Item = Listed & Packed;

export async function importZip(file: File, options: ImportOptions = {}): Promise<Imported> {
  assertWithinTotal(file.size);
  // Started first, so that the workers load while the directory is read.
  const pool = new CodecPool(file.size);
  const readAll = (batch: Item[]): Promise<Content[]> =>
    pool
      .run((codec) => codec.inflateAll(movable(batch)))
      .catch((cause: unknown) => {
        throw new Error(
          `${file.name} cannot be read at ${messageOf(cause)}. Download or zip it again.`,
          { cause },
        );
      });
  try {
    const { entries, comment } = await directoryOf(file);
    if (entries.some(({ isEncrypted }) => isEncrypted)) {
      throw new Error(`${file.name} is encrypted. Zip the project again without a password.`);
    }
    const isOurs = comment === EXPORT_COMMENT;
    const hasSlashes = entries.some(({ name }) => name.includes('/'));
    const items = entries.map((entry) => itemOf(entry, isOurs, hasSlashes));
    return await importListed(items, readAll, { ...options, keepRoot: isOurs });
  } finally {
    pool.close();
  }
}

async function directoryOf(file: File): Promise<ReturnType<typeof readDirectory>> {
  try {
    return readDirectory(new Uint8Array(await file.arrayBuffer()));
  } catch (cause) {
    throw new Error(
      `${file.name} is not a zip file, or is cut short (${messageOf(cause)}). Download or zip it again.`,
      { cause },
    );
  }
}

function itemOf(entry: ZipEntry, isOurs: boolean, hasSlashes: boolean): Item {
  const { name, unixMode, isDosFolder, method, data, size, crc } = entry;
  const type = unixMode & UNIX.typeMask;
  // Some tools on Windows part folders by a backslash. On Unix it is a letter like any other.
  const path = isOurs || (hasSlashes && type !== 0) ? name : name.replaceAll('\\', '/');
  const isFolder = path.endsWith('/') || (size === 0 && (type === UNIX.directory || isDosFolder));
  const kind = isFolder ? 'directory' : type === UNIX.symlink ? 'symlink' : 'file';
  const mode = unixMode & 0o777;
  return { path, kind, mode: isOurs || mode ? mode : undefined, method, data, size, crc };
}
