import { diffArrays } from 'diff';

/** Lines `from` up to `to` of the old text give way to lines `newFrom` up to `newTo` of the new. */
export interface Edit {
  readonly from: number;
  readonly to: number;
  readonly newFrom: number;
  readonly newTo: number;
}

/** The search costs the square of this. Past it the edits are right, but not the fewest. */
const MAX_SEARCHED_EDITS = 4000;

/** One text, and which of its lines the other does not keep. */
interface Side {
  readonly lines: readonly string[];
  readonly changed: boolean[];
}

/** Where a run of changes goes that could stand in several places: as git has it, or as diff does. */
type Placing = 'readable' | 'last';

export function editsBetween(
  before: readonly string[],
  after: readonly string[],
  placing: Placing = 'readable',
): Edit[] {
  const [old, fresh] = compare(before, after);
  slide(old, fresh, placing);
  slide(fresh, old, placing);

  const edits: Edit[] = [];
  for (let from = 0, newFrom = 0; from <= before.length;) {
    const [to, newTo] = [endOfRun(old, from), endOfRun(fresh, newFrom)];
    if (to > from || newTo > newFrom) edits.push({ from, to, newFrom, newTo });
    [from, newFrom] = [to + 1, newTo + 1];
  }
  return edits;
}

function compare(before: readonly string[], after: readonly string[]): [Side, Side] {
  const old = { lines: before, changed: before.map(() => true) };
  const fresh = { lines: after, changed: after.map(() => true) };
  // A line that only one text has needs no search, which makes a rewritten file cheap.
  const [left, right] = [sharedLines(before, after), sharedLines(after, before)];
  const parts = diffArrays(
    left.map(([, line]) => line),
    right.map(([, line]) => line),
    { maxEditLength: MAX_SEARCHED_EDITS },
  );
  let [atLeft, atRight] = [0, 0];
  for (const { added, removed, count } of parts ?? []) {
    if (!added && !removed) {
      for (const [index] of left.slice(atLeft, atLeft + count)) old.changed[index] = false;
      for (const [index] of right.slice(atRight, atRight + count)) fresh.changed[index] = false;
    }
    if (!added) atLeft += count;
    if (!removed) atRight += count;
  }
  return [old, fresh];
}

function sharedLines(lines: readonly string[], others: readonly string[]): [number, string][] {
  const known = new Set(others);
  return [...lines.entries()].filter(([, line]) => known.has(line));
}

function endOfRun({ changed }: Side, start: number): number {
  let end = start;
  while (changed[end]) end++;
  return end;
}

/**
 * A run of changed lines can move where lines repeat around it. As in git it goes opposite a change
 * in the other text if it can, and otherwise where it reads best.
 */
function slide(side: Side, other: Side, placing: Placing): void {
  const { lines, changed } = side;
  // For each number of kept lines, whether the other text has a change after that many.
  const isOpposed = [false];
  for (const isChanged of other.changed) {
    if (isChanged) isOpposed[isOpposed.length - 1] = true;
    else isOpposed.push(false);
  }

  let [start, end, kept] = [0, 0, 0];
  function moveUp(): void {
    changed[--start] = true;
    changed[--end] = false;
    kept--;
    while (changed[start - 1]) start--;
  }

  for (; start < lines.length; start = end + 1, kept++) {
    end = endOfRun(side, start);
    if (end === start) continue;
    let [size, highestEnd] = [0, end];
    // A run that meets another joins it, and may then move further.
    while (size !== end - start) {
      size = end - start;
      while (start > 0 && lines[start - 1] === lines[end - 1]) moveUp();
      highestEnd = end;
      while (end < lines.length && lines[start] === lines[end]) {
        changed[start++] = false;
        changed[end] = true;
        kept++;
        end = endOfRun(side, end);
      }
    }
    const steps = Array.from({ length: end - highestEnd + 1 }, (_, step) => step);
    const cost = (step: number): number =>
      placing === 'last' ? step : cutCost(lines, start - step) + cutCost(lines, end - step);
    const best =
      steps.find((step) => isOpposed[kept - step]) ??
      steps.reduce((chosen, step) => (cost(step) < cost(chosen) ? step : chosen));
    for (let step = 0; step < best; step++) moveUp();
  }
}

/** How far to look past blank lines for the next indentation. */
const LOOKAHEAD = 20;

/** A cut before line `at` reads best at the least indentation, and then after a blank line. */
function cutCost(lines: readonly string[], at: number): number {
  const isBlank = (line: string | undefined): boolean => line?.trim() === '';
  const next = lines.slice(at, at + LOOKAHEAD).find((line) => !isBlank(line)) ?? '';
  const indent = next.length - next.trimStart().length;
  return indent * 4 + (isBlank(lines[at - 1]) ? 0 : isBlank(lines[at]) ? 1 : 2);
}
