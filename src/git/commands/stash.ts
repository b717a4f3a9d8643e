import { overwrite } from '../switch-files';
import { DIFF_OPTIONS, DiffView } from '../diff/render';
import { GitError, misuse, refusal } from '../errors';
import type { Git, Subcommand } from '../git';
import { changesBetween } from '../history/printer';
import { mergeFiles } from '../merge/files';
import { Given } from '../options';
import type { Commit, Person } from '../store/objects';
import { readReflog, writeReflog } from '../store/reflog';
import { isRepository, untrackedFiles } from '../untracked';
import { abbreviate, changedPaths, type Oid, type Versions } from '../version';
import { subjectOf } from '../wording';
import { statusReport } from './status';

const STASH = 'refs/stash';
const SAVING_OPTIONS = '-m|--message= -u|--include-untracked -k|--keep-index -q|--quiet';
const NO_OPTIONS = new Given([], '', 'git stash');

interface Stashed {
  readonly position: number;
  readonly commit: Commit;
}

const push: Subcommand = {
  options: SAVING_OPTIONS,
  run: (git, given) => save(git, given, given.words, given.value('--message')),
};

export const STASH_COMMANDS: Readonly<Record<string, Subcommand>> = {
  stash: {
    ...push,
    run(git, given) {
      const [word] = given.operands;
      if (word !== undefined) throw misuse(`unsupported subcommand 'git stash ${word}'`);
      return push.run(git, given);
    },
  },
  'stash push': push,
  'stash save': {
    options: SAVING_OPTIONS,
    run: (git, given) => save(git, given, [], given.words.join(' ') || given.value('--message')),
  },
  'stash list': {
    options: '',
    async run(git, given) {
      given.atMost(0);
      const moves = await readReflog(git.folder, STASH);
      moves.forEach(({ reason }, position) => git.say(`stash@{${position}}: ${reason}`));
    },
  },
  'stash show': {
    options: DIFF_OPTIONS,
    async run(git, given) {
      const { commit } = await chosen(git, given);
      const view = new DiffView(git, given, '--stat');
      git.printRaw(
        await view.render(
          await view.select(await changesBetween(git, commit.parent[0], commit.oid)),
        ),
      );
    },
  },
  'stash apply': {
    options: '--index -q|--quiet',
    run: async (git, given) => apply(git, given, await chosen(git, given)),
  },
  'stash pop': {
    options: '--index -q|--quiet',
    async run(git, given) {
      const stashed = await chosen(git, given);
      await apply(git, given, stashed);
      if (git.exitCode === 0) await drop(git, given, stashed);
      else git.say('The stash entry is kept in case you need it again.');
    },
  },
  'stash drop': {
    options: '-q|--quiet',
    run: async (git, given) => drop(git, given, await chosen(git, given)),
  },
  'stash clear': {
    options: '',
    run(git, given) {
      given.atMost(0);
      git.refs.delete(STASH);
    },
  },
};

/** Puts local changes aside, outside the list of stashes. */
export async function autostash(git: Git): Promise<Oid | undefined> {
  const count = async (): Promise<number> => (await readReflog(git.folder, STASH)).length;
  const before = await count();
  await git.quietly(() => save(git, NO_OPTIONS, [], 'autostash'));
  if ((await count()) === before) return undefined;
  const stashed = await chosen(git, NO_OPTIONS);
  await git.quietly(() => drop(git, NO_OPTIONS, stashed));
  git.say(`Created autostash: ${abbreviate(stashed.commit.oid)}`);
  return stashed.commit.oid;
}

/** Changes that do not go back cleanly join the list of stashes. */
export async function applyAutostash(git: Git, oid: Oid): Promise<void> {
  const { exitCode } = git;
  const stashed = { position: 0, commit: await git.objects.commit(oid) };
  const isFree = (): boolean => !git.refs.get('MERGE_HEAD') && git.stage.conflicts.size === 0;
  if (isFree()) await git.quietly(() => apply(git, NO_OPTIONS, stashed));
  if (isFree()) git.warn('Applied autostash.');
  else {
    git.refs.set(STASH, oid);
    await git.record(STASH, oid, 'autostash');
    git.warn("The autostash did not apply cleanly. Your changes are safe in 'git stash list'.");
  }
  git.exitCode = exitCode;
}

async function save(
  git: Git,
  given: Given,
  words: readonly string[],
  note: string | undefined,
): Promise<void> {
  const { refs, stage, worktree, objects } = git;
  if (!refs.head) throw new GitError('You do not have the initial commit yet');
  stage.assertResolved('Stashing');
  if (stage.intended.size > 0)
    throw refusal(`${[...stage.intended].join(', ')} was added with -N. Add it in full first.`);
  const pathspec = git.pathspec(words);
  const head = await git.headFiles();
  const untracked = given.has('--include-untracked')
    ? (await untrackedFiles(git)).filter(
        (path) => pathspec.matches(path) && !isRepository({ path }),
      )
    : [];
  pathspec.assertKnown([...stage.paths(), ...head.keys(), ...untracked]);

  const paths = [...new Set([...stage.paths(), ...head.keys()])].filter(pathspec.matches);
  const unchosen = [...stage.files].filter(([path]) => !pathspec.matches(path));
  const working = new Map([...unchosen, ...(await worktree.versions(paths))]);
  const changed = [...changedPaths(head, stage.files), ...changedPaths(head, working)].filter(
    pathspec.matches,
  );
  if (changed.length + untracked.length === 0) {
    git.say('No local changes to save');
    return;
  }

  const { message } = await objects.commit(refs.head);
  const branch = refs.branch ?? '(no branch)';
  const place = `${branch}: ${abbreviate(refs.head)} ${subjectOf(message)}`;
  const title = note ? `On ${branch}: ${note}` : `WIP on ${place}`;
  const write = async (files: Versions, parent: Oid[], text: string): Promise<Oid> => {
    const people = { author: stasher(git, 'author'), committer: stasher(git, 'committer') };
    return objects.writeCommit({
      tree: await objects.writeTree(files, parent[0]),
      parent,
      message: text,
      ...people,
    });
  };
  const parents = [refs.head, await write(stage.files, [refs.head], `index on ${place}`)];
  if (untracked.length > 0)
    parents.push(
      await write(await worktree.versions(untracked), [], `untracked files on ${place}`),
    );
  const oid = await write(working, parents, title);
  refs.set(STASH, oid);
  await git.record(STASH, oid, title);

  worktree.remove(untracked);
  // What was passed over is not in the stash, so it must stay.
  const isStashed = (path: string): boolean =>
    pathspec.matches(path) && (!worktree.isPassedOver(path) || changed.includes(path));
  await overwrite(git, given.has('--keep-index') ? new Map(stage.files) : head, isStashed);
  git.say(`Saved working directory and index state ${title}`);
}

/** A stash never leaves this repository, so it does not ask who the user is. */
function stasher(git: Git, role: 'author' | 'committer'): Person {
  const person = git.knownPerson(role);
  return { ...person, name: person.name || 'git stash', email: person.email || 'git@stash' };
}

async function chosen(git: Git, given: Given): Promise<Stashed> {
  const moves = await readReflog(git.folder, STASH);
  if (moves.length === 0) throw new GitError('No stash entries found.');
  const [name = '0'] = given.atMost(1);
  const position = Number(/^(?:stash@\{)?(\d+)\}?$/.exec(name)?.[1]);
  const move = moves[position];
  if (!move) throw refusal(`${name} is not a valid reference`);
  return { position, commit: await git.objects.commit(move.oid) };
}

async function apply(git: Git, given: Given, { commit }: Stashed): Promise<void> {
  const { stage, worktree, objects } = git;
  stage.assertResolved('Applying a stash');
  const [base, staged, untracked] = [
    await objects.files(commit.parent[0]),
    await objects.files(commit.parent[1]),
    await objects.files(commit.parent[2]),
  ];
  const taken = [...untracked.keys()].find((path) => worktree.isTaken(path));
  if (taken)
    throw refusal(`${taken} already exists, so the stash's untracked files cannot be restored`);

  const ours = new Map(stage.files);
  const restaged = given.has('--index') ? changedPaths(base, staged) : [];
  if (changedPaths(base, ours).some((path) => restaged.includes(path)))
    throw refusal('conflicts in index. Try without --index.');
  const labels = { ours: 'Updated upstream', theirs: 'Stashed changes' };
  if (await mergeFiles(git, { base, ours, theirs: await objects.files(commit.oid) }, labels)) {
    // Even what a sparse checkout leaves out is written, since the index will not keep it.
    const unwritten = changedPaths(ours, stage.files).filter((path) => !worktree.exists(path));
    await worktree.write(unwritten, stage.files);
    // Only new files stay staged, or they would no longer be tracked.
    await stage.reset(ours, (path) => ours.has(path));
    await stage.reset(staged, (path) => restaged.includes(path));
  } else git.exitCode = 1;
  await worktree.write([...untracked.keys()], untracked);
  if (!git.isQuiet) git.print(await statusReport(git));
}

async function drop(git: Git, given: Given, { position, commit }: Stashed): Promise<void> {
  const moves = (await readReflog(git.folder, STASH)).toSpliced(position, 1);
  if (moves[0]) {
    git.refs.set(STASH, moves[0].oid);
    writeReflog(git.folder, STASH, moves);
  } else git.refs.delete(STASH);
  const name = given.words[0]?.startsWith('stash') ? 'stash' : STASH;
  git.say(`Dropped ${name}@{${position}} (${commit.oid})`);
}
