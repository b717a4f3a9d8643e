import type { Bytes } from '../../base/hash';
import type { GitLine } from '../git/git-command';
import { HOST_COMMANDS } from './host-commands';
import type { Surroundings } from './line';
import { projectPathOf } from '../files/project';
import { noticeReader } from '../../runtime/notices';
import { ProgramOutput } from './program-output';
import type { Owner } from './programs';
import type { OutputListener, RunningProcess, ShellRequest, StreamName } from '../../runtime/port';
import type { Job } from '../sandbox';
import type { Printed, ProgramCall, Script } from '../interpreter/protocol';
import type { Foreground, Run } from './tty';
import { unlessAborted, within } from '../../base/waiting';

/** A stop must return within a second, even from a runtime that has stopped answering. */
const WIND_DOWN_MS = 700;

/** What the calls need of their line. */
export interface Caller extends GitLine {
  readonly owner: Owner;
  readonly interactive: boolean;
  readonly terminal: Foreground | undefined;
  readonly ownJobs: Job[];
  /** Aborted when the line ends. */
  readonly signal: AbortSignal;
  readonly print: OutputListener;
  readonly onNotice: (notice: string) => void;
  readonly runShell: (
    request: ShellRequest & Pick<Script, 'isPiped'>,
    print: OutputListener,
    signal: AbortSignal,
  ) => RunningProcess;
}

interface Call {
  readonly cancelled: AbortController;
  readonly output: ProgramOutput;
  /** What it was fed before it had started. */
  readonly early: (Bytes | null)[];
  process?: RunningProcess;
}

/** Runs those of a line's commands that its shell does not hold. */
export class ProgramCalls {
  private readonly calls = new Map<number, Call>();
  private readonly results = new Set<Promise<unknown>>();
  private foreground: RunningProcess | null = null;

  constructor(
    private readonly around: Surroundings,
    private readonly caller: Caller,
  ) {}

  async run(request: ProgramCall): Promise<number> {
    const output = new ProgramOutput(request.route, this.caller.print);
    const call: Call = { cancelled: new AbortController(), output, early: [] };
    this.calls.set(request.id, call);
    const result = this.runLanded(request, call);
    this.results.add(result);
    try {
      return await result;
    } finally {
      this.results.delete(result);
      await output.end(this.caller.signal);
      this.calls.delete(request.id);
    }
  }

  feed(id: number, bytes: Bytes | null): void {
    const call = this.calls.get(id);
    if (call?.process) call.process.input?.(bytes);
    else call?.early.push(bytes);
  }

  async takeOutput(id: number): Promise<readonly Printed[]> {
    return (await this.calls.get(id)?.output.take()) ?? [];
  }

  cancel(id: number): void {
    this.calls.get(id)?.cancelled.abort();
  }

  input(bytes: Bytes | null): void {
    this.foreground?.input?.(bytes);
  }

  /** Once the line has ended, waits for what its killed programs changed. */
  async windDown(): Promise<void> {
    const results = Promise.allSettled(this.results);
    await within(WIND_DOWN_MS, results, 'Still winding down.').catch(() => undefined);
  }

  private async runLanded(request: ProgramCall, call: Call): Promise<number> {
    const { mounts } = this.caller;
    const { cancelled, output } = call;
    const signal = AbortSignal.any([this.caller.signal, cancelled.signal, output.failed]);
    await mounts.land();
    const exitCode = await this.execute(request, output.write, signal).finally(() => mounts.land());
    output.failed.throwIfAborted();
    return exitCode;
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
    { id, argv, cwd, env, stdin, moreInput, route }: ProgramCall,
    onOutput: OutputListener,
    signal: AbortSignal,
  ): Promise<number> {
    const { programs, temp } = this.around;
    const { owner, runShell, terminal } = this.caller;
    const folder = projectPathOf(cwd);
    if (folder === null) throw new Error(`Programs run only inside the project, not in ${cwd}.`);

    const isForeground = moreInput === 'line' && this.caller.interactive && stdin.length === 0;
    const interactive = isForeground || moreInput === 'fed';
    const exited = new AbortController();
    const alive = AbortSignal.any([signal, exited.signal]);
    const readNotices = noticeReader(this.caller.onNotice);
    const host = {
      onOutput: (stream: StreamName, bytes: Bytes) => {
        if (stream === 'stderr') readNotices(bytes);
        onOutput(stream, bytes);
      },
      runShell: (request: ShellRequest, print: OutputListener) =>
        runShell({ ...request, isPiped: moreInput === 'fed' && request.interactive }, print, alive),
      onStart: (process: RunningProcess) => {
        const call = this.calls.get(id);
        if (call) call.process = process;
        for (const bytes of call?.early.splice(0) ?? []) process.input?.(bytes);
        if (isForeground) this.foreground = process;
      },
    };
    try {
      const request = { argv, cwd: folder, env, stdin, interactive };
      const wiring = { ...route, stdin: isForeground ? 'stdin' : null } as const;
      const run: Run = (...given) => programs.run(...given, owner, signal);
      const exitCode = await (terminal?.run(request, host, wiring, run) ?? run(request, host));
      const unseen = exitCode !== 0 && argv.find((word) => temp.bytesAt(word));
      if (unseen) {
        const hint = `Programs do not see the shell's /tmp. Put ${unseen} in the project.\n`;
        onOutput('stderr', new TextEncoder().encode(hint));
      }
      return exitCode;
    } finally {
      if (isForeground) this.foreground = null;
      exited.abort();
    }
  }
}
