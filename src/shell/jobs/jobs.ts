import stripAnsi from 'strip-ansi';
import type { RunningLine } from '../lines/line';
import { Listeners, type Unsubscribe } from '../../base/listeners';
import { TEMP_ROOT, type TempVolume } from '../files/temp';
import { BoundedText, decoding, TextBatcher } from '../lines/output';
import type { Job, JobReport, Jobs } from '../sandbox';

const FIRST_PID = 101;

/** How long a job must print nothing before it counts as up, or as waiting. */
const QUIET_MS = 4000;
const REPORTED_CHARACTERS = 8000;

/** A log keeps this many characters at each end, since a server may print for days. */
const LOG_HALF = 250_000;

interface Entry {
  readonly job: Omit<Job, 'ports'>;
  readonly line: RunningLine;
  readonly log: BoundedText;
  readonly printed: Listeners<void>;
  /** Resolves with the exit code, once the log is whole. */
  readonly exit: Promise<number>;
}

export class JobTable implements Jobs {
  private readonly entries = new Map<number, Entry>();
  private readonly running = new Set<Entry>();
  private readonly changes = new Listeners<readonly Job[]>();
  /** Jobs, and what runs in terminals. */
  private readonly lasting = new Set<RunningLine>();

  constructor(private readonly temp: TempVolume) {}

  /** Makes a line a job. From now on it prints to a log, which starts with `printedSoFar`. */
  adopt(line: RunningLine, text: string, printedSoFar = ''): Job {
    const pid = FIRST_PID + this.entries.size;
    const job = { pid, line: text, logPath: `${TEMP_ROOT}/jobs/${pid}.log`, startedAt: Date.now() };
    const log = new BoundedText(LOG_HALF);
    const printed = new Listeners<void>();

    const record = (more: string): void => {
      log.append(stripAnsi(more));
      this.temp.keep(job.logPath, new TextEncoder().encode(log.toString()));
      printed.emit();
    };
    const batcher = new TextBatcher((_, more) => record(more));
    record(printedSoFar);
    line.print = decoding((_, more) => batcher.append('stdout', more));
    line.events.add(({ type }) => {
      if (type === 'ports') this.changes.emit(this.list());
    });

    const exit = line.done.then(({ exitCode }) => {
      batcher.flush();
      for (const path of line.conflicts) record(`[${path} changed meanwhile, and was kept]\n`);
      this.running.delete(entry);
      this.changes.emit(this.list());
      return exitCode;
    });
    const entry: Entry = { job, line, log, printed, exit };
    this.entries.set(pid, entry);
    this.running.add(entry);
    this.keepTrackOf(line);
    this.changes.emit(this.list());
    return jobOf(entry);
  }

  /** Has a line's changes land as it goes, and lets `stopAll` end it. */
  keepTrackOf(line: RunningLine): void {
    line.becomeLasting();
    this.lasting.add(line);
    void line.done.then(() => this.lasting.delete(line));
  }

  list(): readonly Job[] {
    return [...this.running].map(jobOf);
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

  async kill(pid: number): Promise<void> {
    const entry = this.entries.get(pid);
    entry?.line.end('stopped');
    await entry?.exit;
  }

  async stopAll(): Promise<void> {
    // A line may start a job as it is being stopped.
    while (this.lasting.size > 0) {
      const lines = [...this.lasting];
      for (const line of lines) line.end('stopped');
      await Promise.all(lines.map((line) => line.done));
    }
  }
}

function jobOf({ job, line }: Entry): Job {
  return { ...job, ports: [...line.ports] };
}
