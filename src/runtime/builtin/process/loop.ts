import type { AsyncContext } from './async-context';

export type Task = () => void;

/** Something pending. While it is held and referenced, the process stays alive. */
export interface Hold {
  readonly isReferenced: boolean;
  setReferenced(isReferenced: boolean): void;
  release(): void;
}

/** The parts of a turn that Node's library keeps the state of. Its bindings fill them in. */
export interface Phases {
  /** Runs the `nextTick` queue, if there is anything in it. */
  ticks: Task;
  timers(): Iterable<Task>;
  immediates(): Iterable<Task>;
  /** How long the loop may sleep, in milliseconds. */
  idleFor(): number;
  /** What happens when nothing keeps the process alive. It returns if that has changed. */
  ending(): Iterable<Task>;
  uncaught(error: unknown): void;
}

/**
 * libuv's event loop: timers, I/O, immediates, closed handles.
 *
 * A page cannot run the microtask queue at will, as Node does after each callback. So each callback
 * gets a browser task of its own, at a priority below all else: ticks, promises and the browser's
 * reports of unhandled rejections are settled before the next one.
 */
export class Loop {
  readonly phases: Phases = {
    ticks: () => undefined,
    timers: () => [],
    immediates: () => [],
    idleFor: () => Infinity,
    ending: () => [],
    uncaught: () => undefined,
  };
  private readonly events: Task[] = [];
  private readonly closings: Task[] = [];
  private readonly holds = new Set<{ readonly kind: string; readonly owner?: object }>();
  /** How many of the events keep the process alive. */
  private pending = 0;
  private readonly tasks = browserTasks();
  private readonly steps = this.turns();
  private isRunning = false;
  private isScheduled = false;
  private sleep: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly context: AsyncContext) {}

  get isAlive(): boolean {
    return this.holds.size + this.pending + this.closings.length > 0;
  }

  /** What keeps the process alive. A hold with no kind is the runtime's own business. */
  get resources(): { readonly kind: string; readonly owner?: object }[] {
    return [...this.holds].filter(({ kind }) => kind !== '');
  }

  hold(kind = '', owner?: object): Hold {
    const resource = { kind, owner };
    const { holds } = this;
    let isHeld = true;
    const setReferenced = (isReferenced: boolean): void => {
      if (isHeld && isReferenced) holds.add(resource);
      else if (holds.delete(resource)) this.wake();
    };
    setReferenced(true);
    return {
      get isReferenced() {
        return holds.has(resource);
      },
      setReferenced,
      release() {
        isHeld = false;
        setReferenced(false);
      },
    };
  }

  /** Keeps the process alive until work that the browser does has settled. */
  async track<T>(work: Promise<T>): Promise<T> {
    const hold = this.hold();
    try {
      return await work;
    } finally {
      hold.release();
    }
  }

  /** Makes a callback run in the present asynchronous context. */
  bind<Args extends unknown[], Result>(
    callback: (...args: Args) => Result,
  ): (...args: Args) => Result {
    return this.context.bind(callback);
  }

  /** Queues a callback for the I/O phase, and keeps the process alive for it. */
  enqueue(task: Task): void {
    const inContext = this.bind(task);
    this.pending++;
    this.report(() => {
      this.pending--;
      inContext();
    });
  }

  /** Queues a callback for the I/O phase, should the process live that long. */
  report(task: Task): void {
    this.events.push(task);
    this.wake();
  }

  /** Queues the callback of a handle that has been closed. */
  enqueueClosing(task: Task): void {
    this.closings.push(this.bind(task));
    this.wake();
  }

  /** Sees to it that a tick which a promise's callback queued runs before anything else. */
  scheduleTicks(): void {
    if (this.isRunning) return;
    this.tasks.first(() => this.run(() => undefined));
  }

  /** Runs a callback, then the ticks that it queued. */
  run(task: Task): void {
    this.isRunning = true;
    this.context.reset();
    this.attempt(task);
    while (!this.attempt(this.phases.ticks));
    this.isRunning = false;
    this.wake();
  }

  /** Gives whether the task did not throw. */
  attempt(task: Task): boolean {
    try {
      task();
      return true;
    } catch (error) {
      this.phases.uncaught(error);
      return false;
    }
  }

  wake(): void {
    if (this.isScheduled) return;
    this.isScheduled = true;
    this.tasks.last(() => this.step());
  }

  private step(): void {
    this.isScheduled = false;
    clearTimeout(this.sleep);
    const { value: next } = this.steps.next();
    if (typeof next === 'function') this.run(next);
    else if (next !== Infinity) this.sleep = setTimeout(() => this.wake(), next);
  }

  /** Yields each callback in Node's order, or how long to sleep. */
  private *turns(): Generator<Task | number, never> {
    for (;;) {
      if (this.isAlive) yield* this.phases.timers();
      while (!this.isAlive) yield* this.phases.ending();
      const idleMs = this.events.length + this.closings.length > 0 ? 0 : this.phases.idleFor();
      if (idleMs > 0) yield idleMs;
      yield* this.events.splice(0);
      yield* this.phases.immediates();
      yield* this.closings.splice(0);
    }
  }
}

/** Gives a callback a browser task of its own. */
export interface BrowserTasks {
  /** Before any that was given to `last`. */
  first(task: () => void): void;
  /** Once the browser has settled promises and reported the rejections that nothing handled. */
  last(task: () => void): void;
}

function browserTasks(): BrowserTasks {
  if (typeof scheduler === 'undefined') return tasksByMessage(new MessageChannel());
  return {
    first: (task) => void scheduler.postTask(task, { priority: 'user-blocking' }),
    last: (task) => void scheduler.postTask(task, { priority: 'background' }),
  };
}

/** Safari has no priorities. There a task goes last by going round the queue until it finds it quiet. */
export function tasksByMessage({ port1, port2 }: MessageChannel): BrowserTasks {
  const waiting: (() => void)[] = [];
  let firsts = 0;
  port1.onmessage = () => waiting.shift()?.();

  function post(task: () => void): void {
    waiting.push(task);
    port2.postMessage(null);
  }

  function last(task: () => void): void {
    const before = firsts;
    // What the running task leaves behind is queued after the first round, and so before the second.
    post(() => post(() => (firsts === before ? task() : last(task))));
  }

  return {
    last,
    first(task) {
      firsts++;
      post(task);
    },
  };
}
