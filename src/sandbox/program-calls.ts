import type { Bytes } from '../fs/hash';
import type { GitLine } from './git-command';
import { HOST_COMMANDS } from './host-commands';
import type { Surroundings } from './line';
import { projectPathOf } from './mounts/project';
import { noticeReader } from './notices';
import { ProgramOutput } from './program-output';
import type { Owner } from './programs';
import type { OutputListener, RunningProcess, ShellRequest, StreamName } from './runtime';
import type { Job } from './sandbox';
import type { ProgramCall, ProgramResult } from './shell/protocol';
import { unlessAborted, within } from './waiting';

/** A stop must return within a second, even from a runtime that has stopped answering. */
const WIND_DOWN_MS = 700;

/** What the calls need of their line. */
export interface Caller extends GitLine {
  readonly owner: Owner;
  readonly interactive: boolean;
  readonly ownJobs: readonly Job[];
  /** Aborted when the line ends. */
  readonly signal: AbortSignal;
  readonly print: OutputListener;
  readonly onNotice: (notice: string) => void;
  readonly runShell: (
    request: ShellRequest,
    print: OutputListener,
    signal: AbortSignal,
  ) => RunningProcess;
}

/** Runs those of a line's commands that its shell does not hold. */
export class ProgramCalls {
  private readonly calls = new Map<
    number,
    { cancelled: AbortController; result: Promise<unknown> }
  >();
  private foreground: RunningProcess | null = null;

  constructor(
    private readonly around: Surroundings,
    private readonly caller: Caller,
  ) {}

  run(call: ProgramCall): Promise<ProgramResult> {
    const cancelled = new AbortController();
    const result = this.runRouted(call, AbortSignal.any([this.caller.signal, cancelled.signal]));
    this.calls.set(call.id, { result, cancelled });
    return result.finally(() => this.calls.delete(call.id));
  }

  cancel(id: number): void {
    this.calls.get(id)?.cancelled.abort();
  }

  input(bytes: Bytes | null): void {
    this.foreground?.input?.(bytes);
  }

  /** Once the line has ended, waits for what its killed programs changed. */
  async windDown(): Promise<void> {
    const results = Promise.allSettled([...this.calls.values()].map(({ result }) => result));
    await within(WIND_DOWN_MS, results, 'Still winding down.').catch(() => undefined);
  }

  private async runRouted(call: ProgramCall, ended: AbortSignal): Promise<ProgramResult> {
    const { mounts, owner, print } = this.caller;
    const output = new ProgramOutput(call.route, print, async (path, bytes) => {
      await mounts.files.write(path, bytes, 'append');
      if (owner.isLasting) await mounts.land();
    });

    await mounts.land();
    const exitCode = await this.execute(call, output.write, AbortSignal.any([ended, output.failed]))
      .finally(() => output.writeFiles())
      .finally(() => mounts.land());
    output.failed.throwIfAborted();
    return { exitCode, ...output.handedBack() };
  }

  private execute(
    call: ProgramCall,
    onOutput: OutputListener,
    signal: AbortSignal,
  ): Promise<number> {
    const [name = '', ...args] = call.argv;
    if (name === 'git') return this.around.git.run(call, this.caller, onOutput, signal);
    const hostCommand = HOST_COMMANDS.get(name);
    if (!hostCommand) return this.spawn(call, onOutput, signal);
    const { mounts, ownJobs } = this.caller;
    const context = {
      args,
      cwd: call.cwd,
      jobs: this.around.jobs,
      ownJobs,
      mounts,
      onOutput,
      signal,
    };
    return unlessAborted(hostCommand(context), signal);
  }

  private async spawn(
    { argv, cwd, env, stdin }: ProgramCall,
    onOutput: OutputListener,
    signal: AbortSignal,
  ): Promise<number> {
    const { programs, temp } = this.around;
    const { owner, runShell } = this.caller;
    const folder = projectPathOf(cwd);
    if (folder === null) throw new Error(`Programs run only inside the project, not in ${cwd}.`);

    const interactive = this.caller.interactive && stdin.length === 0;
    const exited = new AbortController();
    const alive = AbortSignal.any([signal, exited.signal]);
    const readNotices = noticeReader(this.caller.onNotice);
    const host = {
      onOutput: (stream: StreamName, bytes: Bytes) => {
        if (stream === 'stderr') readNotices(bytes);
        onOutput(stream, bytes);
      },
      runShell: (request: ShellRequest, print: OutputListener) => runShell(request, print, alive),
      onStart: (process: RunningProcess) => (this.foreground = process),
    };
    try {
      const request = { argv, cwd: folder, env, stdin, interactive };
      const exitCode = await programs.run(request, host, owner, signal);
      const unseen = exitCode !== 0 && argv.find((word) => temp.bytesAt(word));
      if (unseen) {
        const hint = `Programs do not see the shell's /tmp. Put ${unseen} in the project.\n`;
        onOutput('stderr', new TextEncoder().encode(hint));
      }
      return exitCode;
    } finally {
      this.foreground = null;
      exited.abort();
    }
  }
}
