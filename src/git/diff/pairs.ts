import { nameOf } from '../../fs/paths';
import { isBinary, toRaw } from '../bytes';
import type { FilePair } from '../patch/write';
import { changedPaths, EMPTY_BLOB, isRegular, type Version, type Versions } from '../version';

const MIN_SIMILARITY = 50;
/** Past this many candidate pairs, only unchanged files are seen to have moved. */
const MAX_COMPARISONS = 40_000;

type Chunks = ReadonlyMap<string, number>;

export function pairsOf(
  before: Versions,
  after: Versions,
  isChosen: (path: string) => boolean = () => true,
): FilePair[] {
  const paths = changedPaths(before, after).filter(isChosen);
  return paths.map((path) => ({ path, before: before.get(path), after: after.get(path) }));
}

/** Git's letter for what happened to a file. */
export function letterOf({ before, after, renamed }: FilePair): string {
  if (renamed) return 'R';
  if (!before || !after) return before ? 'D' : after ? 'A' : 'U';
  return before.mode === after.mode || (isRegular(before) && isRegular(after)) ? 'M' : 'T';
}

/** Joins each deleted file with the added one that is most like it. */
export async function withRenames(
  pairs: readonly FilePair[],
  least = MIN_SIMILARITY,
): Promise<FilePair[]> {
  const only = (letter: string): Map<string, Version> =>
    new Map(
      pairs.flatMap((pair) => {
        const version = letterOf(pair) === letter && (pair.before ?? pair.after);
        return version && version.oid !== EMPTY_BLOB ? [[pair.path, version]] : [];
      }),
    );
  const [deleted, added] = [only('D'), only('A')];
  const replaced = new Map<string, FilePair[]>();
  function join(from: string, path: string, similarity: number): void {
    const [before, after] = [deleted.get(from), added.get(path)];
    if (!before || !after || isRegular(before) !== isRegular(after)) return;
    replaced.set(from, []).set(path, [{ path, before, after, renamed: { from, similarity } }]);
    deleted.delete(from);
    added.delete(path);
  }

  const byOid = new Map<string, string[]>();
  for (const [path, { oid }] of deleted) byOid.set(oid, [...(byOid.get(oid) ?? []), path]);
  for (const [path, { oid }] of added) {
    const twins = byOid.get(oid)?.filter((from) => deleted.has(from)) ?? [];
    const from = twins.find((twin) => nameOf(twin) === nameOf(path)) ?? twins[0];
    if (from !== undefined) join(from, path, 100);
  }

  const comparisons = deleted.size * added.size;
  if (comparisons > 0 && comparisons <= MAX_COMPARISONS) {
    const [olds, news] = [await chunksOf(deleted), await chunksOf(added)];
    const candidates = news.flatMap(([path, fresh]) =>
      olds.map(([from, old]) => ({ from, path, score: similarityOf(old, fresh) })),
    );
    for (const { from, path, score } of candidates.sort((a, b) => b.score - a.score)) {
      if (score >= least) join(from, path, Math.floor(score));
    }
  }
  return pairs.flatMap((pair) => replaced.get(pair.path) ?? pair);
}

/** For each file, the bytes that it spends on each distinct line, with long lines cut in pieces. */
async function chunksOf(files: Versions): Promise<[string, Chunks][]> {
  const all: [string, Chunks][] = [];
  for (const [path, version] of files) {
    const bytes = await version.read();
    const chunks = new Map<string, number>();
    const raw = isBinary(bytes) ? toRaw(bytes) : toRaw(bytes).replaceAll('\r\n', '\n');
    for (const [chunk] of raw.matchAll(/[^\n]{0,63}\n|[^\n]{1,64}/g)) {
      chunks.set(chunk, (chunks.get(chunk) ?? 0) + chunk.length);
    }
    all.push([path, chunks]);
  }
  return all;
}

function similarityOf(old: Chunks, fresh: Chunks): number {
  let [shared, oldSize, newSize] = [0, 0, 0];
  for (const [chunk, size] of old) {
    oldSize += size;
    shared += Math.min(size, fresh.get(chunk) ?? 0);
  }
  for (const size of fresh.values()) newSize += size;
  return (shared * 100) / Math.max(oldSize, newSize);
}
