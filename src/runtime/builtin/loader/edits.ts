// The changes that let a program's source run in a page. They keep every line's number.

/** Stands for `import` in `import()`, which in the browser knows nothing of the file system. */
export const IMPORT = '$mport';

/** The global through which edited code calls the runtime. No program is likely to use the name. */
export const HELPERS = 'ª';

/** Ends a call to a helper, in a way that `undoEdits` can recognise. */
export const END_OF_CALL = `,${HELPERS})`;

export type Edit = readonly [start: number, end: number, text: string];

/** In the order in which they apply. Those at one place keep their order. */
export function sortEdits(edits: readonly Edit[]): Edit[] {
  return edits.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
}

function replacement(source: string, [start, end, text]: Edit): string {
  return start === end ? text : text + source.slice(start, end).replace(/[^\n]+/g, '');
}

/** Applies sorted edits that do not overlap. */
export function applyEdits(source: string, edits: readonly Edit[]): string {
  let [result, offset] = ['', 0];
  for (const edit of edits) {
    result += source.slice(offset, edit[0]) + replacement(source, edit);
    offset = edit[1];
  }
  return result + source.slice(offset);
}

/** Where a place in the edited text stood in the source. */
export function offsetBefore(source: string, edits: readonly Edit[], offset: number): number {
  let shift = 0;
  for (const edit of edits) {
    const [start, end] = edit;
    if (offset < start + shift) break;
    const { length } = replacement(source, edit);
    if (offset < start + shift + length) return start;
    shift += length - (end - start);
  }
  return offset - shift;
}

/** A function's text as it was written. Programs send such text to run elsewhere. */
export function undoEdits(text: string): string {
  return text.replace(/ª(\.each|\.source)?\(|,ª\)/g, '').replaceAll(`${IMPORT}(`, 'import(');
}
