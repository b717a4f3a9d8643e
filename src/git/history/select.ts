// Which commits `git log` and `git rev-list` show.
import { isBinary, linesOf, toText } from '../bytes';
import { parseDate } from '../dates';
import { withRenames } from '../diff/pairs';
import { fatal } from '../errors';
import type { Git } from '../git';
import { Given } from '../options';
import { editsBetween } from '../patch/edits';
import { contentsOf, type FilePair } from '../patch/write';
import { compile } from '../patterns';
import type { Commit } from '../store/objects';
import { BRANCHES, REMOTES, TAGS } from '../store/refs';
import type { Oid } from '../version';
import { ancestorsOf, newestFirst } from './ancestry';
import { inGraphOrder } from './graph';
import { addressOf } from './pretty';
import { changesBetween } from './printer';
import { resolveRange, revisionsAndPaths } from './revisions';

export const SELECTION_OPTIONS = `-n|--max-count= --skip= --all --branches --remotes --tags --reverse
  --first-parent --merges --no-merges --author= --committer= --grep= -i|--regexp-ignore-case
  -E|--extended-regexp -F|--fixed-strings --after|--since= --before|--until= -S= -G= --follow
  --full-history --topo-order --left-right`;

const REF_SETS = { '--all': 'refs/', '--branches': BRANCHES, '--remotes': REMOTES, '--tags': TAGS };

export interface Visited {
  readonly oid: Oid;
  readonly commit: Commit;
  /** Those that the walk goes on to. */
  readonly parents: readonly Oid[];
  readonly isShown: boolean;
  /** Its changes to the chosen paths. A merge has none, unless only first parents are followed. */
  readonly changes: () => Promise<FilePair[]>;
}

/** Every commit that the arguments reach, in the order that they ask for. */
export async function* visit(git: Git, given: Given): AsyncGenerator<Visited> {
  if (!given.has('--graph', '--topo-order')) {
    yield* visitByDate(git, given);
    return;
  }
  const all: Visited[] = [];
  for await (const visited of visitByDate(git, given)) all.push(visited);
  yield* inGraphOrder(all);
}

async function* visitByDate(git: Git, given: Given): AsyncGenerator<Visited> {
  const { revisions, pathspec } = await revisionsAndPaths(git, given);
  const refs = Object.entries(REF_SETS).flatMap(([option, prefix]) =>
    given.has(option) ? git.refs.list(prefix).map(({ oid }) => oid) : [],
  );
  const wantsHead = given.has('--all') ? git.refs.head : refs.length + revisions.length === 0;
  const { include, exclude } = await resolveRange(
    git,
    wantsHead ? [...revisions, 'HEAD'] : revisions,
  );
  const hidden = await ancestorsOf(git, exclude);
  const isWanted = filterFor(given);

  let followed = given.has('--follow') ? pathspec.includes[0]?.path : undefined;
  if (given.has('--follow') && pathspec.includes.length !== 1)
    throw fatal('--follow requires exactly one pathspec');

  async function changesOf({ oid }: Commit, parent: Oid | undefined): Promise<FilePair[]> {
    if (followed === undefined)
      return picked(git, given, await changesBetween(git, parent, oid, pathspec.matches));
    const all = await changesBetween(git, parent, oid);
    const isNew = all.some(({ path, before }) => path === followed && !before);
    const own = (isNew ? await withRenames(all) : all).filter(({ path }) => path === followed);
    followed = own[0]?.renamed?.from ?? followed;
    return picked(git, given, own);
  }

  async function consider(commit: Commit): Promise<Visited> {
    const { oid } = commit;
    const parents = commit.parent.slice(0, given.has('--first-parent') ? 1 : undefined);
    const visited = {
      oid,
      commit,
      parents,
      isShown: isWanted(commit),
      changes: () => Promise.resolve([]),
    };
    const searches = given.has('-S', '-G', '--diff-filter', '--follow');
    if (parents.length > 1) {
      // A merge that took the chosen paths from one side adds nothing, and nor does its other side.
      const alike: Oid[] = [];
      for (const parent of pathspec.isEmpty || searches ? [] : parents) {
        const changes = await changesBetween(git, parent, oid, pathspec.matches);
        if (changes.length === 0) alike.push(parent);
      }
      if (alike.length > 0 && !given.has('--full-history')) {
        return { ...visited, parents: alike.slice(0, 1), isShown: false };
      }
      return { ...visited, isShown: visited.isShown && !searches && alike.length < parents.length };
    }
    if (pathspec.isEmpty && !searches)
      return { ...visited, changes: () => changesOf(commit, parents[0]) };
    const changes = await changesOf(commit, parents[0]);
    return {
      ...visited,
      isShown: visited.isShown && changes.length > 0,
      changes: () => Promise.resolve(changes),
    };
  }

  const considered: Visited[] = [];
  const walk = newestFirst(git, [...refs, ...include], async (commit) => {
    if (hidden.has(commit.oid)) return [];
    const visited = await consider(commit);
    const parents = visited.parents.filter((parent) => !hidden.has(parent));
    considered.push({ ...visited, parents });
    return parents;
  });
  while (!(await walk.next()).done) yield* considered.splice(0);
}

/** The commits that `git rev-list` gives for these arguments. */
export async function shownCommits(git: Git, args: readonly string[]): Promise<Commit[]> {
  const given = new Given(args, SELECTION_OPTIONS, 'git rev-list');
  const visits = await limited(visit(git, given), given);
  return visits.filter(({ isShown }) => isShown).map(({ commit }) => commit);
}

/** Stops after `--max-count` shown commits, and hides the first `--skip` of them. */
export async function limited(
  visits: AsyncIterable<Visited> | Iterable<Visited>,
  given: Given,
  isShown: (visited: Visited) => Promise<boolean> | boolean = () => true,
): Promise<Visited[]> {
  const skip = given.number('--skip') ?? 0;
  const end = skip + (given.number('--max-count') ?? Infinity);
  const kept: Visited[] = [];
  let count = 0;
  for await (const visited of visits) {
    if (count >= end) break;
    const counts = visited.isShown && (await isShown(visited));
    kept.push({ ...visited, isShown: counts && count++ >= skip });
  }
  return given.has('--reverse') ? kept.reverse() : kept;
}

function filterFor(given: Given): (commit: Commit) => boolean {
  const dialect = given.has('--fixed-strings')
    ? 'fixed'
    : given.has('--extended-regexp')
      ? 'extended'
      : 'basic';
  const matcher = (option: string): ((text: string) => boolean) => {
    if (!given.has(option)) return () => true;
    const pattern = compile(given.values(option), dialect, given.has('--regexp-ignore-case'));
    return (text) => pattern.matcher(text).find();
  };
  const [isAuthor, isCommitter, isMessage] = [
    matcher('--author'),
    matcher('--committer'),
    matcher('--grep'),
  ];
  const [since = -Infinity, until = Infinity] = ['--since', '--until'].map((option) => {
    const date = given.value(option);
    return date === undefined ? undefined : parseDate(date).timestamp;
  });
  return ({ author, committer, message, parent }) =>
    !given.has(parent.length > 1 ? '--no-merges' : '--merges') &&
    committer.timestamp >= since &&
    committer.timestamp <= until &&
    isAuthor(addressOf(author)) &&
    isCommitter(addressOf(committer)) &&
    isMessage(message);
}

/** The changes that `-S` or `-G` choose. */
async function picked(git: Git, given: Given, pairs: FilePair[]): Promise<FilePair[]> {
  const [text, regex] = [given.value('-S'), given.value('-G')];
  if (text === undefined && regex === undefined) return pairs;
  const pattern = compile(
    [text ?? regex ?? ''],
    text === undefined ? 'extended' : 'fixed',
    given.has('--regexp-ignore-case'),
  );
  const kept: FilePair[] = [];
  for (const pair of await withRenames(pairs)) {
    const contents = await contentsOf(pair);
    if (contents.some(isBinary) || !(await git.mayShow(pair.path))) continue;
    const [old = '', fresh = ''] = contents.map(toText);
    const isChosen = (): boolean => {
      if (text !== undefined)
        return pattern.split(old, -1).length !== pattern.split(fresh, -1).length;
      const [before, after] = [linesOf(old), linesOf(fresh)];
      return editsBetween(before, after)
        .flatMap(({ from, to, newFrom, newTo }) => [
          ...before.slice(from, to),
          ...after.slice(newFrom, newTo),
        ])
        .some((line) => pattern.matcher(line).find());
    };
    if (isChosen()) kept.push(pair);
  }
  return kept;
}
