import type { DirEnt, IFSWatcher } from '@webcontainer/api';
import { joinPath, nameOf, parentOf } from '../../fs/paths';
import { Listeners } from '../../base/listeners';
import { isMirrored, type FileUpdate } from '../port';
import { within } from '../../base/waiting';
import { ifPresent, inWorkdir, OWN_FOLDER, ROOTS, type Container } from './container';

/** A watcher that fails to start only logs that. Past this, all files are compared instead. */
const CATCH_UP_MS = 2000;

/** Finds what programs changed. The watcher says only where to look, and says it late. */
export class ChangeTracker {
  readonly changed = new Listeners<void>();
  private readonly markers = new Listeners<string>();
  private readonly suspects = new Set<string>();
  /** Every path that the tree has heard of. Nothing else tells what a replaced folder held. */
  private readonly known = new Set<string>();
  private readonly watcher: IFSWatcher;
  private markersWritten = 0;

  constructor(
    private readonly fs: Container['fs'],
    private readonly readLink: (path: string) => Promise<string>,
  ) {
    this.watcher = fs.watch('.', { recursive: true }, (_, filename) => {
      const path = typeof filename === 'string' ? filename : new TextDecoder().decode(filename);
      if (path.startsWith(OWN_FOLDER)) this.markers.emit(path);
      else this.suspect(`/${path}`);
    });
  }

  /** Notes updates that the adapter wrote. With `areEchoes`, what the watcher saw of them is dropped. */
  async noteWritten(updates: readonly FileUpdate[], areEchoes: () => boolean): Promise<void> {
    this.remember(updates);
    await this.catchUp();
    if (areEchoes()) for (const { path } of updates) this.suspects.delete(path);
  }

  async take(): Promise<FileUpdate[]> {
    await this.catchUp();
    const suspects = new Set(this.suspects);
    this.suspects.clear();
    const isOutermost = (path: string): boolean =>
      path === '' || (!suspects.has(parentOf(path)) && isOutermost(parentOf(path)));
    try {
      const found = await Promise.all(
        [...suspects].filter(isOutermost).map((path) => this.look(path)),
      );
      const present = new Set(found.flat().map(({ path }) => path));
      const gone = [...this.known]
        .filter((path) => !present.has(path) && (suspects.has(path) || !isOutermost(path)))
        .map((path) => ({ path, entry: null }));
      const updates = [...gone, ...found.flat()];
      this.remember(updates);
      return updates;
    } catch (error) {
      for (const path of suspects) this.suspects.add(path);
      throw error;
    }
  }

  forgetAll(): void {
    this.known.clear();
    this.suspects.clear();
  }

  close(): void {
    this.watcher.close();
  }

  private suspect(path: string): void {
    if (!isMirrored(path) && !ROOTS.includes(path)) return;
    this.suspects.add(path);
    this.changed.emit();
  }

  private remember(updates: readonly FileUpdate[]): void {
    for (const { path, entry } of updates) {
      if (!entry) this.known.delete(path);
      for (let each = path; entry && isMirrored(each); each = parentOf(each)) this.known.add(each);
    }
  }

  /** Events come in order, so once a marker's own has come, so have all before it. */
  private async catchUp(): Promise<void> {
    const marker = `${OWN_FOLDER}/marker-${this.markersWritten++}`;
    let unsubscribe: (() => void) | undefined;
    const seen = new Promise<void>((resolve) => {
      unsubscribe = this.markers.add((path) => {
        if (path === marker) resolve();
      });
    });
    await this.fs.writeFile(marker, '');
    await within(CATCH_UP_MS, seen, 'No event came.').catch(() =>
      ROOTS.forEach((root) => this.suspects.add(root)),
    );
    unsubscribe?.();
    await this.fs.rm(marker);
  }

  /** What stands at and below a path. The API has no `stat`: only a folder's listing gives kinds. */
  private async look(path: string): Promise<FileUpdate[]> {
    if (ROOTS.includes(path)) return this.readFolder(path);
    const child = (await this.list(parentOf(path))).find(({ name }) => name === nameOf(path));
    return child ? this.read(path, child) : [];
  }

  private async read(path: string, child: DirEnt<string>): Promise<FileUpdate[]> {
    if (!isMirrored(path)) return [];
    if (child.isDirectory()) {
      return [{ path, entry: { kind: 'directory' } }, ...(await this.readFolder(path))];
    }
    if (!child.isFile()) {
      return [{ path, entry: { kind: 'symlink', target: await this.readLink(path) } }];
    }
    const bytes = await ifPresent(this.fs.readFile(inWorkdir(path)));
    return bytes ? [{ path, entry: { kind: 'file', bytes: new Uint8Array(bytes) } }] : [];
  }

  private async readFolder(path: string): Promise<FileUpdate[]> {
    const children = await this.list(path);
    const found = children.map((child) => this.read(joinPath(path, child.name), child));
    return (await Promise.all(found)).flat();
  }

  private async list(path: string): Promise<DirEnt<string>[]> {
    return (await ifPresent(this.fs.readdir(inWorkdir(path), { withFileTypes: true }))) ?? [];
  }
}
