import { PROJECT_ROOT, ownerOf, parentOf, segmentsOf } from '../../../fs/paths';
import { DEFAULT_MODE } from '../../../fs/tree';
import type { FileUpdate, OwnedEntry, RuntimeEntry } from '../../port';
import { contentOf, type Inode, type Volume } from './volume';

/** The project's folder as the page sees it: updates in, changes out. Paths are normal paths. */
export class Mirror {
  private readonly changed = new Set<string>();
  private syncing = false;

  constructor(
    private readonly volume: Volume,
    onFirstChange: () => void,
  ) {
    volume.createDirectories(PROJECT_ROOT);
    volume.listeners.add((_event, absolute) => {
      if (this.syncing || !absolute.startsWith(`${PROJECT_ROOT}/`)) return;
      const path = absolute.slice(PROJECT_ROOT.length + 1);
      if (ownerOf(path) === 'runtime') return;
      if (this.changed.size === 0) onFirstChange();
      this.changed.add(path);
    });
  }

  sync(updates: readonly FileUpdate[]): void {
    this.syncing = true;
    try {
      for (const { path, entry } of updates) this.put(path, entry);
    } finally {
      this.syncing = false;
    }
  }

  takeChanges(): FileUpdate[] {
    const paths = [...this.changed].sort();
    this.changed.clear();
    // Below a folder that is gone, the folder's own update says it all.
    return paths
      .filter((path) => this.nodeAt(parentOf(path))?.kind === 'directory' || !path.includes('/'))
      .map((path) => ({ path, entry: entryOf(this.nodeAt(path)) }));
  }

  read(path: string): OwnedEntry | null {
    const node = this.volume.find(`${PROJECT_ROOT}/${path}`);
    if (node?.kind === 'file') return { kind: 'file', bytes: contentOf(node).slice() };
    if (node?.kind !== 'directory') return null;
    const children = [...node.children.keys()].sort().map((name) => {
      const isFolder = this.volume.find(`${PROJECT_ROOT}/${path}/${name}`)?.kind === 'directory';
      return { name, kind: isFolder ? ('directory' as const) : ('file' as const) };
    });
    return { kind: 'directory', children };
  }

  remove(path: string): void {
    if (path === '') {
      this.sync([{ path, entry: null }]);
      this.volume.createDirectories(PROJECT_ROOT);
      this.changed.clear();
      return;
    }
    const node = this.volume.find(`${PROJECT_ROOT}/${path}`, false);
    if (node) this.volume.remove(node);
  }

  private put(path: string, entry: RuntimeEntry | null): void {
    const { volume } = this;
    if (entry && path !== '') this.put(parentOf(path), { kind: 'directory' });
    const node = this.nodeAt(path);
    const isKept = node?.kind === entry?.kind && entry?.kind !== 'symlink';
    if (node && !isKept) volume.remove(node);
    if (!entry) return;

    const place = volume.locate(path ? `${PROJECT_ROOT}/${path}` : PROJECT_ROOT, false);
    if (entry.kind === 'symlink') volume.createSymlink(place, entry.target);
    else if (entry.kind === 'file') {
      const file =
        place.node?.kind === 'file' ? place.node : volume.createFile(place, DEFAULT_MODE);
      file.mode = entry.mode ?? file.mode;
      file.size = 0;
      volume.write(file, entry.bytes, 0);
    } else if (!place.node) volume.createDirectory(place);
  }

  /** Follows no symlink, as in the tree. */
  private nodeAt(path: string): Inode | undefined {
    let node = this.volume.find(PROJECT_ROOT, false);
    for (const name of segmentsOf(path)) {
      node = node?.kind === 'directory' ? node.children.get(name) : undefined;
    }
    return node;
  }
}

function entryOf(node: Inode | undefined): RuntimeEntry | null {
  if (!node) return null;
  if (node.kind === 'file')
    return { kind: 'file', bytes: contentOf(node).slice(), mode: node.mode };
  return node.kind === 'symlink' ? { kind: 'symlink', target: node.target } : { kind: 'directory' };
}
