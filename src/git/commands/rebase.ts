import { switchFiles, overwrite } from '../switch-files';
import { zoneOf } from '../dates';
import { fatal, GitError, refusal } from '../errors';
import type { Git, Subcommand } from '../git';
import { mergeBases } from '../history/ancestry';
import { changesBetween } from '../history/printer';
import { previousBranch, refOf, resolveCommit } from '../history/revisions';
import { shownCommits } from '../history/select';
import { announce, commitPicked, commitsIn, hasStagedChanges } from '../merge/pick';
import { pick, todoOf } from '../merge/pick';
import { assertIdle, endMerge, REBASE_FOLDER } from '../merge/state';
import { Given } from '../options';
import { patchOf, type FilePair } from '../patch/write';
import type { Commit, Person } from '../store/objects';
import { readReflog } from '../store/reflog';
import { BRANCHES } from '../store/refs';
import { abbreviate, changedPaths, SUBMODULE, type Oid } from '../version';
import { titleOf } from '../wording';
import { applyAutostash, autostash } from './stash';
import { switchCommand } from './switch';

export const AUTOSTASH_OPTIONS = '--autostash --no-autostash';

const STEERING = ['--continue', '--skip', '--abort'];
const DETACHED = 'detached HEAD';

export interface Rebasing {
  /** Commits that it reaches are not replayed. */
  readonly upstream: Oid;
  readonly onto: Oid;
  /** A ref whose earlier commits are not replayed either, since it was rewritten without them. */
  readonly forkedFrom?: string;
}

export const rebase: Subcommand = {
  options: `--onto= -X|--strategy-option= -q|--quiet --no-verify ${AUTOSTASH_OPTIONS} ${STEERING.join(' ')}`,
  async run(git, given) {
    if (given.has(...STEERING)) return steer(git, given);
    const [word, branch] = given.atMost(2);
    const name = word === '-' ? await previousBranch(git) : (word ?? '@{u}');
    const oidOf = async (of: string): Promise<Oid> => (await resolveCommit(git, of)).oid;
    const [upstream, onto] = [await oidOf(name), await oidOf(given.value('--onto') ?? name)];
    const forkedFrom = word === undefined ? refOf(git, name) : undefined;
    await startRebase(git, given, { upstream, onto, forkedFrom }, branch);
  },
};

export async function startRebase(
  git: Git,
  given: Given,
  rebasing: Rebasing,
  branch?: string,
): Promise<void> {
  const { refs, objects } = git;
  const { onto } = rebasing;
  await assertIdle(git, 'rebase');
  git.stage.assertResolved('Rebasing');
  const stashed = wantsAutostash(git, given) ? await autostash(git) : undefined;
  await assertClean(git);
  if (branch !== undefined && branch !== refs.branch) {
    const words = refs.get(BRANCHES + branch) ? [branch] : ['--detach', branch];
    await git.quietly(() => switchCommand.run(git, new Given(words, '--detach', 'git switch')));
  }

  const { oid: head } = await resolveCommit(git, 'HEAD');
  const own = await ownCommits(git, rebasing, head);
  const isInPlace =
    own.every(({ parent }) => parent.length === 1) && (own[0]?.parent[0] ?? head) === onto;
  if (isInPlace) {
    git.say(`${refs.branch ? `Current branch ${refs.branch}` : 'HEAD'} is up to date.`);
    if (stashed) await applyAutostash(git, stashed);
    return;
  }

  const commits = await withoutApplied(git, own, rebasing.upstream, head);
  const favour = given.choice('--strategy-option', ['ours', 'theirs']);
  writeState(git, {
    'head-name': refs.targetOf('HEAD') ?? DETACHED,
    'orig-head': head,
    onto,
    interactive: '',
    drop_redundant_commits: '',
    end: String(commits.length),
    autostash: stashed,
    strategy: favour && 'ort',
    strategy_opts: favour && ` --${favour}`,
  });
  await switchFiles(git, await git.headFiles(), await objects.files(onto), 'checkout');
  refs.set('ORIG_HEAD', head);
  refs.set('HEAD', onto);
  await git.record('HEAD', onto, `rebase (start): checkout ${onto}`);
  await replay(git, commits);
}

export function wantsAutostash({ config }: Git, given: Given): boolean {
  if (given.has('--no-autostash')) return false;
  return given.has('--autostash') || config.flag('rebase.autoStash') === true;
}

async function assertClean(git: Git): Promise<void> {
  const fault = (await hasUnstagedChanges(git))
    ? 'You have unstaged changes'
    : (await hasStagedChanges(git)) && 'Your index contains uncommitted changes';
  if (fault) throw refusal(`cannot rebase: ${fault}. Commit or stash them, or use --autostash.`);
}

async function hasUnstagedChanges({ stage, worktree }: Git): Promise<boolean> {
  const paths = changedPaths(stage.files, await worktree.versions());
  return paths.some((path) => stage.get(path)?.mode !== SUBMODULE);
}

/** The oldest first, with merges. */
async function ownCommits(git: Git, rebasing: Rebasing, head: Oid): Promise<Commit[]> {
  const { upstream, forkedFrom } = rebasing;
  const moves = forkedFrom ? await readReflog(git.folder, forkedFrom) : [];
  const earlier: Oid[] = [];
  for (const oid of new Set(moves.flatMap((move) => [move.oid, move.from ?? move.oid]))) {
    if (await git.objects.expand(oid)) earlier.push(oid);
  }
  const forks = earlier.length > 0 ? await mergeBases(git, earlier, head) : [];
  const hidden = [
    upstream,
    ...(forks.length === 1 ? forks.filter((at) => earlier.includes(at)) : []),
  ];
  return shownCommits(git, ['--topo-order', '--reverse', head, ...hidden.map((oid) => `^${oid}`)]);
}

/** Leaves out merges, and each commit whose very patch the upstream has gained. */
async function withoutApplied(
  git: Git,
  own: readonly Commit[],
  upstream: Oid,
  head: Oid,
): Promise<Commit[]> {
  const changesOf = ({ oid, parent }: Commit): Promise<FilePair[]> =>
    changesBetween(git, parent[0], oid);
  const pathsOf = (pairs: readonly FilePair[]): string => pairs.map(({ path }) => path).join('\0');
  const gained = new Map<string, FilePair[][]>();
  for (const commit of await shownCommits(git, ['--no-merges', upstream, `^${head}`])) {
    const pairs = await changesOf(commit);
    if (pairs.length > 0)
      gained.set(pathsOf(pairs), [...(gained.get(pathsOf(pairs)) ?? []), pairs]);
  }

  const kept: Commit[] = [];
  for (const commit of own.filter(({ parent }) => parent.length < 2)) {
    const pairs = await changesOf(commit);
    const alike = await Promise.all((gained.get(pathsOf(pairs)) ?? []).map(essenceOf));
    if (alike.length === 0 || !alike.includes(await essenceOf(pairs))) kept.push(commit);
    else git.note(`warning: skipped previously applied commit ${abbreviate(commit.oid)}`);
  }
  return kept;
}

/** A patch without its line numbers and white space, as in `git patch-id`. */
async function essenceOf(pairs: readonly FilePair[]): Promise<string> {
  const patches = await Promise.all(
    pairs.map((pair) => patchOf(pair, { context: 3, binary: true })),
  );
  return patches.join('').replace(/^(index|@@) .*|[ \t\r\n]/gm, '');
}

async function replay(git: Git, commits: readonly Commit[]): Promise<void> {
  const { refs, objects, folder } = git;
  const written = await readState(git, 'strategy_opts');
  const favour = (['ours', 'theirs'] as const).find((side) => written?.includes(side));
  for (const [index, commit] of commits.entries()) {
    await git.pause();
    const done = `${(await folder.text(`${REBASE_FOLDER}/done`)) ?? ''}${todoOf('pick', [commit])}`;
    folder.write(`${REBASE_FOLDER}/done`, done);
    const [parent] = commit.parent;
    if (parent === refs.head) {
      await switchFiles(git, await git.headFiles(), await objects.files(commit.oid), 'checkout');
      await git.advance(commit.oid, 'rebase: fast-forward');
      continue;
    }
    if (await git.quietly(() => pick(git, commit, { parent, favour }))) {
      // One that was empty from the start was meant to be.
      const wasEmpty = parent !== undefined && (await objects.commit(parent)).tree === commit.tree;
      if (wasEmpty || (await hasStagedChanges(git)))
        await commitPicked(git, commit, 'rebase (pick)');
      continue;
    }

    refs.set('REBASE_HEAD', commit.oid);
    folder.write('MERGE_MSG', commit.message);
    writeState(git, {
      'git-rebase-todo': todoOf('pick', commits.slice(index + 1)).trimEnd(),
      'stopped-sha': commit.oid,
      'author-script': scriptFor(commit.author),
      message: commit.message.trimEnd(),
      msgnum: String(done.split('\n').length - 1),
    });
    git.warn(
      `error: could not apply ${abbreviate(commit.oid)}... ${titleOf(commit)}\nhint: Resolve the conflicts, mark them with 'git add' or 'git rm', and run 'git rebase --continue'.\nhint: Or use --skip, or --abort.`,
    );
    git.exitCode = 1;
    return;
  }

  const { oid } = await resolveCommit(git, 'HEAD');
  git.note(`Successfully rebased and updated ${(await readState(git, 'head-name')) ?? DETACHED}.`);
  await finish(git, oid, 'finish');
}

async function steer(git: Git, given: Given): Promise<void> {
  const { refs, stage, objects } = git;
  given.atMost(0);
  given.only(STEERING.join(', '), ...STEERING);
  const original = await readState(git, 'orig-head');
  if (!original) throw fatal('No rebase in progress?');
  if (given.has('--abort')) {
    await overwrite(git, await objects.files(original));
    return finish(git, original, 'abort');
  }

  const commits = await commitsIn(git, (await readState(git, 'git-rebase-todo')) ?? '', 'pick');
  if (given.has('--skip')) await overwrite(git, await git.headFiles());
  else if (stage.conflicts.size > 0 || (await hasUnstagedChanges(git))) {
    throw new GitError(
      'You must edit all merge conflicts and then mark them as resolved using git add',
    );
  } else if (await hasStagedChanges(git)) {
    const stopped = refs.get('REBASE_HEAD');
    // Real git leaves this file where it stopped to let a commit be amended.
    if (!stopped || (await readState(git, 'amend'))) {
      throw refusal("you have staged changes. Commit them, then run 'git rebase --continue'.");
    }
    const made = await commitPicked(git, await objects.commit(stopped), 'rebase (continue)');
    await announce(git, made, false);
  }
  await endMerge(git);
  await replay(git, commits);
}

/** Puts the branch at `oid`, and checks it out again. */
async function finish(git: Git, oid: Oid, how: 'finish' | 'abort'): Promise<void> {
  const { refs } = git;
  const [ref = DETACHED, stashed] = [
    await readState(git, 'head-name'),
    await readState(git, 'autostash'),
  ];
  refs.set(ref === DETACHED ? 'HEAD' : ref, oid);
  if (ref !== DETACHED) refs.point('HEAD', ref);
  await git.record('HEAD', oid, `rebase (${how}): returning to ${ref === DETACHED ? oid : ref}`);
  await endMerge(git);
  refs.delete('REBASE_HEAD');
  git.folder.deleteFolder(REBASE_FOLDER);
  if (stashed) await applyAutostash(git, stashed);
}

async function readState({ folder }: Git, name: string): Promise<string | undefined> {
  return (await folder.text(`${REBASE_FOLDER}/${name}`))?.trim();
}

function writeState({ folder }: Git, files: Readonly<Record<string, string | undefined>>): void {
  for (const [name, text] of Object.entries(files)) {
    if (text !== undefined) folder.write(`${REBASE_FOLDER}/${name}`, text && `${text}\n`);
  }
}

/** For real git, should it be the one to go on. */
function scriptFor(author: Person): string {
  const fields = {
    NAME: author.name,
    EMAIL: author.email,
    DATE: `@${author.timestamp} ${zoneOf(author)}`,
  };
  return Object.entries(fields)
    .map(([name, value]) => `GIT_AUTHOR_${name}='${value.replaceAll("'", "'\\''")}'`)
    .join('\n');
}
