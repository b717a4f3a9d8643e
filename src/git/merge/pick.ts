// Bringing one commit's changes in, or taking them out: the step of cherry-pick, revert and rebase.
import { assertUnsigned } from '../checkout/support';
import { formatDate } from '../dates';
import { digestOf } from '../diff/render';
import { shortstat } from '../diff/stat';
import { fatal } from '../errors';
import type { Git } from '../git';
import { addressOf } from '../history/pretty';
import { changesBetween } from '../history/printer';
import { resolveCommit } from '../history/revisions';
import type { Commit, Person } from '../store/objects';
import { abbreviate, changedPaths, type Oid } from '../version';
import { subjectOf, titleOf } from '../wording';
import { mergeFiles } from './files';
import type { MergeLabels } from './text';

export interface Picking {
  readonly reverts?: boolean;
  /** The parent to compare with. */
  readonly parent: Oid | undefined;
  readonly favour: MergeLabels['favour'];
}

/** Merges a commit's changes into the index and the working files. Gives whether that was clean. */
export async function pick(
  git: Git,
  commit: Commit,
  { reverts, parent, favour }: Picking,
): Promise<boolean> {
  const { objects, stage, folder } = git;
  if ((await folder.text('shallow'))?.includes(commit.oid)) {
    throw fatal(
      `this clone is shallow, and lacks the parent of ${abbreviate(commit.oid)}. Run 'git fetch --unshallow'.`,
    );
  }
  const [before, after] = [await objects.files(parent), await objects.files(commit.oid)];
  const [base, theirs] = reverts ? [after, before] : [before, after];
  const label = `${reverts ? 'parent of ' : ''}${abbreviate(commit.oid)} (${titleOf(commit)})`;
  const sides = { base, ours: new Map(stage.files), theirs };
  return mergeFiles(git, sides, { ours: 'HEAD', theirs: label, favour });
}

export async function hasStagedChanges(git: Git): Promise<boolean> {
  return changedPaths(await git.headFiles(), git.stage.files).length > 0;
}

/** Commits the index. `reason` starts the reflog's line. */
export async function commitPicked(
  git: Git,
  { message, author }: { message: string; author: Person },
  reason: string,
): Promise<Commit> {
  const { objects, refs, stage } = git;
  assertUnsigned(git.config, 'commit');
  const committer = await git.person('committer');
  const tree = await objects.writeTree(stage.files, refs.head);
  const parent = refs.head ? [refs.head] : [];
  const oid = await objects.writeCommit({ tree, parent, author, committer, message });
  objects.remember(oid, stage.files);
  await git.advance(oid, `${reason}: ${subjectOf(message)}`);
  return objects.commit(oid);
}

export async function announce(git: Git, commit: Commit, withDate: boolean): Promise<void> {
  const { oid, parent, author, committer, message } = commit;
  git.say(`[${git.refs.branch ?? 'detached HEAD'} ${abbreviate(oid)}] ${subjectOf(message)}`);
  if (addressOf(author) !== addressOf(committer)) git.say(` Author: ${addressOf(author)}`);
  if (withDate) git.say(` Date: ${formatDate(author)}`);
  git.print(await digestOf(await changesBetween(git, parent[0], oid), shortstat));
}

/** A list of steps, as git keeps it. */
export function todoOf(verb: 'pick' | 'revert', commits: readonly Commit[]): string {
  return commits.map((commit) => `${verb} ${commit.oid} ${titleOf(commit)}\n`).join('');
}

export async function commitsIn(
  git: Git,
  todo: string,
  verb: 'pick' | 'revert',
): Promise<Commit[]> {
  const commits: Commit[] = [];
  for (const line of todo.split('\n').filter((text) => /^[^#\s]/.test(text))) {
    const [written, name = ''] = line.split(' ');
    if (written !== verb && !(written === 'p' && verb === 'pick')) {
      throw fatal(`this git cannot do the step '${line}'. Finish with real git, or use --abort.`);
    }
    commits.push(await resolveCommit(git, name));
  }
  return commits;
}
