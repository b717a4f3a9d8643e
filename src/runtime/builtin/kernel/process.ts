import type { Bytes } from '../../../base/hash';
import { SIGKILL, type Ending, type Signal } from '../abi';
import { SIGNALS } from '../linux';
import { Descriptors, type Handle, type Terminal } from './descriptors';
import type { Mount } from './mount';
import { Queue } from './queue';

/** Unless they are trapped these do nothing. No process can be stopped, so those signals are here. */
const IGNORED = ['CHLD', 'CONT', 'URG', 'WINCH', 'PIPE', 'USR1', 'TSTP'].map(
  (name) => SIGNALS[`SIG${name}`],
);

/** A program that the page spawned, with all that descends from it. */
export interface Job {
  readonly id: number;
  /** Whose its changes are. See `SpawnRequest.group`. */
  readonly group: number;
  mount: Mount;
  readonly stdin: Queue<Bytes>;
  readonly terminal?: Terminal;
  /** Whether a real path is absent for it. */
  readonly hides?: (path: string) => boolean;
  isKilled?: boolean;
  /** The last signal that the page has sent it. */
  signal?: Signal;
  /** Whether the runtime itself has failed in it. */
  hasFaulted?: boolean;
}

/** The kernel's record of a running program, a worker thread or a shell line. */
export class Process {
  readonly descriptors = new Descriptors();
  /** The signals that the program handles itself, and those that await it. */
  readonly trapped = new Set<Signal>();
  readonly signals = new Queue<Signal>();
  private readonly outcome = Promise.withResolvers<Ending>();
  readonly ending = this.outcome.promise;
  private readonly life = new AbortController();
  readonly ended = this.life.signal;

  constructor(
    readonly pid: number,
    readonly job: Job,
    streams: readonly Handle[],
    /** The pid of the process whose thread this is, or its own. */
    readonly family: number,
  ) {
    for (const handle of streams) this.descriptors.add(handle);
    this.onEnd(() => this.descriptors.closeAll());
  }

  onEnd(listener: () => void): void {
    this.ended.addEventListener('abort', listener);
  }

  end(ending: Ending): void {
    this.life.abort();
    this.outcome.resolve(ending);
  }

  signal(signal: Signal): void {
    if (signal !== SIGKILL && this.trapped.has(signal)) this.signals.push(signal);
    else if (!IGNORED.includes(signal)) this.end({ code: null, signal });
  }

  print(fd: 1 | 2, bytes: Bytes): void {
    try {
      this.job.mount.actFor(this.job, () => this.descriptors.get(fd).write?.(bytes, null));
    } catch {
      // Nobody is left to read it.
    }
  }
}
