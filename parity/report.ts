import { summariesIn, totalOf, totalsInWords } from '../src/agent/verification/summaries';

/** One line, run on one side. */
export interface Run {
  /** `null` if it was still running at the time limit. */
  readonly exitCode: number | null;
  readonly ms: number;
  /** Both streams, whole. */
  readonly output: string;
}

export interface Side {
  readonly install: Run;
  /** Absent if the install failed. */
  readonly check?: Run;
}

export interface Lines {
  readonly install: string;
  readonly check: string;
}

export type Agreement = 'same' | 'different' | 'inconclusive';

export async function runBoth(lines: Lines, run: (line: string) => Promise<Run>): Promise<Side> {
  const install = await run(lines.install);
  return install.exitCode === 0 ? { install, check: await run(lines.check) } : { install };
}

/** Two runs that both stop short of the tests, or both time out, may do so for different reasons. */
export function agreementOf(reference: Side, page: Side): Agreement {
  if (verdictOf(reference) !== verdictOf(page)) return 'different';
  const { exitCode = null, output = '' } = reference.check ?? {};
  // A suite that does not load counts as a failure, so only a pass shows that tests ran.
  const hasRun = totalOf(summariesIn(output)).passed > 0;
  const hasVerdict = exitCode === 0 || (exitCode !== null && hasRun);
  return hasVerdict ? 'same' : 'inconclusive';
}

function verdictOf({ install, check }: Side): string {
  if (!check) return `install: ${endingOf(install)}`;
  const summaries = summariesIn(check.output);
  const totals = summaries.length > 0 ? totalsInWords(totalOf(summaries)) : 'no summary';
  return `${endingOf(check)}, ${totals}`;
}

function endingOf({ exitCode }: Run): string {
  return exitCode === null ? 'timed out' : `exit ${exitCode}`;
}

export function rowOf(name: string, side: Side): string {
  const seconds = (run?: Run): string => (run ? `${(run.ms / 1000).toFixed(1)} s` : '-');
  const times = `install ${seconds(side.install)}, check ${seconds(side.check)}`;
  return `  ${`${name} `.padEnd(6)}${verdictOf(side).padEnd(46)} ${times}`;
}

export function logOf(lines: Lines, { install, check }: Side): string {
  const section = (line: string, run: Run): string =>
    `$ ${line}\n${run.output}\n[${endingOf(run)}]\n`;
  return section(lines.install, install) + (check ? `\n${section(lines.check, check)}` : '');
}
