// Git LFS. A pointer names its content by SHA-256, as the project's tree does.
import type { Bytes, Hash } from '../../base/hash';
import type { FileEntry } from '../../fs/tree';
import { toBytes, toRaw } from '../bytes';

const VERSION = 'version https://git-lfs.github.com/spec/v1\n';
const MAX_POINTER_BYTES = 1024;

export function pointerTo({ hash, size }: FileEntry): Bytes {
  return toBytes(`${VERSION}oid sha256:${hash}\nsize ${size}\n`);
}

/** The content that a file points to, if it is a pointer. */
export function pointedAt(bytes: Uint8Array): Hash | undefined {
  const text = bytes.length < MAX_POINTER_BYTES ? toRaw(bytes) : '';
  return text.startsWith(VERSION) ? /^oid sha256:([\da-f]{64})$/m.exec(text)?.[1] : undefined;
}

/** Where `.git` keeps a content. */
export function lfsPath(hash: Hash): string {
  return `lfs/objects/${hash.slice(0, 2)}/${hash.slice(2, 4)}/${hash}`;
}
