import { toText } from '../bytes';
import { assertUnsigned } from '../checkout/support';
import { formatDate, parseDate } from '../dates';
import { pairsOf } from '../diff/pairs';
import { digestOf } from '../diff/render';
import { shortstat } from '../diff/stat';
import { fatal, GitError } from '../errors';
import type { Git, Subcommand } from '../git';
import { addressOf } from '../history/pretty';
import { resolveCommit } from '../history/revisions';
import { endMerge } from '../merge/state';
import type { Given } from '../options';
import type { Person } from '../store/objects';
import { abbreviate, type Versions } from '../version';
import { subjectOf, tidyMessage, withTrailer } from '../wording';
import { stageFiles } from './add';
import { statusReport } from './status';

export const commit: Subcommand = {
  // There are no hooks, editor or signing here, so the options that turn them off always hold.
  options: `-m|--message= -F|--file= -a|--all --amend --allow-empty --author= --date= --reset-author
    -s|--signoff -q|--quiet --no-edit -n|--no-verify --no-gpg-sign --trailer= --fixup=
    -C|--reuse-message=`,
  async run(git, given) {
    const { refs, objects } = git;
    const merged = refs.get('MERGE_HEAD');
    const picked = refs.get('CHERRY_PICK_HEAD');
    const isAmending = given.has('--amend');
    if (isAmending && !refs.head) throw fatal('You have nothing to amend.');
    if ((merged ?? picked) && (isAmending || given.words.length > 0)) {
      throw fatal('cannot amend or do a partial commit during a merge or a cherry-pick.');
    }
    const amended = isAmending && refs.head ? await objects.commit(refs.head) : undefined;
    const parent = amended?.parent ?? [refs.head ?? [], merged ?? []].flat();

    const files = await filesToCommit(git, given);
    const changes = pairsOf(await objects.files(parent[0]), files);
    if (changes.length === 0 && !merged && !amended && !given.has('--allow-empty')) {
      git.print(await statusReport(git));
      git.exitCode = 1;
      return;
    }

    const prepared = (await git.folder.text('MERGE_MSG'))?.replace(/^# Conflicts:\n(#.*\n)*/m, '');
    const reused = given.value('--reuse-message');
    const model = reused === undefined ? amended : await resolveCommit(git, reused);
    const original = model ?? (picked ? await objects.commit(picked) : undefined);
    const kept = given.has('--reset-author') ? undefined : original?.author;
    const message = await commitMessage(git, given, model?.message ?? prepared);
    if (!given.has('--no-gpg-sign')) assertUnsigned(git.config, 'commit');
    const committer = await git.person('committer');
    const author = authorFrom(given, kept ?? (await git.person('author')));

    const tree = await objects.writeTree(files, parent[0]);
    const oid = await objects.writeCommit({ tree, parent, author, committer, message });
    objects.remember(oid, files);
    const kind = amended
      ? ' (amend)'
      : merged
        ? ' (merge)'
        : parent.length === 0
          ? ' (initial)'
          : '';
    await git.advance(oid, `commit${kind}: ${subjectOf(message)}`);
    await endMerge(git);

    const place = `${refs.branch ?? 'detached HEAD'}${kind === ' (initial)' ? ' (root-commit)' : ''}`;
    git.say(`[${place} ${abbreviate(oid)}] ${subjectOf(message)}`);
    if (addressOf(author) !== addressOf(committer)) git.say(` Author: ${addressOf(author)}`);
    if (given.has('--date') || kept) git.say(` Date: ${formatDate(author)}`);
    if (git.isQuiet || parent.length > 1) return;
    const counted = changes.map((pair) => ({
      ...pair,
      after: pair.after && git.worktree.quickToRead(pair.path, pair.after),
    }));
    git.print(await digestOf(counted, shortstat));
  },
};

/** With paths, only those are committed, whatever else is staged. */
async function filesToCommit(git: Git, given: Given): Promise<Versions> {
  const { stage } = git;
  const pathspec = git.pathspec(given.words);
  if (given.has('--all') && !pathspec.isEmpty) throw fatal('paths with -a does not make sense');
  if (given.has('--all')) await stageFiles(git, stage.paths());
  stage.assertResolved('Committing');
  if (pathspec.isEmpty) return stage.files;

  const head = await git.headFiles();
  pathspec.assertKnown([...stage.paths(), ...head.keys()]);
  await stageFiles(git, stage.paths().filter(pathspec.matches));
  return new Map([
    ...[...head].filter(([path]) => !pathspec.matches(path)),
    ...[...stage.files].filter(([path]) => pathspec.matches(path)),
  ]);
}

async function commitMessage(git: Git, given: Given, ready?: string): Promise<string> {
  const fixed = given.value('--fixup');
  let message: string;
  if (fixed === undefined) message = await messageFrom(git, given, ready);
  else {
    const subject = `fixup! ${subjectOf((await resolveCommit(git, fixed)).message)}\n`;
    const hasBody = given.has('--message', '--file');
    message = hasBody ? `${subject}\n${await messageFrom(git, given)}` : subject;
  }
  const signature = given.has('--signoff') && addressOf(await git.person('committer'));
  const trailers = given.values('--trailer').map((text) => text.trim().replace(/\s*[:=]\s*/, ': '));
  return [...(signature ? [`Signed-off-by: ${signature}`] : []), ...trailers].reduce(
    withTrailer,
    message,
  );
}

/** The message that `-m` or `-F` gives, or else the one that is ready. */
export async function messageFrom(git: Git, given: Given, ready?: string): Promise<string> {
  const file = given.value('--file');
  const parts = [
    ...given.values('--message'),
    ...(file ? [toText(await git.readArgument(file))] : []),
  ];
  const message = parts.length > 0 ? parts.join('\n\n') : ready;
  if (message === undefined)
    throw new GitError('error: there is no editor here. Give the message with -m or -F.');
  if (message.trim() === '') throw new GitError('Aborting due to empty message.');
  return tidyMessage(message);
}

function authorFrom(given: Given, usual: Person): Person {
  const [written, date] = [given.value('--author'), given.value('--date')];
  const [, name = usual.name, email = usual.email] =
    /^([^<>\n]+?)\s*<([^<>\n]*)>$/.exec(written ?? '') ?? [];
  if (written !== undefined && !written.endsWith(`<${email}>`))
    throw fatal(`--author '${written}' is not 'Name <email>'`);
  return { ...usual, name, email, ...(date && parseDate(date)) };
}
