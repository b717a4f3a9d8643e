// Takes over a checkout that another git made, so that what was clean there is clean here. An archive
// or a picked folder loses some of what git tracks, and the index says what that was.
import type { Imported } from '../../archive/import';
import { diffTrees } from '../../fs/change-set';
import { FileError } from '../../fs/errors';
import type { Bytes, Hash } from '../../base/hash';
import { isWithin, joinPath, parentOf } from '../../fs/paths';
import { resolvePath } from '../../fs/resolve';
import { entryOf, lookup, walk, withEntries } from '../../fs/tree';
import type { Entry, FileEntry, Tree, TreeNode } from '../../fs/tree';
import { CR, isBinary, LF, toText } from '../bytes';
import { GitError } from '../errors';
import { Repository } from '../repository';
import type { IndexEntry } from '../store/index-file';
import { blobOid, EXECUTABLE, isRegular, stampFor, SUBMODULE, SYMLINK } from '../version';
import { withCrlf, withLf } from './conversion';
import { pointedAt } from './lfs';
import { nestedAt } from './nested';
import { ORIGIN_FILE, writeOrigin } from './origin';
import { submodulePaths } from './submodules';

export interface Checkout {
  readonly tree: Tree;
  readonly repository: Tree;
}

/** What the import knows of the way that the files came. */
export interface Arrival {
  /** Of all files. It gains what is written here. */
  readonly contents: Map<Hash, Bytes>;
  readonly hasModes: boolean;
  /** Paths that were there, and that the import did not take. */
  readonly leftOut: readonly string[];
  readonly signal?: AbortSignal;
}

/** An import, with what its `.git` says was lost on the way put back. */
export async function adoptImport(imported: Imported, signal?: AbortSignal): Promise<Imported> {
  const { tree, repository, hasModes, skipped } = imported;
  if (!repository) return imported;
  const contents = new Map(imported.contents);
  const leftOut = skipped.map(({ path }) => path);
  const checkout = await adopt({ tree, repository }, { contents, hasModes, leftOut, signal });
  // A tracked file is put back, even one of a kind that is otherwise left out.
  const absent = skipped.filter(({ path }) => lookup(tree, path) ?? !lookup(checkout.tree, path));
  return { ...imported, ...checkout, contents, skipped: absent };
}

/**
 * The `.git` of a checkout that stays another git's. It gains only the note of how that git converts
 * files, which `contents` gains too.
 */
export async function withOrigin(
  checkout: Checkout,
  contents: Arrival['contents'],
  signal?: AbortSignal,
): Promise<Tree> {
  const repository = repositoryOf(checkout, contents);
  try {
    await repository.load();
    await markClean(repository, signal);
  } catch (error) {
    if (error instanceof GitError) return checkout.repository;
    throw error;
  }
  const { folder } = repository;
  for (const [hash, bytes] of folder.changeSet().contents) contents.set(hash, bytes);
  const origin = entryOf(lookup(folder.tree, ORIGIN_FILE));
  return withEntries(checkout.repository, [[ORIGIN_FILE, origin]]);
}

function repositoryOf(checkout: Checkout, contents: Arrival['contents']): Repository {
  const read = (hash: Hash): Promise<Bytes> =>
    Promise.resolve(contents.get(hash) ?? new Uint8Array());
  return new Repository({
    files: { tree: checkout.tree, read },
    repository: { tree: checkout.repository, read },
    cache: { packs: {}, oids: new Map() },
  });
}

/** A repository that cannot be read comes back as it is. Each git command will say why. */
async function adopt(checkout: Checkout, arrival: Arrival): Promise<Checkout> {
  const repository = repositoryOf(checkout, arrival.contents);
  const { worktree, folder } = repository;
  try {
    await repository.load();
    respell(repository);
    await restoreLosses(repository, arrival);
    await markClean(repository, arrival.signal);
    await repository.flush();
  } catch (error) {
    if (error instanceof GitError) return checkout;
    throw error;
  }
  for (const { contents } of [worktree.takeChanges(), folder.changeSet()]) {
    for (const [hash, bytes] of contents) arrival.contents.set(hash, bytes);
  }

  for (const path of submodulePaths(repository)) {
    const nested = await nestedAt(path, worktree, folder);
    if (!nested) continue;
    const leftOut = arrival.leftOut.flatMap((at) =>
      isWithin(at, path) ? at.slice(path.length + 1) : [],
    );
    const inner = await adopt(
      { tree: nested.files.tree, repository: nested.repository.tree },
      { ...arrival, leftOut },
    );
    worktree.tree = grafted(worktree.tree, path, inner.tree);
    if (nested.module) folder.tree = grafted(folder.tree, nested.module, inner.repository);
    else worktree.tree = grafted(worktree.tree, `${path}/.git`, inner.repository);
  }
  return { tree: worktree.tree, repository: folder.tree };
}

function grafted(tree: Tree, path: string, branch: Tree): Tree {
  return withEntries(tree, [[path, null], [path, branch], ...walk(branch, path)]);
}

/**
 * Gives files the names that the index has for them. macOS and Windows take names that differ in case
 * for one, macOS also those that differ in how accents are composed, and a zip may mean `\` as `/`.
 */
function respell({ config, stage, worktree }: Repository): void {
  const [ignoresCase, composes] = ['core.ignorecase', 'core.precomposeunicode'].map((key) =>
    config.flag(key),
  );
  const keyOf = (path: string): string => {
    const composed = (composes ? path.normalize() : path).replaceAll('\\', '/');
    return ignoresCase ? composed.toLowerCase() : composed;
  };
  const spellings = new Map<string, string>();
  for (const path of stage.paths()) {
    for (let at = path; at && !spellings.has(keyOf(at)); at = parentOf(at)) {
      spellings.set(keyOf(at), at);
    }
  }

  const [removed, added]: [string[], [string, Entry][]] = [[], []];
  function visit(tree: Tree, from: string, to: string): void {
    for (const [name, node] of tree.children) {
      const old = joinPath(from, name);
      const plain = joinPath(to, composes ? name.normalize() : name);
      const wanted = stage.has(old) ? old : (spellings.get(keyOf(old)) ?? plain);
      const isFolder = node.kind === 'directory';
      const path = isFolder || !worktree.exists(wanted) ? wanted : old;
      if (isFolder) visit(node, old, path);
      if (path === old || (isFolder && node.children.size > 0)) continue;
      removed.push(old);
      added.push([path, node]);
    }
  }
  visit(worktree.tree, '', '');
  worktree.removeWhole(removed);
  worktree.removeEmptied(removed);
  worktree.tree = withEntries(worktree.tree, added);

  // Where case is ignored, one file stands for all the tracked names that are alike.
  const present = new Map(
    stage.paths().flatMap((path) => {
      const node = ignoresCase && lookup(worktree.tree, path);
      return node ? [[keyOf(path), node]] : [];
    }),
  );
  const twins = stage.paths().flatMap((path): [string, Entry][] => {
    const node = !worktree.exists(path) && present.get(keyOf(path));
    return node ? [[path, node]] : [];
  });
  worktree.tree = withEntries(worktree.tree, twins);
}

/** Puts back modes, symlinks, the folders of submodules, and tracked files such as `.DS_Store`. */
async function restoreLosses(
  { stage, worktree, config }: Repository,
  { hasModes, leftOut }: Arrival,
): Promise<void> {
  const hadLinks = config.flag('core.symlinks') ?? true;
  const dropped = new Set(leftOut);
  const executables: [string, Entry][] = [];
  const lost: string[] = [];
  for (const [path, { mode, read }] of stage.files) {
    const node = lookup(worktree.tree, path);
    if (!node && stage.skipped.has(path)) continue;
    if (mode === SYMLINK && hadLinks && node?.kind !== 'symlink') {
      // What stands in a link's place may be the user's own work, unless it is a copy of the target.
      const target = joinPath(parentOf(path), toText(await read()));
      if (node ? isCopyOf(node, target, worktree.tree) : !hasModes) lost.push(path);
    } else if (!node) {
      if (mode === SUBMODULE || dropped.has(path)) lost.push(path);
    } else if (!hasModes && mode === EXECUTABLE && node.kind === 'file') {
      executables.push([path, { ...node, mode: 0o755 }]);
    }
  }
  worktree.tree = withEntries(worktree.tree, executables);
  await worktree.write(lost, stage.files);
}

/** `zip` without `-y` follows a link, and stores what it finds under the link's name. */
function isCopyOf(node: TreeNode, target: string, tree: Tree): boolean {
  try {
    const original = lookup(tree, resolvePath(tree, target));
    if (node.kind === 'file') return original?.kind === 'file' && original.hash === node.hash;
    if (node.kind !== 'directory' || original?.kind !== 'directory') return false;
    return diffTrees(original, node).length === 0;
  } catch (error) {
    if (error instanceof FileError) return false;
    throw error;
  }
}

/** Stamps each clean file in the index, and notes the conversions that explain it. */
async function markClean(repository: Repository, signal?: AbortSignal): Promise<void> {
  const { stage, worktree, folder } = repository;
  const working = await worktree.actualVersions(stage.paths());
  const converted = new Map(worktree.origin.converted.map((file) => [file.path, file]));
  /** For each clean text file whose line endings no attribute fixes, whether git gave it CRLF. */
  const votes: boolean[] = [];

  for (const entry of stage.loaded) {
    signal?.throwIfAborted();
    const { path, oid } = entry;
    const node = lookup(worktree.tree, path);
    if (node?.kind !== 'file' || !isRegular(entry) || !stage.files.has(path)) continue;
    const bytes = await worktree.read(node.hash);
    // Git notes a file's size when it finds it clean. It notes 0 where it has not looked.
    const mayBeClean = entry.size === node.size || entry.size === 0;
    const lf = bytes.includes(CR) ? withLf(bytes) : bytes;
    const isConverted = mayBeClean && lf.length < bytes.length && (await blobOid(lf)) === oid;
    if (working.get(path)?.oid !== oid && !isConverted) {
      if (!(await wasFiltered(repository, entry, node))) continue;
      converted.set(path, { path, hash: node.hash, oid });
    }
    stage.stamp(path, stampFor(node));

    const attributes = await worktree.attributes.of(path);
    const isFixed = attributes.has('eol') || attributes.get('text') === false;
    const isPlain = lf === bytes && bytes.includes(LF) && !isBinary(bytes);
    if (!isFixed && (isConverted || isPlain)) votes.push(isConverted);
  }

  const crlf = votes.filter(Boolean).length;
  const autocrlf = crlf === 0 ? worktree.origin.autocrlf : crlf * 2 >= votes.length || 'input';
  writeOrigin(folder, { autocrlf, converted: [...converted.values()] });
}

/** Whether a file that differs from its blob is as a filter left it. Only its size can tell. */
async function wasFiltered(
  { objects, worktree }: Repository,
  { path, mode, oid, size }: IndexEntry,
  node: FileEntry,
): Promise<boolean> {
  if (size !== node.size || size === 0) return false;
  const blob = await objects.version(mode, oid).read();
  const content = pointedAt(blob);
  if (content) return content === node.hash;
  if ((await worktree.conversionOf(path)).kind === 'foreign') return true;
  // With neither the blob's size nor that of its CRLF form, it went through a global attribute's filter.
  return size !== blob.length && size !== withCrlf(blob).length;
}
