import { expose, transfer, wrap, type Endpoint, type Remote } from 'comlink';
import { onAbort, unlessAborted } from '../../base/waiting';
import type { Script, ScriptResult, ShellHost, ShellWorker } from './protocol';

export interface Thread {
  readonly endpoint: Endpoint;
  /** Rejects if the thread cannot load, or crashes. */
  readonly failure: Promise<never>;
  terminate(): void;
}

interface Loaded {
  readonly thread: Thread;
  readonly worker: Remote<ShellWorker>;
}

/** A line, and the npm script within it. */
const MAX_IDLE = 2;

export function startShellThread(): Thread {
  const worker = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
  const failure = new Promise<never>((_, reject) => {
    worker.onerror = (event) => {
      const cause = event.message || 'its code did not load';
      reject(new Error(`The shell stopped: ${cause}. Try again, or reload the page.`));
    };
  });
  return { endpoint: worker, failure, terminate: () => worker.terminate() };
}

/** Gives each running line a worker of its own, and keeps a spare one loaded. */
export class ShellPool {
  private readonly idle: Loaded[] = [];

  constructor(private readonly startThread: () => Thread) {
    this.keepSpare();
  }

  /** What `/usr/bin` lists. Asking a worker keeps the commands' code out of this thread. */
  async commands(): Promise<readonly string[]> {
    const loaded = this.idle.shift() ?? this.load();
    const names = await Promise.race([loaded.worker.ready(), loaded.thread.failure]);
    this.release(loaded);
    return names;
  }

  /** On an abort the worker is cut off and ended, and this rejects. */
  async run(
    script: Script,
    host: ShellHost,
    signal: AbortSignal,
    onLoaded: () => void,
  ): Promise<ScriptResult> {
    signal.throwIfAborted();
    const loaded = this.idle.shift() ?? this.load();
    this.keepSpare();
    const { thread, worker } = loaded;
    const answerTo = <T>(call: Promise<T>): Promise<T> =>
      unlessAborted(Promise.race([call, thread.failure]), signal);

    const { port1, port2 } = new MessageChannel();
    expose(host, port1);
    // A spinning worker takes seconds to end, so it first loses its way to files and output.
    const forget = onAbort(signal, () => port1.close());
    try {
      await answerTo(worker.ready());
      onLoaded();
      const result = await answerTo(worker.run(script, transfer(port2, [port2])));
      this.release(loaded);
      return result;
    } catch (error) {
      thread.terminate();
      throw error;
    } finally {
      forget();
      port1.close();
    }
  }

  private release(loaded: Loaded): void {
    if (this.idle.length >= MAX_IDLE) loaded.thread.terminate();
    else this.idle.unshift(loaded);
  }

  private keepSpare(): void {
    if (this.idle.length === 0) this.idle.push(this.load());
  }

  private load(): Loaded {
    const thread = this.startThread();
    // Whoever takes the worker reports its failure.
    thread.failure.catch(() => undefined);
    return { thread, worker: wrap<ShellWorker>(thread.endpoint) };
  }
}
