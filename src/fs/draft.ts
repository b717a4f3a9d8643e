import { changeSetBetween, type ChangeSet } from './change-set';
import { FileError } from './errors';
import { hashOf, type Bytes, type Hash } from '../base/hash';
import { isWithin, ownerOf, parentOf } from './paths';
import {
  DEFAULT_MODE,
  DIRECTORY,
  entryOf,
  lookup,
  walk,
  withEntries,
  type Entry,
  type Tree,
  type TreeNode,
} from './tree';
import type { Snapshot } from './snapshot';

/**
 * Builds a change set from file operations, each of which sees those before it. Paths are normal
 * paths (see `resolvePath`), and missing parent folders are created.
 */
export class Draft implements Snapshot {
  tree: Tree;
  private readonly start: Tree;
  private readonly contents = new Map<Hash, Bytes>();

  constructor(private readonly base: Snapshot) {
    this.start = this.tree = base.tree;
  }

  async read(hash: Hash): Promise<Bytes> {
    return this.contents.get(hash) ?? (await this.base.read(hash));
  }

  /** An existing file keeps its mode unless one is given. */
  writeFile(path: string, bytes: Bytes, mode?: number): void {
    this.putFile(path, bytes, hashOf(bytes), mode);
  }

  protected putFile(path: string, bytes: Bytes, hash: Hash, mode?: number): void {
    const node = lookup(this.tree, path);
    if (node?.kind === 'directory') throw new FileError('EISDIR', `${path || '.'} is a folder.`);
    mode ??= node?.kind === 'file' ? node.mode : DEFAULT_MODE;
    this.put(path, { kind: 'file', hash, size: bytes.length, mode });
    this.contents.set(hash, bytes);
  }

  makeDirectory(path: string): void {
    const node = lookup(this.tree, path);
    if (!node) this.put(path, DIRECTORY);
    else if (node.kind !== 'directory') throw new FileError('EEXIST', `${path} is a file.`);
  }

  /** Sets a path to an entry whose content the project already holds, or to a symlink. */
  put(path: string, entry: Entry): void {
    this.assertWritable(path);
    this.tree = withEntries(this.tree, [[path, entry]]);
  }

  /** Removes a file, a symlink, or a folder with all that it holds. */
  remove(path: string): void {
    this.assertWritable(path);
    this.existing(path);
    this.tree = withEntries(this.tree, [[path, null]]);
  }

  /** Whatever stood at `to` is replaced. */
  copy(from: string, to: string): void {
    this.assertWritable(to);
    const node = this.existing(from);
    if (isWithin(to, from) || isWithin(from, to)) {
      throw new FileError('EINVAL', `Cannot put ${from || '.'} at ${to}: one holds the other.`);
    }
    const below = node.kind === 'directory' ? [...walk(node, to)] : [];
    this.tree = withEntries(this.tree, [
      [to, null],
      [to, entryOf(node)],
      ...below.map(([path, child]) => [path, entryOf(child)] as const),
    ]);
  }

  move(from: string, to: string): void {
    this.copy(from, to);
    this.remove(from);
  }

  /** The net effect so far. Content that was written and then replaced is left out. */
  changeSet(): ChangeSet {
    return changeSetBetween(this.start, this.tree, this.contents);
  }

  private existing(path: string): TreeNode {
    const node = lookup(this.tree, path);
    if (!node) throw new FileError('ENOENT', `${path} does not exist.`);
    return node;
  }

  private assertWritable(path: string): void {
    if (path === '')
      throw new FileError('EINVAL', "The project's root cannot be replaced or removed.");
    const owner = ownerOf(path);
    if (owner !== 'tree') {
      const [folder, keeper] = owner === 'git' ? ['.git', 'git'] : ['node_modules', 'npm'];
      throw new FileError('EACCES', `${path} is in ${folder}, which only ${keeper} writes.`);
    }
    for (let folder = parentOf(path); folder; folder = parentOf(folder)) {
      const node = lookup(this.tree, folder);
      if (node?.kind === 'directory') return;
      if (node) throw new FileError('ENOTDIR', `${folder} is a file, so it cannot hold ${path}.`);
    }
  }
}
