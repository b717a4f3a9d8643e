import { diffTrees, type Change } from '../../fs/change-set';
import { nameOf } from '../../fs/paths';
import type { RevertRequest } from '../../fs/revert';
import type { Database } from '../../store/database';
import type { Project } from '../../store/project';
import type { Workspace } from '../../fs/workspace';
import type {
  HistoryCommands,
  PastChange,
  RevertOutcome,
  UndoPointSummary,
} from '../../protocol/history';
import type { SessionLog } from '../../session/log';
import {
  changesLeftOf,
  readUndoPoints,
  turnsWithoutUndoPoints,
  UndoPoint,
  type UndoPointRecord,
} from '../../session/history/undo-points';
import type { OpenProject } from './open-project';

/** Saves of one file join one undo point until the user has paused for this long. */
const EDIT_PAUSE_MS = 120_000;

/** All that has changed in a project, one undo point an action, and the way to take each back. */
export class ProjectHistory {
  private editing: { path: string; point: UndoPoint; savedAt: number; tree?: string } | null = null;

  constructor(
    private readonly database: Database,
    private readonly project: Project,
  ) {}

  /** The project, for one action of the user's. */
  action(label: string): Workspace {
    return new UndoPoint(this.project, { label });
  }

  /** The project, for a save from the editor. Saves with nothing else between them are one action. */
  edit(path: string): Pick<Workspace, 'commit'> {
    const { editing, project } = this;
    const goesOn =
      editing?.path === path &&
      editing.tree === project.record.tree &&
      Date.now() - editing.savedAt < EDIT_PAUSE_MS;
    const point = goesOn
      ? editing.point
      : new UndoPoint(project, { label: `Edit ${nameOf(path)}` });
    return {
      commit: async (changeSet) => {
        await point.commit(changeSet);
        this.editing = { path, point, savedAt: Date.now(), tree: project.record.tree };
      },
    };
  }

  async list(shown: SessionLog): Promise<UndoPointSummary[]> {
    const points = await this.points(shown);
    return points.reverse().map(({ id, label, time, conversationId }) => ({
      id,
      label,
      time,
      isTurn: conversationId !== undefined,
    }));
  }

  async changesIn(pointId: string | null, shown: SessionLog): Promise<PastChange[]> {
    const { project } = this;
    if (pointId !== null) return changesLeftOf(await this.points(shown), pointId);
    const { imported } = project.record;
    if (imported) return diffTrees(project.treeAt(imported), project.tree);
    throw new Error(
      'This project was saved before Sandlark kept its first version. Pick a turn or an action instead.',
    );
  }

  async revert(request: RevertRequest, pointId: string | null): Promise<RevertOutcome> {
    const { reversalOf } = await import('../../fs/revert');
    const { conflicts, remainder, ...changeSet } = await reversalOf(this.project, request);
    if (conflicts.length > 0 && !request.overwrite) return { kind: 'conflict', paths: conflicts };
    if (changeSet.changes.length === 0) return { kind: 'nothing' };
    const subject = subjectOf(changeSet.changes, request);
    const point = new UndoPoint(this.project, {
      label: `Revert ${subject}`,
      ...(pointId !== null && { reverts: pointId, remainder }),
    });
    await point.commit(changeSet);
    return { kind: 'reverted', pointId: point.id, subject, changes: changeSet.changes };
  }

  private async points(shown: SessionLog): Promise<UndoPointRecord[]> {
    const stored = await readUndoPoints(this.database, this.project.record.id);
    return [...turnsWithoutUndoPoints(shown, stored), ...stored].sort((a, b) => a.time - b.time);
  }
}

function subjectOf(changes: readonly Change[], { hunk }: RevertRequest): string {
  const files = changes.filter(({ before, after }) => (after ?? before)?.kind !== 'directory');
  const [first, ...others] = files.length > 0 ? files : changes;
  if (!first || others.length > 0) return `${(others.length + 1).toLocaleString('en')} paths`;
  return `${hunk ? 'a hunk of ' : ''}${nameOf(first.path)}`;
}

export function historyCommands(open: () => OpenProject, log: () => SessionLog): HistoryCommands {
  return {
    listUndoPoints: async () => open().history.list(log()),
    changesIn: async (pointId) => open().history.changesIn(pointId, log()),
    async revert(request, pointId) {
      const { sandbox, history } = open();
      await sandbox.sync();
      return history.revert(request, pointId);
    },
  };
}
