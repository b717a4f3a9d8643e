// Reads a linked folder: `.git` first, since its index says how to take the files.
import { refuse } from '../archive/limits';
import type { Progress } from '../archive/pace';
import type { Bytes, Hash } from '../base/hash';
import type { Head } from '../fs/branch';
import { diffTrees, type Change } from '../fs/change-set';
import { EMPTY_SNAPSHOT, textAt, type Snapshot } from '../fs/snapshot';
import { EMPTY_TREE, lookup, withEntries, type Entry, type Tree } from '../fs/tree';
import { ORIGIN_FILE } from '../git/checkout/origin';
import { rulesIn } from '../git/checkout/path-patterns';
import { SYMLINK } from '../git/version';
import type { NewProject } from '../store/catalog';
import { handleRecord, stampsRecord } from '../store/disk';
import { assertReachable, find, reasonOf, type Folder } from './handles';
import { OverLimit, scan, type Scanned, type Stamps, type Survey, type Unread } from './scan';
import { scopeOf } from './scope';
import { blobsOf, NOTHING_TRACKED, permissionsOf, readTracked, type Tracked } from './tracked';

/** What was found the last time, and what to look at now. */
export interface Reading
  extends Progress, Pick<Survey, 'known' | 'asked' | 'stamps' | 'overLimit'> {
  readonly project: Snapshot & Head;
  readonly tracked: Tracked;
  /** Each is looked at with all below it. */
  readonly paths: readonly string[];
}

export interface Read extends Scanned, Head {
  readonly tracked: Tracked;
}

/** A new project of all that a folder holds. It throws, having stored nothing, if that is too much. */
export async function projectFrom(root: Folder, progress: Progress): Promise<NewProject> {
  await assertReachable(root);
  const stamps: Stamps = new Map();
  const { tree, contents, ...read } = await readFolder(root, {
    ...progress,
    project: { ...EMPTY_SNAPSHOT, repository: EMPTY_TREE },
    known: EMPTY_TREE,
    tracked: NOTHING_TRACKED,
    paths: [''],
    asked: [],
    stamps,
    overLimit: 'refuse',
  }).catch((error: unknown) => {
    if (error instanceof OverLimit) refuse(error.message);
    throw error;
  });
  await assertReachable(root);
  let repository: Tree | undefined;
  if (read.repository.children.size > 0) {
    const { withOrigin } = await import('../git/checkout/adopt');
    repository = await withOrigin({ tree, repository: read.repository }, contents, progress.signal);
  }
  return {
    name: root.name || 'project',
    tree,
    contents,
    repository,
    disk: { name: root.name, known: tree, asked: [], notExecutable: [] },
    alongside: (id) => [handleRecord(id, root), stampsRecord(id, stamps)],
  };
}

export async function readFolder(root: Folder, reading: Reading): Promise<Read> {
  const { project, paths } = reading;
  const git = await readRepository(root, reading);
  const repository: Snapshot = {
    tree: git.tree,
    read: async (hash: Hash): Promise<Bytes> => git.contents.get(hash) ?? project.read(hash),
  };
  const tracked = await readTracked(repository, reading.tracked);
  const staged = diffTrees(reading.tracked.tree, tracked.tree);
  const excluded = (await textAt(repository, 'info/exclude')) ?? '';
  const files = await scan(root, '', scopeOf([...paths, ...staged.map(({ path }) => path)]), {
    ...reading,
    wanted: project.tree,
    tracked: tracked.tree,
    readBlob: blobsOf(repository),
    excluded: rulesIn(excluded, '.git/info/exclude', '', false),
  });
  return {
    tree: withStaged(files.tree, staged),
    repository: git.tree,
    contents: new Map([...files.contents, ...git.contents]),
    unread: [...git.unread, ...files.unread],
    firstRead: files.firstRead,
    tracked,
  };
}

async function readRepository(root: Folder, reading: Reading): Promise<Scanned> {
  const known = reading.project.repository;
  const just = (tree: Tree, reason?: string): Scanned => {
    const unread: Unread[] = reason ? [{ path: '.git', reason }] : [];
    return { tree, contents: new Map(), unread, firstRead: new Set() };
  };
  const whole = scopeOf(reading.paths);
  const scope = whole === 'all' ? whole : whole.get('.git');
  if (!scope) return just(known);

  try {
    const folder = await find(root, '.git');
    if (!folder) return just(EMPTY_TREE);
    if (folder.kind === 'file') {
      return just(EMPTY_TREE, 'It only points to a repository elsewhere, so git cannot be used.');
    }
    const scanned = await scan(folder, '.git', known.children.size > 0 ? scope : 'all', {
      ...reading,
      known: { kind: 'directory', children: new Map([['.git', known]]) },
      wanted: EMPTY_TREE,
      tracked: EMPTY_TREE,
      readBlob: blobsOf(EMPTY_SNAPSHOT),
      excluded: [],
      overLimit: 'refuse',
    });
    const found = lookup(scanned.tree, '.git');
    const tree = found?.kind === 'directory' ? found : EMPTY_TREE;
    // That one file is the project's own.
    const origin = known.children.get(ORIGIN_FILE);
    return { ...scanned, tree: origin ? withEntries(tree, [[ORIGIN_FILE, origin]]) : tree };
  } catch (error) {
    reading.signal?.throwIfAborted();
    if (!(error instanceof OverLimit)) return just(known, reasonOf(error));
    return just(EMPTY_TREE, `With its history: ${error.message}. So git cannot be used.`);
  }
}

/** Follows the index where it has changed a mode or dropped a symlink, which no scan can see. */
function withStaged(tree: Tree, staged: readonly Change[]): Tree {
  const entries = staged.flatMap(({ path, before, after }): [string, Entry | null][] => {
    const [was, is] = [before, after].map((entry) => (entry?.kind === 'file' ? entry.mode : null));
    const node = lookup(tree, path);
    if (was === is) return [];
    if (node?.kind === 'symlink' && was === SYMLINK) return [[path, null]];
    return node?.kind === 'file' && is ? [[path, { ...node, mode: permissionsOf(is) }]] : [];
  });
  return withEntries(tree, entries);
}
