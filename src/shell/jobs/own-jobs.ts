import type { Job } from '../sandbox';

interface Started {
  readonly job: Job;
  /** Resolves once it has ended, and the shell has taken all that it printed. */
  readonly passedOn: Promise<void>;
  readonly number: number;
  isWaitedFor: boolean;
}

/** The jobs that one line has started. */
export class OwnJobs {
  private readonly started = new Map<number, Started>();

  get isEmpty(): boolean {
    return this.started.size === 0;
  }

  /** Those that it has not waited for. */
  get pending(): Job[] {
    return this.pendingEntries().map(({ job }) => job);
  }

  /** As in bash, it gets the number after that of the last job that has not been waited for. */
  add(job: Job, passedOn: Promise<void>): void {
    const number = (this.pendingEntries().at(-1)?.number ?? 0) + 1;
    this.started.set(job.pid, { job, passedOn, number, isWaitedFor: false });
  }

  /** The job that `%1`, `%2` and so on name. None above the newest has a number any more. */
  numbered(wanted: number): Job | undefined {
    const all = [...this.started.values()];
    if (wanted > (all.at(-1)?.number ?? 0)) return undefined;
    return all.findLast(({ number }) => number === wanted)?.job;
  }

  async passedOn(pid: number): Promise<void> {
    await this.started.get(pid)?.passedOn;
  }

  markWaitedFor(pid: number): void {
    const started = this.started.get(pid);
    if (started) started.isWaitedFor = true;
  }

  private pendingEntries(): Started[] {
    return [...this.started.values()].filter(({ isWaitedFor }) => !isWaitedFor);
  }
}
