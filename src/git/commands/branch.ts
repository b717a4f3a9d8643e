import { PLAIN_OPTIONS } from '../diff/render';
import { fatal, misuse, refusal } from '../errors';
import type { Git, Subcommand } from '../git';
import { isAncestor } from '../history/ancestry';
import { formatRef, LISTING_FILTERS, LISTING_OPTIONS, listRefs } from '../history/listing';
import { refOf, resolveCommit } from '../history/revisions';
import { briefly, standingOf } from '../history/tracking';
import type { Given } from '../options';
import { BRANCHES, isValidName, REMOTES, shortName } from '../store/refs';
import { abbreviate } from '../version';
import { subjectOf } from '../wording';

export const branch: Subcommand = {
  options: `-a|--all -r|--remotes -v|--verbose --show-current -d|--delete -D -m|--move -M -f|--force
    -t|--track --no-track -u|--set-upstream-to= --unset-upstream -q|--quiet ${LISTING_OPTIONS}
    ${PLAIN_OPTIONS}`,
  async run(git, given) {
    if (given.has('--show-current')) {
      given.only('--show-current', '--show-current');
      if (git.refs.branch) git.say(git.refs.branch);
    } else if (given.has('--delete', '-D')) {
      given.only('-d', '--delete', '-D', '--force', '--remotes', '--quiet');
      if (given.words.length === 0) throw fatal('branch name required');
      for (const name of given.words) await remove(git, given, name);
    } else if (given.has('--move', '-M')) {
      given.only('-m', '--move', '-M', '--force', '--quiet');
      rename(git, given);
    } else if (given.has('--set-upstream-to', '--unset-upstream')) {
      given.only('-u', '--set-upstream-to', '--unset-upstream', '--quiet');
      changeUpstream(git, given);
    } else if (given.words.length === 0 || given.has(...LISTING_FILTERS)) {
      await list(git, given);
    } else {
      given.only('NAME', '--force', '--track', '--no-track', '--quiet');
      const [name = '', start = 'HEAD'] = given.atMost(2);
      if (name === git.refs.branch && given.has('--force'))
        throw fatal('cannot force update the current branch.');
      await createBranch(git, given, name, start, given.has('--force'));
    }
  },
};

export function assertNewBranch(git: Git, name: string, mayExist: boolean): void {
  if (!isValidName(name)) throw fatal(`'${name}' is not a valid branch name`);
  if (!mayExist && git.refs.get(BRANCHES + name))
    throw fatal(`a branch named '${name}' already exists`);
}

/** A branch that starts at a remote's follows it, unless `--no-track` is given. */
export async function createBranch(
  git: Git,
  given: Given,
  name: string,
  start: string,
  mayExist: boolean,
): Promise<void> {
  assertNewBranch(git, name, mayExist);
  git.refs.set(BRANCHES + name, (await resolveCommit(git, start)).oid);
  const ref = refOf(git, start);
  if (given.has('--track') || (ref?.startsWith(REMOTES) && !given.has('--no-track')))
    follow(git, name, start);
}

export function follow(git: Git, name: string, upstream: string): void {
  const named = refOf(git, upstream) ?? '';
  const ref = git.refs.targetOf(named) ?? named;
  if (!ref.startsWith(REMOTES) && !ref.startsWith(BRANCHES)) {
    throw fatal(`the requested upstream branch '${upstream}' does not exist`);
  }
  git.setUpstream(name, ref);
  git.say(`branch '${name}' set up to track '${shortName(ref)}'.`);
}

async function remove(git: Git, given: Given, name: string): Promise<void> {
  const { refs } = git;
  const isRemote = given.has('--remotes');
  const ref = (isRemote ? REMOTES : BRANCHES) + name;
  const oid = refs.get(ref);
  if (!oid) throw refusal(`branch '${name}' not found.`);
  if (ref === refs.targetOf('HEAD'))
    throw refusal(`Cannot delete branch '${name}', which is checked out`);
  const keeper = refs.get(git.upstreamOf(name)?.ref ?? 'HEAD') ?? refs.head;
  if (
    !isRemote &&
    !given.has('-D', '--force') &&
    !(keeper && (await isAncestor(git, oid, keeper)))
  ) {
    throw refusal(
      `The branch '${name}' is not fully merged.\nIf you are sure you want to delete it, run 'git branch -D ${name}'.`,
    );
  }
  refs.delete(ref);
  if (!isRemote) git.config.moveSection(`branch.${name}`);
  git.say(`Deleted ${isRemote ? 'remote-tracking ' : ''}branch ${name} (was ${abbreviate(oid)}).`);
}

function rename(git: Git, given: Given): void {
  const { refs, config } = git;
  const [to, from = refs.branch] = given.atMost(2).toReversed();
  if (to === undefined || from === undefined) throw misuse('branch name required');
  const [oid, isCurrent] = [refs.get(BRANCHES + from), from === refs.branch];
  if (!oid && !isCurrent) throw fatal(`No branch named '${from}'.`);
  if (from === to) return;
  assertNewBranch(git, to, given.has('-M', '--force') && to !== refs.branch);
  refs.delete(BRANCHES + from);
  if (oid) refs.set(BRANCHES + to, oid);
  if (isCurrent) refs.point('HEAD', BRANCHES + to);
  config.moveSection(`branch.${to}`);
  config.moveSection(`branch.${from}`, `branch.${to}`);
}

function changeUpstream(git: Git, given: Given): void {
  const [name = git.refs.branch ?? 'HEAD'] = given.atMost(1);
  if (!git.refs.get(BRANCHES + name)) throw fatal(`branch '${name}' does not exist`);
  const upstream = given.value('--set-upstream-to');
  if (upstream !== undefined) {
    follow(git, name, upstream);
    return;
  }
  if (!git.upstreamOf(name)) throw fatal(`Branch '${name}' has no upstream information`);
  git.config.set(`branch.${name}.remote`);
  git.config.set(`branch.${name}.merge`);
}

async function list(git: Git, given: Given): Promise<void> {
  const { refs } = git;
  const prefixes = given.has('--all')
    ? [BRANCHES, REMOTES]
    : [given.has('--remotes') ? REMOTES : BRANCHES];
  const found = await listRefs(git, given, prefixes);
  const format = given.value('--format');
  if (format !== undefined) {
    found.forEach((listed) => git.say(formatRef(git, listed, format)));
    return;
  }

  const rows = found.map(({ ref, commit }) => {
    const name =
      given.has('--all') && ref.startsWith(REMOTES) ? `remotes/${shortName(ref)}` : shortName(ref);
    return { ref, commit, name, isCurrent: ref === refs.targetOf('HEAD') };
  });
  if (!refs.branch && refs.head && prefixes.includes(BRANCHES) && given.words.length === 0) {
    const name = `(HEAD detached at ${abbreviate(refs.head)})`;
    rows.unshift({
      ref: 'HEAD',
      commit: await git.objects.commit(refs.head),
      name,
      isCurrent: true,
    });
  }
  const verbosity = given.options.filter(({ name }) => name === '--verbose').length;
  const width = verbosity > 0 ? Math.max(...rows.map(({ name }) => name.length)) : 0;
  for (const { ref, commit, name, isCurrent } of rows) {
    const target = refs.targetOf(ref);
    let detail = target ? ` -> ${shortName(target)}` : '';
    if (verbosity > 0 && !target) {
      const standing = ref.startsWith(BRANCHES) && (await standingOf(git, name));
      const notes = standing
        ? [verbosity > 1 && standing.upstream, briefly(standing)].filter(Boolean)
        : [];
      const tracking = notes.length > 0 ? `[${notes.join(': ')}] ` : '';
      detail = ` ${abbreviate(commit.oid)} ${tracking}${subjectOf(commit.message)}`;
    }
    git.say(`${isCurrent ? '*' : ' '} ${name.padEnd(width)}${detail}`);
  }
}
