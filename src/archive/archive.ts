import { formatOf } from './formats';
import type { Imported, ImportOptions } from './import';

/** Opens a zip, or a tar that is plain or compressed with gzip or xz. */
export async function importArchive(file: File, options?: ImportOptions): Promise<Imported> {
  // A zip is known by its end: a program that extracts it may come first.
  const format = (await formatOf(file)) ?? 'zip';
  switch (format) {
    case 'zip':
      return (await import('./unzip')).importZip(file, options);
    case 'tar':
    case 'gzip':
    case 'xz':
      return (await import('./untar')).importTar(file, options);
    default:
      throw new Error(
        `${file.name} is packed with ${format}, where a zip, .tar, .tar.gz or .tar.xz is needed. Open it as a folder, or pack it again.`,
      );
  }
}
