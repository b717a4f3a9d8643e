import { wrap } from 'comlink';
import { codec, type Codec } from './codec';

/** Less than this is done before a worker has started. */
const WORKERS_FROM_BYTES = 2 * 1024 * 1024;
/** With more, the thread that feeds them falls behind. */
const MAX_WORKERS = 4;

type Job<Result> = (codec: Codec) => Promise<Result>;

/** Shares the work on one archive among the machine's cores. */
export class CodecPool {
  private readonly lanes: Lane[];

  constructor(totalBytes: number) {
    const isWorthIt = totalBytes > WORKERS_FROM_BYTES && 'Worker' in globalThis;
    const length = isWorthIt ? Math.min(MAX_WORKERS, navigator.hardwareConcurrency) : 0;
    this.lanes = Array.from({ length }, () => new Lane());
  }

  run<Result>(job: Job<Result>): Promise<Result> {
    const [idlest] = this.lanes.toSorted((a, b) => a.load - b.load);
    return idlest ? idlest.run(job) : job(codec);
  }

  close(): void {
    for (const lane of this.lanes) lane.close();
  }
}

/** One worker. If it cannot start, its jobs are run on this thread: offline, an export still works. */
class Lane {
  private readonly worker = new Worker(new URL('./codec-worker.ts', import.meta.url), {
    type: 'module',
  });
  private codec: Codec = wrap<Codec>(this.worker);
  /** For each unfinished job, what starts it. */
  private readonly starts = new Set<() => void>();

  constructor() {
    this.worker.addEventListener('error', () => {
      this.codec = codec;
      for (const start of this.starts) start();
    });
  }

  get load(): number {
    return this.starts.size;
  }

  run<Result>(job: Job<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      const start = (): void => {
        void job(this.codec)
          .then(resolve, reject)
          .finally(() => this.starts.delete(start));
      };
      this.starts.add(start);
      start();
    });
  }

  close(): void {
    this.worker.terminate();
  }
}
