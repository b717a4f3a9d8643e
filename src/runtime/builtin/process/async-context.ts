// V8 carries a value from where a promise is awaited to where the code goes on, and tells Node's
// async hooks of it. A page has neither, so `await` is rewritten and `then` is wrapped to do that.
import { isCallable } from './values';

/** The places of the running resource's id and its trigger's, in Node's table of them. */
const [EXECUTION_ID, TRIGGER_ID] = [0, 1];

const nativeThen: unknown = Reflect.get(Promise.prototype, 'then');

interface Snapshot {
  readonly frame: unknown;
  readonly executionId: number;
  readonly triggerId: number;
}

export class AsyncContext {
  /** The stores of each `AsyncLocalStorage`. */
  frame: unknown;
  readonly ids = Float64Array.of(0, 0, 1, -1);
  /** Until a program asks for a context, nothing is spent on keeping it. */
  private isKept = false;

  keep(): void {
    if (this.isKept) return;
    this.isKept = true;
    const follow = this.then;
    Reflect.set(Promise.prototype, 'then', function then(this: unknown, a: unknown, b: unknown) {
      return follow(this, a, b);
    });
  }

  /** `promise.then(…)`, with callbacks that run in the present context. */
  readonly then = (promise: unknown, ...callbacks: unknown[]): unknown => {
    const bound = this.isKept
      ? callbacks.map((callback) => (isCallable(callback) ? this.bind(callback) : callback))
      : callbacks;
    return isCallable(nativeThen) && nativeThen.apply(promise, bound);
  };

  /**
   * Wraps the operand of each `await`. A promise's reactions run in order and side by side, so one
   * that is added just before the `await`'s own restores the context for it, and delays nothing.
   */
  readonly awaited = (value: unknown): unknown => {
    if (!this.isKept || !isCallable(nativeThen)) return value;
    const [promise, snapshot] = [Promise.resolve(value), this.snapshot()];
    const restore = (): void => this.restore(snapshot);
    nativeThen.call(promise, restore, restore);
    return promise;
  };

  /** Wraps what each `for await` runs over. */
  readonly each = (iterable: AsyncIterable<unknown> & Iterable<unknown>): unknown => {
    if (!this.isKept) return iterable;
    const source = Symbol.asyncIterator in Object(iterable) ? iterable : asAsync(iterable);
    const iterator = source[Symbol.asyncIterator]();
    const steps = {
      next: () => this.awaited(iterator.next()),
      return: iterator.return && (() => this.awaited(iterator.return?.())),
    };
    return { [Symbol.asyncIterator]: () => steps };
  };

  bind<Args extends unknown[], Result>(
    callback: (...args: Args) => Result,
  ): (...args: Args) => Result {
    if (!this.isKept) return callback;
    const snapshot = this.snapshot();
    return (...args) => {
      const outer = this.snapshot();
      this.restore(snapshot);
      const result = callback(...args);
      // After a throw the context stays, for the handlers of `uncaughtException`.
      this.restore(outer);
      return result;
    };
  }

  reset(): void {
    this.restore({ frame: undefined, executionId: 0, triggerId: 0 });
  }

  private snapshot(): Snapshot {
    const { frame, ids } = this;
    return { frame, executionId: ids[EXECUTION_ID] ?? 0, triggerId: ids[TRIGGER_ID] ?? 0 };
  }

  private restore({ frame, executionId, triggerId }: Snapshot): void {
    this.frame = frame;
    this.ids[EXECUTION_ID] = executionId;
    this.ids[TRIGGER_ID] = triggerId;
  }
}

async function* asAsync(iterable: Iterable<unknown>): AsyncGenerator {
  for (const item of iterable) yield await item;
}
