import { isWithin, joinPath, nameOf, parentOf, segmentsOf } from '../../fs/paths';
import { lookup, walk } from '../../fs/tree';
import type { Picked } from '../../protocol/protocol';
import type { Page } from '../page/page';
import { Store } from '../page/store';
import { counted, reveal } from '../page/wording';
import { copyNameOf } from './rows';

/** A name that is being typed: of something new in the folder at `path`, or for what is at `path`. */
export interface Naming {
  readonly kind: 'create-file' | 'create-folder' | 'rename' | 'move';
  readonly path: string;
}

interface State {
  readonly expanded: ReadonlySet<string>;
  /** The row that keys and the menu act on. The root is `''`. */
  readonly cursor: string;
  readonly naming: Naming | null;
}

/** The file tree's state, and what the user can do in it. */
export class Explorer extends Store<State> {
  constructor(private readonly page: Page) {
    super({ expanded: new Set(), cursor: '', naming: null });
  }

  /** Where something new goes: the folder at `path`, or the one that holds it. */
  folderAt(path: string): string {
    const kind = lookup(this.page.agent.state.tree, path)?.kind;
    if (kind === 'directory') return path;
    return path === '' ? '' : this.folderAt(parentOf(path));
  }

  /** Opens a file, or folds or unfolds a folder. */
  activate(path: string): void {
    const expanded = new Set(this.state.expanded);
    if (this.folderAt(path) !== path) this.page.actions.openFile(path);
    else if (!expanded.delete(path)) expanded.add(path);
    this.update({ cursor: path, expanded });
  }

  startCreating(kind: 'create-file' | 'create-folder'): void {
    const folder = this.folderAt(this.state.cursor);
    this.unfold(folder);
    this.update({ naming: { kind, path: folder } });
  }

  /** A name may hold slashes, which make folders. Resolves with whether it was taken. */
  async finishNaming({ kind, path: subject }: Naming, written: string): Promise<boolean> {
    const name = segmentsOf(written).join('/');
    if (kind === 'move') return this.move(subject, name);
    if (kind === 'rename') return this.move(subject, joinPath(parentOf(subject), name));
    const path = joinPath(subject, name);
    if (!(await this.page.projects.change({ kind, path }))) return false;
    this.show(path);
    if (kind === 'create-file') this.page.actions.openFile(path);
    return true;
  }

  canMove(path: string, folder: string): boolean {
    return folder !== parentOf(path) && !isWithin(folder, path);
  }

  async move(path: string, to: string): Promise<boolean> {
    if (!(await this.page.projects.change({ kind: 'move', path, to }))) return false;
    const expanded = [...this.state.expanded].map((folder) =>
      isWithin(folder, path) ? to + folder.slice(path.length) : folder,
    );
    this.update({ expanded: new Set(expanded) });
    this.show(to);
    return true;
  }

  async duplicate(path: string): Promise<void> {
    const to = copyNameOf(this.page.agent.state.tree, path);
    if (await this.page.projects.change({ kind: 'copy', path, to })) this.show(to);
  }

  async add(folder: string, files: readonly Picked[]): Promise<void> {
    if (await this.page.projects.add(folder, files)) this.unfold(folder);
  }

  async delete(path: string): Promise<void> {
    const { agent, projects } = this.page;
    const node = lookup(agent.state.tree, path);
    const held =
      node?.kind === 'directory'
        ? [...walk(node)].filter(([, { kind }]) => kind !== 'directory')
        : [];
    const isSure = await projects.confirm({
      title: `Delete ${reveal(nameOf(path))}?`,
      text: `${held.length > 0 ? `It holds ${counted(held.length, 'file')}. ` : ''}You can undo this in Changes.`,
      action: 'Delete',
    });
    if (isSure && (await projects.change({ kind: 'delete', path })))
      this.update({ cursor: parentOf(path) });
  }

  unfold(folder: string): void {
    const expanded = new Set(this.state.expanded);
    for (let each = folder; each; each = parentOf(each)) expanded.add(each);
    this.update({ expanded });
  }

  private show(path: string): void {
    this.unfold(parentOf(path));
    this.update({ cursor: path });
  }
}
