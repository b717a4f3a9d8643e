// What a run of the check shows. Only an exit code of 0 verifies: all else can only withhold a verdict.
import stripAnsi from 'strip-ansi';
import { NO_COVERAGE, NOT_CHECKED, RUNTIME_FAULT } from '../../runtime/notices';
import type { BodyOf, CommandRecord } from '../../session/events';
import type { Result } from '../pipeline/result';
import type { Dependency } from './declared';
import { missingModuleIn } from './python';
import type { Step } from './steps';
import { summariesIn, totalOf, totalsInWords, type Totals } from './summaries';

export type Verdict = Pick<BodyOf<'verification'>, 'status' | 'notes' | 'passed'>;

/** What is known of the check, apart from its run. */
export interface Circumstances {
  readonly steps: readonly Step[];
  /** The packages that the project depends on and that are not installed. */
  readonly missing: readonly Dependency[];
  /** The Python packages that it asks for, by the names under which they would be imported. */
  readonly pythonNames?: ReadonlySet<string>;
}

/** Each matches a sentence of the runtime's own, of a loader of native code, or of Python on a part that its build lacks. */
const RUNTIME_LACKS = [
  /[^\n:]{1,200} is not available in Sandlark's built-in runtime\./,
  /the built-in runtime runs shell lines only within.*/,
  /\S+ is a native addon, which cannot run in a browser\./,
  /The built-in npm does not support .+/,
  /^\S+: cannot run: .+/m,
  /The runtime did not start\. .+/,
  /Cannot find native binding\./,
  /module '(?:os|select|socket)' has no attribute '(?:mkfifo|mknod|forkpty|AF_UNIX)'/,
  /No module named '_?(?:tkinter|curses|dbm|readline|resource)'/,
  /The sandbox died while this ran/,
  /This project holds \d+ MB, and programs run only in one of up to \d+ MB\./,
];

/** How Vitest and jest say that coverage is too low. */
const MISSED_THRESHOLD = /does not meet .{1,200} threshold|coverage threshold for .{1,200} not met/;

const NO_PROGRAM = /([^\s:]{1,200}): (?:command )?not found/;
const NOT_FOUND_EXIT_CODE = 127;
/** How Node, jest, TypeScript and Vite say that an import is missing. */
const NO_MODULE =
  /(?:Cannot find (?:module|package)|Failed to (?:resolve import|load url)) ['"]?(?:[^\s'"]{0,500}node_modules\/)?((?:@[\w.-]+\/)?[\w.-]+)/g;

export function verdictOn(
  { outcome, text, command }: Result,
  { steps, missing, pythonNames = new Set() }: Circumstances,
): Verdict {
  if (outcome === 'denied' || command?.ending === 'refused')
    return unverified('The check was denied.');
  if (outcome === 'stopped') return unverified('The check was stopped.');
  if (!command) return unverified(text);
  if (command.ending === 'timed-out') return unverified('The check timed out.');
  if (command.jobs) {
    return unverified('The check serves or watches, and never exits. Settings can replace it.');
  }

  const [fault] = noticesOf(command, RUNTIME_FAULT);
  if (fault) return unverified(`The runtime failed, through no fault of the code: ${fault}`);
  const output = stripAnsi(command.output);
  const unchecked = noticesOf(command, NOT_CHECKED).map((what) => `Not checked: ${what}`);
  const summaries = command.summaries ?? summariesIn(output);
  if (command.exitCode === 0) {
    return withGaps(verdictOnSuccess(summaries, steps), [...unchecked, ...gapsIn(steps)]);
  }
  const totals = totalOf(summaries);
  const isUnmeasured = command.notices?.includes(NO_COVERAGE) && MISSED_THRESHOLD.test(output);
  if (isUnmeasured && totals.passed > 0 && totals.failed === 0) {
    const notes = [...unchecked, 'Not checked: the coverage threshold, and any step after it.'];
    return { status: 'unverified', passed: totalsInWords(totals), notes };
  }
  const module = missingModuleIn(output, pythonNames);
  if (module)
    return unverified(`Dependencies are not installed: ${module} is missing. Run pip install.`);
  const obstacle = obstacleIn(output, command.exitCode, missing);
  if (obstacle) return unverified(obstacle);
  // Totals with no failure would mislead: what failed was then another step, or a crash.
  const passed = totals.failed > 0 ? totalsInWords(totals) : undefined;
  return { status: 'failing', passed, notes: unchecked };
}

function noticesOf({ notices = [] }: CommandRecord, prefix: string): string[] {
  return notices
    .filter((notice) => notice.startsWith(prefix))
    .map((notice) => stripAnsi(notice.slice(prefix.length)).trim());
}

/** An exit code of 0 must agree with the summaries, and each runner must have printed one. */
function verdictOnSuccess(summaries: readonly Totals[], steps: readonly Step[]): Verdict {
  const totals = totalOf(summaries);
  if (totals.failed > 0) {
    const note = `It exited with 0, but its summary shows ${totalsInWords(totals)}.`;
    return { status: 'failing', notes: [note] };
  }
  const runs = steps.filter(({ runner }) => runner);
  const runners = [...new Set(runs.map(({ runner }) => runner))].join(' or ');
  if (summaries.length === 0) {
    if (!runners) return { status: 'verified', notes: [] };
    return unverified(`It exited with 0, but no summary from ${runners} shows that a test ran.`);
  }
  if (totals.passed === 0) {
    const skipped = totals.skipped > 0 ? ` ${totals.skipped} skipped.` : '';
    return unverified(`It exited with 0, but no test ran.${skipped}`);
  }
  const expected = runs.filter(({ isOptional }) => !isOptional).length;
  const gap = `Not checked: of ${expected} runs of ${runners}, only ${summaries.length} printed a summary.`;
  const verdict: Verdict = { status: 'verified', notes: [], passed: totalsInWords(totals) };
  return withGaps(verdict, summaries.length < expected ? [gap] : []);
}

function gapsIn(steps: readonly Step[]): string[] {
  const gaps = steps.flatMap(({ argv, runner = argv[0] ?? '', filter, isIgnored }) => [
    filter && `Not checked: the tests that ${runner} leaves out for ${filter}.`,
    isIgnored && `Not checked: whether ${runner} succeeded, since the check ignores its exit code.`,
  ]);
  return [...new Set(gaps)].filter((gap) => typeof gap === 'string');
}

/** A check with something left out is never Verified. It still says what passed. */
export function withGaps(verdict: Verdict, gaps: readonly string[]): Verdict {
  if (gaps.length === 0) return verdict;
  const notes = [...verdict.notes, ...gaps];
  if (verdict.status !== 'verified') return { ...verdict, notes };
  return { status: 'unverified', passed: verdict.passed ?? 'It exited with 0', notes };
}

export function unverified(reason: string): Verdict {
  return { status: 'unverified', notes: [reason] };
}

/** What kept the check from judging the code, if anything did. */
function obstacleIn(
  output: string,
  exitCode: number,
  missing: readonly Dependency[],
): string | null {
  // make has an exit code of its own, and prints that of the recipe.
  const isNotFound =
    exitCode === NOT_FOUND_EXIT_CODE || /^make\S*: \*{3} .* Error 127$/m.test(output);
  const program = isNotFound ? NO_PROGRAM.exec(output)?.[1] : undefined;
  const imported = [...output.matchAll(NO_MODULE)].map(([, name = '']) => name);
  const names = new Set(missing.map(({ name }) => name));
  // A program's name need not be its package's, so any of the root's may be the one that brings it.
  const mayBring = missing.some(({ name, folder }) => folder === '' || name === program);
  const wanted = (mayBring && program) || imported.find((name) => names.has(name));
  if (wanted) return `Dependencies are not installed: ${wanted} is missing. Run npm install.`;
  if (program) return `This runtime has no ${program}.`;
  for (const pattern of RUNTIME_LACKS) {
    const sentence = pattern.exec(output)?.[0];
    if (sentence) return `The runtime cannot run this check: ${sentence.trim()}`;
  }
  return null;
}
