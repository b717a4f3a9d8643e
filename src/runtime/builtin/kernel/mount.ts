import type { Bytes } from '../../../base/hash';
import { coverMatcher } from '../../../fs/glob';
import {
  isWithin,
  ownerOf,
  parentOf,
  PROJECT_ROOT,
  projectPathOf,
  segmentsOf,
  TEMP_ROOT,
} from '../../../fs/paths';
import { DEFAULT_MODE } from '../../../fs/tree';
import {
  isMirrored,
  type FileChange,
  type FileRead,
  type FileUpdate,
  type OwnedEntry,
  type RuntimeEntry,
  type Synced,
  type Taken,
} from '../../port';
import { HOME } from '../abi';
import type { Network } from './network';
import { childrenOf, contentOf, Volume, type Inode } from './volume';

interface Writer {
  /** Its job's. */
  readonly id: number;
  readonly group: number;
  readonly hides?: Volume['hides'];
}

/** A change that the page has not yet taken. It belongs to the last group that wrote to its path. */
interface Pending {
  readonly writer: Writer;
  readonly isRewrite: boolean;
  readonly wasHeldBack?: boolean;
}

/** What a fork finds untaken in its parent is put down to this. */
const NOBODY: Writer = { id: 0, group: 0 };

/** A volume and a network, with the record of who changed what: updates in, changes out. */
export class Mount {
  readonly volume: Volume;
  /** The restore of `node_modules` in each folder with a lock file, once it has been made or ruled out. */
  readonly restores = new Map<string, Promise<void>>();
  private readonly pending = new Map<string, Pending>();
  /** The groups that have been told of their pending changes. */
  private readonly told = new Set<number>();
  private readonly reads = new Map<number, Set<string>>();
  /** In a fork: what it has changed that is not mirrored, such as `node_modules`. */
  private readonly owned = new Set<string>();
  /** Absent while the page itself writes. */
  private writer: Writer | undefined;

  constructor(
    readonly network: Network,
    private readonly onChange: (job: number) => void,
    readonly parent?: Mount,
  ) {
    this.volume = parent?.volume.fork() ?? emptyVolume();
    this.volume.listeners.add((event, path, node) => {
      const { writer } = this;
      if (!isMirrored(path)) {
        if (parent) this.owned.add(path);
      } else if (writer && (event === 'rename' || node.kind === 'file')) {
        const isEmptied = node.kind === 'file' && node.size === 0;
        const isRewrite = event === 'rename' || isEmptied || !!this.pending.get(path)?.isRewrite;
        this.note(path, { writer, isRewrite });
      }
    });
  }

  /** Puts what `work` changes down to a job's group, and keeps from it what is hidden from the job. */
  actFor(writer: Writer, work: () => unknown): void {
    const before = this.writer;
    [this.writer, this.volume.hides] = [writer, writer.hides];
    try {
      work();
    } finally {
      [this.writer, this.volume.hides] = [before, before?.hides];
    }
  }

  noteRead(group: number, node: Inode): void {
    const path = this.volume.pathOf(node) ?? '';
    if (path.includes('/node_modules/') || !isWithin(path, PROJECT_ROOT)) return;
    if (this.pending.has(path)) return;
    this.reads.set(group, (this.reads.get(group) ?? new Set<string>()).add(path));
  }

  sync(updates: readonly FileUpdate[]): Synced {
    const passedOver: string[] = [];
    for (const update of updates) {
      if (this.wouldOverwrite(update)) passedOver.push(update.path);
      else this.put(update.path, update.entry);
    }
    return { passedOver, reads: this.takeReads() };
  }

  /** @param isOpen Whether the group has a file open to write it. */
  takeChanges(group: number, isOpen: (file: Inode) => boolean): Taken {
    this.told.delete(group);
    const changes: FileChange[] = [];
    for (const [path, change] of this.pendingOf(group)) {
      const node = this.nodeAt(path);
      // A file is empty between its opening and its first write, which is no version of it.
      if (node?.kind === 'file' && node.size === 0 && !change.wasHeldBack && isOpen(node)) {
        this.note(path, { ...change, wasHeldBack: true });
        continue;
      }
      this.pending.delete(path);
      // Below a folder that is gone, the folder's own update says it all.
      const parent = parentOf(path);
      if (this.nodeAt(parent)?.kind !== 'directory' && isMirrored(parent)) continue;
      changes.push({ path, entry: entryOf(node, copyOf), isRewrite: change.isRewrite });
    }
    return { changes, reads: this.takeReads() };
  }

  read(path: string): OwnedEntry | null {
    const node = this.volume.find(path);
    if (node?.kind === 'file') return { kind: 'file', bytes: copyOf(contentOf(node)) };
    if (node?.kind !== 'directory') return null;
    const children = [...childrenOf(node).keys()].sort().map((name) => {
      const isFolder = this.volume.find(`${path}/${name}`)?.kind === 'directory';
      return { name, kind: isFolder ? ('directory' as const) : ('file' as const) };
    });
    return { kind: 'directory', children };
  }

  remove(path: string): void {
    const node = this.volume.find(path, false);
    if (node) this.volume.remove(node);
    this.restores.set(parentOf(path), Promise.resolve());
  }

  fork(network: Network): Mount {
    const fork = new Mount(network, this.onChange, this);
    for (const [root, restore] of this.restores) fork.restores.set(root, restore);
    for (const path of this.pending.keys()) {
      fork.pending.set(path, { writer: NOBODY, isRewrite: true });
    }
    return fork;
  }

  /** Gives the parent what is not mirrored. The rest reaches it through the page. */
  land(): void {
    const { parent } = this;
    if (!parent) return;
    for (const path of [...this.owned].sort()) {
      // Packages stay behind with a folder of the tree that did not land.
      if (parent.nodeAt(parentOf(path))?.kind === 'directory') parent.copyFrom(this, path);
    }
    this.owned.clear();
    for (const [root, restore] of this.restores) parent.restores.set(root, restore);
  }

  /** Makes a group's untaken changes again on the mount to which it is moving. */
  handOver(writer: Writer, to: Mount): void {
    // It may have changed `node_modules` since the fork landed.
    if (to === this.parent) this.land();
    for (const [path] of this.pendingOf(writer.group)) {
      this.pending.set(path, { writer: NOBODY, isRewrite: true });
      to.actFor(writer, () => to.copyFrom(this, path));
    }
    this.told.delete(writer.group);
  }

  private note(path: string, change: Pending): void {
    const { id, group } = change.writer;
    this.pending.set(path, change);
    if (!this.told.has(group)) this.onChange(id);
    this.told.add(group);
  }

  /** In order, each folder before its children. */
  private pendingOf(group: number): [string, Pending][] {
    const own = [...this.pending].filter(([, { writer }]) => writer.group === group);
    return own.sort(([a], [b]) => (a < b ? -1 : 1));
  }

  private takeReads(): FileRead[] {
    const reads = [...this.reads].flatMap(([group, paths]) =>
      [...paths].map((path) => ({ group, path })),
    );
    this.reads.clear();
    return reads;
  }

  private wouldOverwrite({ path, entry }: FileUpdate): boolean {
    if (this.pending.size === 0) return false;
    for (let above = path; above; above = parentOf(above)) {
      const isInTheWay = above === path || this.nodeAt(above)?.kind !== 'directory';
      if (this.pending.has(above) && isInTheWay) return true;
    }
    const takesFolder = entry?.kind !== 'directory' && this.nodeAt(path)?.kind === 'directory';
    return takesFolder && [...this.pending.keys()].some((other) => isWithin(other, path));
  }

  private copyFrom(other: Mount, path: string): void {
    const node = other.nodeAt(path);
    if (node?.kind === 'file') node.isShared = true;
    const entry = entryOf(node, (bytes) => bytes);
    this.put(path, entry, true);
    const copy = this.nodeAt(path);
    if (node && copy) this.volume.touch(copy, { mode: node.mode, mtimeMs: node.mtimeMs });
  }

  private put(path: string, entry: RuntimeEntry | null, isShared = false): void {
    const { volume } = this;
    if (entry && this.nodeAt(parentOf(path))?.kind !== 'directory') {
      this.put(parentOf(path), { kind: 'directory' });
    }
    const node = this.nodeAt(path);
    const isKept = node?.kind === entry?.kind && entry?.kind !== 'symlink';
    if (node && !isKept) volume.remove(node);
    if (!entry) return;

    const place = volume.locate(path, false);
    if (entry.kind === 'symlink') volume.createSymlink(place, entry.target);
    else if (entry.kind === 'file') {
      const { mode = place.node?.mode ?? DEFAULT_MODE } = entry;
      const file = place.node?.kind === 'file' ? place.node : volume.createFile(place, mode);
      if (file.mode !== mode) volume.touch(file, { mode });
      volume.replace(file, entry.bytes, isShared);
    } else if (!place.node) volume.createDirectory(place);
  }

  /** Follows no symlink, as in the tree. */
  private nodeAt(path: string): Inode | undefined {
    let node = this.volume.find('/');
    for (const name of segmentsOf(path)) {
      node = node?.kind === 'directory' ? childrenOf(node).get(name) : undefined;
    }
    return node;
  }
}

/** Packages are not hidden, whatever their files are called. */
export function hiderOf(globs: readonly string[] = []): Volume['hides'] {
  if (globs.length === 0) return undefined;
  const matchers = globs.map(coverMatcher);
  return (absolute) => {
    const path = projectPathOf(absolute);
    return !!path && ownerOf(path) === 'tree' && matchers.some((covers) => covers(path));
  };
}

function emptyVolume(): Volume {
  const volume = new Volume();
  for (const folder of [PROJECT_ROOT, TEMP_ROOT, '/usr/bin', HOME])
    volume.createDirectories(folder);
  volume.createSymlink(volume.locate('/bin', false), 'usr/bin');
  return volume;
}

/** A view would bring its whole buffer along to the page. */
function copyOf(bytes: Bytes): Bytes {
  return bytes.slice();
}

function entryOf(node: Inode | undefined, keep: (bytes: Bytes) => Bytes): RuntimeEntry | null {
  if (!node) return null;
  if (node.kind === 'file') return { kind: 'file', bytes: keep(contentOf(node)), mode: node.mode };
  return node.kind === 'symlink' ? { kind: 'symlink', target: node.target } : { kind: 'directory' };
}
