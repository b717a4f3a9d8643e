// `git cherry-pick` and `git revert`, which differ only in direction and in their messages.
import { fatal, GitError, misuse } from '../errors';
import type { Git, Subcommand } from '../git';
import { addressOf } from '../history/pretty';
import { isRange, resolveCommit } from '../history/revisions';
import { shownCommits } from '../history/select';
import { undoMerge } from '../merge/files';
import { announce, commitPicked, commitsIn, hasStagedChanges } from '../merge/pick';
import { pick, todoOf } from '../merge/pick';
import { assertIdle, operationOf, SEQUENCE_FOLDER, STOPPED_AT } from '../merge/state';
import { Given } from '../options';
import { parseConfig } from '../store/config';
import type { Commit } from '../store/objects';
import { abbreviate, type Oid } from '../version';
import { titleOf, withTrailer } from '../wording';
import { commit as commitCommand } from './commit';
import { statusReport } from './status';

type Action = 'cherry-pick' | 'revert';

const STEERING = ['--continue', '--skip', '--abort', '--quit'];
const SHARED_OPTIONS = `-n|--no-commit -m|--mainline= -s|--signoff -X|--strategy-option= --no-edit
  ${STEERING.join(' ')}`;
const OPTIONS = {
  'cherry-pick': `-x|--record-origin --allow-empty ${SHARED_OPTIONS}`,
  revert: SHARED_OPTIONS,
};
const VERBS = { 'cherry-pick': 'pick', revert: 'revert' } as const;
const [TODO, START, SETTINGS, LAST_HEAD] = [
  `${SEQUENCE_FOLDER}/todo`,
  `${SEQUENCE_FOLDER}/head`,
  `${SEQUENCE_FOLDER}/opts`,
  `${SEQUENCE_FOLDER}/abort-safety`,
];

export const cherryPick = subcommandFor('cherry-pick');
export const revert = subcommandFor('revert');

function subcommandFor(action: Action): Subcommand {
  return {
    options: OPTIONS[action],
    async run(git, given) {
      try {
        await (given.has(...STEERING) ? steer : start)(git, given, action);
      } catch (error) {
        if (!(error instanceof GitError) || error.exitCode !== 1) throw error;
        throw new GitError(`${error.message}\nfatal: ${action} failed`, 128);
      }
    },
  };
}

async function start(git: Git, given: Given, action: Action): Promise<void> {
  const { words } = given;
  if (words.length === 0) throw misuse(`git ${action} needs a commit`);
  git.stage.assertResolved(action === 'revert' ? 'Reverting' : 'Cherry-picking');
  // Several reverts without a commit add up.
  const addsUp = given.has('--no-commit') && !git.folder.has(TODO);
  await assertIdle(git, action, addsUp && action === 'revert' ? action : 'rebase');

  const commits: Commit[] = [];
  if (words.some(isRange)) {
    commits.push(...(await shownCommits(git, words)));
    if (action === 'cherry-pick') commits.reverse();
  } else for (const word of words) commits.push(await resolveCommit(git, word));
  if (commits.length === 0) throw new GitError('error: empty commit set passed');

  if (commits.length > 1) {
    const settings = given.options
      .filter(({ name }) => name !== '--no-edit')
      .map(({ name, value = 'true' }) => `\t${name.slice(2)} = ${value}\n`);
    git.folder.write(START, `${git.refs.head ?? ''}\n`);
    git.folder.write(SETTINGS, `[options]\n${settings.join('')}`);
  }
  await runSequence(git, given, action, commits);
}

async function steer(git: Git, given: Given, action: Action): Promise<void> {
  const { refs, folder } = git;
  given.atMost(0);
  given.only(STEERING.join(', '), ...STEERING, '--no-edit');
  if ((await operationOf(git)) !== action) throw new GitError(`error: no ${action} in progress`);
  const [todo = '', first, settings = ''] = [
    await folder.text(TODO),
    (await folder.text(START))?.trim(),
    await folder.text(SETTINGS),
  ];

  if (given.has('--abort', '--quit')) {
    // Commits that were made since it stopped are not the sequence's to drop.
    const rewinds = first && (await folder.text(LAST_HEAD))?.trim() === refs.head;
    if (given.has('--quit')) refs.delete(STOPPED_AT[action]);
    else await undoMerge(git, rewinds ? first : refs.head);
    if (given.has('--abort') && first) {
      if (rewinds) await git.advance(first, `reset: moving to ${first}`);
      else git.warn('warning: You seem to have moved HEAD. Not rewinding, check your HEAD!');
    }
    folder.deleteFolder(SEQUENCE_FOLDER);
    return;
  }

  if (given.has('--skip')) await undoMerge(git);
  else if (refs.get(STOPPED_AT[action]))
    await commitCommand.run(git, new Given([], '', 'git commit'));
  if (git.exitCode !== 0) return;
  const options = parseConfig(settings).map(
    ([key, value]) => key.replace('options.', '--') + (value === 'true' ? '' : `=${value}`),
  );
  const rest = (await commitsIn(git, todo, VERBS[action])).slice(1);
  await runSequence(git, new Given(options, OPTIONS[action], `git ${action}`), action, rest);
}

async function runSequence(
  git: Git,
  given: Given,
  action: Action,
  commits: readonly Commit[],
): Promise<void> {
  for (const [done, commit] of commits.entries()) {
    await git.pause();
    if (await applyOne(git, given, action, commit)) continue;
    git.exitCode = 1;
    if (!git.folder.has(START)) return;
    git.folder.write(TODO, todoOf(VERBS[action], commits.slice(done)));
    git.folder.write(LAST_HEAD, `${git.refs.head ?? ''}\n`);
    return;
  }
  git.folder.deleteFolder(SEQUENCE_FOLDER);
}

/** Gives whether the sequence may go on. */
async function applyOne(git: Git, given: Given, action: Action, commit: Commit): Promise<boolean> {
  const { refs, folder, objects } = git;
  const [reverts, commits] = [action === 'revert', !given.has('--no-commit')];
  if (commits && (await hasStagedChanges(git))) {
    throw new GitError(
      `error: your local changes would be overwritten by ${action}.\nhint: commit your changes or stash them to proceed.`,
    );
  }
  const parent = parentOf(commit, given.number('--mainline'));
  const favour = given.choice('--strategy-option', ['ours', 'theirs']);
  const isClean = await pick(git, commit, { reverts, parent, favour });
  const message = await messageFor(git, given, commit, reverts, parent);
  const wasEmpty = parent !== undefined && (await objects.commit(parent)).tree === commit.tree;

  if (
    isClean &&
    commits &&
    ((await hasStagedChanges(git)) || (wasEmpty && given.has('--allow-empty')))
  ) {
    const author = reverts ? await git.person('author') : commit.author;
    await announce(git, await commitPicked(git, { message, author }, action), true);
    return true;
  }
  folder.write('MERGE_MSG', message);
  if (reverts ? !isClean || !commits : commits) refs.set(STOPPED_AT[action], commit.oid);
  if (!isClean) {
    git.warn(
      `error: could not ${reverts ? 'revert' : 'apply'} ${abbreviate(commit.oid)}... ${titleOf(commit)}\nhint: Resolve the conflicts, mark them with 'git add' or 'git rm', and run 'git ${action} --continue'.\nhint: Or use --skip, or --abort.`,
    );
  } else if (commits) {
    git.print(await statusReport(git));
    if (!reverts) {
      git.warn(
        "The previous cherry-pick is now empty. Run 'git cherry-pick --skip', or 'git commit --allow-empty'.",
      );
    }
  }
  return isClean && !commits;
}

function parentOf({ oid, parent }: Commit, mainline: number | undefined): Oid | undefined {
  if (parent.length > 1 && mainline === undefined) {
    throw fatal(`commit ${oid} is a merge but no -m option was given.`);
  }
  if (mainline === undefined || parent[mainline - 1]) return parent[(mainline ?? 1) - 1];
  throw fatal(`commit ${oid} does not have parent ${mainline}`);
}

async function messageFor(
  git: Git,
  given: Given,
  commit: Commit,
  reverts: boolean,
  parent: Oid | undefined,
): Promise<string> {
  const side = commit.parent.length > 1 ? `, reversing\nchanges made to ${parent ?? ''}` : '';
  const message = reverts
    ? `Revert "${titleOf(commit)}"\n\nThis reverts commit ${commit.oid}${side}.\n`
    : commit.message;
  const trailers = [
    given.has('--record-origin') && `(cherry picked from commit ${commit.oid})`,
    given.has('--signoff') && `Signed-off-by: ${addressOf(await git.person('committer'))}`,
  ];
  return trailers.filter((line) => line !== false).reduce(withTrailer, message);
}
