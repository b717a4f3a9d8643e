import stripAnsi from 'strip-ansi';
import type { Change } from '../../fs/change-set';
import { firstOf } from '../../base/wording';
import type { LineResult } from '../../shell/sandbox';
import { summariesIn } from '../verification/summaries';
import { withoutMiddle } from './bounds';
import type { Result } from './result';

/** How much of a command's output its card keeps in the log. */
const MAX_KEPT_OUTPUT = 100_000;
/** How much of it is searched for runners' summaries, which mocha prints before its failures. */
const MAX_READ_OUTPUT = 4_000_000;
const MAX_FILES_NAMED = 20;
/** Those of a monorepo's packages could fill a result by themselves. */
const MAX_LEFT_OUT_LENGTH = 4000;

/** Sends the cursor to the start of its line, for the next frame of a spinner to be drawn there. */
const REDRAW = '\x1b[1G';
/** The lines in which the built-in npm, pnpm and Yarn say how far an install has got. */
const PROGRESS =
  /^(npm notice (resolving:|fetching|unpacked) \d|Progress: resolved \d|\[\d\/\d\] (Validating|Resolving|Fetching|Linking|Building) )/;

export interface FinishedLine {
  readonly result: LineResult;
  /** Both streams, in the order in which they were printed. */
  readonly output: string;
  readonly durationMs: number;
  readonly changes: readonly Change[];
}

/** Gathers streamed output, holding on to no more than will be read. */
export class OutputTape {
  private text = '';

  add(text: string): void {
    this.text += text;
    if (this.text.length > MAX_READ_OUTPUT * 2) {
      this.text = withoutMiddle(this.text, 'the output', MAX_READ_OUTPUT);
    }
  }

  toString(): string {
    return this.text;
  }
}

export function forTheLog(output: string): string {
  return withoutMiddle(output, 'the output', MAX_KEPT_OUTPUT);
}

export function reportOn({ result, output, durationMs, changes }: FinishedLine): Result {
  const { ending, exitCode, conflicts, notices } = result;
  const streams = (['stdout', 'stderr'] as const).map((stream) => {
    const printed = withoutProgress(result[stream]);
    return printed && `${stream}:\n${withoutMiddle(printed, stream)}`;
  });
  const summaries = summariesIn(output);
  const shown = streams.join('\n');
  const leftOut = [...summaries.map(({ text }) => text), ...(notices ?? [])]
    .filter((text) => !text.split('\n').every((line) => shown.includes(line.trim())))
    .join('\n');
  const text = [
    headline(result, durationMs),
    ...streams,
    leftOut && `Not shown above:\n${withoutMiddle(leftOut, 'this', MAX_LEFT_OUT_LENGTH)}`,
    ...changesInWords(changes),
    conflictsInWords(conflicts),
  ];
  return {
    outcome: ending === 'stopped' ? 'stopped' : exitCode === 0 ? 'done' : 'failed',
    text: text.filter(Boolean).join('\n'),
    changes,
    command: {
      ending,
      exitCode,
      durationMs,
      output: forTheLog(output),
      conflicts,
      ...(result.jobs && { jobs: result.jobs.map(({ pid }) => pid) }),
      ...(notices && { notices }),
      ...(output.length > MAX_KEPT_OUTPUT && {
        summaries: summaries.map(({ passed, failed, skipped }) => ({ passed, failed, skipped })),
      }),
    },
  };
}

function withoutProgress(printed: string): string {
  return printed
    .split('\n')
    .map((line) => stripAnsi(line.split(REDRAW).at(-1) ?? ''))
    .filter((line) => !PROGRESS.test(line))
    .join('\n')
    .trimEnd();
}

/** Two lines, either of which may be empty. */
export function changesInWords(changes: readonly Change[]): string[] {
  return [
    listed(
      'Changed',
      changes.filter(({ after }) => after).map(({ path }) => path),
    ),
    listed(
      'Removed',
      changes.filter(({ after }) => !after).map(({ path }) => path),
    ),
  ];
}

export function conflictsInWords(paths: readonly string[]): string {
  return listed("Edited by the user meanwhile, so the command's version was set aside", paths);
}

function headline({ ending, exitCode }: LineResult, durationMs: number): string {
  switch (ending) {
    case 'exited':
      return `exit ${exitCode}`;
    case 'timed-out':
      return `timed out after ${Math.round(durationMs / 1000)} s. Raise timeout_s, or run less at once.`;
    case 'stopped':
      return 'stopped by the user';
    case 'refused':
      return 'stopped by the permission gate';
  }
}

function listed(label: string, paths: readonly string[]): string {
  if (paths.length === 0) return '';
  return `${label}: ${firstOf(paths, MAX_FILES_NAMED)}`;
}
