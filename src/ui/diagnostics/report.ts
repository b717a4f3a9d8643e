import type { CheckResult } from '../../runtime/host/diagnose';
import type { RuntimeName } from '../../runtime/port';
import type { Facts } from './facts';

export const RUNTIME_NAMES = { builtin: 'Built-in', webcontainer: 'WebContainer' };

/** One pass over the checks. */
export interface Run {
  readonly runtime: RuntimeName;
  readonly isRunning: boolean;
  readonly results: readonly CheckResult[];
  /** Why the runtime did not start. */
  readonly fault?: string;
}

export function summaryOf({ results, isRunning }: Run, total: number): string {
  if (isRunning) return `Running check ${Math.min(results.length + 1, total)} of ${total}…`;
  const passed = results.filter(({ failure }) => failure === null).length;
  const notRun = total - results.length;
  return `${passed} of ${total} checks passed${notRun > 0 ? `, ${notRun} not run` : ''}.`;
}

/** Plain text, which also reads well as Markdown. */
export function reportOf(facts: Facts, run: Run | null, total: number): string {
  const lines = ['Sandlark diagnostics', ''];
  lines.push(...Object.entries(facts).map(([name, value]) => `- ${name}: ${value}`));
  if (run) {
    lines.push('', `${RUNTIME_NAMES[run.runtime]} runtime: ${summaryOf(run, total)}`, '');
    for (const { name, ms, failure } of run.results) {
      lines.push(failure === null ? `- ok: ${name} (${ms} ms)` : `- FAILED: ${name}. ${failure}`);
    }
    if (run.fault) lines.push(`- It did not start: ${run.fault}`);
  }
  return lines.join('\n');
}
