// The agent's end of a worker that can be stuck in one call, which only ending its thread stops.
import { proxy } from 'comlink';
import { diffTrees } from '../../fs/change-set';
import { EMPTY_TREE } from '../../fs/tree';
import type { Snapshot } from '../../fs/snapshot';
import { writeReply } from '../../runtime/builtin/reply-buffer';
import type { Sandbox } from '../../shell/sandbox';
import { unlessAborted } from '../../base/waiting';
import type { Pingable, Reader, Update } from './protocol';

/** Beats are counted, not timed: a laptop that slept has not lost its worker. */
const BEAT_MS = 1000;
/** A worker that is merely busy keeps what it has learnt, even if its caller has given up. */
const ABANDONED_BEATS = 2;

export type Mounts = Pick<Sandbox, 'readOwned' | 'ownedStamp'>;

type Project = Snapshot & { readonly mounts?: Mounts };
type Call<Query, Answer> = (update: Update, reader: Reader, query: Query) => Promise<Answer>;

export interface HelperOptions<Remote> {
  readonly start: () => Worker;
  readonly wrap: (worker: Worker) => Remote;
  /** How long it may go without answering. */
  readonly timeoutS: number;
  /** Says so to the caller, with the next step. */
  readonly whenStuck: string;
}

/** The worker was ended for another call's sake, and this one can be made again. */
class Bystander extends Error {}

/** Starts its worker on first use, and again after ending it. */
export class Helper<Remote extends Pingable> {
  private thread: Thread<Remote> | undefined;

  constructor(private readonly options: HelperOptions<Remote>) {}

  /** Whether it has answered before, and so has loaded. */
  get isWarm(): boolean {
    return this.thread?.isAlive === true && this.thread.hasAnswered;
  }

  operation<Query, Answer>(
    pick: (remote: Remote) => Call<Query, Answer>,
  ): (project: Project, query: Query, signal?: AbortSignal) => Promise<Answer> {
    return async (project, query, signal = new AbortController().signal) => {
      // A workspace moves on, and a second attempt must see what the first did.
      const { tree, mounts } = project;
      const fixed: Project = { tree, mounts, read: (hash) => project.read(hash) };
      for (;;) {
        signal.throwIfAborted();
        if (!this.thread?.isAlive) this.thread = new Thread(this.options);
        try {
          return await unlessAborted(this.thread.call(pick, fixed, query, signal), signal);
        } catch (error) {
          if (!(error instanceof Bystander)) throw error;
        }
      }
    };
  }
}

class Thread<Remote extends Pingable> {
  isAlive = true;
  hasAnswered = false;
  private readonly worker: Worker;
  private readonly remote: Remote;
  private readonly calls = new Set<{ signal: AbortSignal; fail: (error: Error) => void }>();
  private tree = EMPTY_TREE;
  private heartbeat: ReturnType<typeof setInterval> | undefined;
  private missedBeats = 0;

  constructor(private readonly options: HelperOptions<Remote>) {
    this.worker = options.start();
    this.remote = options.wrap(this.worker);
    this.worker.onerror = ({ message }) => {
      const cause = message || 'its code did not load';
      this.end(new Error(`The search stopped: ${cause}. Try again, or reload the page.`));
    };
  }

  async call<Query, Answer>(
    pick: (remote: Remote) => Call<Query, Answer>,
    project: Project,
    query: Query,
    signal: AbortSignal,
  ): Promise<Answer> {
    const update: Update = {
      entries: diffTrees(this.tree, project.tree).map(({ path, after }) => [path, after]),
      ownedStamp: project.mounts?.ownedStamp ?? '',
    };
    this.tree = project.tree;
    const { promise: ended, reject: fail } = Promise.withResolvers<never>();
    const call = { signal, fail };
    this.calls.add(call);
    this.heartbeat ??= setInterval(() => this.beat(), BEAT_MS);
    try {
      const answer = pick(this.remote)(update, proxy(readerOf(project)), query);
      const answered = await Promise.race([answer, ended]);
      this.hasAnswered = true;
      return answered;
    } finally {
      this.missedBeats = 0;
      this.calls.delete(call);
      if (this.calls.size === 0) {
        clearInterval(this.heartbeat);
        this.heartbeat = undefined;
      }
    }
  }

  private beat(): void {
    const { timeoutS, whenStuck } = this.options;
    const isAbandoned = [...this.calls].some(({ signal }) => signal.aborted);
    if (isAbandoned && this.missedBeats >= ABANDONED_BEATS) this.end(new Bystander());
    else if (this.missedBeats++ * BEAT_MS >= timeoutS * 1000) this.end(new Error(whenStuck));
    else void this.remote.ping().then(() => (this.missedBeats = 0));
  }

  private end(reason: Error): void {
    this.isAlive = false;
    this.worker.terminate();
    for (const { fail } of this.calls) fail(reason);
  }
}

function readerOf(project: Project): Reader {
  return {
    contents: (hashes) => Promise.all(hashes.map((hash) => project.read(hash))),
    async owned(path, buffer) {
      // A runtime that died has no files, and the stamp will say so.
      writeReply(buffer, (await project.mounts?.readOwned(path).catch(() => null)) ?? null);
    },
  };
}
