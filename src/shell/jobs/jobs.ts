import stripAnsi from 'strip-ansi';
import { Listeners, type Unsubscribe } from '../../base/listeners';
import { TEMP_ROOT } from '../../fs/paths';
import type { OutputListener } from '../../runtime/port';
import { BoundedText, decoding, TextBatcher } from '../lines/output';
import type { ProcessGroup } from '../mounts/process-group';
import type { Job, JobReport, Jobs, LineResult } from '../sandbox';

const FIRST_PID = 101;

/** How long a job must print nothing before it counts as up, or as waiting. */
const QUIET_MS = 4000;
const REPORTED_CHARACTERS = 8000;

/** A log keeps this many characters at each end, since a server may print for days. */
const LOG_HALF = 250_000;

/** How many jobs that failed stay in the list. */
const MAX_FAILED = 5;

/** What a job needs of its line. */
interface Line {
  readonly group: ProcessGroup;
  readonly done: Promise<{ readonly exitCode: number; readonly ending: LineResult['ending'] }>;
  print: OutputListener;
  interrupt(signal: number): Promise<void>;
}

interface Entry {
  readonly job: Omit<Job, 'ports'>;
  readonly group: ProcessGroup;
  /** Until it has ended. */
  line?: Line;
  readonly log: BoundedText;
  readonly printed: Listeners<void>;
  /** Resolves with the exit code, once the log is whole. */
  readonly exit: Promise<number>;
}

export class JobTable implements Jobs {
  private readonly entries = new Map<number, Entry>();
  private readonly running = new Set<Entry>();
  private failed: readonly Job[] = [];
  private readonly changes = new Listeners<readonly Job[]>();

  /** Makes a line a job. From now on it prints to a log, which starts with `printedSoFar`. */
  adopt(line: Line, text: string, printedSoFar = ''): Job {
    const { group } = line;
    const pid = FIRST_PID + this.entries.size;
    const job = { pid, line: text, logPath: `${TEMP_ROOT}/jobs/${pid}.log`, startedAt: Date.now() };
    const log = new BoundedText(LOG_HALF);
    const printed = new Listeners<void>();

    const record = (more: string): void => {
      log.append(stripAnsi(more));
      group.mount.writeLog(job.logPath, new TextEncoder().encode(log.toString()));
      printed.emit();
    };
    const batcher = new TextBatcher((_, more) => record(more));
    record(printedSoFar);
    line.print = decoding((_, more) => batcher.append('stdout', more));
    const unsubscribe = group.events.add(({ type }) => {
      if (type === 'ports') this.announce();
    });

    const exit = line.done.then(({ exitCode, ending }) => {
      for (const path of group.conflicts) {
        line.print(
          'stderr',
          new TextEncoder().encode(`[${path} changed meanwhile, and was kept]\n`),
        );
      }
      batcher.flush();
      this.running.delete(entry);
      delete entry.line;
      unsubscribe();
      if (exitCode !== 0 && ending !== 'stopped' && !group.mount.original) {
        this.failed = [...this.failed, { ...job, ports: [], exitCode }].slice(-MAX_FAILED);
      }
      this.announce();
      return exitCode;
    });
    const entry: Entry = { job, group, line, log, printed, exit };
    this.entries.set(pid, entry);
    this.running.add(entry);
    // To run it again is to have seen that it failed.
    this.failed = this.failed.filter((failed) => failed.line !== text);
    void group.track(exit);
    group.becomeLasting();
    this.announce();
    return jobOf(entry);
  }

  list(): readonly Job[] {
    return [...this.running].filter(({ group }) => !group.mount.original).map(jobOf);
  }

  /** Those that a line's `ps` shows: the ones whose ports it shares, or would if it were no rehearsal. */
  seenBy({ mount }: ProcessGroup): readonly Job[] {
    const networks = [mount.network, mount.original?.network];
    return [...this.running]
      .filter(({ group }) => networks.includes(group.mount.network))
      .map(jobOf);
  }

  /** Whether a job runs on the same fork as a group, or one that shares its ports. */
  isNear(pid: number, { mount }: ProcessGroup): boolean {
    const { network } = mount;
    return network.parent !== null && this.entries.get(pid)?.group.mount.network === network;
  }

  onChange(listener: (jobs: readonly Job[]) => void): Unsubscribe {
    return this.changes.add(listener);
  }

  async exitCodeOf(pid: number): Promise<number | null> {
    return (await this.entries.get(pid)?.exit) ?? null;
  }

  async settled(pid: number): Promise<JobReport> {
    const entry = this.entries.get(pid);
    if (!entry) throw new Error(`No job has the process id ${pid}.`);
    let timer: ReturnType<typeof setTimeout> | undefined;
    let unsubscribe: Unsubscribe | undefined;
    const quiet = new Promise<null>((resolve) => {
      const restart = (): void => {
        clearTimeout(timer);
        timer = setTimeout(() => resolve(null), QUIET_MS);
      };
      unsubscribe = entry.printed.add(restart);
      restart();
    });
    const exitCode = await Promise.race([entry.exit, quiet]);
    clearTimeout(timer);
    unsubscribe?.();
    return { exitCode, log: entry.log.toString().slice(-REPORTED_CHARACTERS).toWellFormed() };
  }

  async kill(pid: number, signal?: number): Promise<void> {
    const entry = this.entries.get(pid);
    if (signal) await entry?.line?.interrupt(signal);
    await entry?.group.stop();
    if (!this.failed.some((job) => job.pid === pid)) return;
    this.failed = this.failed.filter((job) => job.pid !== pid);
    this.announce();
  }

  private announce(): void {
    this.changes.emit([...this.failed, ...this.list()]);
  }
}

function jobOf({ job, group }: Entry): Job {
  return { ...job, ports: [...group.ports] };
}
