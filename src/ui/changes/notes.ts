// What the user has noted in a review: Keep marks, and comments that are not yet sent.
import type { Mark } from '../../fs/kept';
import type { KeepRequest, ReviewCommands } from '../../protocol/review';
import type { Passage, ReviewComment } from '../../session/content/comments';
import { Store } from '../page/store';

interface NotesState {
  readonly marks: readonly Mark[];
  readonly comments: readonly ReviewComment[];
}

export function isWritten({ text }: ReviewComment): boolean {
  return text.trim() !== '';
}

/** The page's copy of the notes. A comment is stored at each key, so a reload loses none of it. */
export class Notes extends Store<NotesState> {
  private constructor(
    state: NotesState,
    private readonly commands: ReviewCommands,
    private readonly report: (error: unknown) => void,
  ) {
    super(state);
  }

  static async load(commands: ReviewCommands, report: (error: unknown) => void): Promise<Notes> {
    const [marks, comments] = await Promise.all([commands.listMarks(), commands.listComments()]);
    return new Notes({ marks, comments }, commands, report);
  }

  keep(request: KeepRequest): void {
    this.commands.keep(request).then((marks) => this.update({ marks }), this.report);
  }

  unkeep(paths: readonly string[]): void {
    this.commands.unkeep(paths).then((marks) => this.update({ marks }), this.report);
  }

  /** Opens an empty comment, in place of any other that was left empty. */
  begin(path: string, passage?: Passage): void {
    const comment = { id: String(Date.now()), path, passage, text: '' };
    this.update({ comments: [...this.state.comments.filter(isWritten), comment] });
  }

  write(comment: ReviewComment): void {
    const { id } = comment;
    this.update({ comments: this.state.comments.map((each) => (each.id === id ? comment : each)) });
    const { commands } = this;
    const storing = isWritten(comment)
      ? commands.saveComment(comment)
      : commands.deleteComments([id]);
    storing.catch(this.report);
  }

  delete(comments: readonly ReviewComment[]): void {
    const ids = comments.map(({ id }) => id);
    this.update({ comments: this.state.comments.filter(({ id }) => !ids.includes(id)) });
    this.commands.deleteComments(ids).catch(this.report);
  }
}
