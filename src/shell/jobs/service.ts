import { Queue } from '../../base/queue';
import type { Branch } from '../../fs/branch';
import { NO_CHANGES } from '../../fs/change-set';
import { newCause } from '../../fs/journal';
import { PROJECT_ROOT } from '../../fs/paths';
import type { OutputListener, RunningProcess, ShellRequest } from '../../runtime/port';
import { BASE_ENV, NO_GUARD, type StartLine } from '../lines/line';
import { decoding } from '../lines/output';
import type { BranchMount } from '../mounts/mount';
import { ProcessGroup } from '../mounts/process-group';
import type { LineGuard, Service, ServiceRequest } from '../sandbox';

/** Resolves once the program has been started. No shell reads `argv`. */
export async function startService(
  startLine: StartLine,
  mountOf: (branch: Branch) => BranchMount,
  { argv, env, hiddenPaths = [], branch, onOutput, signal: killed }: ServiceRequest,
): Promise<Service> {
  const home = mountOf(branch);
  const group = new ProcessGroup(home, newCause(argv.join(' ')), true);
  const signal = AbortSignal.any([killed, group.stopped]);
  group.held = NO_CHANGES;
  group.becomeLasting();

  const guard: LineGuard = {
    ...NO_GUARD,
    git: 'change',
    hiddenPaths,
    guardedPaths: hiddenPaths,
    allowPath: () => Promise.resolve('a rule denies it'),
  };
  function runShell(script: ShellRequest, print: OutputListener): RunningProcess {
    const { interactive } = script;
    return startLine({ script, guard, group, print, interactive }).asProcess(signal);
  }

  let onStart: (process: RunningProcess) => void = () => undefined;
  const started = new Promise<RunningProcess>((resolve) => (onStart = resolve));
  const request = {
    argv,
    cwd: PROJECT_ROOT,
    env: { ...BASE_ENV, ...env },
    stdin: new Uint8Array(),
    interactive: true,
    hiddenPaths,
  };
  const host = { onOutput: decoding(onOutput), runShell, onStart };
  const exit = group.track(group.run(request, host, signal));
  // It can fail before it has started.
  const process = await Promise.race([started, exit.then(() => started)]);

  const queue = new Queue();
  return {
    exit,
    input: (text) => process.input?.(new TextEncoder().encode(text)),
    workingOn: (cause, work, branch = home.branch) =>
      queue.run(async () => {
        await group.sync();
        await group.moveTo(mountOf(branch));
        try {
          group.conflicts.clear();
          group.cause = cause;
          await group.release();
          const { leave } = await group.enter(signal);
          group.isLasting = false;
          return [await work().finally(leave), [...group.conflicts]];
        } finally {
          group.held = NO_CHANGES;
          await group.moveTo(home);
          group.becomeLasting();
        }
      }),
  };
}
