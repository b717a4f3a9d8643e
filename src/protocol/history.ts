// The commands behind the Changes tab.
import type { Change } from '../fs/change-set';
import type { RevertRequest } from '../fs/revert';

export interface UndoPointSummary {
  readonly id: string;
  readonly label: string;
  readonly time: number;
  /** Whether the agent made it, not the user. */
  readonly isTurn: boolean;
}

export interface PastChange extends Change {
  /** Whether reverts have taken all of it back, though the file may have changed otherwise. */
  readonly isReverted?: boolean;
}

export type RevertOutcome =
  /** The revert has an undo point of its own. `subject` names what it took back. */
  | {
      readonly kind: 'reverted';
      readonly pointId: string;
      readonly subject: string;
      readonly changes: readonly Change[];
    }
  /** Later changes are in the way, so nothing was written. */
  | { readonly kind: 'conflict'; readonly paths: readonly string[] }
  | { readonly kind: 'nothing' };

/** A `pointId` of `null` stands for all that has changed since the import. */
export interface HistoryCommands {
  /** The newest first. */
  listUndoPoints(): Promise<readonly UndoPointSummary[]>;
  changesIn(pointId: string | null): Promise<readonly PastChange[]>;
  revert(request: RevertRequest, pointId: string | null): Promise<RevertOutcome>;
}
