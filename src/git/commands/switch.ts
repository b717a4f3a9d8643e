import { switchFiles, overwrite, restoreFiles } from '../switch-files';
import { letterOf, pairsOf } from '../diff/pairs';
import { fatal } from '../errors';
import type { Git, Subcommand } from '../git';
import { previousBranch, resolve, resolveCommit } from '../history/revisions';
import { atLength, standingOf } from '../history/tracking';
import { assertIdle, endMerge } from '../merge/state';
import type { Given } from '../options';
import { BRANCHES, REMOTES } from '../store/refs';
import { abbreviate, type Oid } from '../version';
import { subjectOf } from '../wording';
import { assertNewBranch, createBranch } from './branch';
import { sourceOf, within } from './restore';

const SWITCH_OPTIONS = '--discard-changes|-f|--force -d|--detach -t|--track --no-track -q|--quiet';

export const switchCommand: Subcommand = {
  options: `-c|--create= -C|--force-create= ${SWITCH_OPTIONS}`,
  async run(git, given) {
    const [name] = given.atMost(1);
    const created = given.value('--create') ?? given.value('--force-create');
    if (name === undefined && created === undefined && !given.has('--detach')) {
      throw fatal('missing branch or commit argument');
    }
    await switchTo(git, given, {
      name,
      created,
      mayExist: given.has('--force-create'),
      mayDetach: false,
    });
  },
};

export interface Destination {
  /** As it was written. Without it, what is checked out. */
  readonly name?: string;
  /** The branch to make there. */
  readonly created?: string;
  readonly mayExist: boolean;
  /** Whether a commit may be named without `--detach`. */
  readonly mayDetach: boolean;
}

/** The one remote branch of this name, which a new local one would follow. */
function remoteTwinOf(git: Git, name: string): string | undefined {
  const twins = git.remotes().filter((remote) => git.refs.get(`${REMOTES}${remote}/${name}`));
  return twins.length === 1 ? `${twins.join()}/${name}` : undefined;
}

async function switchTo(git: Git, given: Given, destination: Destination): Promise<void> {
  const { refs } = git;
  let { name = 'HEAD', created } = destination;
  if (name === '-') name = await previousBranch(git);
  const twin = !(await resolve(git, name)) && remoteTwinOf(git, name);
  if (created === undefined && twin) [created, name] = [name, twin];
  if (created === undefined && given.has('--track'))
    created = name.replace(/^(refs\/)?(remotes\/)?[^/]*\//, '');

  const isReset = created !== undefined && refs.get(BRANCHES + created) !== undefined;
  if (created !== undefined) assertNewBranch(git, created, destination.mayExist);
  if (created !== undefined && name === 'HEAD' && !refs.head) {
    refs.point('HEAD', BRANCHES + created);
    git.note(`Switched to a new branch '${created}'`);
    return;
  }

  const existing = name === 'HEAD' ? refs.branch : refs.get(BRANCHES + name) && name;
  const branch = given.has('--detach') ? undefined : (created ?? existing);
  const { oid, message } = await resolveCommit(git, existing ? BRANCHES + existing : name);
  if (!branch && !destination.mayDetach && !given.has('--detach')) {
    throw fatal(`a branch is expected, got '${name}'. To go to a commit, add --detach.`);
  }

  const left = refs.branch ?? refs.head ?? '';
  if (name !== 'HEAD' || given.has('--force')) await checkOut(git, oid, given.has('--force'));
  if (created !== undefined) await createBranch(git, given, created, name, true);
  if (branch) refs.point('HEAD', BRANCHES + branch);
  else refs.set('HEAD', oid);
  if (left !== branch)
    await git.record('HEAD', oid, `checkout: moving from ${left} to ${branch ?? name}`);

  if (!branch) {
    git.note(`HEAD is now at ${abbreviate(oid)} ${subjectOf(message)}`);
    return;
  }
  if (created !== undefined) {
    git.note(`Switched to ${isReset ? 'and reset' : 'a new'} branch '${branch}'`);
    return;
  }
  git.note(left === branch ? `Already on '${branch}'` : `Switched to branch '${branch}'`);
  const standing = await standingOf(git, branch);
  if (standing) git.say(atLength(standing));
}

async function checkOut(git: Git, oid: Oid, isForced: boolean): Promise<void> {
  const files = await git.objects.files(oid);
  if (isForced) {
    await overwrite(git, files);
    await endMerge(git);
    return;
  }
  git.stage.assertResolved('Switching');
  await assertIdle(git, 'switch branch');
  await switchFiles(git, await git.headFiles(), files, 'checkout');
  for (const pair of pairsOf(files, await git.worktree.versions())) {
    git.say(`${letterOf(pair)}\t${git.quoted(pair.path)}`);
  }
}

export const checkout: Subcommand = {
  options: `-b= -B= --ours --theirs ${SWITCH_OPTIONS}`,
  async run(git, given) {
    const [first] = given.operands;
    const created = given.value('-b') ?? given.value('-B');
    const isRevision =
      first !== undefined &&
      (first === '-' ||
        given.paths !== undefined ||
        created !== undefined ||
        Boolean((await resolve(git, first)) ?? remoteTwinOf(git, first)));
    const revision = isRevision ? first : undefined;
    const pathspec = git.pathspec(given.words.slice(isRevision ? 1 : 0));

    if (pathspec.isEmpty) {
      if (given.has('--ours', '--theirs'))
        throw fatal("'--ours/--theirs' needs the paths to check out");
      return switchTo(git, given, {
        name: revision,
        created,
        mayExist: given.has('-B'),
        mayDetach: true,
      });
    }
    given.only('PATHS', '--ours', '--theirs', '--force', '--quiet');
    const source = await sourceOf(git, given, revision, pathspec);
    pathspec.assertKnown([...source.keys()]);
    await (revision ? overwrite : restoreFiles)(git, source, within(source, pathspec));
  },
};
