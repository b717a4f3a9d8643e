import { messageOf } from '../../base/errors';
import { startBuiltinRuntime } from '../builtin';
import { checkContract, CONTRACT, PATIENCE_MS } from './contract';
import type { Runtime, RuntimeName } from '../port';
import { unlessAborted, within } from '../../base/waiting';
import { startWebContainer } from '../webcontainer/boot';

export interface CheckResult {
  readonly name: string;
  readonly ms: number;
  /** `null` if it passed. */
  readonly failure: string | null;
}

export const CHECKS = Object.keys(CONTRACT);

const NO_END = `It did not end within ${PATIENCE_MS / 1000} s.`;

/**
 * Runs the port's contract on a runtime of its own, which sees no project. Throws if that does not
 * start, and ends early on the abort.
 */
export async function* diagnose(
  runtimeName: RuntimeName,
  signal: AbortSignal,
  clientId?: string,
): AsyncGenerator<CheckResult> {
  const start = (): Promise<Runtime> =>
    runtimeName === 'builtin' ? startBuiltinRuntime({}) : startWebContainer({ clientId });
  let runtime: Runtime | null = null;
  try {
    for (const name of CHECKS) {
      runtime ??= await start();
      const began = performance.now();
      const check = within(PATIENCE_MS, checkContract(name, runtime), NO_END);
      const failure = await unlessAborted(check, signal).then(() => null, messageOf);
      if (signal.aborted) return;
      yield { name, ms: Math.round(performance.now() - began), failure };
      if (failure === null) continue;
      // What a failed check left running must not fail the next.
      runtime.dispose();
      runtime = null;
    }
  } finally {
    runtime?.dispose();
  }
}
