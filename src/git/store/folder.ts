import { Buffer } from 'buffer';
import type { PromiseFsClient } from 'isomorphic-git';
import { hashed } from '../../archive/content';
import { Draft } from '../../fs/draft';
import { FileError } from '../../fs/errors';
import type { Bytes, Hash } from '../../base/hash';
import { parentOf, segmentsOf } from '../../fs/paths';
import { lookup, walk, type TreeNode } from '../../fs/tree';
import { toBytes, toText } from '../bytes';

// isomorphic-git takes this for granted.
if (!('Buffer' in globalThis)) Object.assign(globalThis, { Buffer });

/** A draft of `.git`, with paths relative to it. */
export class GitFolder extends Draft {
  async bytes(path: string): Promise<Uint8Array | undefined> {
    const hash = this.hashAt(path);
    return hash === undefined ? undefined : this.read(hash);
  }

  hashAt(path: string): Hash | undefined {
    const node = lookup(this.tree, path);
    return node?.kind === 'file' ? node.hash : undefined;
  }

  async text(path: string): Promise<string | undefined> {
    const bytes = await this.bytes(path);
    return bytes && toText(bytes);
  }

  has(path: string): boolean {
    return lookup(this.tree, path)?.kind === 'file';
  }

  filesIn(path: string): string[] {
    const node = lookup(this.tree, path);
    const below = node?.kind === 'directory' ? [...walk(node, path)] : [];
    return below.filter(([, { kind }]) => kind === 'file').map(([name]) => name);
  }

  write(path: string, content: string | Uint8Array): void {
    this.writeFile(path, typeof content === 'string' ? toBytes(content) : new Uint8Array(content));
  }

  /** As `write`, with the browser's own hashing. */
  async writeLarge(path: string, bytes: Bytes): Promise<Hash> {
    const { hash } = await hashed(bytes);
    this.putFile(path, bytes, hash);
    return hash;
  }

  deleteFolder(path: string): void {
    if (lookup(this.tree, path)) this.remove(path);
  }

  /** Emptied folders go too, or the branch `a/b` would for ever stand in the way of `a`. */
  delete(path: string): void {
    if (!this.has(path)) return;
    this.remove(path);
    for (let folder = parentOf(path); segmentsOf(folder).length > 2; folder = parentOf(folder)) {
      if (this.filesIn(folder).length === 0) this.remove(folder);
    }
  }
}

/** The folder as the file system that isomorphic-git works on. */
export function fileSystemOf(folder: GitFolder): PromiseFsClient {
  function at<Result, Rest extends unknown[]>(
    operation: (path: string, ...rest: Rest) => Result | Promise<Result>,
  ): (path?: string, ...rest: Rest) => Promise<Result> {
    return async (path = '', ...rest) => operation(segmentsOf(path).join('/'), ...rest);
  }

  function existing(path: string): TreeNode {
    const node = lookup(folder.tree, path);
    if (!node) throw new FileError('ENOENT', `.git/${path} does not exist.`);
    return node;
  }

  const stat = at((path) => {
    const { kind } = existing(path);
    return { isFile: () => kind === 'file', isDirectory: () => kind === 'directory' };
  });
  const noLinks = at((path) => {
    throw new FileError('EINVAL', `.git/${path} cannot be a symlink.`);
  });

  return {
    promises: {
      stat,
      lstat: stat,
      readFile: at(async (path, options?: string | { encoding?: string }) => {
        const encoding = typeof options === 'string' ? options : options?.encoding;
        return encoding ? folder.text(path) : folder.bytes(path);
      }),
      readdir: at((path) => {
        const node = existing(path);
        if (node.kind !== 'directory') throw new FileError('ENOTDIR', `.git/${path} is a file.`);
        return [...node.children.keys()];
      }),
      writeFile: at((path, content: string | Uint8Array) => folder.write(path, content)),
      mkdir: at((path) => folder.makeDirectory(path)),
      unlink: at((path) => folder.delete(path)),
      rmdir: at((path) => folder.remove(path)),
      readlink: noLinks,
      symlink: noLinks,
    },
  };
}
