// What has landed on a branch, and who caused it. Every undo point is a query on these entries.
import { timestamp } from '../base/clock';
import { titleOf } from '../base/wording';
import { sumChanges, type Change } from './change-set';
import { isSameEntry, type Entry } from './tree';

/** A commit rewrites the entry that it joins, so past this many changes a new one is begun. */
const MAX_JOINED_CHANGES = 200;

/** Who makes a change: a turn, a line in a terminal, the editor, a restore, the linked folder. */
export interface Cause {
  /** All that lands under one id is one undo point. */
  readonly id: string;
  /** A turn's message, a terminal's line, or what the user did. */
  readonly label: string;
  /** Set if it is a turn. */
  readonly conversationId?: string;
  /** Which of the turn's calls it is. */
  readonly callId?: string;
  /** Set if it is a line in the user's terminal. */
  readonly line?: string;
  /** On the entry that records the end of that line. */
  readonly exitCode?: number;
  /** The undo point that it takes back, whole or in part. */
  readonly reverts?: string;
  /** If it takes back one hunk: the file as that point would have left it without the hunk. */
  readonly remainder?: Entry;
  /** Set if another program made it, in the folder on disk that the project is linked to. */
  readonly isOutside?: boolean;
}

export function newCause(label: string, more: Partial<Cause> = {}): Cause {
  return { id: crypto.randomUUID(), label: titleOf(label), ...more };
}

export interface JournalEntry {
  readonly id: string;
  /** Of its first change. No two entries have the same. */
  readonly time: number;
  readonly cause: Cause;
  readonly changes: readonly Change[];
  /** What could not be merged. `before` stayed in the file, and `after` is the other version. */
  readonly conflicts: readonly Change[];
}

/** The entry that records a commit: `last` with more in it if both have one cause, or a new one. */
export function nextEntry(
  last: JournalEntry | undefined,
  cause: Cause,
  changes: readonly Change[],
  conflicts: readonly Change[],
): JournalEntry {
  const joins =
    last?.cause.id === cause.id &&
    last.cause.callId === cause.callId &&
    last.changes.length <= MAX_JOINED_CHANGES;
  if (!joins) return { id: crypto.randomUUID(), time: timestamp(), cause, changes, conflicts };
  return {
    ...last,
    cause: { ...last.cause, label: cause.label },
    changes: sumChanges([last.changes, changes]),
    conflicts: latestOfEachPath([...last.conflicts, ...conflicts]),
  };
}

function latestOfEachPath(changes: readonly Change[]): Change[] {
  return [...new Map(changes.map((change) => [change.path, change])).values()];
}

/**
 * The entries that seemed to create these paths, each with what it has turned out to replace.
 *
 * @returns With the paths for which there is such an entry.
 */
export function withPreImages(
  journal: readonly JournalEntry[],
  preImages: ReadonlyMap<string, Entry | null>,
): { entries: JournalEntry[]; paths: string[] } {
  const creators = new Map<string, JournalEntry>();
  for (const entry of journal) {
    for (const { path, before } of entry.changes) {
      const old = preImages.get(path);
      // It may have been corrected already. An undo point goes back to its first pre-image.
      const creates = old && (!before || isSameEntry(before, old));
      if (creates && creators.get(path)?.cause.id !== entry.cause.id) creators.set(path, entry);
    }
  }
  const entries = [...new Set(creators.values())].map((entry) => {
    const changes = entry.changes.map((change) => {
      const old = creators.get(change.path) === entry && preImages.get(change.path);
      return old ? { ...change, before: old } : change;
    });
    return { ...entry, changes: sumChanges([changes]) };
  });
  return { entries, paths: [...creators.keys()] };
}

/** All that one call changed. Unlike a diff, it leaves out what others did meanwhile. */
export function changesOfCall(journal: readonly JournalEntry[], cause: Cause): Change[] {
  const own = journal.filter(({ cause: { id, callId } }) => {
    return id === cause.id && callId === cause.callId;
  });
  return sumChanges(own.map(({ changes }) => changes));
}

/** The entries of each cause as one, the oldest first. Those that add up to nothing are left out. */
export function undoPointsOf(journal: readonly JournalEntry[]): JournalEntry[] {
  const byCause = new Map<string, [JournalEntry, ...JournalEntry[]]>();
  // A terminal's line is an undo point from its first change, and not from its start.
  for (const entry of journal.filter(isChange)) {
    const earlier = byCause.get(entry.cause.id);
    if (earlier) earlier.push(entry);
    else byCause.set(entry.cause.id, [entry]);
  }
  return [...byCause]
    .map(([id, entries]) => ({
      ...entries[0],
      id,
      changes: sumChanges(entries.map(({ changes }) => changes)),
      conflicts: latestOfEachPath(entries.flatMap(({ conflicts }) => conflicts)),
    }))
    .filter(isChange);
}

function isChange({ changes, conflicts }: JournalEntry): boolean {
  return changes.length + conflicts.length > 0;
}

export interface PastChange extends Change {
  /** Whether reverts have taken all of it back, though the file may have changed otherwise. */
  readonly isReverted?: boolean;
}

/** A point's changes, less the hunks since reverted. A file reverted whole keeps its change. */
export function changesLeftOf(points: readonly JournalEntry[], id: string): PastChange[] {
  const original = points.find((point) => point.id === id)?.changes;
  if (!original) throw new Error('That change is no longer in the history.');
  type Entries = ReadonlyMap<string, Entry | null>;
  const left = new Map(original.map(({ path, after }) => [path, after]));
  /** For the point and each revert that stems from it: what is left once that is taken back. */
  const without = new Map<string | undefined, Entries>([
    [id, new Map(original.map(({ path, before }) => [path, before]))],
  ]);

  for (const { cause, changes } of points) {
    const target = without.get(cause.reverts);
    if (!target) continue;
    const found = new Map<string, Entry | null>();
    without.set(cause.id, found);
    for (const { path, before, after } of changes) {
      const last = left.get(path);
      if (last === undefined || !target.has(path)) continue;
      found.set(path, last);
      // If the file had changed since, `after` has those changes in it, which are not this point's.
      const remainder = cause.reverts === id ? cause.remainder : undefined;
      left.set(path, isSameEntry(last, before) ? after : (remainder ?? target.get(path) ?? null));
    }
  }
  return original.map((change) => {
    const after = left.get(change.path) ?? null;
    return isSameEntry(after, change.before)
      ? { ...change, isReverted: true }
      : { ...change, after };
  });
}
