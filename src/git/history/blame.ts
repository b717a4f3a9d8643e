// Which commit each line of a file comes from. A commit hands each line on to a parent that has it.
import { linesOf, toRaw } from '../bytes';
import { pairsOf, withRenames } from '../diff/pairs';
import type { Git } from '../git';
import { editsBetween } from '../patch/edits';
import type { Commit } from '../store/objects';
import { NO_OID, type Oid, type Version } from '../version';
import { changesBetween } from './printer';

/** A file as one commit has it. The commit `NO_OID` stands for what is not yet committed. */
export interface Origin {
  readonly commit: Commit;
  readonly path: string;
  readonly version: Version;
}

export interface Blamed {
  readonly origin: Origin;
  /** The same file in the first parent that has it. */
  readonly previous: Origin | undefined;
  /** Counted from 0, in the origin and in the file that was asked about. */
  readonly line: number;
  readonly final: number;
}

export interface BlameOptions {
  /** Lines for which this gives the same text count as equal. */
  readonly normalize: (line: string) => string;
  readonly isFirstParent: boolean;
}

const BLOCK_BYTES = 1024;

interface Suspect {
  readonly origin: Origin;
  lines: Pick<Blamed, 'line' | 'final'>[];
}

/** In the order of `wanted`, which is sorted. */
export async function blame(
  git: Git,
  start: Origin,
  wanted: readonly number[],
  { normalize, isFirstParent }: BlameOptions,
): Promise<Blamed[]> {
  const textOf = async ({ version }: Origin): Promise<string[]> =>
    linesOf(toRaw(await version.read())).map(normalize);
  // The newest first, so that a commit mostly has all its lines before it is looked at.
  const queue: Suspect[] = [];
  function suspect(origin: Origin, lines: Suspect['lines']): void {
    const { commit, path } = origin;
    const known = queue.find(
      (one) => one.origin.commit.oid === commit.oid && one.origin.path === path,
    );
    const { timestamp } = commit.committer;
    const after = queue.findLastIndex((one) => one.origin.commit.committer.timestamp >= timestamp);
    if (known) known.lines = known.lines.concat(lines);
    else if (lines.length > 0) queue.splice(after + 1, 0, { origin, lines });
  }

  const blamed: Blamed[] = [];
  suspect(
    start,
    wanted.map((line) => ({ line, final: line })),
  );
  for (let next = queue.shift(); next; next = queue.shift()) {
    await git.pause();
    const { origin } = next;
    let { lines } = next;
    const parents: Origin[] = [];
    for (const oid of origin.commit.parent.slice(0, isFirstParent ? 1 : undefined)) {
      const parent = await originIn(git, oid, origin);
      if (parent) parents.push(parent);
    }
    const twin = parents.find(({ version }) => version.oid === origin.version.oid);
    if (twin) {
      suspect(twin, lines);
      continue;
    }
    for (const parent of parents) {
      const kept = keptLines(await textOf(parent), await textOf(origin));
      const passed = lines.flatMap(({ line, final }) =>
        kept[line] === undefined ? [] : { line: kept[line], final },
      );
      suspect(parent, passed);
      lines = lines.filter(({ line }) => kept[line] === undefined);
    }
    for (const line of lines) blamed.push({ ...line, origin, previous: parents[0] });
  }
  return blamed.sort((a, b) => a.final - b.final);
}

/** The file in a parent, under its name or the one that it was renamed from. */
async function originIn(git: Git, oid: Oid, child: Origin): Promise<Origin | undefined> {
  const commit = await git.objects.commit(oid);
  const version = await git.objects.file(oid, child.path);
  if (version) return { commit, path: child.path, version };
  const changes =
    child.commit.oid === NO_OID
      ? pairsOf(await git.objects.files(oid), git.stage.files)
      : await changesBetween(git, oid, child.commit.oid);
  const deleted = changes.filter(({ after }) => !after);
  const pairs = await withRenames([...deleted, { path: child.path, after: child.version }]);
  const { renamed, before } = pairs.find(({ path }) => path === child.path) ?? {};
  if (!renamed || !before) return undefined;
  await git.host.beforeReading(renamed.from);
  return { commit, path: renamed.from, version: before };
}

/** For each line of `after`, where `before` has it, if it does. */
function keptLines(before: readonly string[], after: readonly string[]): (number | undefined)[] {
  const kept: (number | undefined)[] = [];
  const end = { from: before.length, newFrom: after.length, newTo: after.length };
  for (const { from, newFrom, newTo } of [
    ...editsBetween(...withoutSharedEnd(before, after)),
    end,
  ]) {
    while (kept.length < newFrom) kept.push(kept.length + from - newFrom);
    while (kept.length < newTo) kept.push(undefined);
  }
  return kept;
}

/** Git drops whole blocks of the texts' common end, which changes what counts as a common line. */
function withoutSharedEnd(
  before: readonly string[],
  after: readonly string[],
): [readonly string[], readonly string[]] {
  const [old, fresh] = [before.join(''), after.join('')];
  const isShared = (length: number): boolean =>
    length <= Math.min(old.length, fresh.length) &&
    old.endsWith(
      fresh.slice(-length, fresh.length - length + BLOCK_BYTES),
      old.length - length + BLOCK_BYTES,
    );
  let length = 0;
  while (isShared(length + BLOCK_BYTES)) length += BLOCK_BYTES;
  const dropped = Math.max(linesOf(old.slice(old.length - length)).length - 1, 0);
  return [before.slice(0, before.length - dropped), after.slice(0, after.length - dropped)];
}
