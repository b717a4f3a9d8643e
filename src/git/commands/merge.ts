import { switchFiles } from '../switch-files';
import { assertUnsigned } from '../checkout/support';
import { digestOf } from '../diff/render';
import { stat } from '../diff/stat';
import { fatal, GitError, refusal } from '../errors';
import type { Git, Subcommand } from '../git';
import { isAncestor, mergeBases } from '../history/ancestry';
import { changesBetween } from '../history/printer';
import { previousBranch, refOf, resolve } from '../history/revisions';
import { baseFiles, mergeFiles, undoMerge } from '../merge/files';
import { assertIdle } from '../merge/state';
import { Given } from '../options';
import { BRANCHES, REMOTES, shortName, TAGS } from '../store/refs';
import { abbreviate, changedPaths, type Oid } from '../version';
import { indented } from '../wording';
import { commit, messageFrom } from './commit';

export const MERGE_OPTIONS = `--ff --no-ff --ff-only --squash --no-commit --no-edit --no-verify
  -X|--strategy-option= --allow-unrelated-histories --stat --no-stat -q|--quiet`;

const KINDS = { [BRANCHES]: 'branch', [REMOTES]: 'remote-tracking branch', [TAGS]: 'tag' };

export interface Incoming {
  readonly oid: Oid;
  /** What conflict markers call it. */
  readonly label: string;
  /** What the message calls it, as in `branch 'topic'`. */
  readonly description: string;
}

export const merge: Subcommand = {
  options: `-m|--message= --abort --continue ${MERGE_OPTIONS}`,
  async run(git, given) {
    if (given.has('--abort', '--continue')) {
      given.atMost(0);
      given.only('--abort or --continue', '--abort', '--continue');
      if (!git.refs.get('MERGE_HEAD'))
        throw fatal('There is no merge in progress (MERGE_HEAD missing).');
      return given.has('--abort')
        ? undoMerge(git)
        : commit.run(git, new Given([], '', 'git commit'));
    }
    const [word = '@{u}'] = given.atMost(1);
    const name = word === '-' ? await previousBranch(git) : word;
    const found = await resolve(git, name);
    if (!found) throw new GitError(`merge: ${name} - not something we can merge`);
    const ref = refOf(git, name) ?? '';
    const kind = Object.entries(KINDS).find(([prefix]) => ref.startsWith(prefix))?.[1];
    const label = kind ? shortName(ref) : name;
    const { oid } = await git.objects.commit(found);
    await mergeCommit(git, given, { oid, label, description: `${kind ?? 'commit'} '${label}'` });
  },
};

export async function mergeCommit(git: Git, given: Given, incoming: Incoming): Promise<void> {
  const { refs, objects, stage } = git;
  const { head } = refs;
  const favour = given.choice('--strategy-option', ['ours', 'theirs']);
  stage.assertResolved('Merging');
  if (refs.get('MERGE_HEAD')) throw fatal('You have not concluded your merge (MERGE_HEAD exists).');
  await assertIdle(git, 'merge', 'rebase');
  if (head && (await isAncestor(git, incoming.oid, head))) {
    git.say('Already up to date.');
    return;
  }

  const [ours, theirs] = [await git.headFiles(), await objects.files(incoming.oid)];
  const bases = head ? await mergeBases(git, [head], incoming.oid) : [];
  const isSquashed = given.has('--squash');
  async function conclude(oid: Oid, how: string): Promise<void> {
    if (head) refs.set('ORIG_HEAD', head);
    if (!isSquashed) await git.advance(oid, `merge ${incoming.label}: ${how}`);
    if (!head) return;
    git.say(isSquashed ? `${how}\nSquash commit -- not updating HEAD` : how);
    if (git.isQuiet || given.has('--no-stat')) return;
    git.print(await digestOf(await changesBetween(git, head, oid), stat));
  }

  if (!head || (bases[0] === head && !given.has('--no-ff'))) {
    await switchFiles(git, ours, theirs, 'merge');
    if (head) git.say(`Updating ${abbreviate(head)}..${abbreviate(incoming.oid)}`);
    return conclude(incoming.oid, 'Fast-forward');
  }
  if (given.has('--ff-only')) throw fatal('Not possible to fast-forward, aborting.');
  if (bases.length === 0 && !given.has('--allow-unrelated-histories')) {
    const hint = git.folder.has('shallow')
      ? ". This clone is shallow: try 'git fetch --unshallow'"
      : '';
    throw fatal(`refusing to merge unrelated histories${hint}`);
  }
  const staged = changedPaths(ours, stage.files);
  if (staged.length > 0) {
    throw refusal(
      `Your local changes to the following files would be overwritten by merge:\n${indented(staged)}Aborting`,
    );
  }

  const into = ['main', 'master'].includes(refs.branch ?? '')
    ? ''
    : ` into ${refs.branch ?? 'HEAD'}`;
  const message = await messageFrom(git, given, `Merge ${incoming.description}${into}`);
  const sides = { base: await baseFiles(git, bases), ours, theirs };
  const isClean = await mergeFiles(git, sides, { ours: 'HEAD', theirs: incoming.label, favour });
  if (isClean && !isSquashed && !given.has('--no-commit')) {
    assertUnsigned(git.config, 'commit');
    const people = { author: await git.person('author'), committer: await git.person('committer') };
    const tree = await objects.writeTree(stage.files, head);
    const oid = await objects.writeCommit({
      tree,
      parent: [head, incoming.oid],
      message,
      ...people,
    });
    return conclude(oid, 'Merge made by a three-way merge.');
  }

  if (isSquashed) git.say('Squash commit -- not updating HEAD');
  else {
    refs.set('MERGE_HEAD', incoming.oid);
    git.folder.write('MERGE_MSG', message);
  }
  if (isClean) {
    git.note('Automatic merge went well; stopped before committing as requested');
    return;
  }
  git.print('Automatic merge failed; fix conflicts and then commit the result.\n');
  git.exitCode = 1;
}
