// Tells the failures that a turn brought from those that were there before it.
import stripAnsi from 'strip-ansi';
import type { CommandRecord } from '../../session/events';
import { summariesIn, totalOf, type Totals } from './summaries';

/** How runners and compilers name one failure. The groups make up its name, without a number or a place. */
const FAILURES = [
  /^ *not ok \d+ (?:- )?(?!.* # TODO)(.+?)(?: # time=.*)?$/gm, // TAP
  /^ *[✖✘✕×●] (?!failing tests:|\d+ problems? |Console$)(.+)/gm, // node:test, ava, vitest, jest
  /^ *\d+\) (.+)/gm, // mocha, jasmine
  /^ *(?:FAIL|FAILED|ERROR):? +(.+?)(?: - .*)?$/gm, // vitest, jest, uvu, pytest, unittest
  /^(\S+?)[(:]\d+[,:]\d+\)?(?::| -) (error TS\d+)/gm, // tsc
  /^ +\d+:\d+ +error +.* (\S+)$/gm, // ESLint
];
const DURATION = / +\(?\d[\d.]* ?m?s\)?$/;
/** All that a run which never got as far as a test says of its failure. */
const THROWN = /^\w*Error\b.*/gm;
/** No failure's name is longer, and cutting lines there bounds what the patterns can cost. */
const LONG_LINE = /^(.{300}).+$/gm;

/** How a failing run is worse than an earlier one. */
export interface Worsening {
  /** Those of the new failures that the output names. */
  readonly names: readonly string[];
}

/** `null` if nothing shows a failure in `now` that `before` lacks. */
export function worseningOf(before: CommandRecord, now: CommandRecord): Worsening | null {
  const [was, is] = [findingsOf(before), findingsOf(now)];
  const names = [...new Set(surplus(is.names, was.names))];
  const isWorse =
    names.length > 0 ||
    is.totals.failed > was.totals.failed ||
    is.totals.passed < was.totals.passed ||
    surplus(is.thrown, was.thrown).length > 0;
  return isWorse ? { names } : null;
}

function findingsOf(run: CommandRecord): { names: string[]; thrown: string[]; totals: Totals } {
  const output = stripAnsi(run.output).replaceAll('\r', '').replace(LONG_LINE, '$1');
  const summaries = run.summaries ?? summariesIn(output);
  const names = FAILURES.flatMap((pattern) =>
    [...output.matchAll(pattern)].map(([, ...parts]) => parts.join(': ').replace(DURATION, '')),
  );
  const thrown = summaries.length > 0 ? [] : (output.match(THROWN) ?? []);
  return {
    names,
    thrown: thrown.map((line) => line.replace(/\d+/g, '')),
    totals: totalOf(summaries),
  };
}

/** What `some` has more often than `others`. */
function surplus(some: readonly string[], others: readonly string[]): string[] {
  const left = [...others];
  return some.filter((each) => {
    const index = left.indexOf(each);
    if (index >= 0) left.splice(index, 1);
    return index < 0;
  });
}
