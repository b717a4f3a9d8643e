import { editsBetween, type Edit } from './edits';

/** How a hunk's lines are written. All are raw. */
export interface LineStyle {
  kept(lines: readonly string[]): string;
  changed(removed: readonly string[], added: readonly string[]): string;
}

const UNIFIED: LineStyle = {
  kept: (lines) => marked(' ', lines),
  changed: (removed, added) => marked('-', removed) + marked('+', added),
};

export interface TextOptions {
  readonly style?: LineStyle;
  /** Unchanged lines around each change. */
  readonly context: number;
  /** Lines for which this gives the same text count as equal. */
  readonly normalize?: (line: string) => string;
}

export interface TextDiff {
  readonly hunks: string;
  readonly added: number;
  readonly removed: number;
}

const HEADING_LENGTH = 80;

export function diffText(
  before: readonly string[],
  after: readonly string[],
  { context, style = UNIFIED, normalize = (line) => line }: TextOptions,
): TextDiff {
  const edits = editsBetween(before.map(normalize), after.map(normalize));
  let [hunks, body, heading] = ['', '', ''];
  let opening: Edit | undefined;
  let searched = 0;

  for (const [index, edit] of edits.entries()) {
    const lead = Math.min(context, (opening ??= edit).from);
    if (edit === opening) body = style.kept(after.slice(edit.newFrom - lead, edit.newFrom));
    body += style.changed(before.slice(edit.from, edit.to), after.slice(edit.newFrom, edit.newTo));

    const next = edits[index + 1];
    const gap = (next?.from ?? before.length) - edit.to;
    const goesOn = next && gap <= 2 * context;
    const trail = goesOn ? gap : Math.min(gap, context);
    body += style.kept(after.slice(edit.newTo, edit.newTo + trail));
    if (goesOn) continue;

    const start = opening.from - lead;
    heading = headingIn(before.slice(searched, start)) ?? heading;
    const [old, fresh] = [
      range(start, edit.to + trail),
      range(opening.newFrom - lead, edit.newTo + trail),
    ];
    hunks += `@@ -${old} +${fresh} @@${heading && ` ${heading}`}\n${body}`;
    [opening, searched] = [undefined, start];
  }
  return {
    hunks,
    added: edits.reduce((sum, edit) => sum + edit.newTo - edit.newFrom, 0),
    removed: edits.reduce((sum, edit) => sum + edit.to - edit.from, 0),
  };
}

function marked(mark: string, lines: readonly string[]): string {
  const text = lines.map((line) => mark + line).join('');
  return text === '' || text.endsWith('\n') ? text : `${text}\n\\ No newline at end of file\n`;
}

function range(from: number, to: number): string {
  if (to - from === 1) return String(to);
  return `${to === from ? from : from + 1},${to - from}`;
}

/** The nearest line that starts like a declaration. */
function headingIn(lines: readonly string[]): string | undefined {
  const line = lines.findLast((candidate) => /^[A-Za-z_$]/.test(candidate));
  // The lines are raw, and a cut must not fall within a UTF-8 character.
  const cut = line && line.length > HEADING_LENGTH ? /[\x80-\xff]+$/ : /[ \t\r\n]+$/;
  return line
    ?.slice(0, HEADING_LENGTH)
    .replace(cut, '')
    .replace(/[ \t\r\n]+$/, '');
}
