import { switchFiles, overwrite } from '../switch-files';
import { letterOf, pairsOf } from '../diff/pairs';
import { fatal, misuse } from '../errors';
import type { Subcommand } from '../git';
import { resolveCommit, revisionsAndPaths } from '../history/revisions';
import { endMerge } from '../merge/state';
import { abbreviate } from '../version';
import { subjectOf } from '../wording';

export const reset: Subcommand = {
  options: '--soft --mixed --hard --keep -q|--quiet',
  async run(git, given) {
    const { refs, stage } = git;
    const { revisions, pathspec } = await revisionsAndPaths(git, given);
    const [name = 'HEAD', extra] = revisions;
    if (extra !== undefined) throw misuse(`unexpected argument '${extra}' to git reset`);
    const modes = ['--soft', '--mixed', '--hard', '--keep'].filter((mode) => given.has(mode));
    if (modes.length > 1) throw misuse(`${modes.join(' and ')} cannot be used together`);
    if (!pathspec.isEmpty && given.has('--soft', '--hard', '--keep'))
      throw fatal(`Cannot do ${modes.join()} reset with paths.`);
    if (given.has('--soft', '--keep') && (refs.get('MERGE_HEAD') ?? stage.conflicts.size > 0)) {
      throw fatal(`Cannot do a ${modes.join()} reset in the middle of a merge.`);
    }

    const target =
      revisions.length === 0 && !refs.head ? undefined : await resolveCommit(git, name);
    const files = await git.objects.files(target?.oid);
    if (given.has('--hard')) {
      await overwrite(git, files);
      if (target) git.say(`HEAD is now at ${abbreviate(target.oid)} ${subjectOf(target.message)}`);
    } else if (given.has('--keep')) {
      await switchFiles(git, await git.headFiles(), files, 'reset');
      await stage.reset(files);
    } else if (!given.has('--soft')) {
      await stage.reset(files, pathspec.matches);
      const unstaged = pairsOf(stage.files, await git.worktree.versions());
      if (unstaged.length > 0) git.say('Unstaged changes after reset:');
      for (const pair of unstaged) git.say(`${letterOf(pair)}\t${pair.path}`);
    }

    if (!pathspec.isEmpty) return;
    await endMerge(git);
    if (!target || target.oid === refs.head) return;
    if (refs.head) refs.set('ORIG_HEAD', refs.head);
    await git.advance(target.oid, `reset: moving to ${name}`);
  },
};
