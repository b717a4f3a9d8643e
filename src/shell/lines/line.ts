import { messageOf } from '../../base/errors';
import type { Bytes } from '../../base/hash';
import { ownerOf, PROJECT_ROOT } from '../../fs/paths';
import type { Branch } from '../../fs/branch';
import type { Cause } from '../../fs/journal';
import type { GitCommand } from '../git/git-command';
import type { JobTable } from '../jobs/jobs';
import { Listeners } from '../../base/listeners';
import { accessCheckOf, type AccessCheck } from '../files/access';
import { lineFiles, type LineFiles, type TextIndex } from '../files/line-files';
import { absolutePathOf, projectPathOf } from '../files/project';
import type { TempVolume } from '../files/temp';
import { MAX_NOTICES } from '../../runtime/notices';
import { ProgramCalls } from './program-calls';
import { ProgramOutput } from './program-output';
import type { Owner, Programs } from './programs';
import type { OutputListener, PortEvent, RunningProcess, ShellRequest } from '../../runtime/port';
import type { Job, LineGuard, LineResult } from '../sandbox';
import type { ShellPool } from '../interpreter/pool';
import type {
  Script,
  ScriptResult,
  ShellHost,
  WebRequest,
  WebResponse,
} from '../interpreter/protocol';
import { Foreground, type TtyAccess } from './tty';
import { onAbort, unlessAborted } from '../../base/waiting';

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

/** What the lines of one project share. */
export interface Surroundings {
  readonly pool: ShellPool;
  readonly programs: Programs;
  readonly temp: TempVolume;
  readonly jobs: JobTable;
  readonly git: GitCommand;
  readonly index?: TextIndex;
}

export interface LineOptions {
  readonly script: Script;
  readonly guard: LineGuard;
  readonly branch: Branch;
  readonly cause: Cause;
  readonly print: OutputListener;
  /** Its programs' standard input stays open for `input`. */
  readonly interactive?: boolean;
  readonly terminal?: TtyAccess;
  /** Makes it a rehearsal: this is told why the line ends, at the first effect beyond the tree. */
  readonly onEffect?: (reason: string, irreversible?: true) => void;
  /** The line whose program asked for this one. */
  readonly parent?: RunningLine;
}

export interface Outcome extends ScriptResult {
  readonly ending: LineResult['ending'];
}

export type LineEvent =
  | { readonly type: 'started' }
  | { readonly type: 'command'; readonly argv: readonly string[] }
  | { readonly type: 'ports' };

/** One shell line as it runs: all that its worker asks for passes through here. */
export class RunningLine implements Owner {
  /** Resolves once the line has ended and its changes are committed. It never rejects. */
  readonly done: Promise<Outcome>;
  readonly events = new Listeners<LineEvent>();
  readonly conflicts = new Set<string>();
  readonly notices = new Set<string>();
  /** Each ends a wait for a command's code. */
  private readonly loads: (() => void)[] = [];
  readonly ports = new Set<number>();
  readonly branch: Branch;
  readonly cause: Cause;
  print: OutputListener;
  isLasting = false;

  /** The outermost line, which answers for all that runs within it. */
  private readonly root: RunningLine;
  private readonly mounts: LineFiles;
  private readonly life = new AbortController();
  private readonly calls: ProgramCalls;
  /** The jobs that it has started and not waited for. The lines within it have a list each. */
  private readonly ownJobs: Job[] = [];
  private readonly jobLists = new Set<readonly Job[]>();
  /** What a program has passed on of the pipe that it was given. */
  private readonly piped = new ProgramOutput({ stdout: null, stderr: null }, () => undefined);
  private ending: EarlyEnding | null = null;

  constructor(
    private readonly around: Surroundings,
    private readonly options: LineOptions,
  ) {
    this.root = options.parent?.root ?? this;
    this.branch = options.branch;
    this.cause = options.cause;
    this.print = options.print;
    this.mounts = lineFiles(this, around, this.accessCheck(), options.guard.guardedPaths);
    onAbort(this.piped.failed, () => {
      this.say('Stopped, as too much of its input had not been read.');
      this.end('stopped');
    });
    this.calls = new ProgramCalls(around, {
      owner: this.root,
      mounts: this.mounts,
      guard: options.guard,
      branch: this.branch,
      cause: this.cause,
      allow: (argv) => this.allow(argv, ''),
      beforeEffect: (...effect) => this.beforeEffect(...effect),
      interactive: options.interactive ?? false,
      terminal:
        options.terminal &&
        new Foreground(options.terminal, () => this.end('stopped'), this.life.signal),
      ownJobs: this.ownJobs,
      signal: this.life.signal,
      print: (stream, bytes) => this.print(stream, bytes),
      onNotice: (notice) => {
        if (this.root.notices.size < MAX_NOTICES) this.root.notices.add(notice);
      },
      runShell: (request, print, signal) => this.runShell(request, print, signal),
    });
    this.done = this.run();
  }

  /** Those that nothing has waited for, with those of the lines within it. */
  get startedJobs(): Job[] {
    return [...this.jobLists].flat();
  }

  end(ending: EarlyEnding): void {
    this.ending ??= ending;
    this.life.abort();
  }

  /** From now on its changes land as it goes, as do those that it has made so far. */
  becomeLasting(): void {
    this.isLasting = true;
    this.mounts.land().catch((error: unknown) => this.onFailure(error));
  }

  input(bytes: Bytes | null): void {
    if (!this.options.script.isPiped) this.calls.input(bytes);
    else if (bytes) this.piped.write('stdout', bytes);
    else void this.piped.end(this.life.signal);
  }

  /** The line as the program that asked for it has it. The abort stops it. */
  asProcess(signal: AbortSignal): RunningProcess {
    const kill = (): void => this.end('stopped');
    const forget = onAbort(signal, kill);
    return {
      exit: this.done.then(({ exitCode }) => exitCode).finally(forget),
      kill,
      input: (bytes) => this.input(bytes),
    };
  }

  onPort(port: number, state: PortEvent['state']): void {
    if (state === 'open') this.ports.add(port);
    else this.ports.delete(port);
    this.events.emit({ type: 'ports' });
  }

  onConflicts(paths: readonly string[]): void {
    for (const path of paths) this.root.conflicts.add(path);
  }

  onFailure(error: unknown): void {
    this.say(messageOf(error));
  }

  private async run(): Promise<Outcome> {
    const { script, parent } = this.options;
    const { signal } = this.life;
    let result: ScriptResult = { ...script, exitCode: 1 };
    try {
      // The program that asked for this line may have changed files, and will look at them again.
      if (parent) {
        await this.around.programs.syncFor(this.root);
        await this.mounts.land();
      }
      result = await this.around.pool.run(script, this.host(), signal, () =>
        this.events.emit({ type: 'started' }),
      );
    } catch (error) {
      if (!signal.aborted) this.onFailure(error);
    }

    const ending = this.ending;
    this.life.abort();
    await this.calls.windDown();
    try {
      await this.mounts.land();
      if (parent) await this.around.programs.syncFor(this.root);
    } catch (error) {
      this.say(`Its changes could not be saved: ${messageOf(error)}`);
      result = { ...result, exitCode: result.exitCode || 1 };
    }
    return ending
      ? { ...result, ending, exitCode: EXIT_CODES[ending] }
      : { ...result, ending: 'exited' };
  }

  private host(): ShellHost {
    const { files } = this.mounts;
    return {
      files: {
        ...files,
        write: async (path, bytes, how) => {
          await files.write(path, bytes, how);
          // A job's log is of use only if others see it grow.
          if (this.root.isLasting && how === 'append' && bytes.length > 0) await this.mounts.land();
        },
      },
      print: (stream, bytes) => {
        this.print(stream, bytes);
        return Promise.resolve();
      },
      allow: (argv, cwd, isInRecipe) => this.allow(argv, projectPathOf(cwd) ?? '..', isInRecipe),
      takeInput: () => this.piped.take(),
      setLoading: (isLoading) => {
        if (isLoading)
          void this.options.guard.waitFor?.(new Promise((end) => this.loads.push(end)));
        else this.loads.pop()?.();
        return Promise.resolve();
      },
      runProgram: (call) => {
        const [name = 'a program'] = call.argv;
        // Git itself says when it is about to do more than change the tree.
        if (name !== 'git') this.beforeEffect(`It runs ${name}.`);
        return this.calls.run(call);
      },
      feed: (id, bytes) => {
        this.calls.feed(id, bytes);
        return Promise.resolve();
      },
      takeOutput: (id) => this.calls.takeOutput(id),
      cancel: (id) => {
        this.calls.cancel(id);
        return Promise.resolve();
      },
      startJob: (script) => this.startJob(script),
      request: (request) => this.around.programs.request(request),
      fetch: (request) => this.fetch(request),
    };
  }

  private async fetch(request: WebRequest): Promise<WebResponse> {
    const { web, waitFor = (answer: Promise<void>) => answer } = this.options.guard;
    if (!web)
      throw new Error('Here curl reaches only servers that run in the sandbox, on localhost.');
    const { remark, ...response } = await web(request, this.life.signal, waitFor);
    if (remark) this.say(remark);
    return response;
  }

  private async allow(argv: readonly string[], cwd: string, isInRecipe = false): Promise<void> {
    const refusal = await this.options.guard.allow(argv, cwd, isInRecipe).catch(messageOf);
    if (refusal !== null) {
      this.say(refusal);
      this.options.onEffect?.(refusal);
      this.end('refused');
      return;
    }
    if (argv[0] === 'curl') this.beforeEffect('It uses the network.');
    this.root.events.emit({ type: 'command', argv });
    // A line that waits is a chance to share what it did, and to see what others did.
    if (argv[0] === 'sleep') await this.mounts.land();
  }

  private accessCheck(): AccessCheck {
    const check = accessCheckOf(this.options.guard);
    return async (absolute, access) => {
      const path = projectPathOf(absolute);
      if (access === 'write' && (path === null || ownerOf(path) !== 'tree')) {
        const reason = `It writes to ${path ?? absolute}, which no checkpoint holds.`;
        this.beforeEffect(reason, path === null ? undefined : true);
      }
      await unlessAborted(check(absolute, access), this.life.signal).catch((error: unknown) => {
        this.beforeEffect(`It may not ${access} ${path ?? absolute}.`);
        throw error;
      });
    };
  }

  /** Ends a rehearsal, by signal: a command that only failed would let `a || b` go on to `b`. */
  private beforeEffect(reason: string, irreversible?: true): void {
    if (!this.options.onEffect) return;
    this.options.onEffect(reason, irreversible);
    this.end('stopped');
    throw new Error(reason);
  }

  private async startJob(script: Script): Promise<number> {
    this.beforeEffect('It starts a job.');
    await this.mounts.land();
    const { guard, branch, cause } = this.options;
    const line = new RunningLine(this.around, {
      script,
      guard,
      branch,
      cause,
      print: () => undefined,
    });
    const job = this.around.jobs.adopt(line, script.line);
    this.ownJobs.push(job);
    this.root.jobLists.add(this.ownJobs);
    return job.pid;
  }

  /** The program was approved with all that it runs, so of the guard only the paths still hold. */
  private runShell(
    request: ShellRequest & Pick<Script, 'isPiped'>,
    print: OutputListener,
    signal: AbortSignal,
  ): RunningProcess {
    const env = { ...BASE_ENV, ...request.env };
    const { stdin, isPiped, terminalStreams: streams } = request;
    const { guard, terminal } = this.options;
    const git = guard.git ?? (guard.readOnly ? 'read' : 'change');
    const line = new RunningLine(this.around, {
      script: { line: request.line, cwd: absolutePathOf(request.cwd), env, stdin, isPiped },
      guard: { ...guard, allow: NO_GUARD.allow, readOnly: false, git, web: undefined },
      branch: this.branch,
      cause: this.cause,
      print,
      interactive: request.interactive,
      terminal: terminal && streams && { tty: terminal.tty, streams },
      parent: this,
    });
    return line.asProcess(signal);
  }

  private say(message: string): void {
    this.print('stderr', new TextEncoder().encode(`${message}\n`));
  }
}
