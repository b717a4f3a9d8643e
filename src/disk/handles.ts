// Reading through the File System Access API, and what its errors mean. Chromium shows no symlink,
// as if nothing stood there, and throws a `TypeError` for a name that it holds to be unsafe.
import { hashed, type Content } from '../archive/content';
import { messageOf } from '../base/errors';

export type Folder = FileSystemDirectoryHandle;
export type Handle = Folder | FileSystemFileHandle;

/** The folder as a whole is out of reach, so nothing can be said of any file in it. */
export class Unreachable extends Error {
  override readonly name = 'Unreachable';

  constructor(
    readonly kind: 'no-permission' | 'gone',
    message: string,
  ) {
    super(message);
  }
}

export function isNamed(error: unknown, ...names: string[]): boolean {
  return error instanceof Error && names.includes(error.name);
}

export async function assertReachable(root: Folder, expectsFiles = false): Promise<void> {
  if ((await root.queryPermission({ mode: 'readwrite' })) !== 'granted') {
    throw new Unreachable('no-permission', `The browser needs your permission for ${root.name}.`);
  }
  const first = await root
    .keys()
    .next()
    .catch((error: unknown) => {
      if (!isNamed(error, 'NotFoundError', 'TypeMismatchError')) throw error;
      throw new Unreachable(
        'gone',
        `${root.name} was moved or deleted, or its drive is away. Put it back, or unlink it.`,
      );
    });
  if (first.done && expectsFiles) {
    throw new Unreachable(
      'gone',
      `${root.name} is empty, as it is when its drive is away. Put its files back, or unlink it.`,
    );
  }
}

export async function list(folder: Folder): Promise<Map<string, Handle>> {
  const listing = new Map<string, Handle>();
  for await (const [name, handle] of folder) listing.set(name, handle);
  return listing;
}

/** What answers to a name, which on macOS and Windows may be spelt otherwise. */
export async function find(folder: Folder, name: string): Promise<Handle | null> {
  try {
    return await folder.getFileHandle(name);
  } catch (error) {
    if (isNamed(error, 'TypeMismatchError')) return folder.getDirectoryHandle(name);
    if (isNamed(error, 'NotFoundError')) return null;
    throw error;
  }
}

/** Like `list`, for those of these names that are there. */
export async function findAll(
  folder: Folder,
  names: readonly string[],
): Promise<Map<string, Handle>> {
  const found = new Map<string, Handle>();
  await Promise.all(
    names.map(async (name) => {
      const handle = await find(folder, name);
      if (handle) found.set(name, handle);
    }),
  );
  return found;
}

/** Names with the same key are one name on macOS and Windows. */
export function keyOf(name: string): string {
  return name.normalize().toLowerCase();
}

/** Rejects if the file has changed since `getFile` gave it. */
export async function contentOf(file: File): Promise<Content> {
  // A named pipe is listed as an empty file, and to read it would wait for ever.
  return hashed(new Uint8Array(file.size === 0 ? new ArrayBuffer() : await file.arrayBuffer()));
}

/** Why one path cannot be read or written, in words. */
export function reasonOf(error: unknown): string {
  if (isNamed(error, 'TypeError')) return 'The browser does not allow this name on disk.';
  if (isNamed(error, 'QuotaExceededError')) return 'The disk is full.';
  if (isNamed(error, 'NotAllowedError', 'NoModificationAllowedError', 'SecurityError')) {
    return 'It is read-only, in use, or closed to the browser.';
  }
  if (isNamed(error, 'NotReadableError')) return 'The browser cannot read it.';
  if (isNamed(error, 'InvalidStateError')) {
    return 'The disk refused it. Its name may be too long, or another program may have it open.';
  }
  return messageOf(error);
}
