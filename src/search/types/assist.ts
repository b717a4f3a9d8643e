// What the editor shows beside the cursor.
import ts from 'typescript';
import { absolutePathOf } from '../../fs/paths';
import type { Typed } from './disk';
import type { Solution } from './solution';

export interface Cursor extends Typed {
  readonly offset: number;
}

export interface Explanation {
  readonly signature: string;
  /** Markdown, with `{@link Name}` as the bare name. */
  readonly documentation: string;
}

export interface Hover extends Explanation {
  readonly from: number;
  readonly to: number;
}

export interface Completion {
  readonly name: string;
  /** TypeScript's word for it, such as `method` or `const`. */
  readonly kind: string;
  /** Lower comes first, as locals do before globals. */
  readonly rank: number;
}

export function hoverAt(solution: Solution, { path, offset }: Cursor): Hover | null {
  const info = solution.ownerOf(path).service.getQuickInfoAtPosition(absolutePathOf(path), offset);
  if (!info) return null;
  const { start, length } = info.textSpan;
  return { from: start, to: start + length, ...explain(info) };
}

export function completionsAt(solution: Solution, { path, offset }: Cursor): Completion[] {
  const { service } = solution.ownerOf(path);
  const entries = service.getCompletionsAtPosition(absolutePathOf(path), offset, {})?.entries ?? [];
  return entries.map(({ name, kind, sortText }) => ({
    name,
    kind,
    rank: parseInt(sortText) || 20,
  }));
}

export function explainCompletion(
  solution: Solution,
  { path, offset, name }: Cursor & { readonly name: string },
): Explanation | null {
  const { service } = solution.ownerOf(path);
  const none = undefined;
  const details = service.getCompletionEntryDetails(
    absolutePathOf(path),
    offset,
    name,
    none,
    none,
    {},
    none,
  );
  return details ? explain(details) : null;
}

function explain(info: Pick<ts.QuickInfo, 'displayParts' | 'documentation'>): Explanation {
  return {
    signature: ts.displayPartsToString(info.displayParts),
    documentation: (info.documentation ?? []).map(unlinked).join(''),
  };
}

function unlinked({ kind, text }: ts.SymbolDisplayPart): string {
  if (kind === 'link') return '';
  return kind === 'linkText' ? text.trimEnd() : text;
}
