import { submoduleChanges, type SubmoduleChanges } from '../checkout/submodules';
import { letterOf, pairsOf, withRenames } from '../diff/pairs';
import type { Git, Subcommand } from '../git';
import { atLength, briefly, standingOf } from '../history/tracking';
import { operationOf, REBASE_FOLDER, STOPPED_AT } from '../merge/state';
import type { FilePair } from '../patch/write';
import type { Pathspec } from '../pathspec';
import { shortName } from '../store/refs';
import type { Conflict } from '../store/stage';
import { filesAmong, strangers, type Stranger } from '../untracked';
import { abbreviate } from '../version';

interface Status {
  readonly staged: readonly FilePair[];
  readonly unstaged: readonly FilePair[];
  readonly submodules: ReadonlyMap<string, SubmoduleChanges>;
  readonly conflicts: readonly (readonly [path: string, code: string])[];
  readonly untracked: readonly string[];
  readonly ignored: readonly string[];
}

const LABELS: Readonly<Record<string, string>> = {
  A: 'new file',
  D: 'deleted',
  M: 'modified',
  R: 'renamed',
  T: 'typechange',
  AA: 'both added',
  AU: 'added by us',
  DD: 'both deleted',
  DU: 'deleted by us',
  UA: 'added by them',
  UD: 'deleted by them',
  UU: 'both modified',
};

export const status: Subcommand = {
  options: '-s|--short --porcelain=? --long -b|--branch -u|--untracked-files=? --ignored -z',
  async run(git, given) {
    given.choice('--porcelain', ['v1', '1']);
    const chosen = given.choice('--untracked-files', ['no', 'normal', 'all']);
    const depth = chosen ?? (given.has('--untracked-files') ? 'all' : 'normal');
    const found = await statusOf(git, git.pathspec(given.words), depth, given.has('--ignored'));
    if (!given.has('--short', '--porcelain', '-z')) {
      git.print(await longForm(git, found, depth));
      return;
    }

    const isRaw = given.has('-z');
    const name = (path: string): string => {
      if (isRaw) return path;
      const written = given.has('--porcelain') ? git.quoted(path) : git.shown(path);
      return /^[^"].* |^ /.test(written) ? `"${written}"` : written;
    };
    const rows = shortRows(found, given.has('--porcelain', '-z')).map(({ code, path, from }) => {
      if (from === undefined) return `${code} ${name(path)}`;
      return isRaw ? `${code} ${path}\0${from}` : `${code} ${name(from)} -> ${name(path)}`;
    });
    if (given.has('--branch')) rows.unshift(`## ${await branchLine(git)}`);
    git.print(rows.map((row) => row + (isRaw ? '\0' : '\n')).join(''));
  },
};

/** What `git status` prints, which some other commands print too. */
export async function statusReport(git: Git): Promise<string> {
  return longForm(git, await statusOf(git, git.pathspec([]), 'normal', false), 'normal');
}

/** The branch, and how many paths are in each state. */
export async function statusInBrief(git: Git): Promise<string> {
  const found = await statusOf(git, git.pathspec([]), 'normal', false);
  const { staged, unstaged: modified, conflicts: unmerged, untracked } = found;
  const counts = Object.entries({ staged, modified, unmerged, untracked })
    .filter(([, paths]) => paths.length > 0)
    .map(([state, paths]) => `${paths.length} ${state}`);
  return `${await branchLine(git)}; ${counts.join(', ') || 'clean'}`;
}

async function statusOf(
  git: Git,
  pathspec: Pathspec,
  depth: string,
  withIgnored: boolean,
): Promise<Status> {
  const { stage, worktree } = git;
  const isSettled = (path: string): boolean => pathspec.matches(path) && !stage.conflicts.has(path);
  const working = await worktree.versions(stage.paths().filter(isSettled));

  /** A folder stands for all that it holds, unless the paths choose only some of that. */
  function listed(found: readonly Stranger[], ignored: boolean): string[] {
    return found.flatMap(({ path, isIgnored, children }) => {
      if (!children) return isIgnored === ignored && pathspec.matches(path) ? path : [];
      const inside = listed(children, ignored);
      const isWhole = !ignored || filesAmong(children).every((file) => file.isIgnored);
      const standsForAll = depth === 'normal' && isWhole && pathspec.matches(path.slice(0, -1));
      return inside.length > 0 && standsForAll ? path : inside;
    });
  }

  const others = depth === 'no' ? [] : await strangers(git);
  const submodules = await submoduleChanges(git);
  const unstaged = pairsOf(
    stage.files,
    working,
    (path) => isSettled(path) && !submodules.has(path),
  );
  for (const [path, changes] of submodules) {
    if (!isSettled(path) || !Object.values(changes).includes(true)) continue;
    unstaged.push({ path, before: stage.get(path), after: working.get(path) });
  }
  return {
    submodules,
    staged: await withRenames(pairsOf(await git.headFiles(), stage.files, isSettled)),
    unstaged: unstaged.sort((a, b) => (a.path < b.path ? -1 : 1)),
    conflicts: [...stage.conflicts]
      .filter(([path]) => pathspec.matches(path))
      .map(([path, conflict]) => [path, codeOf(conflict)]),
    untracked: listed(others, false),
    ignored: withIgnored ? listed(others, true) : [],
  };
}

function codeOf([base, ours, theirs]: Conflict): string {
  if (base) return (ours ? 'U' : 'D') + (theirs ? 'U' : 'D');
  return (ours ? 'A' : 'U') + (theirs ? 'A' : 'U');
}

function shortRows(
  found: Status,
  isPorcelain: boolean,
): { code: string; path: string; from?: string }[] {
  const staged = new Map(found.staged.map((pair) => [pair.path, pair]));
  const unstaged = new Map(found.unstaged.map((pair) => [pair.path, pair]));
  const conflicts = new Map(found.conflicts);
  const letter = (pair: FilePair | undefined): string => (pair ? letterOf(pair) : ' ');
  const workingLetter = (path: string): string => {
    const changes = unstaged.has(path) && found.submodules.get(path);
    if (!changes || isPorcelain || changes.hasNewCommits) return letter(unstaged.get(path));
    return changes.isModified ? 'm' : '?';
  };
  const tracked = [...new Set([...staged.keys(), ...unstaged.keys(), ...conflicts.keys()])].sort();
  return [
    ...tracked.map((path) => ({
      path,
      code: conflicts.get(path) ?? letter(staged.get(path)) + workingLetter(path),
      from: staged.get(path)?.renamed?.from,
    })),
    ...found.untracked.map((path) => ({ path, code: '??' })),
    ...found.ignored.map((path) => ({ path, code: '!!' })),
  ];
}

async function branchLine(git: Git): Promise<string> {
  const { branch, head } = git.refs;
  if (!branch) return 'HEAD (no branch)';
  if (!head) return `No commits yet on ${branch}`;
  const standing = await standingOf(git, branch);
  return standing
    ? `${branch}...${standing.upstream}${briefly(standing).replace(/.+/, ' [$&]')}`
    : branch;
}

async function longForm(git: Git, found: Status, depth: string): Promise<string> {
  const { branch, head } = git.refs;
  const isMerging = git.refs.get('MERGE_HEAD') ?? git.refs.get('CHERRY_PICK_HEAD');
  const standing = head && (await standingOf(git, branch));
  const section = (title: string, hints: (string | false)[], rows: readonly string[]): string => {
    const lines = [
      ...hints.filter(Boolean).map((hint) => `  (${hint})`),
      ...rows.map((row) => `\t${row}`),
    ];
    return rows.length > 0 ? `${title}:\n${lines.join('\n')}\n\n` : '';
  };
  const row = (code: string, name: string): string =>
    `${LABELS[code] ?? code}:`.padEnd(code.length > 1 ? 17 : 12) + name;
  const change = (pair: FilePair): string =>
    row(
      letterOf(pair),
      (pair.renamed ? `${git.shown(pair.renamed.from)} -> ` : '') + git.shown(pair.path),
    );
  const names = (paths: readonly string[]): string[] => paths.map((path) => git.shown(path));

  const unstage =
    !isMerging && `use "git ${head ? 'restore --staged' : 'rm --cached'} <file>..." to unstage`;
  const add = found.unstaged.some(({ after }) => !after) ? 'add/rm' : 'add';
  const resolve = found.conflicts.some(([, code]) => code.includes('D'))
    ? 'use "git add/rm <file>..." as appropriate to mark resolution'
    : 'use "git add <file>..." to mark resolution';
  return [
    await placeOf(git),
    standing ? `${atLength(standing)}\n\n` : '',
    await progressOf(git),
    head ? '' : '\nNo commits yet\n\n',
    section('Changes to be committed', [unstage], found.staged.map(change)),
    section(
      'Unmerged paths',
      [unstage, resolve],
      found.conflicts.map(([path, code]) => row(code, git.shown(path))),
    ),
    section(
      'Changes not staged for commit',
      [
        `use "git ${add} <file>..." to update what will be committed`,
        'use "git restore <file>..." to discard changes in working directory',
        [...found.submodules.values()].some((one) => one.isModified || one.hasUntracked) &&
          'commit or discard the untracked or modified content in submodules',
      ],
      found.unstaged.map((pair) => change(pair) + remarkOn(found.submodules.get(pair.path))),
    ),
    section(
      'Untracked files',
      ['use "git add <file>..." to include in what will be committed'],
      names(found.untracked),
    ),
    section(
      'Ignored files',
      ['use "git add -f <file>..." to include in what will be committed'],
      names(found.ignored),
    ),
    conclusion(found, head === undefined, depth === 'no'),
  ].join('');
}

async function placeOf({ refs, folder }: Git): Promise<string> {
  const onto = await folder.text(`${REBASE_FOLDER}/onto`);
  if (onto) return `rebase in progress; onto ${abbreviate(onto)}\n`;
  return refs.branch
    ? `On branch ${refs.branch}\n`
    : `HEAD detached at ${abbreviate(refs.head ?? '')}\n`;
}

/** What is under way, and how to go on with it. */
async function progressOf(git: Git): Promise<string> {
  const operation = await operationOf(git);
  if (!operation) return '';
  const hasConflicts = git.stage.conflicts.size > 0;
  if (operation === 'merge') {
    return hasConflicts
      ? 'You have unmerged paths.\n  (fix conflicts and run "git commit")\n  (use "git merge --abort" to abort the merge)\n\n'
      : 'All conflicts fixed but you are still merging.\n  (use "git commit" to conclude merge)\n\n';
  }
  const hints = [
    `${hasConflicts ? 'fix conflicts and' : 'all conflicts fixed:'} run "git ${operation} --continue"`,
    `use "git ${operation} --skip" to skip this patch`,
    `use "git ${operation} --abort" to cancel the ${operation} operation`,
  ];
  const stopped = git.refs.get(operation === 'rebase' ? 'REBASE_HEAD' : STOPPED_AT[operation]);
  const rebased = (await git.folder.text(`${REBASE_FOLDER}/head-name`))?.trim() ?? '';
  const doing = operation === 'rebase' ? `rebasing '${shortName(rebased)}', at` : `${operation}ing`;
  const title = stopped
    ? `You are currently ${doing} commit ${abbreviate(stopped)}.`
    : `A ${operation} is in progress.`;
  return `${title}\n${hints.map((hint) => `  (${hint})\n`).join('')}\n`;
}

function remarkOn(submodule: SubmoduleChanges | undefined): string {
  const remarks = [
    submodule?.hasNewCommits && 'new commits',
    submodule?.isModified && 'modified content',
    submodule?.hasUntracked && 'untracked content',
  ].filter(Boolean);
  return remarks.length > 0 ? ` (${remarks.join(', ')})` : '';
}

function conclusion(found: Status, isNew: boolean, hidesUntracked: boolean): string {
  if (found.staged.length > 0) {
    return hidesUntracked
      ? 'Untracked files not listed (use -u option to show untracked files)\n'
      : '';
  }
  if (found.unstaged.length + found.conflicts.length > 0) {
    return 'no changes added to commit (use "git add" and/or "git commit -a")\n';
  }
  if (found.untracked.length > 0) {
    return 'nothing added to commit but untracked files present (use "git add" to track)\n';
  }
  if (isNew) return 'nothing to commit (create/copy files and use "git add" to track)\n';
  return `nothing to commit${hidesUntracked ? ' (use -u to show untracked files)' : ', working tree clean'}\n`;
}
