// The names that commits go by: `main`, `HEAD~2`, `v1^{}`, `@{u}`, `stash@{1}`, `a..b`.
import { fatal } from '../errors';
import type { Git } from '../git';
import type { Given } from '../options';
import { rootedPath, type Pathspec } from '../pathspec';
import type { Commit } from '../store/objects';
import { readReflog } from '../store/reflog';
import { shortName } from '../store/refs';
import type { Oid } from '../version';
import { ancestorsOf, mergeBases } from './ancestry';

const REVISION = /^(.*?)((?:\^\{\w*\}|[~^]\d*)*)$/;
const STEP = /\^\{(\w*)\}|([~^])(\d*)/g;
const RANGE = /^(.*?)(\.\.\.?)(.*)$/;
/** After a commit's name: it, without its parents. */
const ALONE = '^!';

/** The object that a name stands for, if it stands for one. A tag is not followed unasked. */
export async function resolve(git: Git, name: string): Promise<Oid | undefined> {
  const [, start = '', steps = ''] = REVISION.exec(name) ?? [];
  let oid = await resolveStart(git, start);
  for (const [, type, sign, digits] of steps.matchAll(STEP)) {
    if (!oid) break;
    const commit = await git.objects.commit(oid);
    const count = digits ? Number(digits) : 1;
    if (type === 'tree') oid = commit.tree;
    else if (!sign || count === 0) oid = commit.oid;
    else if (sign === '^') oid = commit.parent[count - 1];
    else
      for (let step = 0; oid && step < count; step++)
        oid = (await git.objects.commit(oid)).parent[0];
  }
  return oid;
}

export async function resolveCommit(git: Git, name: string): Promise<Commit> {
  const oid = await resolve(git, name);
  if (!oid) throw unknown(git, name);
  return git.objects.commit(oid);
}

/** The full name of the ref that a name stands for, if it is one. */
export function refOf(git: Git, name: string): string | undefined {
  const [, branch] = /^(.*)@\{(?:u|upstream)\}$/i.exec(name) ?? [];
  if (branch === undefined) return git.refs.expand(name === '@' ? 'HEAD' : name);
  const local = ['', 'HEAD'].includes(branch) ? git.refs.branch : branch;
  const upstream = git.upstreamOf(local);
  if (!upstream) throw fatal(`no upstream configured for branch '${local ?? 'HEAD'}'`);
  return upstream.ref;
}

/** What was checked out before the last switch. */
export async function previousBranch(git: Git): Promise<string> {
  for (const { reason } of await readReflog(git.folder, 'HEAD')) {
    const from = /^checkout: moving from (\S+) to /.exec(reason)?.[1];
    if (from) return from;
  }
  throw fatal('no branch was checked out before this one');
}

async function resolveStart(git: Git, name: string): Promise<Oid | undefined> {
  const [, logged, position] = /^(.*)@\{(\d+)\}$/.exec(name) ?? [];
  if (logged !== undefined) {
    const moves = await readReflog(git.folder, git.refs.expand(logged || 'HEAD') ?? logged);
    return moves[Number(position)]?.oid;
  }
  const ref = refOf(git, name);
  if (ref) return git.refs.get(ref);
  return /^[\da-f]{4,40}$/.test(name) ? git.objects.expand(name) : undefined;
}

export interface Range {
  readonly include: readonly Oid[];
  readonly exclude: readonly Oid[];
}

/** Whether a word leaves commits out, rather than names one. */
export const isRange = (word: string): boolean => /^\^|\.\.|\^!$/.test(word);

export async function resolveRange(git: Git, words: readonly string[]): Promise<Range> {
  const [include, exclude]: [Oid[], Oid[]] = [[], []];
  const oidOf = async (name = ''): Promise<Oid> => (await resolveCommit(git, name || 'HEAD')).oid;
  for (const word of words) {
    const [, left, dots, right] = RANGE.exec(word) ?? [];
    if (word.startsWith('^')) exclude.push(await oidOf(word.slice(1)));
    else if (word.endsWith(ALONE)) {
      const { oid, parent } = await resolveCommit(git, word.slice(0, -ALONE.length));
      include.push(oid);
      exclude.push(...parent);
    } else if (!dots) include.push(await oidOf(word));
    else {
      const [from, to] = [await oidOf(left), await oidOf(right)];
      include.push(...(dots === '..' ? [to] : [from, to]));
      exclude.push(...(dots === '..' ? [from] : await mergeBases(git, [from], to)));
    }
  }
  return { include, exclude };
}

/** For `--left-right`: marks a commit `<` if the left side of an `A...B` reaches it, or else `>`. */
export async function sidesOf(git: Git, words: readonly string[]): Promise<(oid: Oid) => string> {
  const lefts: Oid[] = [];
  for (const word of words) {
    const [, left, dots] = RANGE.exec(word) ?? [];
    if (dots === '...') lefts.push((await resolveCommit(git, left || 'HEAD')).oid);
  }
  const reached = await ancestorsOf(git, lefts);
  return (oid) => (reached.has(oid) ? '<' : '>');
}

/** Tells revisions from paths. Without `--`, the paths start at the first word that is no revision. */
export async function revisionsAndPaths(
  git: Git,
  { operands, paths }: Pick<Given, 'operands' | 'paths'>,
): Promise<{ revisions: string[]; pathspec: Pathspec }> {
  if (paths) return { revisions: operands, pathspec: git.pathspec(paths) };
  const rest = [...operands];
  const revisions: string[] = [];
  while (rest[0] !== undefined && (await isRevision(git, rest[0])))
    revisions.push(...rest.splice(0, 1));
  const stray = rest.find((word) => {
    if (/^:|[*?[]/.test(word)) return false;
    const path = rootedPath(word, git.cwd);
    return !git.worktree.exists(path) && !git.stage.has(path);
  });
  if (stray !== undefined) throw unknown(git, stray);
  return { revisions, pathspec: git.pathspec(rest) };
}

async function isRevision(git: Git, word: string): Promise<boolean> {
  const [, left = word.replace(/^\^|\^!$/g, ''), , right = left] = RANGE.exec(word) ?? [];
  if (left === '' && right === '') return false;
  return Boolean((await resolve(git, left || 'HEAD')) && (await resolve(git, right || 'HEAD')));
}

function unknown(git: Git, name: string): Error {
  if (!git.refs.head && name.startsWith('HEAD')) {
    const branch = shortName(git.refs.targetOf('HEAD') ?? '');
    return fatal(`your current branch '${branch}' does not have any commits yet`);
  }
  const hint = git.folder.has('shallow')
    ? "\nThis is a shallow clone. 'git fetch --unshallow' brings the rest of its history and its branches."
    : '';
  return fatal(
    `ambiguous argument '${name}': unknown revision or path not in the working tree.${hint}`,
  );
}
