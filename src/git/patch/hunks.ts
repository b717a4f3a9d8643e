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
  let [hunks, heading, searched] = ['', '', 0];
  for (const group of grouped(edits, context)) {
    const { start, header, body } = hunkOf(group, before, after, {
      context,
      style,
      keeps: 'after',
    });
    heading = headingIn(before.slice(searched, start)) ?? heading;
    hunks += `${header}${heading && ` ${heading}`}\n${body}`;
    searched = start;
  }
  return {
    hunks,
    added: edits.reduce((sum, edit) => sum + edit.newTo - edit.newFrom, 0),
    removed: edits.reduce((sum, edit) => sum + edit.to - edit.from, 0),
  };
}

/** Edits whose context would meet go in one hunk. */
export function grouped(edits: readonly Edit[], context: number): Edit[][] {
  const groups: Edit[][] = [];
  for (const edit of edits) {
    const last = groups.at(-1);
    if (last && edit.from - (last.at(-1)?.to ?? 0) <= 2 * context) last.push(edit);
    else groups.push([edit]);
  }
  return groups;
}

interface HunkOptions extends Omit<TextOptions, 'normalize'> {
  /** Lines that count as equal may differ. Git shows the new ones, and GNU diff the old. */
  readonly keeps: 'before' | 'after';
}

export function hunkOf(
  edits: readonly Edit[],
  before: readonly string[],
  after: readonly string[],
  { context, style = UNIFIED, keeps }: HunkOptions,
): { start: number; header: string; body: string } {
  const { from = 0, newFrom = 0 } = edits[0] ?? {};
  const lead = Math.min(context, from);
  let [body, done, newDone] = ['', from - lead, newFrom - lead];
  const kept = (count: number): string =>
    style.kept(
      keeps === 'before' ? before.slice(done, done + count) : after.slice(newDone, newDone + count),
    );
  for (const edit of edits) {
    body += kept(edit.from - done);
    body += style.changed(before.slice(edit.from, edit.to), after.slice(edit.newFrom, edit.newTo));
    [done, newDone] = [edit.to, edit.newTo];
  }
  const trail = Math.min(context, before.length - done);
  const header = `@@ -${range(from - lead, done + trail)} +${range(newFrom - lead, newDone + trail)} @@`;
  return { start: from - lead, header, body: body + kept(trail) };
}

export function marked(mark: string, lines: readonly string[]): string {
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
