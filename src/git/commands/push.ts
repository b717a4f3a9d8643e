import { fatal, misuse, refusal } from '../errors';
import type { Git, Subcommand } from '../git';
import { isAncestor } from '../history/ancestry';
import { refOf, resolve } from '../history/revisions';
import type { Given } from '../options';
import { pullRequestLink } from '../remote/address';
import { connect, usualRemote } from '../remote/connect';
import type { Connection } from '../remote/connection';
import { upload } from '../remote/upload';
import { BRANCHES, isValidName, REMOTES, shortName, TAGS } from '../store/refs';
import { abbreviate, NO_OID, type Oid } from '../version';
import { follow } from './branch';

/** One ref of the remote, and what it is to become. */
interface Update {
  /** A full name or an object's id. A deletion has none. */
  readonly source?: string;
  readonly target: string;
  readonly isForced: boolean;
}

export const push: Subcommand = {
  options:
    '-u|--set-upstream -f|--force --force-with-lease -d|--delete --tags --all -n|--dry-run --no-verify -q|--quiet',
  async run(git, given) {
    const [remote = usualRemote(git), ...refspecs] = given.words;
    const updates = await updatesOf(git, given, refspecs);
    const connection = await connect(git, remote, 'push');
    git.note(`To ${connection.options.url}`);
    for (const update of updates) {
      await pushOne(git, given, { connection, remote }, update);
      // What has reached the remote is on record, whatever becomes of the rest.
      await git.save();
    }
  },
};

async function updatesOf(git: Git, given: Given, written: readonly string[]): Promise<Update[]> {
  const every = (option: string, prefix: string): string[] =>
    given.has(option) ? git.refs.list(prefix).map(({ ref }) => ref) : [];
  const refspecs = [...written, ...every('--all', BRANCHES), ...every('--tags', TAGS)];
  if (given.has('--delete') && written.length === 0)
    throw fatal("--delete doesn't make sense without any refs");
  if (refspecs.length === 0 && !given.has('--all', '--tags'))
    refspecs.push(usualRefspec(git, given));

  const updates: Update[] = [];
  for (const refspec of refspecs) {
    const parts = /^(\+?)([^:*]*)(?::([^:*]+))?$/.exec(
      given.has('--delete') ? `:${refspec}` : refspec,
    );
    if (!parts) throw misuse(`unsupported refspec '${refspec}'`);
    const [, force, from = '', to] = parts;
    const named = refOf(git, from || (to ?? ''));
    const ref = named && (git.refs.targetOf(named) ?? named);
    const source = from && (ref?.startsWith('refs/') ? ref : await resolve(git, from));
    if (source === undefined) throw refusal(`src refspec ${from} does not match any`);
    const prefix = ref?.startsWith(TAGS) ? TAGS : BRANCHES;
    const target = to === undefined ? source : to.startsWith('refs/') ? to : prefix + to;
    if (!target.startsWith('refs/') || !isValidName(target))
      throw refusal(`name a branch to push to, as in ${from}:NAME`);
    const isForced = force === '+' || given.has('--force', '--force-with-lease');
    updates.push({ source: source || undefined, target, isForced });
  }
  return updates;
}

/** As git does, this will not guess where a branch goes unless its upstream has the same name. */
function usualRefspec(git: Git, given: Given): string {
  const { branch } = git.refs;
  if (!branch)
    throw fatal("You are not currently on a branch. Name one: 'git push REMOTE HEAD:BRANCH'.");
  const isSettled = git.upstreamOf(branch)?.merge === BRANCHES + branch;
  if (isSettled || given.has('--set-upstream') || git.config.flag('push.autoSetupRemote'))
    return branch;
  throw fatal(
    `The current branch ${branch} has no upstream branch of the same name.\nTo push it and set one, use\n\n    git push --set-upstream ${usualRemote(git)} ${branch}\n`,
  );
}

async function pushOne(
  git: Git,
  given: Given,
  { connection, remote }: { connection: Connection; remote: string },
  { source, target, isForced }: Update,
): Promise<void> {
  const { refs } = git;
  const branch = target.startsWith(BRANCHES) ? shortName(target) : undefined;
  const tracking = `${REMOTES}${remote}/${branch ?? ''}`;
  const oid = source ? (refs.get(source) ?? source) : NO_OID;
  const names = source ? `${shortName(source)} -> ${shortName(target)}` : shortName(target);
  const leased = given.has('--force-with-lease') ? (refs.get(tracking) ?? NO_OID) : undefined;
  let old: Oid = NO_OID;

  async function objectionTo(current: Oid): Promise<string | undefined> {
    if (current === NO_OID && !source) return 'remote ref does not exist';
    if (current === oid) return undefined;
    if (current !== (leased ?? current)) return 'stale info';
    if (isForced || !source || current === NO_OID) return undefined;
    if (target.startsWith(TAGS)) return 'already exists';
    return (await isAncestor(git, current, oid)) ? undefined : 'non-fast-forward';
  }

  const { messages, reason } = await upload(git, connection, {
    remote,
    oid: source && oid,
    target,
    async approve(current) {
      old = current;
      return old !== oid && !given.has('--dry-run') && !(await objectionTo(old));
    },
  });
  for (const line of messages) git.note(`remote: ${line}`);
  const rejection = reason ?? (await objectionTo(old));
  if (rejection !== undefined) {
    git.warn(` ! [rejected]        ${names} (${rejection})`);
    if (rejection === 'non-fast-forward')
      git.warn("hint: The remote has work that you do not. Run 'git pull', then push again.");
    if (/missing|shallow/.test(rejection) && git.folder.has('shallow'))
      git.warn("hint: This clone is shallow. Run 'git fetch --unshallow', then push again.");
    git.exitCode = 1;
    return;
  }

  git.note(reportOf(old, oid, names, branch ? 'branch' : 'tag'));
  if (!branch || given.has('--dry-run')) return;
  if (!source) {
    refs.delete(tracking);
    return;
  }
  refs.set(tracking, oid);
  const tracks = given.has('--set-upstream') || git.config.flag('push.autoSetupRemote');
  if (tracks && source.startsWith(BRANCHES)) follow(git, shortName(source), tracking);

  const usual = refs.targetOf(`${REMOTES}${remote}/HEAD`);
  const isDefault = usual ? usual === tracking : ['main', 'master'].includes(branch);
  const link = !isDefault && old !== oid && pullRequestLink(connection.options.url, branch);
  if (!link) return;
  git.note(`To open a pull request, visit ${link}`);
  git.host.user.offerPullRequest(link);
}

function reportOf(old: Oid, oid: Oid, names: string, kind: string): string {
  if (old === oid) return ` = [up to date]      ${names}`;
  if (oid === NO_OID) return ` - [deleted]         ${names}`;
  if (old === NO_OID) return ` * ${`[new ${kind}]`.padEnd(17)} ${names}`;
  return `   ${abbreviate(old)}..${abbreviate(oid)}  ${names}`;
}
