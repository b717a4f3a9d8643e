import type { Ignore } from 'ignore';
import { coveredBy, coverMatcher, globMatcher } from '../fs/glob';
import { ignoreRules } from '../fs/ignore-rules';
import { joinPath, nameOf, segmentsOf } from '../fs/paths';
import { decodeText } from '../fs/text';
import { lookup, sortedChildren, type FileEntry, type Tree } from '../fs/tree';
import type { Snapshot } from '../fs/snapshot';
import { loadTexts, Source } from './source';

export interface Guarded {
  /** Globs for the files that a rule keeps from being read unasked. */
  readonly guarded: readonly string[];
}

export interface Withheld {
  /** How many files were left out as guarded. */
  readonly withheld: number;
}

export interface FileQuery extends Guarded {
  /** A normal path: the folder to look in, or one file. */
  readonly path: string;
  /** Matched against paths from the root and from `path`. A leading `!` excludes. */
  readonly glob?: string;
}

export interface FoundFiles extends Withheld {
  readonly files: readonly (readonly [path: string, file: FileEntry])[];
}

export interface Selection extends Withheld {
  readonly sources: readonly Source[];
}

/** A `.gitignore`, and those of the folders above it. */
interface IgnoreFile {
  readonly folder: string;
  readonly rules: Ignore;
  readonly outer: IgnoreFile | null;
}

/** What a folder holds that is not ignored, in order. */
interface Listing {
  readonly folder: string;
  readonly ignoreFile: IgnoreFile | null;
  readonly items: readonly (Source | Listing)[];
  /** Whether the text of every file below it has been read. */
  isLoaded: boolean;
}

/**
 * What is known of a project's files. It is all kept by the node of the tree that it describes, and
 * nodes never change, so nothing here can be stale: a change makes new nodes along one path, only
 * those are worked out again, and the old are collected with their tree.
 */
export class FileIndex {
  private readonly sources = new WeakMap<FileEntry, Source>();
  private readonly listings = new WeakMap<Tree, Listing>();
  private readonly ignoreFiles = new WeakMap<FileEntry, IgnoreFile>();

  /** Files in a stable order, less the git-ignored, unless `path` itself is ignored or a file. */
  async select(snapshot: Snapshot, query: FileQuery): Promise<Selection> {
    const found = flatten(await this.itemAt(snapshot, query.path), []);
    const wanted = query.glob ? found.filter(filterFor(query.glob, query.path)) : found;
    const isGuarded = coveredBy(query.guarded);
    const sources = wanted.filter(({ path }) => !isGuarded(path));
    return { sources, withheld: wanted.length - sources.length };
  }

  /** Like `select`, with every text read. */
  async read(snapshot: Snapshot, query: FileQuery): Promise<Selection> {
    const selection = await this.select(snapshot, query);
    await loadTexts(snapshot, selection.sources);
    return selection;
  }

  /** Reads ahead of a search, at the cost of what has changed since the last time. */
  async catchUp(snapshot: Snapshot): Promise<void> {
    const unread: Source[] = [];
    const listings: Listing[] = [];
    (function visit(item: Source | Listing): void {
      if (item instanceof Source) unread.push(item);
      else if (!item.isLoaded) {
        listings.push(item);
        item.items.forEach(visit);
      }
    })(await this.list(snapshot, snapshot.tree, '', null));
    await loadTexts(snapshot, unread);
    for (const listing of listings) listing.isLoaded = true;
  }

  /** One file with its text read, whether or not it is ignored. */
  async open(snapshot: Snapshot, path: string): Promise<Source | undefined> {
    const node = lookup(snapshot.tree, path);
    if (node?.kind !== 'file') return undefined;
    const source = this.sourceOf(path, node);
    await loadTexts(snapshot, [source]);
    return source;
  }

  private async itemAt(snapshot: Snapshot, path: string): Promise<Source | Listing | undefined> {
    const node = lookup(snapshot.tree, path);
    if (node?.kind === 'file') return this.sourceOf(path, node);
    if (node?.kind !== 'directory') return undefined;
    let outer: IgnoreFile | null = null;
    let folder = '';
    for (const name of segmentsOf(path)) {
      outer = await this.ignoreFileOf(snapshot, folder, outer);
      folder = joinPath(folder, name);
    }
    return this.list(snapshot, node, path, isIgnored(`${path}/`, outer) ? null : outer);
  }

  private async list(
    snapshot: Snapshot,
    tree: Tree,
    folder: string,
    outer: IgnoreFile | null,
  ): Promise<Listing> {
    const ignoreFile = await this.ignoreFileOf(snapshot, folder, outer);
    const known = this.listings.get(tree);
    if (known?.folder === folder && known.ignoreFile === ignoreFile) return known;

    const items: (Source | Listing)[] = [];
    for (const [name, node] of sortedChildren(tree)) {
      const path = joinPath(folder, name);
      if (isIgnored(node.kind === 'directory' ? `${path}/` : path, ignoreFile)) continue;
      if (node.kind === 'directory') items.push(await this.list(snapshot, node, path, ignoreFile));
      if (node.kind === 'file') items.push(this.sourceOf(path, node));
    }
    const listing = { folder, ignoreFile, items, isLoaded: false };
    this.listings.set(tree, listing);
    return listing;
  }

  private async ignoreFileOf(
    snapshot: Snapshot,
    folder: string,
    outer: IgnoreFile | null,
  ): Promise<IgnoreFile | null> {
    const file = lookup(snapshot.tree, joinPath(folder, '.gitignore'));
    if (file?.kind !== 'file') return outer;
    const known = this.ignoreFiles.get(file);
    if (known?.folder === folder && known.outer === outer) return known;

    const text = decodeText(await snapshot.read(file.hash))?.text ?? '';
    const rules = ignoreRules(text);
    const ignoreFile = { folder, rules, outer };
    this.ignoreFiles.set(file, ignoreFile);
    return ignoreFile;
  }

  private sourceOf(path: string, entry: FileEntry): Source {
    const known = this.sources.get(entry);
    if (known?.path === path) return known;
    const source = new Source(path, entry);
    this.sources.set(entry, source);
    return source;
  }
}

function flatten(item: Source | Listing | undefined, into: Source[]): Source[] {
  if (item instanceof Source) into.push(item);
  else for (const child of item?.items ?? []) flatten(child, into);
  return into;
}

/** The nearest `.gitignore` with something to say decides. */
function isIgnored(path: string, ignoreFile: IgnoreFile | null): boolean {
  if (!ignoreFile) return false;
  const { ignored, unignored } = ignoreFile.rules.test(below(ignoreFile.folder, path));
  return ignored || unignored ? ignored : isIgnored(path, ignoreFile.outer);
}

function below(folder: string, path: string): string {
  return folder ? path.slice(folder.length + 1) || nameOf(path) : path;
}

function filterFor(glob: string, folder: string): (source: Source) => boolean {
  const excludes = glob.startsWith('!');
  // A name with no wildcard may be a folder's, and then stands for all that it holds.
  const matcher = /[*?]/.test(glob) ? globMatcher : coverMatcher;
  const matches = matcher(excludes ? glob.slice(1) : glob);
  return ({ path }) => (matches(path) || matches(below(folder, path))) !== excludes;
}
