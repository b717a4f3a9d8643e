// The commands behind the Changes tab.
import type { Change } from '../fs/change-set';
import type { JournalEntry, PastChange } from '../fs/journal';
import type { RevertRequest } from '../fs/merge';

export interface UndoPointSummary {
  readonly id: string;
  readonly label: string;
  readonly time: number;
  /** Whether the agent made it, not the user. */
  readonly isTurn: boolean;
  /** Whether another program made it, in the linked folder. */
  readonly isOutside: boolean;
  /** What it wrote that could not be merged, and was set aside. */
  readonly conflicts: readonly Change[];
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
  /** The paths that other programs have changed in the linked folder after a time. */
  changedOutside(since: number): Promise<readonly string[]>;
  /** The entries of one conversation's turns. */
  journalOf(conversationId: string): Promise<readonly JournalEntry[]>;
  /** Puts the version that a conflict set aside in place of what the file now holds. */
  takeOtherVersion(conflict: Change): Promise<void>;
  revert(request: RevertRequest, pointId: string | null): Promise<RevertOutcome>;
}
