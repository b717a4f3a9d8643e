// One shell line as it runs: all that its worker asks for passes through here.
import { messageOf } from '../../base/errors';
import type { Bytes } from '../../base/hash';
import { Listeners } from '../../base/listeners';
import { onAbort, unlessAborted, within } from '../../base/waiting';
import { isWithin, PROJECT_ROOT, projectPathOf, TEMP_ROOT } from '../../fs/paths';
import { MAX_NOTICES, noticeReader, USES_NETWORK } from '../../runtime/notices';
import {
  exitCodeAfter,
  type OutputListener,
  type RunningProcess,
  type ShellRequest,
} from '../../runtime/port';
import { accessCheckOf, lineFiles, type LineFiles, type TextIndex } from '../files/line-files';
import type { GitCommand } from '../git/git-command';
import type { ShellPool } from '../interpreter/pool';
import type {
  HostCall,
  ProgramCall,
  Script,
  ScriptResult,
  ShellHost,
  WebRequest,
  WebResponse,
} from '../interpreter/protocol';
import type { JobTable } from '../jobs/jobs';
import { OwnJobs } from '../jobs/own-jobs';
import { HANDLER_MS } from '../kernel/signals';
import { ProcessGroup, type ProgramHost } from '../mounts/process-group';
import type { Job, LineGuard, LineResult } from '../sandbox';
import { HOST_COMMANDS } from './host-commands';
import { ProgramOutput } from './output';
import { Foreground, type Run, type TtyAccess } from './tty';

/** What a line starts with. Package bins come last, so that none can pose as `ls`. */
export const BASE_ENV = {
  HOME: PROJECT_ROOT,
  PATH: `/usr/bin:/bin:${PROJECT_ROOT}/node_modules/.bin`,
  LANG: 'C.UTF-8',
};

export const NO_GUARD: LineGuard = {
  allow: () => Promise.resolve(null),
  readOnly: false,
  guardedPaths: [],
  allowPath: () => Promise.resolve(null),
};

/** As bash, `timeout` and Ctrl-C report them. */
const EXIT_CODES = { refused: 126, 'timed-out': 124, stopped: 130 };

type EarlyEnding = keyof typeof EXIT_CODES;

/** What runs a project's lines. */
export interface Shell {
  readonly pool: ShellPool;
  readonly jobs: JobTable;
  readonly git: GitCommand;
  readonly index?: TextIndex;
}

export type StartLine = (options: LineOptions) => RunningLine;

export interface LineOptions {
  readonly script: Script;
  readonly guard: LineGuard;
  /** Its own, or that of the program that asked for it. */
  readonly group: ProcessGroup;
  readonly print: OutputListener;
  /** Its programs' standard input stays open for `input`. */
  readonly interactive?: boolean;
  readonly terminal?: TtyAccess;
  /** The line whose program asked for this one. */
  readonly parent?: RunningLine;
}

export interface Outcome extends ScriptResult {
  readonly ending: LineResult['ending'];
}

export type LineEvent =
  { readonly type: 'started' } | { readonly type: 'command'; readonly argv: readonly string[] };

/** A job, or a command that the shell does not hold, as it runs. */
interface Call {
  readonly cancelled: AbortController;
  readonly output: ProgramOutput;
  /** What it was fed before it had started. */
  readonly early: (Bytes | null)[];
  /** Those that its program has asked for, while they run. */
  readonly lines: Set<RunningLine>;
  process?: RunningProcess;
}

/** As a process group gets it. What has not started, or can take no signal, is ended. */
function signalCall({ process, lines, cancelled }: Call, signal: number): void {
  for (const line of lines) void line.interrupt(signal);
  if (process?.interrupt) process.interrupt(signal);
  else cancelled.abort();
}

export class RunningLine {
  /** Resolves once the line has ended and its last change has landed. It never rejects. */
  readonly done: Promise<Outcome>;
  readonly events = new Listeners<LineEvent>();
  readonly notices = new Set<string>();
  readonly group: ProcessGroup;
  print: OutputListener;

  /** The outermost line, which answers for all that runs within it. */
  private readonly root: RunningLine;
  private readonly disk: LineFiles;
  private readonly life = new AbortController();
  private readonly calls = new Map<number, Call>();
  /** Its programs and the lines that they asked for. It is not done before they are. */
  private readonly children = new Set<Promise<unknown>>();
  private readonly terminal: Foreground | undefined;
  /** The program that gets the line's input. */
  private reader: RunningProcess | null = null;
  /** Each ends a wait for a command's code. */
  private readonly loads: (() => void)[] = [];
  private readonly ownJobs = new OwnJobs();
  /** Its own, and those of the lines within it. */
  private readonly jobLists = new Set<OwnJobs>();
  /** What a program has passed on of the pipe that it was given. */
  private readonly piped = new ProgramOutput({ stdout: null, stderr: null }, () => undefined);
  private ending: EarlyEnding | null = null;
  /** The signal that `kill` or `timeout` sent it. */
  private killedBy: number | undefined;

  constructor(
    private readonly shell: Shell,
    private readonly options: LineOptions,
  ) {
    const { group, guard, parent, terminal } = options;
    const stop = (): void => this.end('stopped');
    this.root = parent?.root ?? this;
    this.group = group;
    this.print = options.print;
    const check = accessCheckOf(guard, this.life.signal);
    this.disk = lineFiles(group, check, guard.guardedPaths, shell.index);
    this.terminal = terminal && new Foreground(terminal, stop, this.life.signal);
    onAbort(this.piped.failed, () => {
      this.say('Stopped, as too much of its input had not been read.');
      stop();
    });
    const subscriptions = [
      onAbort(group.stopped, stop),
      group.events.add((event) => {
        if ('message' in event && !parent) this.say(event.message);
        if (event.type === 'given-up') this.end('refused');
        if (event.type === 'lasting' && !this.life.signal.aborted) {
          this.disk.land().catch((error: unknown) => group.fail(error));
        }
      }),
    ];
    this.done = group.track(this.run().finally(() => subscriptions.forEach((end) => end())));
  }

  /** Those that nothing has waited for, with those of the lines within it. */
  get startedJobs(): Job[] {
    return [...this.jobLists].flatMap(({ pending }) => pending);
  }

  end(ending: EarlyEnding): void {
    this.ending ??= ending;
    this.life.abort();
  }

  /** Ends it, once its programs have had a while to handle the signal and their output is saved. */
  async interrupt(signal: number): Promise<void> {
    this.killedBy ??= signal;
    const programs = [...this.calls.values()].filter(({ process }) => process);
    for (const call of programs) signalCall(call, signal);
    if (programs.length > 0) await within(HANDLER_MS, this.done, '').catch(() => null);
    this.end('stopped');
  }

  input(bytes: Bytes | null): void {
    const { script, terminal } = this.options;
    if (script.isPiped) {
      if (bytes) this.piped.write('stdout', bytes);
      else void this.piped.end(this.life.signal);
    } else if (this.reader) this.reader.input?.(bytes);
    else if (bytes && terminal?.streams.stdin) terminal.tty.typedAhead.push(bytes);
  }

  /** The line as the program that asked for it has it. The abort stops it. */
  asProcess(signal: AbortSignal): RunningProcess {
    const kill = (): void => {
      // npm dies of the signal that its script's program is still handling.
      if (this.killedBy === undefined) this.end('stopped');
    };
    const forget = onAbort(signal, kill);
    return {
      exit: this.done.then(({ exitCode }) => exitCode).finally(forget),
      kill,
      input: (bytes) => this.input(bytes),
    };
  }

  private async run(): Promise<Outcome> {
    const { script } = this.options;
    const { signal } = this.life;
    let result: ScriptResult = { ...script, exitCode: 1 };
    try {
      // A program that asked for this line may have changed files, and will look at them again.
      await this.group.sync();
      await this.disk.land();
      result = await this.shell.pool.run(script, this.host(), signal, () =>
        this.events.emit({ type: 'started' }),
      );
    } catch (error) {
      if (!signal.aborted) this.say(messageOf(error));
    }

    const ending = this.ending;
    this.life.abort();
    while (this.children.size > 0) await Promise.allSettled(this.children);
    try {
      await this.disk.close();
      await this.group.sync();
    } catch (error) {
      this.say(`Its changes could not be saved: ${messageOf(error)}`);
      result = { ...result, exitCode: result.exitCode || 1 };
    }
    if (this.killedBy !== undefined) {
      const exitCode = ending ? exitCodeAfter(this.killedBy) : result.exitCode;
      return { ...result, ending: 'stopped', exitCode };
    }
    return ending
      ? { ...result, ending, exitCode: EXIT_CODES[ending] }
      : { ...result, ending: 'exited' };
  }

  private host(): ShellHost {
    const { files } = this.disk;
    return {
      files: {
        ...files,
        write: async (path, bytes, how) => {
          const isOutput = how === 'append' && bytes.length > 0;
          if (!isOutput) this.endIfSignalled();
          await files.write(path, bytes, how);
          // A job's log is of use only if others see it grow.
          if (this.group.isLasting && isOutput) await this.disk.land();
        },
      },
      print: (stream, bytes) => {
        this.print(stream, bytes);
        return Promise.resolve();
      },
      allow: (argv, cwd, isInRecipe) => this.allow(argv, projectPathOf(cwd) ?? '..', isInRecipe),
      catchUp: () => this.catchUp(),
      takeInput: () => this.piped.take(),
      setLoading: (isLoading) => {
        if (isLoading)
          void this.options.guard.waitFor?.(new Promise((end) => this.loads.push(end)));
        else this.loads.pop()?.();
        return Promise.resolve();
      },
      runProgram: (call) => this.runProgram(call),
      feed: (id, bytes) => {
        const call = this.calls.get(id);
        if (call?.process) call.process.input?.(bytes);
        else call?.early.push(bytes);
        return Promise.resolve();
      },
      takeOutput: async (id) => (await this.calls.get(id)?.output.take()) ?? [],
      interrupt: (id, signal) => {
        const call = this.calls.get(id);
        if (call) signalCall(call, signal);
        return Promise.resolve();
      },
      cancel: (id) => {
        this.calls.get(id)?.cancelled.abort();
        return Promise.resolve();
      },
      startJob: (script, call) => this.startJob(script, call),
      request: async (request) => {
        const response = await this.group.request(request);
        await this.catchUp();
        return response;
      },
      fetch: (request) => this.fetch(request),
    };
  }

  /** For when it has waited: for some time, for a server's answer or for a program. */
  private async catchUp(): Promise<void> {
    const { signal } = this.life;
    await this.disk.land();
    await unlessAborted(this.group.mount.catchUp(this.group, signal), signal);
    await this.disk.land();
  }

  private async fetch(request: WebRequest): Promise<WebResponse> {
    const { web, waitFor = (answer: Promise<void>) => answer } = this.options.guard;
    if (!web)
      throw new Error('Here curl reaches only servers that run in the sandbox, on localhost.');
    this.group.beforeLeaving(USES_NETWORK);
    const { remark, ...response } = await web(request, this.life.signal, waitFor);
    if (remark) this.say(remark);
    return response;
  }

  private async allow(argv: readonly string[], cwd: string, isInRecipe = false): Promise<void> {
    this.endIfSignalled();
    const refusal = await this.options.guard.allow(argv, cwd, isInRecipe).catch(messageOf);
    if (refusal !== null) {
      this.say(refusal);
      this.end('refused');
      return;
    }
    this.root.events.emit({ type: 'command', argv });
  }

  /** After a signal it may finish its output, but begin nothing: no command, no job and no redirect. */
  private endIfSignalled(): void {
    if (this.killedBy === undefined) return;
    this.end('stopped');
    this.life.signal.throwIfAborted();
  }

  private async startJob(script: Script, request: HostCall): Promise<number> {
    this.endIfSignalled();
    await this.disk.land();
    this.life.signal.throwIfAborted();
    const group = new ProcessGroup(this.group.mount, this.group.cause);
    group.isSealed = this.group.isSealed;
    // The line may be waiting for it.
    const unsubscribe = group.events.add((event) => {
      if (event.type === 'given-up' && !this.life.signal.aborted) this.group.giveUp(event.message);
    });
    const { guard } = this.options;
    const line = new RunningLine(this.shell, { script, guard, group, print: () => undefined });
    const job = this.shell.jobs.adopt(line, script.line);
    void line.done.then(unsubscribe);
    this.root.jobLists.add(this.ownJobs);

    const { cancelled, output } = this.openCall(request);
    const log = line.print;
    line.print = (stream, bytes) => {
      log(stream, bytes);
      if (!this.life.signal.aborted) output.write(stream, bytes);
    };
    onAbort(AbortSignal.any([cancelled.signal, output.failed]), () => line.end('stopped'));
    const passedOn = line.done.then(() => this.closeCall(request));
    this.ownJobs.add(job, passedOn);
    return job.pid;
  }

  private openCall({ id, route }: HostCall): Call {
    const output = new ProgramOutput(route, (stream, bytes) => this.print(stream, bytes));
    const call = {
      cancelled: new AbortController(),
      output,
      early: [],
      lines: new Set<RunningLine>(),
    };
    this.calls.set(id, call);
    this.group.outputs.add(output);
    return call;
  }

  private async closeCall({ id }: HostCall): Promise<void> {
    const { output } = this.calls.get(id) ?? {};
    if (output) this.group.outputs.delete(output);
    await output?.end(this.life.signal);
    this.calls.delete(id);
  }

  private async runProgram(request: ProgramCall): Promise<number> {
    const call = this.openCall(request);
    const { output } = call;
    const signal = AbortSignal.any([this.life.signal, call.cancelled.signal, output.failed]);
    try {
      const running = this.disk.land().then(() => this.execute(request, call, signal));
      const exitCode = await this.asChild(running.finally(() => this.disk.land()));
      output.failed.throwIfAborted();
      await this.catchUp();
      return exitCode;
    } finally {
      await this.closeCall(request);
    }
  }

  private execute(request: ProgramCall, call: Call, signal: AbortSignal): Promise<number> {
    const { disk, ownJobs, shell } = this;
    const [name = '', ...args] = request.argv;
    const onOutput = call.output.write;
    if (name === 'git') {
      const line = {
        disk,
        guard: this.options.guard,
        branch: this.group.mount.branch,
        allow: (argv: readonly string[]) => this.allow(argv, ''),
        beforeLeaving: (reason: string) => this.group.beforeLeaving(reason),
      };
      return unlessAborted(shell.git.run(request, line, onOutput, signal), signal);
    }
    const hostCommand = HOST_COMMANDS.get(name);
    if (!hostCommand) return this.spawn(request, call, signal);
    const jobs = {
      list: () => shell.jobs.seenBy(this.group),
      exitCodeOf: (pid: number) => shell.jobs.exitCodeOf(pid),
    };
    const kill = (pid: number, signal: number): Promise<void> => {
      if (!shell.jobs.isNear(pid, this.group)) this.group.beforeLeaving(`It ends job ${pid}.`);
      return shell.jobs.kill(pid, signal);
    };
    const context = {
      args,
      cwd: request.cwd,
      jobs,
      kill,
      ownJobs,
      disk,
      catchUp: () => this.catchUp(),
      onOutput,
      signal,
    };
    return unlessAborted(hostCommand(context), signal);
  }

  private async spawn(
    { argv, cwd, env, stdin, moreInput, route }: ProgramCall,
    call: Call,
    signal: AbortSignal,
  ): Promise<number> {
    if (!isWithin(cwd, PROJECT_ROOT) && !isWithin(cwd, TEMP_ROOT)) {
      throw new Error(`Programs run only in the project and in ${TEMP_ROOT}, not in ${cwd}.`);
    }
    const isReader = moreInput === 'line' && !!this.options.interactive && stdin.length === 0;
    const exited = new AbortController();
    const alive = AbortSignal.any([signal, exited.signal]);
    const { notices } = this.root;
    const readNotices = noticeReader((notice) => {
      if (notices.size < MAX_NOTICES) notices.add(notice);
    });
    const host: ProgramHost = {
      waitFor: this.options.guard.waitFor,
      onOutput(stream, bytes) {
        if (stream === 'stderr') readNotices(bytes);
        call.output.write(stream, bytes);
      },
      runShell: (request, print) => {
        const isPiped = moreInput === 'fed' && request.interactive;
        const line = this.runShell({ ...request, isPiped }, print);
        call.lines.add(line);
        void this.asChild(line.done).then(() => call.lines.delete(line));
        return line.asProcess(alive);
      },
      onStart: (process) => {
        call.process = process;
        for (const bytes of call.early.splice(0)) process.input?.(bytes);
        if (isReader) this.reader = process;
      },
    };
    try {
      const request = {
        argv,
        cwd,
        env,
        stdin,
        hiddenPaths: this.options.guard.hiddenPaths,
        interactive: isReader || moreInput === 'fed',
      };
      const wiring = { ...route, stdin: isReader ? 'stdin' : null } as const;
      const run: Run = (...given) => this.group.run(...given, signal);
      return await (this.terminal?.run(request, host, wiring, run) ?? run(request, host));
    } finally {
      if (isReader) this.reader = null;
      exited.abort();
    }
  }

  private asChild<T>(work: Promise<T>): Promise<T> {
    this.children.add(work);
    return work.finally(() => this.children.delete(work));
  }

  /** The program was approved with all that it runs, so of the guard only the paths still hold. */
  private runShell(
    request: ShellRequest & Pick<Script, 'isPiped'>,
    print: OutputListener,
  ): RunningLine {
    const env = { ...BASE_ENV, ...request.env };
    const { isPiped, terminalStreams: streams } = request;
    const { guard, terminal } = this.options;
    // What was typed to the program, and not read, waits like all that is typed ahead.
    const typed = streams?.stdin ? terminal?.tty.typedAhead : undefined;
    typed?.push(request.stdin);
    const stdin = typed ? new Uint8Array() : request.stdin;
    const git = guard.git ?? (guard.readOnly ? 'read' : 'change');
    return new RunningLine(this.shell, {
      script: { line: request.line, cwd: request.cwd, env, stdin, isPiped },
      guard: { ...guard, allow: NO_GUARD.allow, readOnly: false, git, web: undefined },
      group: this.group,
      print,
      interactive: request.interactive,
      terminal: terminal && streams && { tty: terminal.tty, streams },
      parent: this,
    });
  }

  private say(message: string): void {
    this.print('stderr', new TextEncoder().encode(`${message}\n`));
  }
}
