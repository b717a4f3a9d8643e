// What the page asks about the project's code. No rule binds these: they are the user's own.
import type { GrepResult } from '../search/grep/grep';
import type { PatternQuery } from '../search/grep/pattern';
import type { Match, Place } from '../search/places';
import type { RankedFiles } from '../search/ranking/ranking';
import type { SymbolSuggestions } from '../search/symbols';
import type { Completion, Cursor, Explanation, Hover } from '../search/types/assist';
import type { CheckReport } from '../search/types/check';
import type { Diagnostic } from '../search/types/diagnostics';
import type { Typed } from '../search/types/disk';
import type { Usage } from '../search/usages';

/** A name in a saved file. */
export interface Word extends Place {
  readonly name: string;
}

interface Usages {
  readonly usages: readonly Usage[];
  readonly total: number;
  /** False where identifiers were matched by name alone. */
  readonly isExact: boolean;
}

export interface CodeCommands {
  /** Reads the project ahead of a search that is being typed. */
  prepareSearch(): Promise<void>;
  /** Each search stops the one before, which rejects. */
  searchText(query: PatternQuery & { readonly glob?: string }): Promise<GrepResult>;
  searchWords(query: string): Promise<RankedFiles>;
  suggestFiles(typed: string): Promise<readonly string[]>;
  /** For an `@path`: files and folders, git-ignored ones too. A folder ends in a slash. */
  matchPaths(typed: string): Promise<readonly string[]>;
  /** `path` is one file, or `''` for the project. */
  suggestSymbols(typed: string, path: string): Promise<SymbolSuggestions>;
  definitionsOf(word: Word): Promise<readonly Match[]>;
  /** The text of a package's file, or of a standard library, in which a definition lies. */
  readDependency(path: string): Promise<string | undefined>;
  usagesOf(word: Word): Promise<Usages>;
  checkProject(): Promise<CheckReport>;

  // These take the editor's text, which may be ahead of the saved file.
  checkText(typed: Typed): Promise<readonly Diagnostic[]>;
  hover(cursor: Cursor): Promise<Hover | null>;
  completions(cursor: Cursor): Promise<readonly Completion[]>;
  explainCompletion(cursor: Cursor, name: string): Promise<Explanation | null>;
}
