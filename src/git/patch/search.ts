// Which lines two texts share. There are mostly several right answers, and blame, word diffs and
// merges show which one was taken, so these two searches choose as git's do. A diff library does not.

/** One text with a number for each distinct line, and which lines the other text does not keep. */
export interface Side {
  readonly ids: readonly number[];
  readonly changed: boolean[];
}

/** A stretch of both texts. */
type Box = readonly [from: number, to: number, newFrom: number, newTo: number];

/** A search costs the square of this. Past it the edits are right, but not the fewest. */
const MAX_COST = 256;
/** A line that occurs this often is common, however long its text. */
const ALWAYS_COMMON = 1024;
/** How far to look around a common line for lines that only its own text has. */
const WINDOW = 100;
/** A line that occurs more often than this anchors nothing. */
const MAX_OCCURRENCES = 64;

/** Myers' search for the fewest edits, from both ends. Git's diffs use it. */
export function searchFewest(old: Side, fresh: Side, box?: Box): void {
  const [from, to, newFrom, newTo] = box ?? [0, old.ids.length, 0, fresh.ids.length];
  const [a, b] = [old.ids.slice(from, to), fresh.ids.slice(newFrom, newTo)];
  const [start, end, , newEnd] = trimmed(a, b, [0, a.length, 0, b.length]);
  old.changed.fill(true, from + start, from + end);
  fresh.changed.fill(true, newFrom + start, newFrom + newEnd);

  const [left, right] = [worthSearching(a, b, start, end), worthSearching(b, a, start, newEnd)];
  const [x, y] = [left.map((at) => a[at] ?? 0), right.map((at) => b[at] ?? 0)];
  const boxes: Box[] = [[0, x.length, 0, y.length]];
  for (let outer = boxes.pop(); outer; outer = boxes.pop()) {
    const inner = trimmed(x, y, outer);
    for (const at of [...left.slice(outer[0], inner[0]), ...left.slice(inner[1], outer[1])]) {
      old.changed[from + at] = false;
    }
    for (const at of [...right.slice(outer[2], inner[2]), ...right.slice(inner[3], outer[3])]) {
      fresh.changed[newFrom + at] = false;
    }
    if (inner[0] === inner[1] || inner[2] === inner[3]) continue;
    const [cut, newCut] = middleOf(x, y, inner);
    boxes.push([inner[0], cut, inner[2], newCut], [cut, inner[1], newCut, inner[3]]);
  }
}

/** The histogram search, which anchors on the rarest lines. Git's merges use it. */
export function searchRarest(old: Side, fresh: Side): void {
  const boxes: Box[] = [[0, old.ids.length, 0, fresh.ids.length]];
  for (let box = boxes.pop(); box; box = boxes.pop()) {
    const [from, to, newFrom, newTo] = box;
    const run = rarestRun(old.ids, fresh.ids, box);
    if (run) boxes.push([from, run[0], newFrom, run[2]], [run[1], to, run[3], newTo]);
    else searchFewest(old, fresh, box);
  }
}

/** Without the lines that both sides start and end with. */
function trimmed(a: readonly number[], b: readonly number[], box: Box): Box {
  let [from, to, newFrom, newTo] = box;
  for (; from < to && newFrom < newTo && a[from] === b[newFrom]; from++) newFrom++;
  for (; from < to && newFrom < newTo && a[to - 1] === b[newTo - 1]; to--) newTo--;
  return [from, to, newFrom, newTo];
}

/**
 * Leaves out each line that the other text lacks, which makes a rewritten file cheap, and each very
 * common line that stands among such lines, which would only cut a change in pieces.
 */
function worthSearching(
  ids: readonly number[],
  others: readonly number[],
  start: number,
  end: number,
): number[] {
  const counts = new Map<number, number>();
  for (const id of others) counts.set(id, (counts.get(id) ?? 0) + 1);
  const aboutRoot = 2 ** Math.ceil((32 - Math.clz32(ids.length)) / 2);
  const kinds = ids.slice(start, end).map((id) => {
    const count = counts.get(id) ?? 0;
    return count === 0 ? 'lone' : count >= Math.min(aboutRoot, ALWAYS_COMMON) ? 'common' : 'usual';
  });
  function around(at: number, step: number): { lone: number; common: number } {
    const met = { lone: 0, common: 1 };
    for (let distance = 1; distance <= WINDOW; distance++) {
      const kind = kinds[at + distance * step] ?? 'usual';
      if (kind === 'usual') break;
      met[kind]++;
    }
    return met;
  }
  function isStranded(at: number): boolean {
    const [above, below] = [around(at, -1), around(at, 1)];
    const isBetween = above.lone > 0 && below.lone > 0;
    return isBetween && above.lone + below.lone > 3 * (above.common + below.common);
  }
  return kinds.flatMap((kind, at) =>
    kind === 'usual' || (kind === 'common' && !isStranded(at)) ? start + at : [],
  );
}

/** A point on a shortest way through the box. On the diagonal `d`, line `x` faces line `x - d`. */
function middleOf(a: readonly number[], b: readonly number[], box: Box): [number, number] {
  const [from, to, newFrom, newTo] = box;
  const [lowest, highest] = [from - newTo, to - newFrom];
  const [opening, closing] = [from - newFrom, to - newTo];
  /** For each diagonal, how far the search has come from the start, and from the end. */
  const [ahead, behind] = [new Map([[opening, from]]), new Map([[closing, to]])];
  /** Those that `cost` edits can reach from `origin`, the highest first. */
  function* diagonals(origin: number, cost: number): Generator<number> {
    for (let d = origin + cost; d >= Math.max(origin - cost, lowest); d -= 2) {
      if (d <= highest) yield d;
    }
  }

  const isOdd = (opening - closing) % 2 !== 0;
  for (let cost = 1; cost <= MAX_COST; cost++) {
    for (const d of diagonals(opening, cost)) {
      let x = Math.max((ahead.get(d - 1) ?? -2) + 1, ahead.get(d + 1) ?? -1);
      while (x < to && x - d < newTo && a[x] === b[x - d]) x++;
      ahead.set(d, x);
      if (isOdd && (behind.get(d) ?? Infinity) <= x) return [x, x - d];
    }
    for (const d of diagonals(closing, cost)) {
      let x = Math.min(behind.get(d - 1) ?? Infinity, (behind.get(d + 1) ?? Infinity) - 1);
      while (x > from && x - d > newFrom && a[x - 1] === b[x - d - 1]) x--;
      behind.set(d, x);
      if (!isOdd && x <= (ahead.get(d) ?? -Infinity)) return [x, x - d];
    }
  }
  const reached = Array.from(ahead, ([d, x]): [number, number] => [x, x - d]);
  const inside = reached.filter(([x, y]) => x <= to && y <= newTo && x + y < to + newTo);
  return inside.reduce((best, point) => (point[0] + point[1] > best[0] + best[1] ? point : best));
}

/** A run of shared lines: a later one wins if it is longer, or if it has a rarer line. */
function rarestRun(a: readonly number[], b: readonly number[], box: Box): Box | undefined {
  const [from, to, newFrom, newTo] = box;
  const places = new Map<number | undefined, number[]>();
  for (let at = from; at < to; at++) {
    if (!places.get(a[at])?.push(at)) places.set(a[at], [at]);
  }
  const countAt = (at: number): number => places.get(a[at])?.length ?? 0;

  let best: Box | undefined;
  let rarity = MAX_OCCURRENCES + 1;
  for (let newAt = newFrom, next = newAt + 1; newAt < newTo; newAt = next++) {
    const candidates = places.get(b[newAt]) ?? [];
    let passed = from;
    for (const at of candidates.length > rarity ? [] : candidates) {
      if (at < passed) continue;
      const shift = newAt - at;
      let [start, end, least] = [at, at + 1, candidates.length];
      while (start > from && start + shift > newFrom && a[start - 1] === b[start + shift - 1]) {
        least = Math.min(least, countAt(--start));
      }
      while (end < to && end + shift < newTo && a[end] === b[end + shift]) {
        least = Math.min(least, countAt(end++));
      }
      [passed, next] = [end, Math.max(next, end + shift)];
      if (least < rarity || end - start > (best ? best[1] - best[0] : 1)) {
        [best, rarity] = [[start, end, start + shift, end + shift], least];
      }
    }
  }
  return rarity > MAX_OCCURRENCES ? undefined : best;
}
