// Reads the totals that test runners print. The badge, capped results and `npm run parity` all use it.
import stripAnsi from 'strip-ansi';

export interface Totals {
  readonly passed: number;
  /** With what a runner counts apart from tests: a suite that did not load, an uncaught error. */
  readonly failed: number;
  /** Skipped, pending and to-do tests, and known failures. */
  readonly skipped: number;
}

export interface Summary extends Totals {
  /** The runner's own lines. */
  readonly text: string;
}

interface Format {
  /** Matches one whole summary. */
  readonly block: RegExp;
  /** Each finds counts in the block, by its first group. They are added up. */
  readonly passed: RegExp;
  readonly failed: RegExp;
  readonly skipped: RegExp;
  /** Where a runner counts failures only as the tests that did not pass. */
  readonly ran?: RegExp;
  /** Failed files, which matter when they failed before any test of theirs ran. */
  readonly failedFiles?: RegExp;
  /** Printed over and over as the run goes on, so that only the last one counts. */
  readonly isRedrawn?: boolean;
}

const NONE = /(?!)/g;

/** A run of adjacent lines, the first of which matches `first`, and each later one `rest`. */
function lines(first: RegExp, rest = first): RegExp {
  return new RegExp(`^ *(?:${first.source})$(?:\\n *(?:${rest.source})$)*`, 'gm');
}

const FORMATS: readonly Format[] = [
  // node:test in both forms, and the comments that end the TAP of tape, ava, mocha, QUnit and zora.
  {
    block: lines(
      /[#ℹ] (?:tests|pass) +\d+/,
      /[#ℹ] (?:suites|pass|fail|cancelled|skip|skipped|todo) +\d+/,
    ),
    passed: /pass +(\d+)/g,
    failed: /(?:fail|cancelled) +(\d+)/g,
    skipped: /(?:skip|skipped|todo) +(\d+)/g,
  },
  // mocha
  {
    block: lines(/\d+ passing(?: \(.+\))?/, /\d+ (?:pending|failing)/),
    passed: /(\d+) passing/g,
    failed: /(\d+) failing/g,
    skipped: /(\d+) pending/g,
  },
  // jest
  {
    block: lines(/Test Suites: .*\d+ total/, /Tests: .*\d+ total/),
    passed: /Tests:.* (\d+) passed/g,
    failed: /Tests:.* (\d+) failed/g,
    skipped: /(?<=Tests:.*) (\d+) (?:skipped|todo)/g,
    failedFiles: /Suites: +(\d+) failed/g,
  },
  // vitest
  {
    block: lines(/Test Files {2}.+/, /(?:Tests|Type Errors|Errors) {2}.+/),
    passed: /Tests .* (\d+) passed/g,
    failed: /(?<=^ *(?:Tests|Errors) .*) (\d+) (?:failed|errors?)/gm,
    skipped: /(?<=Tests .*) (\d+) (?:skipped|todo|expected fail)/g,
    failedFiles: /Files +(\d+) failed/g,
  },
  // lab, when all is well. Its failures read as ava's do.
  {
    block: lines(/\d+ tests complete(?: \(\d+ skipped\))?/, NONE),
    passed: /(\d+) tests/g,
    failed: NONE,
    skipped: /(\d+) skipped/g,
  },
  // ava and lab
  {
    block: lines(
      /\d+ (?:(?:of \d+ )?(?:tests?|hooks?) (?:passed|failed|skipped|todo|remained pending)|known failures?|uncaught exceptions?|unhandled rejections?)(?: [[(a].*)?/,
    ),
    passed: /(\d+) tests? passed/g,
    failed: /^ *(\d+) (?:.* failed|tests? remained|uncaught|unhandled)/gm,
    skipped: /(\d+) (?:tests? (?:skipped|todo)|known)/g,
  },
  // uvu and tap-spec
  {
    block: lines(/[Tt]otal: +\d+(?=\n *(?:Passed|passing):)/, /(?:Passed|Skipped|passing): +\d+/),
    ran: /otal: +(\d+)/g,
    passed: /(?:Passed|passing): +(\d+)/g,
    failed: NONE,
    skipped: /Skipped: +(\d+)/g,
  },
  // jasmine
  {
    block: lines(/\d+ specs?, \d+ failures?(?:, \d+ pending specs?)?/, NONE),
    ran: /^ *(\d+) spec/g,
    passed: NONE,
    failed: /(\d+) failure/g,
    skipped: /(\d+) pending/g,
  },
  // tap 18 and later
  {
    block: /^# \{ total: \d+.*\}$/gm,
    passed: /pass: (\d+)/g,
    failed: /fail: (\d+)/g,
    skipped: /(?:skip|todo): (\d+)/g,
  },
  // tap 16's own reporter
  {
    block: lines(/Suites: .* completed/, /Asserts: .*/),
    passed: /Asserts:.* (\d+) passed/g,
    failed: /Asserts:.* (\d+) failed/g,
    skipped: /(?<=Asserts:.*) (\d+) (?:skip|todo)/g,
    failedFiles: /Suites:.* (\d+) failed/g,
    isRedrawn: true,
  },
  // pytest, with its rule of equals signs or, when it is quiet, without
  {
    block:
      /^(?:=+ )?(?:no tests ran|\d+ [a-z]+(?: [a-z]+)?(?:, \d+ [a-z]+(?: [a-z]+)?)*) in \d+\.\d+s(?: \([\d:]+\))?(?: =+)?$/gm,
    passed: /(\d+) x?passed/g,
    failed: /(\d+) (?:failed|errors?)\b/g,
    skipped: /(\d+) (?:skipped|xfailed)/g,
  },
  // unittest
  {
    block: /^Ran \d+ tests? in [\d.]+s\n+(?:OK|FAILED|NO TESTS RAN)(?: \(.*\))?$/gm,
    ran: /^Ran (\d+)/g,
    passed: NONE,
    failed: /(?:\(|, )(?:failures|errors|unexpected successes)=(\d+)/g,
    skipped: /(?:skipped|expected failures)=(\d+)/g,
  },
  // jest and vitest, when they find nothing to run
  {
    block: /^ *No (?:tests|test files) found, exiting with code \d+$/gm,
    passed: NONE,
    failed: NONE,
    skipped: NONE,
  },
];

/** What a workspace tool puts before each line of a package's output: pnpm, turbo, concurrently. */
const PREFIX = /^(?:\S+ test\S*: |\S+:test\S*: |\[[\w:@/. -]{1,60}\] )/gm;

/** Longer than any line of a summary. Leaving longer ones out bounds what the patterns can cost. */
const LONG_LINE = /^.{300,}$/gm;

/** Every summary in a command's output, in order. A check can run several runners. */
export function summariesIn(output: string): Summary[] {
  const text = stripAnsi(output)
    .replace(/[\r\u200b]/g, '')
    .replace(LONG_LINE, (line) => line.slice(0, 20))
    .replace(PREFIX, '');
  const found = FORMATS.flatMap((format) =>
    [...text.matchAll(format.block)]
      .slice(format.isRedrawn ? -1 : 0)
      .map(({ 0: block, index }) => ({
        index,
        summary: { ...totalsIn(block, format), text: block },
      })),
  );
  const summaries = found.sort((a, b) => a.index - b.index).map(({ summary }) => summary);
  const hasTapTotals = summaries.some((summary) => summary.text.startsWith('#'));
  return hasTapTotals ? summaries : [...summaries, ...bareTapIn(text)];
}

function totalsIn(block: string, format: Format): Totals {
  const count = (pattern = NONE): number =>
    [...block.matchAll(pattern)].reduce((sum, [, digits]) => sum + Number(digits), 0);
  const [passed, skipped] = [count(format.passed), count(format.skipped)];
  const failed = count(format.failed) || count(format.failedFiles);
  if (!format.ran) return { passed, failed, skipped };
  const ran = count(format.ran);
  return format.passed === NONE
    ? { passed: Math.max(0, ran - failed - skipped), failed, skipped }
    : { passed, failed: Math.max(0, ran - passed), skipped };
}

/** TAP with no totals of its own, as tap 16 prints it: a plan, and a line for each test or group. */
function bareTapIn(text: string): Summary[] {
  const plan = /^1\.\.\d+(?: #.*)?$(?:\n# .*)*/m.exec(text)?.[0];
  if (plan === undefined) return [];
  const points = text.match(/^ *(?:not )?ok \d+\b.*/gm) ?? [];
  const judged = points.filter((point) => !/ # (?:SKIP|TODO)\b/i.test(point));
  const failed = judged.filter((point) => point.trimStart().startsWith('not')).length;
  const skipped = points.length - judged.length;
  return [{ passed: judged.length - failed, failed, skipped, text: plan }];
}

export function totalOf(summaries: readonly Totals[]): Totals {
  const sum = (field: keyof Totals): number =>
    summaries.reduce((total, summary) => total + summary[field], 0);
  return { passed: sum('passed'), failed: sum('failed'), skipped: sum('skipped') };
}

/** As in `41 passed, 1 failed`. */
export function totalsInWords({ passed, failed, skipped }: Totals): string {
  return [`${passed} passed`, failed && `${failed} failed`, skipped && `${skipped} skipped`]
    .filter(Boolean)
    .join(', ');
}
