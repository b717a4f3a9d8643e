import { isWithin, joinPath, nameOf, parentOf } from '../../fs/paths';
import { lookup } from '../../fs/tree';
import { fatal, misuse } from '../errors';
import type { Git, Subcommand } from '../git';
import { rootedPath } from '../pathspec';

export const mv: Subcommand = {
  options: '-f|--force -k -n|--dry-run -v|--verbose',
  async run(git, given) {
    const { stage, worktree } = git;
    const sources = given.words.map((word) => rootedPath(word, git.cwd));
    const target = sources.pop();
    if (target === undefined || sources.length === 0)
      throw misuse('git mv needs a source and a destination');
    const isInto = lookup(worktree.tree, target)?.kind === 'directory';
    if (sources.length > 1 && !isInto) throw fatal(`destination '${target}' is not a directory`);

    for (const from of sources) {
      const to = isInto ? joinPath(target, nameOf(from)) : target;
      const lacksFolder = !isInto && given.words.at(-1)?.endsWith('/') && stage.has(from);
      const fault = lacksFolder
        ? 'destination directory does not exist'
        : faultOf(git, from, to, given.has('--force'));
      if (fault && given.has('-k')) continue;
      if (fault) throw fatal(`${fault}, source=${from}, destination=${to}`);
      if (given.has('--dry-run')) git.say(`Checking rename of '${from}' to '${to}'`);
      if (given.has('--dry-run', '--verbose')) git.say(`Renaming ${from} to ${to}`);
      if (given.has('--dry-run')) continue;

      // Under a new name, a file would be past its rule.
      for (const path of worktree.filesIn(from)) await git.host.beforeReading(path);
      worktree.move(from, to);
      for (const path of stage.paths().filter((other) => isWithin(other, from))) {
        const [version, moved] = [stage.files.get(path), to + path.slice(from.length)];
        await stage.set(path, undefined);
        if (version) await stage.set(moved, version);
        else stage.intend(moved);
      }
    }
  },
};

function faultOf(
  { stage, worktree }: Git,
  from: string,
  to: string,
  isForced: boolean,
): string | null {
  const [source, target] = [lookup(worktree.tree, from), lookup(worktree.tree, to)];
  const tracked = stage.paths().filter((path) => isWithin(path, from));
  if (!source) return 'bad source';
  if (isWithin(to, from)) return 'can not move directory into itself';
  if (tracked.length === 0) return 'not under version control';
  if (tracked.some((path) => stage.conflicts.has(path))) return 'conflicted';
  if (tracked.some((path) => worktree.submoduleOf(path)) || worktree.submoduleOf(to))
    return 'this git cannot move a submodule, or a file into one';
  if (tracked.some((path) => stage.skipped.has(path)))
    return 'outside the sparse checkout, or marked skip-worktree';
  if (target && (!isForced || [source.kind, target.kind].includes('directory')))
    return 'destination exists';
  return lookup(worktree.tree, parentOf(to))?.kind === 'directory'
    ? null
    : 'destination directory does not exist';
}
