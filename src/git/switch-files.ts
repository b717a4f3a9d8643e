// Taking the index and the working files from one set of versions to another.
import { parentOf } from '../fs/paths';
import { refusal } from './errors';
import type { Git } from './git';
import { untrackedFiles } from './untracked';
import { changedPaths, isSameVersion, SUBMODULE, type Versions } from './version';
import { indented } from './wording';

/**
 * Keeps local changes, and refuses if one would be overwritten. A change to a `conflicted` path is
 * refused even where nothing is written, because aborting the merge would discard it.
 */
export async function switchFiles(
  git: Git,
  from: Versions,
  to: Versions,
  verb: 'checkout' | 'merge' | 'reset',
  conflicted: readonly string[] = [],
): Promise<void> {
  const { stage, worktree } = git;
  const paths = changedPaths(from, to).filter(
    (path) => !isSameVersion(stage.files.get(path), to.get(path)),
  );
  const atRisk = [...new Set([...paths, ...conflicted])];
  const working = await worktree.actualVersions(atRisk);
  const dirty = atRisk.filter((path) => {
    const staged = stage.files.get(path);
    if (!isSameVersion(staged, from.get(path))) return true;
    if (staged?.mode === SUBMODULE) return false;
    return stage.has(path) && working.has(path) && !isSameVersion(working.get(path), staged);
  });

  const arriving = paths.filter((path) => to.has(path));
  const files = new Set(arriving.filter((path) => to.get(path)?.mode !== SUBMODULE));
  const folders = new Set(arriving.flatMap(foldersOf));
  const isInTheWay = (path: string): boolean =>
    folders.has(path) || [path, ...foldersOf(path)].some((at) => files.has(at));
  const leaving = new Set(paths);
  dirty.push(...stage.paths().filter((path) => !leaving.has(path) && isInTheWay(path)));

  const occasion = verb === 'checkout' ? 'switch branches' : verb;
  if (dirty.length > 0) {
    throw refusal(
      `Your local changes to the following files would be overwritten by ${verb}:\n${indented(dirty)}Please commit your changes or stash them before you ${occasion}.\nAborting`,
    );
  }
  const untracked =
    arriving.length > 0
      ? (await untrackedFiles(git)).filter((path) => isInTheWay(path.replace(/\/$/, '')))
      : [];
  if (untracked.length > 0) {
    throw refusal(
      `The following untracked working tree files would be overwritten by ${verb}:\n${indented(untracked)}Please move or remove them before you ${occasion}.\nAborting`,
    );
  }
  await worktree.write(
    [
      ...paths.filter((path) => !isLeftOut(git, path)),
      ...conflicted.filter((path) => !worktree.exists(path)),
    ],
    to,
  );
  for (const path of paths) await stage.set(path, to.get(path));
}

/** Discards local changes to the chosen paths. Files that are not tracked stay. */
export async function overwrite(
  git: Git,
  to: Versions,
  isChosen: (path: string) => boolean = () => true,
): Promise<void> {
  await restoreFiles(git, to, isChosen);
  await git.stage.reset(to, isChosen);
}

/** As `overwrite`, but leaves the index as it is. */
export async function restoreFiles(
  git: Git,
  to: Versions,
  isChosen: (path: string) => boolean,
): Promise<void> {
  const { stage, worktree } = git;
  // A file that is marked `skip-worktree` keeps its local changes, unless another version is wanted.
  const isKept = (path: string): boolean =>
    stage.skipped.has(path) &&
    worktree.isPassedOver(path) &&
    isSameVersion(stage.get(path), to.get(path));
  const isWritten = (path: string): boolean =>
    isChosen(path) && !isLeftOut(git, path) && !isKept(path);
  const paths = [...new Set([...stage.paths(), ...to.keys()])].filter(isWritten);
  await worktree.write(
    changedPaths(await worktree.actualVersions(paths), to).filter(isWritten),
    to,
  );
}

/** Whether a sparse checkout keeps a path out of the working files. */
function isLeftOut({ stage, worktree }: Git, path: string): boolean {
  if (!stage.isSparse || worktree.exists(path)) return false;
  return stage.has(path) ? stage.skipped.has(path) : stage.isOutside(path);
}

export function foldersOf(path: string): string[] {
  const folder = parentOf(path);
  return folder ? [folder, ...foldersOf(folder)] : [];
}
