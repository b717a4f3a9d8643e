import { Draft } from '../../fs/draft';
import { FileError } from '../../fs/errors';
import { concatBytes } from '../../base/bytes';
import type { Bytes } from '../../base/hash';
import { isWithin, joinPath, nameOf, ownerOf, parentOf, PROJECT_ROOT } from '../../fs/paths';
import { snapshotOf, type Snapshot } from '../../fs/snapshot';
import { DEFAULT_MODE, lookup, type Tree, type TreeNode } from '../../fs/tree';
import type { OwnedEntry } from '../../runtime/port';
import type { Listed } from '../interpreter/protocol';
import { systemError } from '../kernel/errors';
import type { ProcessGroup } from '../mounts/process-group';
import type { Content, Standing, Volume } from './table';

const EXECUTABLE_MODE = 0o755;

/** What the shell sees of `.git`. The rest could show a token, or a file that a rule keeps unread. */
const SHOWN_IN_GIT = ['HEAD', 'MERGE_HEAD', 'packed-refs', 'refs', 'shallow'];

/** Enough for a file and the folders above it, without keeping all that `grep -r` reads. */
const MAX_CACHED_ENTRIES = 64;

function normalOf(path: string): string {
  return path.slice(PROJECT_ROOT.length + 1);
}

/** `/project` as one line sees it: a draft of the tree, with the runtime's `node_modules` in it. */
export class ProjectVolume implements Volume {
  private draft: Draft;
  /** The tree that the draft began with. */
  private start: Tree;
  /** The files that the draft has only appended to. */
  private appended = new Set<string>();
  /** The port can only read a file whole, and a look at a file is mostly followed by a read. */
  private readonly owned = new Map<string, OwnedEntry | null>();

  constructor(private readonly group: ProcessGroup) {
    this.draft = new Draft(group.mount.branch);
    this.start = this.draft.tree;
  }

  /** The tree with the line's changes so far. */
  get snapshot(): Snapshot {
    return snapshotOf(this.draft);
  }

  /** Lands the draft and starts the next from the tree as it is now. */
  async land(): Promise<void> {
    await this.group.land({ ...this.draft.changeSet(), appended: this.appended });
    this.appended = new Set();
    this.draft = new Draft(this.group.mount.branch);
    this.start = this.draft.tree;
    this.owned.clear();
  }

  async at(absolute: string): Promise<Standing | null> {
    const path = normalOf(absolute);
    if (ownerOf(path) !== 'runtime') return this.lookup(path) ?? null;
    const entry = await this.readOwned(path);
    if (entry?.kind !== 'file') return entry;
    const mode = nameOf(parentOf(path)) === '.bin' ? EXECUTABLE_MODE : DEFAULT_MODE;
    return { kind: 'file', size: entry.bytes.length, mode };
  }

  async list(absolute: string): Promise<Listed[]> {
    const path = normalOf(absolute);
    const folder = this.lookup(path);
    if (folder?.kind !== 'directory') {
      const entry = await this.readOwned(path);
      return entry?.kind === 'directory' ? [...entry.children] : [];
    }
    const children = [...folder.children].map(([name, { kind }]) => ({ name, kind }));
    if (path === '' && this.lookup('.git')) children.push({ name: '.git', kind: 'directory' });
    const mayHoldPackages = path === '' || folder.children.has('package.json');
    if (mayHoldPackages && (await this.readOwned(joinPath(path, 'node_modules')))) {
      children.push({ name: 'node_modules', kind: 'directory' });
    }
    return children;
  }

  async read(absolute: string): Promise<Bytes> {
    const path = normalOf(absolute);
    const node = this.lookup(path) ?? (await this.readOwned(path));
    if (node?.kind !== 'file')
      throw systemError('ENOENT', `no such file or directory, '${absolute}'`);
    if (!('hash' in node)) return node.bytes;
    if (ownerOf(path) === 'git') return this.group.mount.branch.read(node.hash);
    if (node === lookup(this.start, path)) this.group.noteRead(path, node);
    return this.draft.read(node.hash);
  }

  put(absolute: string, content: Content): Promise<void> {
    const path = normalOf(absolute);
    return this.change(() => {
      this.appended.delete(path);
      if (content.kind === 'file') this.draft.writeFile(path, content.bytes, content.mode);
      else this.draft.put(path, content);
    });
  }

  async append(absolute: string, bytes: Bytes): Promise<void> {
    const path = normalOf(absolute);
    const node = lookup(this.draft.tree, path);
    const held = node?.kind === 'file' ? [await this.draft.read(node.hash)] : [];
    await this.change(() => this.draft.writeFile(path, concatBytes([...held, bytes])));
    if (node === lookup(this.start, path)) this.appended.add(path);
  }

  async remove(absolute: string): Promise<void> {
    const path = normalOf(absolute);
    for (const file of this.appended) if (isWithin(file, path)) this.appended.delete(file);
    if (ownerOf(path) !== 'runtime') return this.change(() => this.draft.remove(path));
    this.owned.clear();
    await this.group.removeOwned(path);
  }

  private lookup(path: string): TreeNode | undefined {
    if (ownerOf(path) !== 'git') return lookup(this.draft.tree, path);
    const shown = [...this.group.mount.branch.repository.children].filter(([name]) =>
      SHOWN_IN_GIT.includes(name),
    );
    if (shown.length === 0) return undefined;
    return lookup({ kind: 'directory', children: new Map(shown) }, path.slice('.git'.length));
  }

  private change(operation: () => void): Promise<void> {
    try {
      operation();
      return Promise.resolve();
    } catch (error) {
      if (!(error instanceof FileError)) throw error;
      return Promise.reject(systemError(error.code, error.message));
    }
  }

  private async readOwned(path: string): Promise<OwnedEntry | null> {
    const known = this.owned.get(path);
    if (known !== undefined) return known;
    const entry = await this.group.mount.readOwned(path);
    if (this.owned.size >= MAX_CACHED_ENTRIES) this.owned.clear();
    this.owned.set(path, entry);
    return entry;
  }
}
