import type { Bytes } from '../base/hash';
import { importItems, type Imported, type ImportOptions, type Incoming } from './import';

export interface PickedFile {
  /** Its path within the picked folder's parent, as `webkitRelativePath` gives it. */
  readonly path: string;
  readonly file: Blob;
}

/** A file, or a folder. Only a drop tells of folders, and so of empty ones. */
export type Picked = PickedFile | { readonly path: string; readonly file?: undefined };

/** Browsers tell a page nothing of modes or symlinks; an archive keeps those. */
export function importFolder(files: readonly Picked[], options?: ImportOptions): Promise<Imported> {
  const items = files.map(({ path, file }): Incoming => ({
    path,
    kind: file ? 'file' : 'directory',
    size: file?.size ?? 0,
    read: () => read(path, file ?? new Blob()),
  }));
  return importItems(items, options);
}

async function read(path: string, file: Blob): Promise<Bytes> {
  try {
    return new Uint8Array(await file.arrayBuffer());
  } catch (cause) {
    throw new Error(
      `${path} could not be read, so nothing was imported. It may have changed since it was picked: pick the folder again.`,
      { cause },
    );
  }
}
