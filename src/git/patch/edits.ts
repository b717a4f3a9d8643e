import { searchFewest, searchRarest, type Side } from './search';

/** Lines `from` up to `to` of the old text give way to lines `newFrom` up to `newTo` of the new. */
export interface Edit {
  readonly from: number;
  readonly to: number;
  readonly newFrom: number;
  readonly newTo: number;
}

/**
 * A run of changes that could stand in several places goes where it reads best, as in git's patches,
 * or last, as in word diffs and `diff`. For a merge it goes last too, and the search is another.
 */
export type Manner = 'readable' | 'last' | 'merge';

export function editsBetween(
  before: readonly string[],
  after: readonly string[],
  manner: Manner = 'readable',
): Edit[] {
  const numbers = new Map<string, number>();
  const sideOf = (lines: readonly string[]): Side => ({
    ids: lines.map((line) => numbers.get(line) ?? numbers.set(line, numbers.size).size - 1),
    changed: lines.map(() => false),
  });
  const [old, fresh] = [sideOf(before), sideOf(after)];
  if (manner === 'merge') searchRarest(old, fresh);
  else searchFewest(old, fresh);
  slide(old, fresh, manner === 'readable' ? before : undefined);
  slide(fresh, old, manner === 'readable' ? after : undefined);

  const edits: Edit[] = [];
  for (let from = 0, newFrom = 0; from <= before.length;) {
    const [to, newTo] = [endOfRun(old, from), endOfRun(fresh, newFrom)];
    if (to > from || newTo > newFrom) edits.push({ from, to, newFrom, newTo });
    [from, newFrom] = [to + 1, newTo + 1];
  }
  return edits;
}

function endOfRun({ changed }: Side, start: number): number {
  let end = start;
  while (changed[end]) end++;
  return end;
}

/**
 * A run of changed lines can move where lines repeat around it. As in git it goes opposite a change
 * in the other text if it can, and otherwise where `text` reads best, or without that, lowest.
 */
function slide(side: Side, other: Side, text: readonly string[] | undefined): void {
  const { ids: lines, changed } = side;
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
    const best =
      steps.find((step) => isOpposed[kept - step]) ??
      (text && steps.length > 1 ? clearestStep(text, start, end, steps) : 0);
    for (let step = 0; step < best; step++) moveUp();
  }
}

/** Git's weights for where a run starts and ends, which it fitted to diffs that people had rated. */
const WEIGHT = { start: 1, end: 21, blank: -30, blankAfter: 6, deeperCut: 60 };
/** By how the line after a cut is indented: without a blank line at the cut, and with one. */
const TURN = { in: [-4, 10], outAndIn: [24, 17], out: [23, 17] } as const;
const MOST = { steps: 100, blanks: 20, indent: 200 };
const NO_INDENT = -1;

interface Score {
  readonly indent: number;
  readonly penalty: number;
}

/** How far up the run from `start` to `end` reads best. */
function clearestStep(
  lines: readonly string[],
  start: number,
  end: number,
  steps: readonly number[],
): number {
  const scored = steps.slice(0, Math.min(end - start + 1, MOST.steps) + 1).map((step) => {
    const [top, bottom] = [scoreOfCut(lines, start - step), scoreOfCut(lines, end - step)];
    return { step, indent: top.indent + bottom.indent, penalty: top.penalty + bottom.penalty };
  });
  const excess = (a: Score, b: Score): number =>
    WEIGHT.deeperCut * Math.sign(a.indent - b.indent) + a.penalty - b.penalty;
  return scored.reduceRight((best, next) => (excess(next, best) <= 0 ? next : best)).step;
}

/** For a cut before line `at`. Lower is better. */
function scoreOfCut(lines: readonly string[], at: number): Score {
  const [above, below] = [nextText(lines, at - 1, -1), nextText(lines, at + 1, 1)];
  const own = indentOf(lines[at]);
  const blanksAfter = own === NO_INDENT ? 1 + below.blanks : 0;
  const blanks = above.blanks + blanksAfter;
  const indent = own === NO_INDENT ? below.indent : own;
  const turn = indent > above.indent ? TURN.in : below.indent > indent ? TURN.outAndIn : TURN.out;
  const turns = indent !== above.indent && ![indent, above.indent].includes(NO_INDENT);
  const penalty =
    (at === 0 ? WEIGHT.start : 0) +
    (at >= lines.length ? WEIGHT.end : 0) +
    WEIGHT.blank * blanks +
    WEIGHT.blankAfter * blanksAfter +
    (turns ? turn[blanks > 0 ? 1 : 0] : 0);
  return { indent, penalty };
}

/** The first line that is not blank, going one way. */
function nextText(
  lines: readonly string[],
  from: number,
  step: number,
): { blanks: number; indent: number } {
  for (let blanks = 0; blanks < MOST.blanks; blanks++) {
    const line = lines[from + blanks * step];
    if (line === undefined || indentOf(line) !== NO_INDENT)
      return { blanks, indent: indentOf(line) };
  }
  return { blanks: MOST.blanks, indent: 0 };
}

function indentOf(line = ''): number {
  let width = 0;
  for (const character of line) {
    if (character === ' ') width++;
    else if (character === '\t') width += 8 - (width % 8);
    else if (!'\r\n'.includes(character)) return Math.min(width, MOST.indent);
  }
  return NO_INDENT;
}
