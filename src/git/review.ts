// The working files against a commit, as the Changes tab shows them. It changes nothing in `.git`.
import type { ChangeSet } from '../fs/change-set';
import { mergeBases } from './history/ancestry';
import { Repository, type Sources } from './repository';
import { BRANCHES, REMOTES, shortName } from './store/refs';
import { isRepository, untrackedFiles } from './untracked';
import { changedPaths, SUBMODULE, type Oid } from './version';

/** Branches usually start from one of these, so they are offered first. */
const USUAL_BASES = ['main', 'master', 'develop', 'trunk'];
const MAX_BASES = 12;

export interface GitBase {
  /** `HEAD`, or a branch's full name. */
  readonly ref: string;
  readonly label: string;
}

export async function basesIn(sources: Sources): Promise<GitBase[]> {
  const repository = new Repository(sources);
  if (!repository.exists) return [];
  const { refs } = repository;
  await refs.load();
  const candidates = [
    ...USUAL_BASES.map((name) => BRANCHES + name),
    ...[refs.targetOf(`${REMOTES}origin/HEAD`) ?? []].flat(),
    ...USUAL_BASES.map((name) => `${REMOTES}origin/${name}`),
    ...refs.list(BRANCHES).map(({ ref }) => ref),
  ];
  const others = [...new Set(refs.head ? candidates : [])]
    .filter((ref) => refs.get(ref) && ref !== refs.targetOf('HEAD'))
    .slice(0, MAX_BASES)
    .map((ref) => ({ ref, label: `${refs.branch ?? 'HEAD'} against ${shortName(ref)}` }));
  return [{ ref: 'HEAD', label: 'Uncommitted' }, ...others];
}

/**
 * What `git diff --merge-base <ref>` compares, and the new files that are not ignored. Its contents
 * are those of the earlier side, as a checkout would write them.
 */
export async function changesSince(sources: Sources, ref: string): Promise<ChangeSet> {
  const repository = new Repository(sources);
  repository.assertExists();
  await repository.load();
  const { objects, stage, worktree } = repository;
  const base = await objects.files(await startOf(repository, ref));
  const untracked = (await untrackedFiles(repository)).filter((path) => !isRepository({ path }));
  const working = await worktree.versions([
    ...new Set([...stage.paths(), ...base.keys(), ...untracked]),
  ]);
  const paths = changedPaths(base, working).filter(
    (path) =>
      !worktree.isPassedOver(path) &&
      [base, working].every((files) => files.get(path)?.mode !== SUBMODULE),
  );
  await worktree.write(paths, base);
  const { changes, contents } = worktree.takeChanges();
  return {
    changes: changes.map(({ path, before, after }) => ({ path, before: after, after: before })),
    contents,
  };
}

async function startOf({ refs, objects }: Repository, ref: string): Promise<Oid | undefined> {
  const [head, other] = [refs.head, refs.get(ref)];
  if (head === other) return head;
  if (!head || !other) throw new Error(`There is no branch ${shortName(ref)} to compare with.`);
  const [start] = await mergeBases({ objects, pause: () => Promise.resolve() }, [other], head);
  if (start) return start;
  throw new Error(
    `This branch and ${shortName(ref)} share no commit here. If the clone is shallow, run git fetch --unshallow.`,
  );
}
