import pLimit from 'p-limit';
import { hashed } from '../archive/content';
import { changeSetBetween, type ChangeSet } from '../fs/change-set';
import { Draft } from '../fs/draft';
import type { Bytes, Hash } from '../base/hash';
import { nameOf, ownerOf, parentOf } from '../fs/paths';
import { DEFAULT_MODE, DIRECTORY, lookup, walk, withEntries } from '../fs/tree';
import type { Entry, FileEntry, Tree, TreeNode } from '../fs/tree';
import type { Snapshot } from '../fs/snapshot';
import { toText } from './bytes';
import { Attributes, ATTRIBUTES_FILE } from './checkout/attributes';
import { conversionFor, storedEndings, workingEndings } from './checkout/conversion';
import type { Conversion, EndingSettings } from './checkout/conversion';
import { lfsPath, pointedAt, pointerTo } from './checkout/lfs';
import { nestedAt } from './checkout/nested';
import { PLAIN_ORIGIN, readOrigin, type Origin } from './checkout/origin';
import { fatal } from './errors';
import type { GitCache } from './store/cache';
import type { Config } from './store/config';
import { GitFolder } from './store/folder';
import { isUnsafeName } from './store/names';
import type { Objects } from './store/objects';
import { Refs } from './store/refs';
import type { Stage } from './store/stage';
import { blobOid, FILE, isRegular, modeOf, stampFor, SUBMODULE, SYMLINK } from './version';
import { versionOf, versionOfEntry, type Version, type Versions } from './version';

const EXECUTABLE_BITS = 0o111;
const CONCURRENT_READS = 32;

/** The parts of the repository that say what a working file means. */
interface Store {
  readonly folder: GitFolder;
  readonly objects: Objects;
  readonly config: Config;
  readonly stage: Stage;
  readonly cache: GitCache;
}

/** The project's files as git sees them, with the changes that the command has made so far. */
export class Worktree implements Snapshot {
  tree: Tree;
  origin = PLAIN_ORIGIN;
  attributes: Attributes;
  private saved: Tree;
  private readonly contents = new Map<Hash, Bytes>();
  private converted = new Map<string, Origin['converted'][number]>();
  private endings: EndingSettings = { autocrlf: false, eol: undefined };
  private trustsModes = true;
  private hasLinks = true;

  constructor(
    private readonly base: Snapshot,
    private readonly store: Store,
  ) {
    this.saved = this.tree = base.tree;
    this.attributes = this.attributesWith('');
  }

  async load(): Promise<void> {
    const { folder, config } = this.store;
    this.origin = await readOrigin(folder);
    this.converted = new Map(this.origin.converted.map((file) => [file.path, file]));
    const autocrlf =
      config.get('core.autocrlf') === 'input' ? 'input' : config.flag('core.autocrlf');
    this.endings = { autocrlf: autocrlf ?? this.origin.autocrlf, eol: config.get('core.eol') };
    this.trustsModes = config.flag('core.filemode') ?? true;
    this.hasLinks = config.flag('core.symlinks') ?? true;
    await this.loadAttributes();
  }

  async read(hash: Hash): Promise<Bytes> {
    return this.contents.get(hash) ?? (await this.base.read(hash));
  }

  async text(path: string): Promise<string> {
    const node = lookup(this.tree, path);
    return node?.kind === 'file' ? toText(await this.read(node.hash)) : '';
  }

  /** A `.gitignore` or the like. If a sparse checkout leaves it out, the staged one counts. */
  async rulesText(path: string): Promise<string> {
    const { stage } = this.store;
    const staged = stage.skipped.has(path) && !this.exists(path) && stage.get(path);
    return staged ? toText(await staged.read()) : this.text(path);
  }

  exists(path: string): boolean {
    return lookup(this.tree, path) !== undefined;
  }

  /** Whether a new file at this path would replace something. */
  isTaken(path: string): boolean {
    const parent = parentOf(path);
    if (this.exists(path)) return true;
    return lookup(this.tree, parent)?.kind !== 'directory' && this.isTaken(parent);
  }

  /** The file at a path, or all the files below it. */
  filesIn(path: string): string[] {
    const node = lookup(this.tree, path);
    if (node?.kind !== 'directory') return node ? [path] : [];
    return [...walk(node, path)]
      .filter(([, { kind }]) => kind !== 'directory')
      .map(([file]) => file);
  }

  /** The submodule that a path is, or lies in. */
  submoduleOf(path: string): string | undefined {
    if (path === '') return undefined;
    return this.store.stage.get(path)?.mode === SUBMODULE ? path : this.submoduleOf(parentOf(path));
  }

  move(from: string, to: string): void {
    const draft = new Draft(this);
    draft.move(from, to);
    this.tree = draft.tree;
  }

  async conversionOf(path: string): Promise<Conversion> {
    const conversion = conversionFor(await this.attributes.of(path), this.endings);
    const isUnexplained = this.converted.has(path) && conversion.kind !== 'foreign';
    return isUnexplained
      ? { kind: 'foreign', cause: "a setting of the user's own git" }
      : conversion;
  }

  /** Whether the index says to take a file as it is staged, whatever stands there. */
  isPassedOver(path: string): boolean {
    const { assumed, skipped, isSparse } = this.store.stage;
    // A sparse checkout sees a file again once it is there.
    return assumed.has(path) || (skipped.has(path) && !(isSparse && this.exists(path)));
  }

  async version(path: string): Promise<Version | undefined> {
    return (await this.versions([path])).get(path);
  }

  /** Those of `paths` that exist. By default, of every tracked path. */
  async versions(paths: readonly string[] = this.store.stage.paths()): Promise<Versions> {
    const { stage } = this.store;
    if (stage.assumed.size + stage.skipped.size === 0) return this.actualVersions(paths);
    const found = await this.actualVersions(paths.filter((path) => !this.isPassedOver(path)));
    for (const path of paths) {
      const staged = this.isPassedOver(path) && stage.get(path);
      if (staged) found.set(path, staged);
    }
    return found;
  }

  /** As `versions`, but it also looks at the files that the index says to pass over. */
  async actualVersions(paths: readonly string[]): Promise<Map<string, Version>> {
    const found = new Map<string, Version>();
    const unknown: [string, TreeNode | undefined][] = [];
    // Sorted paths come a folder at a time.
    let [folderPath, folder]: [string, TreeNode | undefined] = ['', this.tree];
    for (const path of paths) {
      const parent = parentOf(path);
      if (parent !== folderPath) [folderPath, folder] = [parent, lookup(this.tree, parent)];
      const node = folder?.kind === 'directory' ? folder.children.get(nameOf(path)) : undefined;
      const staged = this.store.stage.get(path);
      const isStamped =
        node?.kind === 'file' && staged?.stamp && node.hash.startsWith(staged.stamp);
      if (isStamped && this.modeFor(node, staged) === staged.mode) found.set(path, staged);
      else unknown.push([path, node]);
    }
    const read = await pLimit(CONCURRENT_READS).map(unknown, (file) => this.examine(...file));
    for (const [at, [path]] of unknown.entries()) if (read[at]) found.set(path, read[at]);
    return found;
  }

  /** The same version. If the working file is known to hold its bytes, they need not be inflated. */
  quickToRead(path: string, version: Version): Version {
    const node = lookup(this.tree, path);
    const isSame = node?.kind === 'file' && this.store.cache.oids.get(node.hash) === version.oid;
    return isSame ? { ...version, read: () => this.read(node.hash) } : version;
  }

  /** Makes each path as it is in `source`. Whatever stands in the way is replaced. */
  async write(paths: readonly string[], source: Versions): Promise<void> {
    this.remove(paths.filter((path) => !source.has(path)));
    // The attributes come first, since they say how the others are written.
    const isRules = (path: string): boolean => nameOf(path) === ATTRIBUTES_FILE;
    await this.put(paths.filter(isRules), source);
    if (paths.some(isRules)) await this.loadAttributes();
    await this.put(
      paths.filter((path) => !isRules(path)),
      source,
    );
  }

  /** Removes files, and the folders that this empties. A submodule goes only if it is empty. */
  remove(paths: readonly string[]): void {
    const removed = paths.filter((path) => {
      const node = lookup(this.tree, path);
      if (node?.kind !== 'directory') return node !== undefined;
      return node.children.size === 0 && this.submoduleOf(path) === path;
    });
    this.removeWhole(removed);
    this.removeEmptied(removed);
  }

  /** Removes files or folders, with all that they hold. */
  removeWhole(paths: readonly string[]): void {
    this.tree = withEntries(
      this.tree,
      paths.map((path) => [path, null]),
    );
  }

  /** Removes the folders that held nothing but these paths. */
  removeEmptied(paths: readonly string[]): void {
    for (let folders = paths; folders.length > 0;) {
      folders = [...new Set(folders.map(parentOf))].filter((folder) => {
        const node = lookup(this.tree, folder);
        return folder !== '' && node?.kind === 'directory' && node.children.size === 0;
      });
      this.removeWhole(folders);
    }
  }

  /** What has changed since this was last called. */
  takeChanges(): ChangeSet {
    const changeSet = changeSetBetween(this.saved, this.tree, this.contents);
    this.saved = this.tree;
    return changeSet;
  }

  private async loadAttributes(): Promise<void> {
    this.attributes = this.attributesWith((await this.store.folder.text('info/attributes')) ?? '');
  }

  private attributesWith(overriding: string): Attributes {
    return new Attributes(
      (path) => this.rulesText(path),
      overriding,
      this.store.config.ignoresCase,
    );
  }

  private modeFor(node: FileEntry, staged: Version | undefined): number {
    // Where there are no symlinks, a file holds the link's target.
    if (staged?.mode === SYMLINK && !this.hasLinks) return SYMLINK;
    if (this.trustsModes) return modeOf(node);
    return staged && isRegular(staged) ? staged.mode : FILE;
  }

  private async examine(path: string, node: TreeNode | undefined): Promise<Version | undefined> {
    const { stage, folder, objects } = this.store;
    const staged = stage.get(path);
    if (node?.kind === 'file') return this.examineFile(path, node, staged);
    if (node?.kind === 'symlink') return versionOfEntry(node, (hash) => this.read(hash));

    const nested = (!staged || staged.mode === SUBMODULE) && (await nestedAt(path, this, folder));
    const refs = nested && new Refs(new GitFolder(nested.repository));
    if (refs) await refs.load();
    if (refs && refs.head) return objects.version(SUBMODULE, refs.head);
    // A submodule need not be checked out, and the tree holds no `node_modules`.
    return staged?.mode === SUBMODULE || ownerOf(path) !== 'tree' ? staged : undefined;
  }

  private async examineFile(path: string, node: FileEntry, staged?: Version): Promise<Version> {
    const { objects, folder, cache } = this.store;
    const [mode, stamp] = [this.modeFor(node, staged), stampFor(node)];
    if (staged?.stamp === stamp) return { ...staged, mode };
    const imported = this.converted.get(path);
    if (imported?.hash === node.hash) return objects.version(mode, imported.oid, stamp);

    const read = (): Promise<Bytes> => this.read(node.hash);
    const oid = cache.oids.get(node.hash) ?? (await blobOid(await read()));
    cache.oids.set(node.hash, oid);
    const plain = { mode, oid, stamp, read, size: node.size };
    if (staged?.oid === oid || mode === SYMLINK) return plain;

    const conversion = await this.conversionOf(path);
    switch (conversion.kind) {
      case 'none':
        return plain;
      case 'endings': {
        const bytes = await read();
        const stored = await storedEndings(bytes, conversion, staged?.read);
        return stored === bytes ? plain : { ...(await versionOf(mode, stored)), stamp };
      }
      case 'lfs': {
        if (node.size === 0 || pointedAt(await read())) return plain;
        const beforeKeeping = async (): Promise<Hash> =>
          folder.writeLarge(lfsPath(node.hash), await read());
        return { ...(await versionOf(mode, pointerTo(node))), stamp, beforeKeeping };
      }
      case 'foreign': {
        const refuse = (): Promise<never> => Promise.reject(cannotConvert(path, conversion.cause));
        return { mode, oid, read: refuse, beforeKeeping: refuse };
      }
    }
  }

  private async put(paths: readonly string[], source: Versions): Promise<void> {
    const entries: [string, Entry][] = [];
    for (const path of paths) {
      const version = source.get(path);
      if (!version || ownerOf(path) === 'runtime') continue;
      const submodule = version.mode !== SUBMODULE && this.submoduleOf(path);
      if (submodule && this.filesIn(submodule).length > 0) {
        throw fatal(`writing ${path} would replace files of the submodule ${submodule}`);
      }
      entries.push([assertWritable(path), await this.entryFor(path, version)]);
    }
    this.tree = withEntries(this.tree, entries);
  }

  private async entryFor(path: string, version: Version): Promise<Entry> {
    if (version.mode === SUBMODULE) return DIRECTORY;
    const stored = await version.read();
    const isLink = version.mode === SYMLINK;
    if (isLink && this.hasLinks) return { kind: 'symlink', target: toText(stored) };
    const imported = this.converted.get(path);
    const bytes = isLink
      ? stored
      : imported?.oid === version.oid
        ? await this.importedBytes(imported.hash, path, stored)
        : await this.checkedOut(path, stored);
    const { data, hash } = await hashed(new Uint8Array(bytes));
    this.contents.set(hash, data);
    // A mode that git cannot tell from the one it wants, such as 600, stays.
    const node = lookup(this.tree, path);
    const keepsMode = node?.kind === 'file' && modeOf(node) === version.mode;
    const mode = DEFAULT_MODE | (version.mode & EXECUTABLE_BITS);
    return { kind: 'file', hash, size: data.length, mode: keepsMode ? node.mode : mode };
  }

  /** The project keeps its first version, unless the note came with an export. */
  private importedBytes(hash: Hash, path: string, stored: Uint8Array): Promise<Uint8Array> {
    return this.read(hash).catch(() => this.checkedOut(path, stored));
  }

  private async checkedOut(path: string, stored: Uint8Array): Promise<Uint8Array> {
    const conversion = await this.conversionOf(path);
    switch (conversion.kind) {
      case 'none':
        return stored;
      case 'endings':
        return workingEndings(stored, conversion);
      case 'lfs': {
        // Without its content a file stays a pointer, which is as clean.
        const content = pointedAt(stored);
        return (content && (await this.store.folder.bytes(lfsPath(content)))) || stored;
      }
      case 'foreign':
        throw cannotConvert(path, conversion.cause);
    }
  }
}

export function assertWritable(path: string): string {
  if (path.split('/').some(isUnsafeName) || ownerOf(path) !== 'tree')
    throw fatal(`invalid path '${path}'`);
  return path;
}

function cannotConvert(path: string, cause: string): Error {
  return fatal(
    `${path} is converted by ${cause}, which this git cannot do. It can only leave that file as it was imported.`,
  );
}
