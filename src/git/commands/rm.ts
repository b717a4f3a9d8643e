import { isWithin } from '../../fs/paths';
import { fatal, refusal } from '../errors';
import type { Git, Subcommand } from '../git';
import { isSameVersion } from '../version';

export const rm: Subcommand = {
  options: '--cached -r -f|--force -n|--dry-run -q|--quiet --ignore-unmatch',
  async run(git, given) {
    const pathspec = git.pathspec(given.words);
    if (pathspec.isEmpty) throw fatal('No pathspec was given. Which files should I remove?');
    const paths = git.stage
      .paths()
      .filter((path) => pathspec.matches(path) && !git.stage.skipped.has(path));
    const unmatched = pathspec.unmatched(paths);
    if (unmatched && !given.has('--ignore-unmatch'))
      throw fatal(`pathspec '${unmatched}' did not match any files`);
    const folder = pathspec.includes.find(({ path }) =>
      paths.some((other) => other !== path && isWithin(other, path)),
    );
    if (folder && !given.has('-r'))
      throw fatal(`not removing '${folder.written}' recursively without -r`);
    const submodule = paths.find((path) => git.worktree.submoduleOf(path));
    if (submodule && !given.has('--cached')) {
      throw fatal(`${submodule} is a submodule, which this git removes only with --cached`);
    }
    if (!given.has('--force')) await assertNothingIsLost(git, paths, given.has('--cached'));

    for (const path of paths) git.say(`rm '${path}'`);
    if (given.has('--dry-run')) return;
    if (!given.has('--cached')) git.worktree.remove(paths);
    for (const path of paths) await git.stage.set(path, undefined);
  },
};

async function assertNothingIsLost(
  git: Git,
  paths: readonly string[],
  keepsFiles: boolean,
): Promise<void> {
  const head = await git.headFiles();
  for (const [path, working] of await git.worktree.versions(paths)) {
    if (git.stage.conflicts.has(path)) continue;
    const staged = git.stage.files.get(path);
    const [isStaged, isModified] = [
      !isSameVersion(head.get(path), staged),
      !isSameVersion(staged, working),
    ];
    if (keepsFiles ? !(isStaged && isModified) : !(isStaged || isModified)) continue;
    const what = isModified ? 'local modifications' : 'changes staged in the index';
    throw refusal(
      `the following file has ${what}:\n    ${path}\n(use --cached to keep the file, or -f to force removal)`,
    );
  }
}
