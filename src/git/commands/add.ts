import { isWithin, ownerOf, parentOf } from '../../fs/paths';
import { fatal, refusal } from '../errors';
import type { Git, Subcommand } from '../git';
import { filesAmong, isRepository, strangers, type Stranger } from '../untracked';
import { EXECUTABLE, FILE, isRegular, isSameVersion } from '../version';

export const add: Subcommand = {
  options:
    '-A|--all -u|--update -f|--force -n|--dry-run -v|--verbose -N|--intent-to-add --chmod= --sparse',
  async run(git, given) {
    const { stage, worktree } = git;
    const pathspec = git.pathspec(given.words);
    if (pathspec.isEmpty && !given.has('--all', '--update')) {
      git.warn("Nothing specified, nothing added.\nhint: Maybe you wanted to say 'git add .'?");
      return;
    }
    const found = await strangers(git);
    const others = filesAmong(found);
    const tracked = stage.paths();
    for (const { written, path, matches } of pathspec.includes) {
      if (ownerOf(path) === 'runtime')
        throw fatal(`'${written}' is in node_modules, which git does not see here`);
      const submodule = worktree.submoduleOf(parentOf(path));
      if (submodule) throw fatal(`Pathspec '${written}' is in submodule '${submodule}'`);
      if (!worktree.exists(path) && ![...tracked, ...others.map((it) => it.path)].some(matches))
        throw fatal(`pathspec '${written}' did not match any files`);
    }

    const isForced = given.has('--force');
    const fresh = (given.has('--update') ? [] : others).filter(
      ({ path, isIgnored }) => (isForced || !isIgnored) && pathspec.matches(path),
    );
    const nested = fresh.find(isRepository);
    if (nested) {
      throw fatal(
        `${nested.path} is a repository of its own, which this git cannot add. Ignore it, or delete its .git.`,
      );
    }
    const isAllowed = (path: string): boolean => given.has('--sparse') || !stage.isOutside(path);
    const untracked = fresh.map(({ path }) => path);
    const paths = [...tracked.filter(pathspec.matches), ...untracked].filter(isAllowed);
    const outside = [
      ...untracked.filter((path) => !isAllowed(path)),
      ...pathspec.includes
        .map(({ path }) => path)
        .filter(
          (path) =>
            stage.has(path) && (!isAllowed(path) || (!stage.isSparse && stage.skipped.has(path))),
        ),
    ];
    if (outside.length > 0) {
      git.warn(
        `The following paths are outside the sparse checkout, or marked skip-worktree, so they were not added:\n${outside.join('\n')}\nhint: Use --sparse, or 'git update-index --no-skip-worktree'.`,
      );
      git.exitCode = 1;
    }
    if (given.has('--intent-to-add')) {
      if (!given.has('--dry-run')) for (const path of paths) stage.intend(path);
    } else {
      const changed = await stageFiles(git, paths, given.has('--dry-run'));
      for (const path of given.has('--dry-run', '--verbose') ? changed : []) {
        git.say(`${worktree.exists(path) ? 'add' : 'remove'} '${path}'`);
      }
    }

    const chmod = given.choice('--chmod', ['+x', '-x']);
    for (const path of chmod && !given.has('--dry-run') ? paths : []) {
      const staged = stage.files.get(path);
      if (!staged) continue;
      if (!isRegular(staged)) throw refusal(`cannot chmod '${path}'`);
      await stage.set(path, { ...staged, mode: chmod === '+x' ? EXECUTABLE : FILE });
    }

    const named = pathspec.includes
      .map(({ path }) => path)
      .filter((path) => !tracked.some((other) => isWithin(other, path)));
    const refused = isForced
      ? []
      : outermostIgnored(found).filter((path) => named.some((other) => isWithin(other, path)));
    if (refused.length === 0) return;
    git.warn(
      `The following paths are ignored by one of your .gitignore files:\n${refused.join('\n')}`,
    );
    git.warn('hint: Use -f if you really want to add them.');
    git.exitCode = 1;
  },
};

/** Makes the index as the working tree is at each path. Gives those at which it was not. */
export async function stageFiles(
  git: Git,
  paths: readonly string[],
  isDryRun = false,
): Promise<string[]> {
  const { stage, worktree } = git;
  const working = await worktree.versions(paths);
  const changed = paths.filter(
    (path) => !stage.files.has(path) || !isSameVersion(stage.files.get(path), working.get(path)),
  );
  if (isDryRun) return changed;
  for (const path of changed) {
    await git.pause();
    if (working.has(path)) await git.host.beforeReading(path);
    await stage.set(path, working.get(path));
    stage.mark(path, 'skipped', false);
  }
  working.forEach((version, path) => version.isStored || stage.stamp(path, version.stamp));
  return changed;
}

function outermostIgnored(found: readonly Stranger[]): string[] {
  return found.flatMap(({ path, isIgnored, children = [] }) =>
    isIgnored ? path.replace(/\/$/, '') : outermostIgnored(children),
  );
}
