// The commands behind a review in the Changes tab: its git views, its Keep marks and its comments.
import type { Change } from '../fs/change-set';
import type { Mark } from '../fs/kept';
import type { Hunk } from '../fs/merge';
import type { GitBase } from '../git/review';
import type { ReviewComment } from '../session/content/comments';

export interface KeepRequest {
  readonly changes: readonly Change[];
  /** Narrows it to these lines of a single changed file. */
  readonly hunk?: Hunk;
  readonly pointId: string | null;
}

/** Marks and comments are the project's, and are stored with it. */
export interface ReviewCommands {
  /** None if the project is no repository. */
  listGitBases(): Promise<readonly GitBase[]>;
  /** From where `HEAD` and a base's ref last met, to the files as they are. */
  changesSince(ref: string): Promise<readonly Change[]>;

  listMarks(): Promise<readonly Mark[]>;
  /** Gives all the marks that there now are. */
  keep(request: KeepRequest): Promise<readonly Mark[]>;
  /** Likewise. */
  unkeep(paths: readonly string[]): Promise<readonly Mark[]>;

  /** The oldest first. */
  listComments(): Promise<readonly ReviewComment[]>;
  saveComment(comment: ReviewComment): Promise<void>;
  deleteComments(ids: readonly string[]): Promise<void>;
  /** The message that quotes each comment's place, as the files now stand. */
  wordComments(comments: readonly ReviewComment[]): Promise<string>;
}
