import { fatal, GitError } from '../errors';
import type { Git, Subcommand } from '../git';
import { divergence } from '../history/ancestry';
import type { Given } from '../options';
import { usualRemote } from '../remote/connect';
import { BRANCHES, REMOTES, shortName } from '../store/refs';
import { FETCH_OPTIONS, fetchFrom } from './fetch';
import { MERGE_OPTIONS, mergeCommit } from './merge';
import { AUTOSTASH_OPTIONS, startRebase, wantsAutostash } from './rebase';
import { applyAutostash, autostash } from './stash';

export const pull: Subcommand = {
  options: `-r|--rebase=? --no-rebase ${AUTOSTASH_OPTIONS} ${MERGE_OPTIONS} ${FETCH_OPTIONS}`,
  async run(git, given) {
    const { refs } = git;
    const upstream = git.upstreamOf(refs.branch);
    const [remote = usualRemote(git), source = upstream?.merge] = given.atMost(2);
    if (source === undefined) {
      throw new GitError(
        "There is no tracking information for the current branch. Name what to merge: 'git pull REMOTE BRANCH'.",
      );
    }
    const rebases = rebasesBy(git, given);
    git.stage.assertResolved('Pulling');
    const url = await fetchFrom(git, given, remote, [source]);
    // What was fetched stays, even if it cannot be merged.
    await git.save();

    const { oid } = await git.objects.commit(refs.get('FETCH_HEAD') ?? '');
    const hasDiverged = refs.head && (await divergence(git, refs.head, oid)).every(Boolean);
    if (hasDiverged && rebases) {
      const forkedFrom = `${REMOTES}${remote}/${source.replace(BRANCHES, '')}`;
      return startRebase(git, given, { upstream: oid, onto: oid, forkedFrom });
    }
    if (hasDiverged && rebases === undefined) {
      throw fatal("the branches have diverged. Run 'git pull --rebase' or 'git pull --no-rebase'.");
    }

    const stashes = rebases ? wantsAutostash(git, given) : given.has('--autostash');
    const stashed = stashes ? await autostash(git) : undefined;
    const description = `branch '${shortName(source)}' of ${url.replace(/\.git$/, '')}`;
    await mergeCommit(git, given, { oid, label: oid, description });
    if (stashed) await applyAutostash(git, stashed);
  },
};

/** `undefined` if neither the arguments nor the config choose. */
function rebasesBy({ config, refs }: Git, given: Given): boolean | undefined {
  if (given.has('--ff-only', '--no-rebase')) return false;
  const configured =
    config.get(`branch.${refs.branch ?? 'HEAD'}.rebase`) ?? config.get('pull.rebase');
  const chosen = given.has('--rebase') ? (given.value('--rebase') ?? 'true') : configured;
  if (chosen === undefined) return given.has('--ff', '--no-ff', '--squash') ? false : undefined;
  if (/^(false|no|off|0)$/i.test(chosen)) return false;
  if (/^(true|yes|on|1)$/i.test(chosen)) return true;
  throw fatal(`this git has only a plain rebase, and not '${chosen}'`);
}
