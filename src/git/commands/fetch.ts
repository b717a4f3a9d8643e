import { fatal, misuse } from '../errors';
import type { Git, Subcommand } from '../git';
import { isAncestor } from '../history/ancestry';
import type { Given } from '../options';
import { connect, usualRemote } from '../remote/connect';
import { download, offered, offerOf } from '../remote/download';
import { BRANCHES, REMOTES, shortName, TAGS } from '../store/refs';
import { abbreviate, type Oid } from '../version';
import { assertNewBranch } from './branch';

export const FETCH_OPTIONS = '-p|--prune -t|--tags --no-tags --depth= --unshallow';

/** The depth by which git asks for all of a history. */
const INFINITE_DEPTH = 2 ** 31 - 1;

export const fetch: Subcommand = {
  options: `--all -q|--quiet ${FETCH_OPTIONS}`,
  async run(git, given) {
    const [named, ...refspecs] = given.atMost(given.has('--all') ? 0 : Infinity);
    for (const remote of given.has('--all') ? git.remotes() : [named ?? usualRemote(git)]) {
      await fetchFrom(git, given, remote, refspecs);
    }
  },
};

/** Gives the remote's address. `FETCH_HEAD` is left at the first of the refs that are named. */
export async function fetchFrom(
  git: Git,
  given: Given,
  remote: string,
  refspecs: readonly string[],
): Promise<string> {
  const { refs } = git;
  const isShallow = git.folder.has('shallow');
  if (given.has('--unshallow') && !isShallow)
    throw fatal('--unshallow on a complete repository does not make sense');
  const depth = given.has('--unshallow') ? INFINITE_DEPTH : given.number('--depth');
  const connection = await connect(git, remote, 'fetch');
  const offer = await offerOf(connection);
  const tracking = `${REMOTES}${remote}/`;
  const listed = (): { ref: string; oid: Oid }[] =>
    [...refs.list(tracking), ...refs.list(TAGS)].filter(({ ref }) => !refs.targetOf(ref));
  const before = new Map(listed().map(({ ref, oid }) => [ref, oid]));
  const sourceOf = (ref: string): string => ref.replace(tracking, BRANCHES);

  async function fetchOne(only: string): Promise<void> {
    const like = [only.replace(BRANCHES, () => tracking), 'HEAD'].find((ref) => refs.get(ref));
    await download(git, connection, offer, { remote, only, like, depth });
  }

  if (refspecs.length === 0 && isShallow && !given.has('--unshallow', '--tags')) {
    // Any other branch could bring the whole history that a shallow clone is meant to do without.
    const known = [...before.keys()].filter((ref) => ref.startsWith(tracking)).map(sourceOf);
    for (const ref of known.filter((source) => offer.refs.has(source))) await fetchOne(ref);
    const others = [...offer.refs.keys()].filter(
      (ref) => ref.startsWith(BRANCHES) && !known.includes(ref),
    );
    if (others.length > 0) {
      git.note(
        `hint: This clone is shallow, so other branches are fetched only by name: ${others.slice(0, 20).map(shortName).join(', ')}`,
      );
    }
  } else if (offer.refs.size > 0 && (refspecs.length === 0 || given.has('--tags'))) {
    await download(git, connection, offer, { remote, depth, tags: !given.has('--no-tags') });
  }

  for (const refspec of refspecs.toReversed()) {
    const [, force, source = '', target] = /^(\+?)([^:*]+)(?::([^:*]+))?$/.exec(refspec) ?? [];
    if (!source) throw misuse(`unsupported refspec '${refspec}'`);
    const ref = /^[\da-f]{40}$/.test(source) ? source : offered(offer, source);
    if (!ref) throw fatal(`couldn't find remote ref ${source}`);
    await fetchOne(ref);
    const oid = offer.refs.get(ref) ?? ref;
    refs.set('FETCH_HEAD', oid);
    if (target) await moveBranch(git, target.replace(BRANCHES, ''), oid, force === '+');
  }

  const lines: string[] = [];
  for (const { ref, oid } of listed()) {
    const [old, names] = [before.get(ref), `${shortName(sourceOf(ref))} -> ${shortName(ref)}`];
    // A rebase learns from this which commits the remote once had.
    if (old && old !== oid && ref.startsWith(tracking)) await git.record(ref, oid, 'fetch', old);
    if (given.has('--prune') && ref.startsWith(tracking) && !offer.refs.has(sourceOf(ref))) {
      refs.delete(ref);
      lines.push(` - [deleted]         (none) -> ${shortName(ref)}`);
    } else if (!old)
      lines.push(` * ${ref.startsWith(TAGS) ? '[new tag]   ' : '[new branch]'}      ${names}`);
    else if (old !== oid) lines.push(`   ${abbreviate(old)}..${abbreviate(oid)}  ${names}`);
  }
  const { url } = connection.options;
  if (lines.length > 0) git.note([`From ${url}`, ...lines].join('\n'));
  return url;
}

async function moveBranch(git: Git, name: string, oid: Oid, isForced: boolean): Promise<void> {
  if (name.startsWith('refs/')) throw misuse(`a fetch can write only to a branch, not to ${name}`);
  assertNewBranch(git, name, true);
  if (name === git.refs.branch)
    throw fatal(`refusing to fetch into branch '${name}', which is checked out`);
  const old = git.refs.get(BRANCHES + name);
  if (old && !isForced && !(await isAncestor(git, old, oid)))
    throw fatal(`fetching into '${name}' is not a fast-forward`);
  git.refs.set(BRANCHES + name, oid);
}
