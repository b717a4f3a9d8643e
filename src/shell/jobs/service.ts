import { Queue } from '../../base/queue';
import type { Branch } from '../../fs/branch';
import type { Cause } from '../../fs/journal';
import { BASE_ENV, NO_GUARD, RunningLine, type Surroundings } from '../lines/line';
import { absolutePathOf } from '../files/project';
import { decoding } from '../lines/output';
import type { Owner } from '../lines/programs';
import type { OutputListener, RunningProcess, ShellRequest, StreamName } from '../../runtime/port';

export interface ServiceRequest {
  readonly argv: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly branch: Branch;
  /** Of what it changes by itself, when it starts and when it ends. */
  readonly cause: Cause;
  readonly onOutput: (stream: StreamName, text: string) => void;
  /** Kills it. */
  readonly signal: AbortSignal;
}

/** A program that waits on its standard input for work. It is no job, and a restore leaves it running. */
export interface Service {
  readonly exit: Promise<number>;
  input(text: string): void;
  /**
   * Commits what it changes under `cause`, until `work` is done. Also
   * gives the paths that changed in the tree meanwhile, at which the tree's version stayed.
   */
  workingOn<T>(cause: Cause, work: () => Promise<T>): Promise<[T, conflicts: string[]]>;
}

/** Resolves once the program has been started. No shell reads `argv`. */
export async function startService(
  around: Surroundings,
  { argv, env, branch, cause: idle, onOutput, signal }: ServiceRequest,
): Promise<Service> {
  let current = idle;
  let conflicts: string[] = [];
  const owner: Owner = {
    branch,
    get cause() {
      return current;
    },
    isLasting: false,
    isService: true,
    ports: new Set(),
    onPort: () => undefined,
    onConflicts: (paths) => void conflicts.push(...paths),
    onFailure: () => undefined,
    end: () => undefined,
  };

  function runShell(request: ShellRequest, print: OutputListener): RunningProcess {
    const line = new RunningLine(around, {
      script: { ...request, cwd: absolutePathOf(request.cwd) },
      guard: { ...NO_GUARD, git: 'change' },
      branch,
      cause: current,
      print,
      interactive: request.interactive,
    });
    return line.asProcess(signal);
  }

  let onStart: (process: RunningProcess) => void = () => undefined;
  const started = new Promise<RunningProcess>((resolve) => (onStart = resolve));
  const exit = around.programs.run(
    { argv, cwd: '', env: { ...BASE_ENV, ...env }, stdin: new Uint8Array(), interactive: true },
    { onOutput: decoding(onOutput), runShell, onStart },
    owner,
    signal,
  );
  // It can fail before it has started.
  const process = await Promise.race([started, exit.then(() => started)]);

  const queue = new Queue();
  return {
    exit,
    input: (text) => process.input?.(new TextEncoder().encode(text)),
    workingOn: (cause, work) =>
      queue.run(async () => {
        [current, conflicts] = [cause, []];
        try {
          const result = await around.programs.tenancy.host(owner, async () => {
            await around.programs.syncFor(owner);
            return work().finally(() => around.programs.syncFor(owner));
          });
          return [result, conflicts];
        } finally {
          current = idle;
        }
      }),
  };
}
