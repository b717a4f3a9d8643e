import type { Tree } from '../../fs/tree';
import type { Commands } from '../../protocol/protocol';
import type { Match, Place } from '../../search/places';
import type { Diagnostic } from '../../search/types/diagnostics';
import type { Word } from '../../protocol/code';
import type { Documents } from '../editor/documents';
import type { Actions } from '../page/actions';
import { Store } from '../page/store';
import type { View } from '../page/view';
import { counted } from '../page/wording';

/** A longer list would crowd the model's context, and it can get the rest itself. */
const MAX_ERRORS_SENT = 30;

export type Side = 'files' | 'search' | 'problems';

/** Places that the user asked for from the editor. They are shown in place of the search. */
export interface Listing {
  readonly title: string;
  readonly summary: string;
  readonly matches: readonly Match[];
  /** The files as they were when the matches were found. */
  readonly tree: Tree;
}

export interface NavigationState {
  /** What the left pane shows. It is a new object each time that it is asked for, to take the focus. */
  readonly side: { readonly name: Side };
  readonly listing: Listing | null;
  /** What the palette opens with, or `null` if it is closed. */
  readonly palette: string | null;
}

/** How the user gets about the code. */
export class Navigation extends Store<NavigationState> {
  constructor(
    private readonly actions: Actions,
    private readonly commands: Commands,
    private readonly documents: Documents,
    private readonly view: View,
  ) {
    super({ side: { name: 'files' }, listing: null, palette: null });
  }

  show(name: Side, listing: Listing | null = null): void {
    this.update({ side: { name }, listing });
    this.view.update({ pane: 'files', sideHidden: false });
  }

  /** Opens a file, at a place if one is given, and moves the focus there. */
  go({ path, ...place }: Pick<Place, 'path'> & Partial<Place>, length = 0): void {
    this.actions.openFile(path);
    this.documents.state.active?.request.set({ spot: { ...place, length } });
  }

  /** Resolves with what to tell the user, if there is nowhere to go. */
  async goToDefinition(word: Word): Promise<string | null> {
    await this.documents.flush();
    const matches = await this.commands.definitionsOf(word);
    const [first] = matches;
    if (!first) return `No definition of ${word.name} was found.`;
    if (matches.length === 1) this.go(first);
    else {
      const summary = `${matches.length} definitions have this name`;
      this.show('search', { title: word.name, summary, matches, tree: this.documents.tree });
    }
    return null;
  }

  async findReferences(word: Word): Promise<string | null> {
    await this.documents.flush();
    const { usages, total, isExact } = await this.commands.usagesOf(word);
    if (total === 0) return `No code refers to ${word.name}.`;
    const count = counted(total, 'reference');
    const summary = isExact ? count : `${count}, matched by name`;
    this.show('search', { title: word.name, summary, matches: usages, tree: this.documents.tree });
    return null;
  }

  askToFix(diagnostics: readonly Diagnostic[]): void {
    const lines = diagnostics
      .slice(0, MAX_ERRORS_SENT)
      .map(
        ({ path, line, column, code, message }) =>
          `${path}:${line}:${column}: TS${code}: ${message}`,
      );
    const more = diagnostics.length - lines.length;
    if (more > 0) lines.push(`check_errors lists ${more} more.`);
    const request = diagnostics.length === 1 ? 'Fix this error:' : 'Fix these errors:';
    this.actions.ask([request, ...lines].join('\n'));
  }
}
