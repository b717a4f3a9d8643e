// What the user has kept in Changes. A mark says that one version of a path was reviewed against
// another, so it counts in every view that passes through the first of them.
import type { Change } from './change-set';
import { isSameEntry, type Entry } from './tree';

export interface Mark extends Change {
  /** The undo point in whose view it was made. */
  readonly pointId: string | null;
}

export interface Split<Shown> {
  /** From the version that was last kept. */
  readonly fresh: Shown[];
  /** Up to that version. */
  readonly kept: Change[];
}

/**
 * Divides a view's changes at the versions that were kept.
 *
 * @param marks The oldest first.
 * @param pointId Set if the changes are those of an undo point, and so may end before the present.
 */
export function splitByMarks<Shown extends Change>(
  changes: readonly Shown[],
  marks: readonly Mark[],
  pointId: string | null,
): Split<Shown> {
  const byPath = new Map<string, Mark[]>();
  for (const mark of marks) byPath.set(mark.path, [...(byPath.get(mark.path) ?? []), mark]);

  const split: Split<Shown> = { fresh: [], kept: [] };
  for (const change of changes) {
    const { path, before, after } = change;
    const all = byPath.get(path) ?? [];
    let reached = follow(change, all);
    // A mark from another view may lead past the point's end, and its diff would then run backwards.
    if (pointId !== null && !isSameEntry(reached, after)) {
      const own = all.filter((mark) => mark.pointId === pointId);
      reached = follow(change, own);
    }
    if (!isSameEntry(reached, before)) split.kept.push({ path, before, after: reached });
    if (!isSameEntry(reached, after)) split.fresh.push({ ...change, before: reached });
  }
  return split;
}

/** The version to which the marks lead from a change's start. At a fork, the newer mark counts. */
function follow({ before, after }: Change, marks: readonly Mark[]): Entry | null {
  const next = marks.findLast((mark) => isSameEntry(mark.before, before));
  if (!next || isSameEntry(before, after)) return before;
  const others = marks.filter((mark) => mark !== next);
  return follow({ path: next.path, before: next.after, after }, others);
}
