import type { Bytes } from '../../../base/hash';
import type { Status } from '../abi';
import { SystemError, type ErrorCode } from '../errno';

/** Linux gives up on a path after as many. */
const MAX_SYMLINKS = 40;
const MAX_NAME_LENGTH = 255;
/** A file is one array in the tab's memory. */
const MAX_FILE_BYTES = 2 ** 30;

type Content =
  | {
      readonly kind: 'file';
      /** It may be longer than `size`, so that appending is cheap. */
      data: Bytes;
      size: number;
      /** Another volume's file may have the same `data`, so a write copies it first. */
      isShared?: boolean;
    }
  | { readonly kind: 'symlink'; readonly target: string }
  | {
      readonly kind: 'directory';
      /** Read them with `childrenOf`. */
      readonly entries: Map<string, Inode>;
      /** In a fork: the folder whose children it has yet to copy. */
      original?: Directory;
      /** The folders of which this is the `original`. */
      copies?: Set<Directory>;
    };

interface Identity {
  readonly ino: number;
  readonly birthtimeMs: number;
  mode: number;
  atimeMs: number;
  mtimeMs: number;
  ctimeMs: number;
  name: string;
  /** Absent on the root, and on what was removed while it was open. */
  parent?: Directory;
}

export type Inode = Content & Identity;
export type Directory = Inode & { kind: 'directory' };
export type File = Inode & { kind: 'file' };

/** A name in a folder, and what stands there, if anything does. */
export interface Place {
  readonly parent: Directory;
  readonly name: string;
  readonly node: Inode | undefined;
}

/** `rename` is a name that came or went, as `fs.watch` calls it. */
export type VolumeListener = (event: 'rename' | 'change', path: string, node: Inode) => void;

let lastIno = 0;

/**
 * A mount's file system. Paths are absolute.
 *
 * A fork costs nothing until it is used. It copies a folder's children when it first looks at
 * them, or just before its parent changes something in that folder, and bytes only to write them.
 */
export class Volume {
  readonly listeners = new Set<VolumeListener>();
  /** For the call at hand: the real paths that seem absent, and at which nothing can be made. */
  hides: ((path: string) => boolean) | undefined;

  constructor(
    private readonly root: Directory = {
      kind: 'directory',
      entries: new Map(),
      ino: ++lastIno,
      name: '',
      mode: 0o755,
      ...timesOfBirth(),
    },
  ) {}

  fork(): Volume {
    return new Volume(copyOfFolder(this.root, undefined));
  }

  /** Lets go of the volume that it was forked from. It is of no use afterwards. */
  close(folder = this.root): void {
    folder.original?.copies?.delete(folder);
    for (const child of folder.entries.values()) if (child.kind === 'directory') this.close(child);
  }

  /** Walks a path. A missing last name is no failure. `follow` is about a symlink at the end. */
  locate(path: string, follow: boolean): Place {
    const place = this.walk(path, follow);
    if (typeof place === 'string') throw new SystemError(place);
    return place;
  }

  /** Never throws, since most of a search for a module is misses. */
  find(path: string, follow = true): Inode | undefined {
    const place = this.walk(path, follow);
    return typeof place === 'string' ? undefined : place.node;
  }

  get(path: string, follow = true): Inode {
    const { node } = this.locate(path, follow);
    if (!node) throw new SystemError('ENOENT');
    return node;
  }

  /** A folder's children, less those that are hidden. */
  list(folder: Directory): [name: string, node: Inode][] {
    return [...childrenOf(folder)].filter(([name]) => !this.isHidden(folder, name));
  }

  /** The real path, or `undefined` for a node that has been removed. */
  pathOf(node: Inode): string | undefined {
    let path = '';
    for (let step = node; step !== this.root; step = step.parent) {
      if (!step.parent) return undefined;
      path = `/${step.name}${path}`;
    }
    return path || '/';
  }

  createFile(place: Place, mode: number): File {
    return this.create(place, mode, { kind: 'file' as const, data: new Uint8Array(), size: 0 });
  }

  createSymlink(place: Place, target: string): void {
    this.create(place, 0o777, { kind: 'symlink', target });
  }

  createDirectory(place: Place, mode = 0o755): void {
    this.create(place, mode, { kind: 'directory', entries: new Map() });
  }

  /** Creates a folder with its missing parents, and gives the first one that it created. */
  createDirectories(path: string, mode?: number): string | undefined {
    if (this.find(path)?.kind === 'directory') return undefined;
    const parent = path.replace(/\/[^/]*\/*$/, '') || '/';
    const first = this.find(parent) ? undefined : this.createDirectories(parent, mode);
    const place = this.locate(path, true);
    if (place.node?.kind !== 'directory') this.createDirectory(place, mode);
    return first ?? path;
  }

  write(file: File, bytes: Bytes, position: number): void {
    if (file.size === 0 && position === 0) {
      this.replace(file, bytes);
      return;
    }
    this.setSize(file, Math.max(file.size, position + bytes.length));
    file.data.set(bytes, position);
    this.touch(file);
  }

  /** Makes `bytes` the file's whole content, without a copy. */
  replace(file: File, bytes: Bytes, isShared = false): void {
    beforeChanging(file);
    Object.assign(file, { data: bytes, size: bytes.length, isShared });
    this.touch(file);
  }

  truncate(file: File, size: number): void {
    this.setSize(file, size);
    this.touch(file);
  }

  touch(node: Inode, status: Partial<Pick<Status, 'mode' | 'atimeMs' | 'mtimeMs'>> = {}): void {
    beforeChanging(node);
    Object.assign(node, { mtimeMs: now(), ctimeMs: now() }, status);
    this.announce('change', node);
  }

  /** Removes a node with all below it. What is hidden stays, in its folders. */
  remove(node: Inode): void {
    if (!node.parent) throw new SystemError('EBUSY');
    if (node.kind === 'directory' && this.holdsHidden(node)) {
      for (const [, child] of this.list(node)) this.remove(child);
      return;
    }
    beforeChanging(node);
    this.announceAll(node);
    node.parent.entries.delete(node.name);
    node.parent.mtimeMs = now();
    node.parent = undefined;
  }

  move(node: Inode, to: Place): void {
    if (to.node === node) return;
    // Under a new name, a hidden file would be past its rule.
    if (this.isHidden(to.parent, to.name) || this.holdsHidden(node))
      throw new SystemError('EACCES');
    for (let step: Inode | undefined = to.parent; step; step = step.parent) {
      if (step === node) throw new SystemError('EINVAL');
    }
    if (to.node?.kind === 'directory') {
      if (node.kind !== 'directory') throw new SystemError('EISDIR');
      if (childrenOf(to.node).size > 0) throw new SystemError('ENOTEMPTY');
    } else if (to.node && node.kind === 'directory') {
      throw new SystemError('ENOTDIR');
    }
    if (to.node) this.remove(to.node);
    this.remove(node);
    this.attach(node, to);
  }

  private walk(path: string, follow: boolean): Place | ErrorCode {
    const names = path.split('/').reverse();
    let place: Place = { parent: this.root, name: '', node: this.root };
    let symlinks = 0;
    for (let name = names.pop(); name !== undefined; name = names.pop()) {
      const { node: parent } = place;
      if (!parent && name === '') continue;
      if (!parent) return 'ENOENT';
      if (parent.kind !== 'directory') return 'ENOTDIR';
      if (name === '' || name === '.') continue;
      if (name.length > MAX_NAME_LENGTH) return 'ENAMETOOLONG';

      const child = this.isHidden(parent, name) ? undefined : childrenOf(parent).get(name);
      const node = name === '..' ? (parent.parent ?? parent) : child;
      if (node?.kind === 'symlink' && (follow || names.length > 0)) {
        if (++symlinks > MAX_SYMLINKS) return 'ELOOP';
        names.push(...node.target.split('/').reverse());
        if (node.target.startsWith('/')) place = { parent: this.root, name: '', node: this.root };
      } else {
        place = { parent, name, node };
      }
    }
    return place;
  }

  private isHidden(folder: Directory, name: string): boolean {
    return this.hides?.(`${this.pathOf(folder) ?? ''}/${name}`) ?? false;
  }

  private holdsHidden(node: Inode): boolean {
    if (!this.hides || node.kind !== 'directory' || node.name === 'node_modules') return false;
    return [...childrenOf(node)].some(
      ([name, child]) => this.isHidden(node, name) || this.holdsHidden(child),
    );
  }

  private create<C extends Content>(place: Place, mode: number, content: C): C & Identity {
    if (place.node) throw new SystemError('EEXIST');
    if (this.isHidden(place.parent, place.name)) throw new SystemError('EACCES');
    const node: C & Identity = {
      ...content,
      ...timesOfBirth(),
      ino: ++lastIno,
      name: place.name,
      mode,
    };
    this.attach(node, place);
    return node;
  }

  private attach(node: Inode, { parent, name }: Place): void {
    beforeChanging(parent);
    Object.assign(node, { parent, name });
    childrenOf(parent).set(name, node);
    parent.mtimeMs = now();
    this.announceAll(node);
  }

  private setSize(file: File, size: number): void {
    if (size > MAX_FILE_BYTES) throw new SystemError('EFBIG');
    beforeChanging(file);
    if (size > file.data.length || file.isShared) {
      const data = new Uint8Array(file.isShared ? size : Math.max(size, file.data.length * 2));
      data.set(contentOf(file).subarray(0, size));
      Object.assign(file, { data, isShared: false });
    }
    file.data.fill(0, file.size, size);
    file.size = size;
  }

  private announce(event: 'rename' | 'change', node: Inode): void {
    const path = this.pathOf(node);
    if (path !== undefined) for (const listener of this.listeners) listener(event, path, node);
  }

  private announceAll(node: Inode): void {
    this.announce('rename', node);
    if (node.kind === 'directory') childrenOf(node).forEach((child) => this.announceAll(child));
  }
}

export function childrenOf(folder: Directory): Map<string, Inode> {
  const { original, entries } = folder;
  if (!original) return entries;
  folder.original = undefined;
  original.copies?.delete(folder);
  for (const [name, child] of childrenOf(original)) {
    if (child.kind === 'file') child.isShared = true;
    const copy =
      child.kind === 'directory' ? copyOfFolder(child, folder) : { ...child, parent: folder };
    entries.set(name, copy);
  }
  return entries;
}

function copyOfFolder(original: Directory, parent: Directory | undefined): Directory {
  const copy: Directory = { ...original, parent, original, entries: new Map(), copies: undefined };
  (original.copies ??= new Set()).add(copy);
  return copy;
}

/** Has every fork copy the way down to a node, so that none sees what is about to happen to it. */
function beforeChanging(node: Inode): void {
  if (node.parent) beforeChanging(node.parent);
  if (node.kind === 'directory') node.copies?.forEach(childrenOf);
}

/** A view, which a later write changes. */
export function contentOf(file: File): Bytes {
  return file.data.subarray(0, file.size);
}

export function statusOf(node: Inode): Status {
  const { kind, ino, mode, atimeMs, mtimeMs, ctimeMs, birthtimeMs } = node;
  const size = kind === 'file' ? node.size : kind === 'symlink' ? node.target.length : 4096;
  return { kind, ino, mode, size, atimeMs, mtimeMs, ctimeMs, birthtimeMs };
}

export function timesOfBirth(): Pick<Status, `${'a' | 'm' | 'c' | 'birth'}timeMs`> {
  const time = now();
  return { atimeMs: time, mtimeMs: time, ctimeMs: time, birthtimeMs: time };
}

/** Finer than a millisecond, so that a tool that compares times sees two quick writes as two. */
function now(): number {
  return performance.timeOrigin + performance.now();
}
