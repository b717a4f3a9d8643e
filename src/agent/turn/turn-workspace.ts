import { stalePaths, type ChangeSet } from '../../fs/change-set';
import { StaleError } from '../../fs/errors';
import type { Bytes, Hash } from '../../base/hash';
import type { Project } from '../../store/project';
import type { Tree } from '../../fs/tree';
import type { Workspace } from '../../fs/workspace';
import type { SessionLog } from '../../session/log';
import { UndoPoint } from '../../session/history/undo-points';

/** The project as a turn sees it: its first change logs a checkpoint, and all share one undo point. */
export class CheckpointedWorkspace implements Workspace {
  private start: Hash | undefined;
  private logged: Promise<unknown> | undefined;
  private point: UndoPoint | undefined;

  constructor(
    private readonly project: Project,
    private readonly log: SessionLog,
  ) {}

  get tree(): Tree {
    return this.project.tree;
  }

  read(hash: Hash): Promise<Bytes> {
    return this.project.read(hash);
  }

  /** Best effort: if it cannot be logged, the work goes on, and the next change tries again. */
  async checkpoint(): Promise<void> {
    this.start ??= this.project.record.tree;
    this.logged ??= this.log.append({ type: 'checkpoint', tree: this.start }).catch(() => {
      this.logged = undefined;
    });
    await this.logged;
  }

  async commit(changeSet: ChangeSet): Promise<void> {
    if (changeSet.changes.length === 0) return;
    // A change that will not land is not the turn's first.
    const stale = stalePaths(this.tree, changeSet.changes);
    if (stale.length > 0) throw new StaleError(stale);
    await this.checkpoint();
    this.point ??= new UndoPoint(this.project, {
      label: this.label(),
      conversationId: this.log.id,
    });
    await this.point.commit(changeSet);
  }

  private label(): string {
    return this.log.branch().findLast((event) => event.type === 'user-message')?.text ?? '';
  }
}
