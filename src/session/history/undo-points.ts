// Who changed what in a project. These records are a stored format: add to them, never change them.
import { z } from 'zod';
import type { Change, ChangeSet } from '../../fs/change-set';
import { timestamp } from '../../base/clock';
import type { Bytes, Hash } from '../../base/hash';
import { sumChanges } from '../../fs/net-changes';
import { Queue } from '../../base/queue';
import { entrySchema } from '../../fs/records';
import type { Database, KeyValue } from '../../store/database';
import type { Project } from '../../store/project';
import { isSameEntry, type Entry, type Tree } from '../../fs/tree';
import { titleOf } from '../../base/wording';
import type { Workspace } from '../../fs/workspace';
import { changesSchema } from '../events';
import type { PastChange } from '../../protocol/history';
import type { SessionLog } from '../log';
import { resultsOf } from '../views/results';

/** A commit rewrites its point's last record, so past this many changes a new one is begun. */
const PART_CHANGES = 200;

const undoPointSchema = z.object({
  id: z.string(),
  /** A turn's message, a terminal's line, or what the user did. */
  label: z.string(),
  /** Of its first change. */
  time: z.number(),
  /** Set if a turn made it. */
  conversationId: z.string().optional(),
  /** The undo point that it takes back, whole or in part. */
  reverts: z.string().optional(),
  /** If it takes back one hunk: the file as that point would have left it without the hunk. */
  remainder: entrySchema.optional(),
  changes: changesSchema,
});

export type UndoPointRecord = Readonly<z.infer<typeof undoPointSchema>>;
export type Cause = Pick<UndoPointRecord, 'label' | 'conversationId' | 'reverts' | 'remainder'>;

/** The oldest first. */
export async function readUndoPoints(
  database: Database,
  projectId: string,
): Promise<UndoPointRecord[]> {
  const parts = new Map<string, UndoPointRecord[]>();
  for (const part of z.array(undoPointSchema).parse(await database.list(`undo/${projectId}/`))) {
    parts.set(part.id, [...(parts.get(part.id) ?? []), part]);
  }
  return [...parts.values()].flatMap(joined).sort((a, b) => a.time - b.time);
}

/** The turns of a log that came without undo points: a fork's, or an older build's. */
export function turnsWithoutUndoPoints(
  { id: conversationId, events }: Pick<SessionLog, 'id' | 'events'>,
  stored: readonly UndoPointRecord[],
): UndoPointRecord[] {
  const storedFrom = stored.find((point) => point.conversationId === conversationId)?.time;
  const results = resultsOf(events);
  const turns: UndoPointRecord[][] = [];
  for (const event of events) {
    if (storedFrom !== undefined && event.time >= storedFrom) break;
    const turn = turns.at(-1);
    if (event.type === 'user-message') {
      const { id, time, text } = event;
      turns.push([{ id, time, conversationId, label: titleOf(text), changes: [] }]);
    } else if (event.type === 'tool-result' && event.outcome !== 'withheld' && turn?.[0]) {
      turn.push({ ...turn[0], changes: results.get(event.callId)?.changes ?? [] });
    }
  }
  return turns.flatMap(joined);
}

/** The parts of a point as one, unless they add up to nothing. */
function joined(parts: readonly UndoPointRecord[]): UndoPointRecord[] {
  const changes = sumChanges(parts.map((part) => part.changes));
  return parts[0] && changes.length > 0 ? [{ ...parts[0], changes }] : [];
}

/** The project as one action sees it. Each commit is stored together with the record of it. */
export class UndoPoint implements Workspace {
  readonly id = crypto.randomUUID();
  private part = 0;
  /** The sum of that part's commits. */
  private changes: readonly Change[] = [];
  private time: number | undefined;
  private readonly writes = new Queue();

  constructor(
    private readonly project: Project,
    private readonly cause: Cause,
  ) {}

  get tree(): Tree {
    return this.project.tree;
  }

  read(hash: Hash): Promise<Bytes> {
    return this.project.read(hash);
  }

  commit(changeSet: ChangeSet): Promise<void> {
    return this.writes.run(async () => {
      if (changeSet.changes.length === 0) return;
      const changes = sumChanges([this.changes, changeSet.changes]);
      await this.project.commit(changeSet, [this.recordOf(changes)]);
      const isFull = changes.length > PART_CHANGES;
      this.changes = isFull ? [] : changes;
      if (isFull) this.part++;
    });
  }

  /** What to store with changes that land by another door, as a restore's do. */
  recordOf(changes: readonly Change[]): KeyValue {
    const { id, cause, project } = this;
    this.time ??= timestamp();
    const label = titleOf(cause.label);
    const record: UndoPointRecord = { ...cause, id, label, time: this.time, changes };
    return [`undo/${project.record.id}/${id}-${String(this.part).padStart(6, '0')}`, record];
  }
}

/** A point's changes, less the hunks since reverted. A file reverted whole keeps its change. */
export function changesLeftOf(points: readonly UndoPointRecord[], id: string): PastChange[] {
  const original = points.find((point) => point.id === id)?.changes;
  if (!original) throw new Error('That change is no longer in the history.');
  type Entries = ReadonlyMap<string, Entry | null>;
  const left = new Map(original.map(({ path, after }) => [path, after]));
  /** For the point and each revert that stems from it: what is left once that is taken back. */
  const without = new Map<string | undefined, Entries>([
    [id, new Map(original.map(({ path, before }) => [path, before]))],
  ]);

  for (const point of points) {
    const target = without.get(point.reverts);
    if (!target) continue;
    const found = new Map<string, Entry | null>();
    without.set(point.id, found);
    for (const { path, before, after } of point.changes) {
      const last = left.get(path);
      if (last === undefined || !target.has(path)) continue;
      found.set(path, last);
      // If the file had changed since, `after` has those changes in it, which are not this point's.
      const remainder = point.reverts === id ? point.remainder : undefined;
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
