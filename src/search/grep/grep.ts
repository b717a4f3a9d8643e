import type { FileQuery, Selection, Withheld } from '../files';
import { enclosingName, outlineOf } from '../outline/outline';
import { lineBetween, lineEndAt, lineStartAt, Locator, type Match } from '../places';
import { Slices } from '../../base/slices';
import type { Source } from '../source';
import { GIVEN_UP, TIMEOUT_S } from './timeout';
import type { Pattern, PatternQuery } from './pattern';

export interface GrepQuery extends FileQuery, PatternQuery {
  /** How many matching lines to give. The rest are only counted. */
  readonly limit: number;
  /** Naming what a match sits in takes a parse of its file, so it is done only up to this total. */
  readonly namedUpTo: number;
}

export interface GrepResult extends Withheld {
  readonly matches: readonly Match[];
  /** How many lines match in each file that has any. */
  readonly counts: readonly (readonly [path: string, count: number])[];
  readonly total: number;
}

type Hit = readonly [offset: number, length: number];

export async function grep(
  { sources, withheld }: Selection,
  pattern: Pattern,
  { limit, namedUpTo }: GrepQuery,
): Promise<GrepResult> {
  const kept: [Source, Hit[]][] = [];
  const counts: [string, number][] = [];
  const slices = new Slices();
  const deadline = performance.now() + TIMEOUT_S * 1000;
  let total = 0;

  for (const source of sources) {
    const hits: Hit[] = [];
    const count = scan(source.text ?? '', pattern, hits, limit - total);
    if (hits.length > 0) kept.push([source, hits]);
    if (count > 0) counts.push([source.path, count]);
    total += count;
    if (!slices.isSpent) continue;
    if (performance.now() > deadline) throw new Error(GIVEN_UP);
    await slices.next();
  }

  const matches: Match[] = [];
  for (const [source, hits] of kept) {
    const locator = new Locator(source.path, source.text ?? '');
    const outline = total <= namedUpTo ? await outlineOf(source) : [];
    for (const [offset, length] of hits) {
      matches.push({ ...locator.matchAt(offset, length), within: enclosingName(outline, offset) });
    }
    if (slices.isSpent) await slices.next();
  }
  return { matches, counts, total, withheld };
}

/** Counts the lines that match, and adds the first `room` of them to `hits`. */
function scan(
  text: string,
  { candidates, test, find }: Pattern,
  hits: Hit[],
  room: number,
): number {
  let count = 0;
  for (let start = 0; start < text.length;) {
    if (candidates) {
      candidates.lastIndex = start;
      if (!candidates.test(text)) break;
      start = lineStartAt(text, candidates.lastIndex - 1);
    }
    const end = lineEndAt(text, start);
    const line = lineBetween(text, start, end);
    const span = test(line) && count++ < room && find(line);
    if (span) hits.push([start + span[0], span[1] - span[0]]);
    start = end + 1;
  }
  return count;
}
