// A line can commit or stage what it changed. What the user then rejects or edits on its card is
// rejected or edited there too, so that history holds nothing that they did not approve.
import type { Head } from '../fs/branch';
import { diffTrees, NO_CHANGES, stalePaths, withChanges, type ChangeSet } from '../fs/change-set';
import { mergeLines } from '../fs/merge';
import type { Snapshot } from '../fs/snapshot';
import { fromRaw, toRaw } from './bytes';
import { Repository } from './repository';
import type { GitCache } from './store/cache';
import { loosePath } from './store/new-objects';
import { readReflog, writeReflog } from './store/reflog';
import { BRANCHES, TAGS } from './store/refs';
import { abbreviate, isSameVersion, versionOf, type Oid, type Version } from './version';

/** One amended path. A version is `undefined` where the file is absent. */
interface AmendedFile {
  readonly path: string;
  /** As it was in the working files and in the index. Those are not the line's work. */
  readonly earlier: readonly (Version | undefined)[];
  readonly proposed: Version | undefined;
  readonly approved: Version | undefined;
}

export interface AmendedCommits {
  readonly changeSet: ChangeSet;
  /** For the model, a sentence for each commit that is no longer as git reported it. */
  readonly notes: readonly string[];
}

/**
 * Gives `chosen` with its changes to `.git` brought in line with its files.
 *
 * @param onto The branch on which it is about to land.
 * @param chosen What the user left of `proposed`.
 */
export async function amendCommits(
  onto: Snapshot & Head,
  proposed: ChangeSet,
  chosen: ChangeSet,
): Promise<AmendedCommits> {
  const { tree, repository } = onto;
  const unchanged = { changeSet: chosen, notes: [] };
  // It will be refused whole.
  if (stalePaths(repository, chosen.repository ?? []).length > 0) return unchanged;

  const cache: GitCache = { packs: {}, oids: new Map() };
  const read: Snapshot['read'] = async (hash) =>
    chosen.contents.get(hash) ?? (await onto.read(hash));
  const open = ({ changes, repository: inGit = [] }: ChangeSet): Repository =>
    new Repository({
      files: { tree: withChanges(tree, changes), read },
      repository: { tree: withChanges(repository, inGit), read },
      cache,
    });
  const before = open(NO_CHANGES);
  const [asProposed, git] = [open(proposed), open(chosen)];
  if (!git.exists) return unchanged;
  for (const each of [before, asProposed, git]) if (each.exists) await each.load();

  const files: AmendedFile[] = [];
  for (const { path } of diffTrees(asProposed.worktree.tree, git.worktree.tree)) {
    files.push({
      path,
      earlier: [await before.worktree.version(path), before.stage.get(path)],
      proposed: await asProposed.worktree.version(path),
      approved: await git.worktree.version(path),
    });
  }
  const rewriting = new Rewriting(git, files, (oid) => {
    // What git makes is loose, and what it fetches is packed.
    return git.folder.has(loosePath(oid)) && !before.folder.has(loosePath(oid));
  });
  await rewriting.run();

  const contents = new Map([...chosen.contents, ...git.folder.changeSet().contents]);
  return {
    changeSet: { ...chosen, contents, repository: diffTrees(repository, git.folder.tree) },
    notes: rewriting.notes,
  };
}

class Rewriting {
  readonly notes: string[] = [];
  private readonly rewritten = new Map<Oid, Oid>();

  constructor(
    private readonly git: Repository,
    private readonly files: readonly AmendedFile[],
    private readonly isNew: (oid: Oid) => boolean,
  ) {}

  async run(): Promise<void> {
    const { refs, stage, folder } = this.git;
    const { head } = refs;
    for (const file of this.files) {
      if (stage.conflicts.has(file.path) || stage.intended.has(file.path)) continue;
      await stage.set(
        file.path,
        await this.amended(file, stage.get(file.path), head ? [head] : []),
      );
    }

    const detached = head && !refs.targetOf('HEAD') ? [{ ref: 'HEAD', oid: head }] : [];
    for (const { ref, oid } of [...detached, ...refs.list(BRANCHES), ...refs.list(TAGS)]) {
      const next = await this.rewrite(oid);
      if (next !== oid) refs.set(ref, next);
    }
    if (this.notes.length > 0) {
      const moves = await readReflog(folder, 'HEAD');
      const kept = moves.map((move) => ({
        ...move,
        oid: this.rewritten.get(move.oid) ?? move.oid,
      }));
      writeReflog(folder, 'HEAD', kept);
    }
    await this.git.flush();
  }

  /** What takes the place of a commit or a tag. */
  private async rewrite(oid: Oid): Promise<Oid> {
    if (!this.isNew(oid)) return oid;
    const { objects } = this.git;
    let next = this.rewritten.get(oid);
    if (next) return next;
    const tag = await objects.tag(oid);
    next = tag
      ? await objects.writeTag({ ...tag, object: await this.rewrite(tag.object) })
      : await this.rewriteCommit(oid);
    this.rewritten.set(oid, next);
    return next;
  }

  private async rewriteCommit(oid: Oid): Promise<Oid> {
    const { objects } = this.git;
    const commit = await objects.commit(oid);
    const parent: Oid[] = [];
    for (const each of commit.parent) parent.push(await this.rewrite(each));

    const versions = new Map(await objects.files(oid));
    for (const file of this.files) {
      const version = await this.amended(file, versions.get(file.path), commit.parent);
      if (version) versions.set(file.path, version);
      else versions.delete(file.path);
    }
    const tree = await objects.writeTree(versions, oid);
    if (tree === commit.tree && parent.join() === commit.parent.join()) return oid;

    const [only] = parent.length === 1 ? parent : [];
    if (only && tree !== commit.tree && tree === (await objects.commit(only)).tree) {
      this.notes.push(`Nothing was left of the commit ${abbreviate(oid)}, so it was dropped.`);
      return only;
    }
    const next = await objects.writeCommit({ ...commit, tree, parent });
    this.notes.push(`The commit ${abbreviate(oid)} is now ${abbreviate(next)}, amended likewise.`);
    return next;
  }

  /** What takes the place of a version, in the index or a commit that follows `parents`. */
  private async amended(
    { path, earlier, proposed, approved }: AmendedFile,
    version: Version | undefined,
    parents: readonly Oid[],
  ): Promise<Version | undefined> {
    const { objects } = this.git;
    for (const parent of parents) {
      const isInherited = isSameVersion(version, await objects.file(parent, path));
      if (isInherited) return objects.file(await this.rewrite(parent), path);
    }
    if (earlier.some((each) => isSameVersion(each, version))) return version;
    if (!version || !proposed || !approved || version.oid === proposed.oid) return approved;

    // The file changed again afterwards, and that part belongs to no commit or to a later one.
    const text = async ({ read }: Version): Promise<string> => toRaw(await read());
    const merged = mergeLines(await text(proposed), await text(version), await text(approved));
    return merged === null ? approved : versionOf(approved.mode, fromRaw(merged));
  }
}
