// Finds out what a folder on disk holds now, given what it was known to hold. Whatever cannot be
// seen stays as it was known, so only a path that is shown to be absent counts as deleted.
import { hashed, type Content } from '../archive/content';
import { assertPathFits, excessOf } from '../archive/limits';
import { inBatches, type Progress } from '../archive/pace';
import { dependenciesIn, type Skipped } from '../archive/selection';
import type { Bytes, Hash } from '../base/hash';
import { toText } from '../base/utf8';
import { isWithin, joinPath, nameOf } from '../fs/paths';
import { DIRECTORY, isSameEntry, lookup, entryOf, withEntries } from '../fs/tree';
import type { Entry, FileEntry, Tree, TreeNode } from '../fs/tree';
import { rulesIn, type Rule } from '../git/checkout/path-patterns';
import { SYMLINK } from '../git/version';
import { contentOf, find, findAll, isNamed, keyOf, list, reasonOf } from './handles';
import type { Folder, Handle } from './handles';
import type { Scope } from './scope';
import { permissionsOf } from './tracked';

/** An ignored folder with more than this in it is not read. */
const SMALL = { entries: 100, bytes: 1024 * 1024 };
/** Nor is one of these, which may be small now, but is made anew by each build. */
const GENERATED = /^(target|dist|build|out|coverage|\.?venv|\.next|\.cache|__pycache__)$/;
/** A folder with one of these in it is generated, whether git is told to ignore it or not. */
const MARKERS = ['pyvenv.cfg', 'CACHEDIR.TAG'];
/** What Finder, Vim, and the browser as it writes, keep beside files. */
const CLUTTER = /^\.DS_Store$|^\..*\.sw[m-p]$|\.crswap$/;
/** Git's locks and unfinished objects, and what no command that only reads has a use for. */
const NEEDLESS_IN_GIT = /\.lock$|\/tmp_\w+$|^\.git\/(lfs|worktrees)$/;
/** The coarsest clock, FAT's. A file that is younger could change again and keep its time. */
const TICK_MS = 2000;

/** By path: a size and time at which a file had a content. It only spares reads, so it may lag. */
export type Stamps = Map<string, string>;

export interface Unread extends Skipped {
  /** Whether it is an ignored folder, which is read if the user asks. */
  readonly isIgnored?: boolean;
}

export interface Survey extends Progress {
  readonly known: Tree;
  /** The project's files. These, and the known and tracked ones, are read even in an unread folder. */
  readonly wanted: Tree;
  readonly tracked: Tree;
  readonly readBlob: (mode: number, oid: string) => Promise<Bytes>;
  /** The rules of `.git/info/exclude`. */
  readonly excluded: readonly Rule[];
  /** The ignored folders that the user has asked for. */
  readonly asked: readonly string[];
  readonly stamps: Stamps;
  /** What becomes of a scan that would take the tree past a project's limits. */
  readonly overLimit: 'refuse' | 'leave-out';
}

export interface Scanned {
  readonly tree: Tree;
  /** Of the files that differ from the known ones. */
  readonly contents: Map<Hash, Bytes>;
  readonly unread: readonly Unread[];
  /** The files of unread folders that were read only because the project has that path now. */
  readonly firstRead: ReadonlySet<string>;
}

export class OverLimit extends Error {
  override readonly name = 'OverLimit';
}

/** A file that may have changed. */
interface Suspect {
  readonly path: string;
  readonly size: number;
  /** Differs whenever its content does. `null` if that cannot be relied on yet. */
  readonly version: string | null;
  readonly isLink?: boolean;
  readonly read: () => Promise<Content>;
}

/** What the folders above a path say of it. */
interface Place {
  /** `null` in an ignored folder, where no rule can bring a file back. */
  readonly rules: readonly Rule[] | null;
  /** The folder, if any, in which what is ignored is not read. */
  readonly unreadFolder?: string;
}

/** @param path Where `folder` stands in the survey's trees: at the root, or at `.git`. */
export function scan(
  folder: Folder,
  path: '' | '.git',
  scope: Scope,
  survey: Survey,
): Promise<Scanned> {
  return new Scan(survey, path === '.git').run(folder, path, scope);
}

class Scan {
  private readonly entries: [string, Entry | null][] = [];
  private readonly suspects: Suspect[] = [];
  private readonly unread = new Map<string, Unread>();
  private readonly firstRead = new Set<string>();
  private readonly total: Size;
  /** Set once the scan has failed, to end those of its visits that are under way. */
  private refusal?: OverLimit;

  constructor(
    private readonly survey: Survey,
    private readonly isRepository: boolean,
  ) {
    this.total = { ...sizeOf(survey.known) };
  }

  async run(folder: Folder, path: string, scope: Scope): Promise<Scanned> {
    await this.visitFolder(folder, path, scope, { rules: this.survey.excluded });
    const contents = new Map<Hash, Bytes>();
    // In order, so that neighbours share a pack.
    const suspects = this.suspects.sort((a, b) => (a.path < b.path ? -1 : 1));
    const read = await inBatches(
      suspects,
      (batch) => Promise.all(batch.map((suspect) => this.read(suspect))),
      this.survey,
    );
    for (const content of read) if (content) contents.set(content.hash, content.data);
    const tree = withEntries(this.survey.known, this.entries);
    return { tree, contents, unread: [...this.unread.values()], firstRead: this.firstRead };
  }

  private async visitFolder(
    folder: Folder,
    path: string,
    scope: Scope,
    outer: Place,
  ): Promise<void> {
    const isIgnored = path !== '' && ignores(outer, path, true);
    let { unreadFolder } = outer;
    if (isIgnored && !unreadFolder && (await this.isLeftUnread(folder, path))) unreadFolder = path;
    if (isIgnored && unreadFolder && !this.follows(path)) {
      this.passOver(unreadFolder);
      return;
    }

    const listing = await this.listingOf(folder, path, scope);
    const rules = isIgnored ? null : await this.rulesBelow(path, listing, outer);
    // As by `data/*`, or by a `*` in its own `.gitignore`.
    const hidesAll = !isIgnored && path !== '' && ignores({ rules }, `${path}/\0`, false);
    if (hidesAll && !unreadFolder && (await this.isLeftUnread(folder, path))) unreadFolder = path;

    const known = lookup(this.survey.known, path);
    const isNew = known?.kind !== 'directory';
    if (isNew) this.entries.push([path, DIRECTORY]);
    const tracked = lookup(this.survey.tracked, path);
    const inScope = isNew ? 'all' : scope;
    const names =
      inScope === 'all'
        ? new Set([...listing.keys(), ...namesIn(known), ...namesIn(tracked)])
        : withTwins(inScope.keys(), known);
    const visits = [...names].map(async (name) => {
      const child = joinPath(path, name);
      try {
        if (this.isOutOfBounds(child, listing.get(name))) return;
        const handle = listing.get(name) ?? (await this.findUnlisted(folder, child, listing));
        const inner = inScope === 'all' ? inScope : (inScope.get(name) ?? 'all');
        if (handle) await this.visit(handle, child, inner, { rules, unreadFolder });
      } catch (error) {
        this.leaveOut(child, error);
      }
    });
    await Promise.all(visits);
  }

  /**
   * What a visit needs of a folder. To list one takes as long as it is large, so known names are
   * asked for one by one. Only a listing tells how a name is spelt where case is ignored.
   */
  private async listingOf(
    folder: Folder,
    path: string,
    scope: Scope,
  ): Promise<Map<string, Handle>> {
    const known = lookup(this.survey.known, path);
    if (scope === 'all' || known?.kind !== 'directory') return list(folder);
    const asked = withTwins(scope.keys(), known);
    const isPlain =
      new Set(asked.map(keyOf)).size === asked.length &&
      asked.every((name) => known.children.has(name));
    if (!isPlain) return list(folder);
    const names = this.isRepository ? asked : [...asked, '.gitignore', ...MARKERS];
    // A listing leaves out a name that the browser refuses.
    return findAll(folder, names).catch(() => list(folder));
  }

  private async visit(handle: Handle, path: string, scope: Scope, place: Place): Promise<void> {
    this.assertGoingOn();
    assertPathFits(path);
    if (handle.kind === 'directory') return this.visitFolder(handle, path, scope, place);
    if (CLUTTER.test(handle.name) && !this.follows(path)) return;
    if (place.unreadFolder && ignores(place, path, false) && !lookup(this.survey.known, path)) {
      if (!this.follows(path)) {
        this.passOver(place.unreadFolder);
        return;
      }
      this.firstRead.add(path);
    }
    const now = Date.now();
    const file = await handle.getFile();
    const { size, lastModified } = file;
    this.suspect({
      path,
      size,
      version: Math.abs(now - lastModified) > TICK_MS ? `${size} ${lastModified}` : null,
      // It may have been written again while the rest was listed.
      read: () => contentOf(file).catch(async () => contentOf(await handle.getFile())),
    });
  }

  /** Whether a path is never read, whatever stands there. */
  private isOutOfBounds(path: string, handle: Handle | undefined): boolean {
    if (this.isRepository) return NEEDLESS_IN_GIT.test(path);
    const name = nameOf(path);
    if (name === 'node_modules') {
      const dependencies = handle && dependenciesIn(path);
      if (dependencies) this.unread.set(path, dependencies);
      return true;
    }
    if (name !== '.git') return false;
    if (path === '.git') return true;
    if (handle?.kind !== 'directory') return false;
    this.unread.set(path, { path, reason: 'It belongs to a repository of its own.' });
    return true;
  }

  /** Settles a path that a listing lacks. Gives its handle if it has turned up since. */
  private async findUnlisted(
    folder: Folder,
    path: string,
    listing: ReadonlyMap<string, Handle>,
  ): Promise<Handle | null> {
    const [known, tracked] = [lookup(this.survey.known, path), lookup(this.survey.tracked, path)];
    if (!known && !tracked) return null;
    const name = nameOf(path);
    try {
      const found = await find(folder, name);
      const isAlias = found && [...listing.keys()].some((other) => keyOf(other) === keyOf(name));
      if (found && !isAlias) return found;
    } catch (error) {
      if (!isNamed(error, 'TypeError')) throw error;
      if (!tracked) return null;
      this.takeFromGit(path, tracked);
      const reason = 'The browser hides this name. The project has the version in git’s index.';
      this.unread.set(path, { path, reason });
      return null;
    }
    if (tracked?.kind === 'file' && tracked.mode === SYMLINK) this.takeFromGit(path, tracked);
    else if (known?.kind !== 'symlink') this.entries.push([path, null]);
    return null;
  }

  private takeFromGit(path: string, tracked: TreeNode): void {
    if (tracked.kind === 'directory') {
      for (const [name, node] of tracked.children) {
        if (name !== 'node_modules') this.takeFromGit(joinPath(path, name), node);
      }
    } else if (tracked.kind === 'file') {
      const { mode, hash: oid } = tracked;
      const read = async (): Promise<Content> => hashed(await this.survey.readBlob(mode, oid));
      this.suspect({ path, size: 0, version: `${mode} ${oid}`, isLink: mode === SYMLINK, read });
    }
  }

  private suspect(suspect: Suspect): void {
    const { path, size, version } = suspect;
    const known = lookup(this.survey.known, path);
    if (version && known && this.survey.stamps.get(path) === stampOf(version, known)) return;
    if (known?.kind === 'file') this.count(0, size - known.size);
    else this.count(1, size);
    this.suspects.push(suspect);
  }

  /** Gives its content if that is new. */
  private async read({ path, version, isLink, read }: Suspect): Promise<Content | undefined> {
    try {
      const content = await read();
      const entry: Entry = isLink
        ? { kind: 'symlink', target: toText(content.data) }
        : { kind: 'file', hash: content.hash, size: content.data.length, mode: this.modeOf(path) };
      if (version) this.survey.stamps.set(path, stampOf(version, entry));
      else this.survey.stamps.delete(path);
      if (isSameEntry(entryOf(lookup(this.survey.known, path)), entry)) return undefined;
      this.entries.push([path, entry]);
      return entry.kind === 'file' ? content : undefined;
    } catch (error) {
      this.leaveOut(path, error);
      return undefined;
    }
  }

  private modeOf(path: string): number {
    const { known, wanted, tracked } = this.survey;
    const file = (tree: Tree): FileEntry | undefined => {
      const node = lookup(tree, path);
      return node?.kind === 'file' ? node : undefined;
    };
    return (file(known) ?? file(wanted))?.mode ?? permissionsOf(file(tracked)?.mode);
  }

  /** Counts what is about to be read against a project's limits, or throws. */
  private count(files: number, bytes: number): void {
    const { total } = this;
    const excess = files + bytes > 0 && excessOf(total.files + files, total.bytes + bytes);
    if (excess) throw new OverLimit(excess);
    total.files += files;
    total.bytes += bytes;
  }

  private leaveOut(path: string, error: unknown): void {
    if (error instanceof OverLimit && this.survey.overLimit === 'refuse') this.refusal = error;
    this.assertGoingOn();
    // It went while it was being looked at. The next scan will not find it listed.
    if (isNamed(error, 'NotFoundError')) return;
    this.unread.set(path, { path, reason: reasonOf(error) });
  }

  private assertGoingOn(): void {
    this.survey.signal?.throwIfAborted();
    if (this.refusal) throw this.refusal;
  }

  private passOver(path: string): void {
    this.unread.set(path, {
      path,
      reason: 'It is ignored, and large or generated.',
      isIgnored: true,
    });
  }

  private follows(path: string): boolean {
    const { known, wanted, tracked } = this.survey;
    return [known, wanted, tracked].some((tree) => lookup(tree, path));
  }

  private async rulesBelow(
    path: string,
    listing: ReadonlyMap<string, Handle>,
    { rules }: Place,
  ): Promise<Place['rules']> {
    if (this.isRepository) return [];
    if (!rules || (path !== '' && MARKERS.some((name) => listing.has(name)))) return null;
    const own = listing.get('.gitignore');
    if (own?.kind !== 'file') return rules;
    // Its own visit says why it cannot be read.
    const content = await own
      .getFile()
      .then(contentOf)
      .catch(() => null);
    return content ? [...rulesIn(toText(content.data), own.name, path, false), ...rules] : rules;
  }

  private async isLeftUnread(folder: Folder, path: string): Promise<boolean> {
    if (this.survey.asked.some((asked) => isWithin(path, asked))) return false;
    return GENERATED.test(folder.name) || !(await fitsIn(folder, { ...SMALL }));
  }
}

function ignores({ rules }: Place, path: string, isFolder: boolean): boolean {
  return !rules || rules.find(({ matches }) => matches(path, isFolder))?.isNegated === false;
}

/** It stops listing as soon as the room is used up. */
async function fitsIn(folder: Folder, room: typeof SMALL): Promise<boolean> {
  for await (const handle of folder.values()) {
    if (--room.entries < 0 || handle.name === 'node_modules') return false;
    if (handle.kind === 'file') room.bytes -= (await handle.getFile()).size;
    else if (!(await fitsIn(handle, room))) return false;
    if (room.bytes < 0) return false;
  }
  return true;
}

function namesIn(node: TreeNode | undefined): Iterable<string> {
  return node?.kind === 'directory' ? node.children.keys() : [];
}

/** These names, and the known ones that may be their former spellings. */
function withTwins(names: Iterable<string>, known: TreeNode | undefined): string[] {
  const all = new Set(names);
  const keys = new Set([...all].map(keyOf));
  for (const name of namesIn(known)) if (keys.has(keyOf(name))) all.add(name);
  return [...all];
}

/** Half a hash tells versions apart, and is not taken by the store for a claim on the content. */
function stampOf(version: string, entry: Entry): string {
  if (entry.kind === 'directory') return '';
  return `${version} ${entry.kind === 'file' ? entry.hash.slice(0, 32) : entry.target}`;
}

interface Size {
  files: number;
  bytes: number;
}

/** So that a scan of one path costs no walk of the whole tree. */
const sizes = new WeakMap<Tree, Readonly<Size>>();

function sizeOf(node: TreeNode): Readonly<Size> {
  if (node.kind !== 'directory') return { files: 1, bytes: node.kind === 'file' ? node.size : 0 };
  const size =
    sizes.get(node) ??
    [...node.children.values()]
      .map(sizeOf)
      .reduce((sum, { files, bytes }) => ({ files: sum.files + files, bytes: sum.bytes + bytes }), {
        files: 0,
        bytes: 0,
      });
  sizes.set(node, size);
  return size;
}
