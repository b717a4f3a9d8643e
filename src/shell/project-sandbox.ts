import type { Unsubscribe } from '../base/listeners';
import type { Bytes } from '../base/hash';
import type { Branch } from '../fs/branch';
import { Countdown } from '../base/countdown';
import { GitCommand } from './git/git-command';
import { becomesJob } from './jobs/job-detection';
import { JobTable } from './jobs/jobs';
import { BASE_ENV, RunningLine, type LineOptions, type Surroundings } from './lines/line';
import type { TextIndex } from './files/line-files';
import { absolutePathOf } from './files/project';
import { TempVolume } from './files/temp';
import { BoundedText, decoding, TextBatcher } from './lines/output';
import { Programs } from './lines/programs';
import type { RuntimeSource } from '../runtime/remote';
import type { OwnedEntry, StreamName } from '../runtime/port';
import type { Job, Line, LineResult, Rehearsal, Sandbox, Terminal, WebAccess } from './sandbox';
import { startService, type Service, type ServiceRequest } from './jobs/service';
import type { ShellPool } from './interpreter/pool';
import { openTerminal } from './jobs/terminal';
import { onAbort } from '../base/waiting';

/** A result keeps this many characters at each end of a stream: more than a model or a card shows. */
const RESULT_HALF = 100_000;

type TextListener = (stream: StreamName, text: string) => void;

export class ProjectSandbox implements Sandbox {
  readonly jobs: JobTable;
  private readonly around: Surroundings;
  private readonly foreground = new Set<RunningLine>();
  /** Each settles once its service has ended and its changes are committed. */
  private readonly services = new Set<Promise<unknown>>();
  private readonly closing = new AbortController();
  private disposal: Promise<void> | undefined;

  constructor(pool: ShellPool, runtimes: RuntimeSource, git = new GitCommand(), index?: TextIndex) {
    const temp = new TempVolume();
    this.jobs = new JobTable(temp);
    this.around = { pool, temp, git, index, jobs: this.jobs, programs: new Programs(runtimes) };
  }

  get isRunningPrograms(): boolean {
    return this.around.programs.isAnyRunning;
  }

  run(line: Line, branch: Branch, onOutput: TextListener): Promise<LineResult> {
    return this.follow(line, { branch }, onOutput);
  }

  async rehearse(line: Line, parent: Branch): Promise<Rehearsal> {
    const branch = parent.fork();
    const effects: { reason: string; irreversible?: true }[] = [];
    const onEffect: LineOptions['onEffect'] = (reason, irreversible) =>
      void effects.push({ reason, irreversible });
    const result = await this.follow(line, { branch, onEffect }, () => undefined);
    if (result.ending !== 'exited') {
      const unfinished = result.ending === 'timed-out' ? 'It takes too long.' : 'It was stopped.';
      return { complete: false, reason: unfinished, ...effects[0] };
    }
    const changeSet = branch.diff();
    return { complete: true, result, changeSet };
  }

  readOwned(path: string): Promise<OwnedEntry | null> {
    return this.around.programs.readOwned(path);
  }

  get ownedStamp(): string {
    return this.around.programs.ownedStamp;
  }

  onOwnedChange(listener: (stamp: string) => void): Unsubscribe {
    return this.around.programs.ownedChanges.add(listener);
  }

  readTemp(path: string): Bytes | null {
    return this.around.temp.bytesAt(path);
  }

  sync(): Promise<void> {
    return this.around.programs.sync();
  }

  openTerminal(branch: Branch, onOutput: (text: string) => void, web?: WebAccess): Terminal {
    return openTerminal(this.around, branch, onOutput, web);
  }

  startService(request: ServiceRequest): Promise<Service> {
    const signal = AbortSignal.any([request.signal, this.closing.signal]);
    const starting = startService(this.around, { ...request, signal });
    const ended = starting.then(({ exit }) => exit).catch(() => undefined);
    this.services.add(ended);
    void ended.then(() => this.services.delete(ended));
    return starting;
  }

  dispose(): Promise<void> {
    return (this.disposal ??= this.close());
  }

  private async close(): Promise<void> {
    for (const line of this.foreground) line.end('stopped');
    await Promise.all([...this.foreground].map((line) => line.done));
    await this.jobs.stopAll();
    // One that ended later would take the emptied runtime for its own deletions.
    this.closing.abort();
    await Promise.all(this.services);
    // A runtime that died meanwhile is as empty as it can be.
    await this.around.programs.close().catch(() => undefined);
  }

  /** Runs a line until it ends or becomes a job. */
  private async follow(
    { line: text, cwd, cause, guard, timeoutMs, signal, background }: Line,
    options: Pick<LineOptions, 'branch' | 'onEffect'>,
    onOutput: TextListener,
  ): Promise<LineResult> {
    const printed = { stdout: new BoundedText(RESULT_HALF), stderr: new BoundedText(RESULT_HALF) };
    const batcher = new TextBatcher(onOutput);
    const print: TextListener = (stream, more) => {
      printed[stream].append(more);
      batcher.append(stream, more);
    };
    const script = { line: text, cwd: absolutePathOf(cwd), env: BASE_ENV, stdin: new Uint8Array() };
    const countdown = new Countdown(timeoutMs, () => line.end('timed-out'));
    const line: RunningLine = new RunningLine(this.around, {
      ...options,
      script,
      cause,
      print: decoding(print),
      guard: {
        ...guard,
        allow: (...asked) => countdown.heldFor(guard.allow(...asked)),
        allowPath: (...asked) => countdown.heldFor(guard.allowPath(...asked)),
        waitFor: (answer) => countdown.heldFor(answer),
      },
    });

    // The clock starts once a worker has loaded, which a rehearsal's budget could not cover.
    const unsubscribe = line.events.add(({ type }) => {
      if (type === 'started') countdown.resume();
    });
    const forget = onAbort(signal, () => line.end('stopped'));
    this.foreground.add(line);

    const mayDetach = !options.onEffect && !signal.aborted;
    const detached = mayDetach ? [background ? Promise.resolve() : becomesJob(line)] : [];
    const outcome = await Promise.race([line.done, ...detached]);
    countdown.hold();
    unsubscribe();
    forget();
    this.foreground.delete(line);

    const jobs = [...line.startedJobs];
    if (!outcome) {
      const soFar = printed.stdout.toString() + printed.stderr.toString();
      jobs.push(this.jobs.adopt(line, text, soFar));
    }
    for (const job of jobs) print('stdout', noticeOf(job));
    batcher.flush();
    return {
      ending: outcome?.ending ?? 'exited',
      exitCode: outcome?.exitCode ?? 0,
      stdout: printed.stdout.toString(),
      stderr: printed.stderr.toString(),
      conflicts: [...line.conflicts],
      ...(line.notices.size > 0 && { notices: [...line.notices] }),
      ...(jobs.length > 0 && { jobs }),
    };
  }
}

function noticeOf({ pid, logPath }: Job): string {
  return `[Started as job ${pid}. Its output goes to ${logPath}. \`kill ${pid}\` ends it.]\n`;
}
