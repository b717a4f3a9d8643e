import { Countdown } from '../base/countdown';
import type { Bytes } from '../base/hash';
import { Listeners, type Unsubscribe } from '../base/listeners';
import { onAbort } from '../base/waiting';
import type { Branch } from '../fs/branch';
import { absolutePathOf } from '../fs/paths';
import type { OwnedEntry, StreamName } from '../runtime/port';
import type { MountSource } from '../runtime/remote';
import type { TextIndex } from './files/line-files';
import { GitCommand } from './git/git-command';
import type { ShellPool } from './interpreter/pool';
import { becomesJob } from './jobs/job-detection';
import { JobTable } from './jobs/jobs';
import { startService } from './jobs/service';
import { openTerminal } from './jobs/terminal';
import { BASE_ENV, RunningLine, type StartLine } from './lines/line';
import { BoundedText, decoding, TextBatcher } from './lines/output';
import { BranchMount, type Connect } from './mounts/mount';
import { ProcessGroup } from './mounts/process-group';
import type {
  Job,
  Line,
  LineResult,
  MountOptions,
  Sandbox,
  Service,
  ServiceRequest,
  Terminal,
  WebAccess,
} from './sandbox';

/** A result keeps this many characters at each end of a stream: more than a model or a card shows. */
const RESULT_HALF = 100_000;

type TextListener = (stream: StreamName, text: string) => void;

export class ProjectSandbox implements Sandbox {
  readonly jobs = new JobTable();
  private readonly startLine: StartLine;
  private readonly connect: Connect;
  private readonly ownedChanges = new Listeners<string>();
  private main: BranchMount | undefined;
  private isDisposed = false;

  constructor(pool: ShellPool, mounts: MountSource, git = new GitCommand(), index?: TextIndex) {
    this.startLine = (options) => new RunningLine({ pool, git, index, jobs: this.jobs }, options);
    this.connect = async () => {
      if (this.isDisposed) throw new Error('This project was closed.');
      return mounts(await pool.commands());
    };
  }

  mount(branch: Branch, options?: MountOptions): BranchMount {
    if (branch.parent) return this.mount(branch.parent).forkFor(branch, options);
    if (!this.main) {
      this.main = new BranchMount(branch, this.connect);
      this.main.ownedChanges.add((stamp) => this.ownedChanges.emit(stamp));
    }
    if (this.main.branch !== branch) throw new Error('That branch is of another project.');
    return this.main;
  }

  async readOwned(path: string): Promise<OwnedEntry | null> {
    return (await this.main?.readOwned(path)) ?? null;
  }

  get isolates(): boolean {
    return this.main?.isolates ?? true;
  }

  get ownedStamp(): string {
    return this.main?.ownedStamp ?? '';
  }

  onOwnedChange(listener: (stamp: string) => void): Unsubscribe {
    return this.ownedChanges.add(listener);
  }

  readTemp(path: string): Bytes | null {
    return this.main?.readTemp(path) ?? null;
  }

  async sync(): Promise<void> {
    await Promise.all(this.main?.family().map((mount) => mount.sync()) ?? []);
  }

  openTerminal(branch: Branch, onOutput: (text: string) => void, web?: WebAccess): Terminal {
    return openTerminal(this.startLine, this.mount(branch), onOutput, web);
  }

  startService(request: ServiceRequest): Promise<Service> {
    return startService(this.startLine, (branch) => this.mount(branch), request);
  }

  async dispose(): Promise<void> {
    this.isDisposed = true;
    await this.main?.close();
  }

  /** Runs a line until it ends or becomes a job. */
  async run(
    { line: text, cwd, cause, guard, timeoutMs, signal, background, isRehearsal }: Line,
    branch: Branch,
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
    const group = new ProcessGroup(this.mount(branch), cause);
    if (isRehearsal) group.seal();
    const line: RunningLine = this.startLine({
      group,
      script,
      print: decoding(print),
      guard: {
        ...guard,
        allow: (...asked) => countdown.heldFor(guard.allow(...asked)),
        allowPath: (...asked) => countdown.heldFor(guard.allowPath(...asked)),
        waitFor: (answer) => countdown.heldFor(answer),
      },
    });

    // The clock starts once a worker has loaded, which a short timeout could not cover.
    const unsubscribe = line.events.add(({ type }) => {
      if (type === 'started') countdown.resume();
    });
    const forget = onAbort(signal, () => line.end('stopped'));

    const detached = signal.aborted ? [] : [background ? Promise.resolve() : becomesJob(line)];
    const outcome = await Promise.race([line.done, ...detached]);
    countdown.hold();
    unsubscribe();
    forget();

    const jobs = [...line.startedJobs];
    if (!outcome) {
      const soFar = printed.stdout.toString() + printed.stderr.toString();
      jobs.push(this.jobs.adopt(line, text, soFar));
    }
    const running = new Set(this.jobs.seenBy(group).map(({ pid }) => pid));
    for (const job of jobs) if (running.has(job.pid)) print('stdout', noticeOf(job));
    batcher.flush();
    return {
      ending: outcome?.ending ?? 'exited',
      exitCode: outcome?.exitCode ?? 0,
      stdout: printed.stdout.toString(),
      stderr: printed.stderr.toString(),
      conflicts: [...group.conflicts],
      ...(group.givenUp && { givenUp: group.givenUp }),
      ...(line.notices.size > 0 && { notices: [...line.notices] }),
      ...(jobs.length > 0 && { jobs }),
    };
  }
}

function noticeOf({ pid, logPath }: Job): string {
  return `[Started as job ${pid}. Its output goes to ${logPath}. \`kill ${pid}\` ends it.]\n`;
}
