// Timers, ticks and asynchronous context: where Node's library meets the event loop.
import type { Binding, Linked } from '../process/internals';
import type { Task } from '../process/loop';
import type { System } from '../process/system';
import { lazy, noop, type Callable } from '../process/values';

const [REJECTED_UNHANDLED, HANDLED_LATE] = [0, 1];

/** The place of that count in `immediateInfo`. */
export const REFERENCED_IMMEDIATES = 1;

/** Thrown where Node would run the microtasks between two timers. It resumes after a throw. */
const PAUSE = new Error('Between two timers');

export function timersBinding({ loop, node }: System): Binding<'timers'> {
  const startedAt = performance.now();
  const now = (): number => Math.floor(performance.now() - startedAt);
  const [timerHold, immediateHold] = [loop.hold(), loop.hold()];
  timerHold.setReferenced(false);
  immediateHold.setReferenced(false);
  const immediateInfo = new Uint32Array(3);
  let due = Infinity;
  let waiting: Linked[] = [];

  const callbacks = lazy(() =>
    node.require('internal/timers').getTimerCallbacks(() => {
      throw PAUSE;
    }),
  );

  loop.phases.timers = function* (): Generator<Task> {
    const time = now();
    const turn = { isDone: due > time };
    while (!turn.isDone) {
      yield () => {
        try {
          const next = callbacks().processTimers(time);
          turn.isDone = true;
          due = next === 0 ? Infinity : Math.abs(next);
          timerHold.setReferenced(next > 0);
        } catch (error) {
          if (error !== PAUSE) throw error;
        }
      };
    }
  };

  /** Moves the immediates out of Node's queue, so that they can be put back one at a time. */
  function collect(): void {
    const queue = node.require('internal/timers').immediateQueue;
    for (let item = queue.head; item;) {
      const next = item._idleNext;
      item._idleNext = item._idlePrev = null;
      waiting.push(item);
      item = next;
    }
    queue.head = queue.tail = null;
  }

  loop.phases.immediates = function* (): Generator<Task> {
    collect();
    const batch = waiting;
    waiting = [];
    for (const immediate of batch) {
      yield () => {
        if (immediate._destroyed) return;
        collect();
        const queue = node.require('internal/timers').immediateQueue;
        queue.head = queue.tail = immediate;
        callbacks().processImmediate();
      };
    }
    immediateHold.setReferenced(immediateInfo[REFERENCED_IMMEDIATES] !== 0);
  };

  loop.phases.idleFor = () => (immediateHold.isReferenced ? 0 : due - now());

  return {
    immediateInfo,
    timeoutInfo: new Int32Array(1),
    setupTimers: noop,
    getLibuvNow: now,
    scheduleTimer(delayMs: number) {
      due = now() + delayMs;
      loop.wake();
    },
    toggleTimerRef: (isReferenced: boolean) => timerHold.setReferenced(isReferenced),
    toggleImmediateRef(isReferenced: boolean) {
      immediateHold.setReferenced(isReferenced);
      loop.wake();
    },
  };
}

export function taskQueueBinding({ loop }: System): object {
  let [hasTicks, hasRejections] = [0, 0];
  return {
    // Accessors, since a promise's callback can set these when nothing of ours will run after it.
    tickInfo: {
      get 0() {
        return hasTicks;
      },
      set 0(value: number) {
        if ((hasTicks = value)) loop.scheduleTicks();
      },
      get 1() {
        return hasRejections;
      },
      set 1(value: number) {
        if ((hasRejections = value)) loop.scheduleTicks();
      },
    },
    runMicrotasks: noop,
    enqueueMicrotask: (task: Task) => queueMicrotask(() => void loop.attempt(task)),
    setTickCallback(runTicks: Task) {
      loop.phases.ticks = () => {
        if (hasTicks || hasRejections) runTicks();
      };
    },
    setPromiseRejectCallback(report: Callable) {
      addEventListener('unhandledrejection', (event) => {
        event.preventDefault();
        report(REJECTED_UNHANDLED, event.promise, event.reason);
      });
      addEventListener('rejectionhandled', ({ promise }) => {
        report(HANDLED_LATE, promise);
      });
    },
  };
}

export function asyncContextBinding({ context }: System): object {
  return {
    getContinuationPreservedEmbedderData: () => context.frame,
    setContinuationPreservedEmbedderData: (frame: unknown) => void (context.frame = frame),
  };
}

/** The number of the hooks' counters, and the place among them of the stack's length. */
const [HOOK_FIELDS, STACK_LENGTH] = [9, 7];
/** Deeper than the call stack can get, so Node never has to ask for more. */
const MAX_NESTING = 2 ** 13;

/** Async hooks hear of timers, ticks and `AsyncResource`s. They hear nothing of promises or handles. */
export function asyncWrapBinding({ loop, context }: System): object {
  const fields = new Uint32Array(HOOK_FIELDS);
  const resources: unknown[] = [];
  let hooks: { destroy: (id: number) => void } | undefined;
  return {
    async_hook_fields: fields,
    async_id_fields: context.ids,
    async_ids_stack: new Float64Array(2 * MAX_NESTING),
    execution_async_resources: resources,
    setupHooks: (given: typeof hooks) => void (hooks = given),
    setCallbackTrampoline: noop,
    setPromiseHooks: (...callbacks: unknown[]) => callbacks.some(Boolean) && context.keep(),
    registerDestroyHook: noop,
    executionAsyncResource: noop,
    queueDestroyAsyncId: (id: number) => loop.report(() => hooks?.destroy(id)),
    clearAsyncIdStack() {
      context.ids.set([0, 0]);
      fields[STACK_LENGTH] = resources.length = 0;
    },
  };
}
