import type { Imported, ImportOptions } from './import';

/** Where a tar's first header names its format. */
const TAR_MAGIC = { text: 'ustar', at: 257 };

/** Opens a zip, or a tar with or without gzip. Its first bytes say which, whatever it is called. */
export async function importArchive(file: File, options?: ImportOptions): Promise<Imported> {
  const head = String.fromCharCode(...new Uint8Array(await file.slice(0, 512).arrayBuffer()));
  const isGzipped = head.startsWith('\x1f\x8b');
  if (isGzipped || (head.startsWith(TAR_MAGIC.text, TAR_MAGIC.at) && !head.startsWith('PK\x03'))) {
    const { importTar } = await import('./untar');
    return importTar(file, isGzipped, options);
  }
  const { importZip } = await import('./unzip');
  return importZip(file, options);
}
