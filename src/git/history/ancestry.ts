import type { Git } from '../git';
import type { Commit } from '../store/objects';
import type { Oid } from '../version';

type History = Pick<Git, 'objects' | 'pause'>;

/** Commits from the newest back. `follow` gives the parents to go on to. */
export async function* newestFirst(
  git: History,
  starts: readonly Oid[],
  follow: (commit: Commit) => Promise<readonly Oid[]> | readonly Oid[] = ({ parent }) => parent,
): AsyncGenerator<Commit> {
  const queue: Commit[] = [];
  const seen = new Set<Oid>();
  async function enqueue(oids: readonly Oid[]): Promise<void> {
    for (const oid of oids) {
      const commit = await git.objects.commit(oid);
      if (seen.has(commit.oid)) continue;
      seen.add(commit.oid);
      const { timestamp } = commit.committer;
      const after = queue.findLastIndex(({ committer }) => committer.timestamp >= timestamp);
      queue.splice(after + 1, 0, commit);
    }
  }

  await enqueue(starts);
  for (let commit = queue.shift(); commit; commit = queue.shift()) {
    await git.pause();
    await enqueue(await follow(commit));
    yield commit;
  }
}

/** With the commits themselves. */
export async function ancestorsOf(git: History, starts: readonly Oid[]): Promise<Set<Oid>> {
  const found = new Set<Oid>();
  for await (const { oid } of newestFirst(git, starts)) found.add(oid);
  return found;
}

export async function isAncestor(git: Git, ancestor: Oid, of: Oid): Promise<boolean> {
  for await (const { oid } of newestFirst(git, [of])) if (oid === ancestor) return true;
  return false;
}

/** The best ancestors that `b` has in common with any of `others`, the newest first. */
export async function mergeBases(git: History, others: readonly Oid[], b: Oid): Promise<Oid[]> {
  const ofA = await ancestorsOf(git, others);
  const shared: Commit[] = [];
  for await (const commit of newestFirst(git, [b], ({ oid, parent }) =>
    ofA.has(oid) ? [] : parent,
  )) {
    if (ofA.has(commit.oid)) shared.push(commit);
  }
  const older = await ancestorsOf(
    git,
    shared.length > 1 ? shared.flatMap(({ parent }) => parent) : [],
  );
  return shared.map(({ oid }) => oid).filter((oid) => !older.has(oid));
}

/** How many commits each has that the other lacks. */
export async function divergence(git: Git, a: Oid, b: Oid): Promise<[number, number]> {
  if (a === b) return [0, 0];
  const [ofA, ofB] = [await ancestorsOf(git, [a]), await ancestorsOf(git, [b])];
  const shared = [...ofA].filter((oid) => ofB.has(oid)).length;
  return [ofA.size - shared, ofB.size - shared];
}
