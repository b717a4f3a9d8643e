import { foldersOf, restoreFiles } from '../switch-files';
import { fatal, refusal } from '../errors';
import type { Git, Subcommand } from '../git';
import { resolveCommit } from '../history/revisions';
import type { Given } from '../options';
import type { Pathspec } from '../pathspec';
import type { Versions } from '../version';

export const restore: Subcommand = {
  options: '-s|--source= -S|--staged -W|--worktree --ours --theirs -q|--quiet',
  async run(git, given) {
    const pathspec = git.pathspec(given.words);
    if (pathspec.isEmpty) throw fatal('you must specify path(s) to restore');
    const isStaged = given.has('--staged');
    const revision = given.value('--source') ?? (isStaged ? 'HEAD' : undefined);
    const source = await sourceOf(git, given, revision, pathspec);
    pathspec.assertKnown([...git.stage.paths(), ...source.keys()]);
    const isChosen = revision ? pathspec.matches : within(source, pathspec);
    if (!isStaged || given.has('--worktree')) await restoreFiles(git, source, isChosen);
    if (isStaged) await git.stage.reset(source, isChosen);
  },
};

/** A revision's files, or else the index's, with one side for each chosen file in conflict. */
export async function sourceOf(
  git: Git,
  given: Given,
  revision: string | undefined,
  pathspec: Pathspec,
): Promise<Versions> {
  if (revision !== undefined) {
    if (given.has('--ours', '--theirs'))
      throw fatal('--ours and --theirs take files from the index, not from a commit');
    return git.objects.files((await resolveCommit(git, revision)).oid);
  }
  const files = new Map(git.stage.files);
  for (const [path, [, ours, theirs]] of git.stage.conflicts) {
    if (!pathspec.matches(path)) continue;
    if (!given.has('--ours', '--theirs')) throw refusal(`path '${path}' is unmerged`);
    const version = given.has('--ours') ? ours : theirs;
    if (!version) throw refusal(`path '${path}' does not have that version`);
    files.set(path, version);
  }
  return files;
}

/** Chooses only what `source` has, and what those files would replace, so that no other goes. */
export function within(source: Versions, pathspec: Pathspec): (path: string) => boolean {
  return (path) =>
    pathspec.matches(path) && [path, ...foldersOf(path)].some((at) => source.has(at));
}
