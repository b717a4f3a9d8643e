// Timers, ticks and asynchronous context: where Node's library meets the event loop.
import type { Callable } from '../process/errors';
import { lazy, noop } from '../process/functions';
import type { Linked } from '../process/internals';
import type { Task } from '../process/loop';
import type { TimersBinding } from '../process/shared-bindings';
import type { System } from '../process/system';

const REJECTION_EVENTS = {
  kPromiseRejectWithNoHandler: 0,
  kPromiseHandlerAddedAfterReject: 1,
  kPromiseRejectAfterResolved: 2,
  kPromiseResolveAfterResolved: 3,
};

/** The place of that count in `immediateInfo`. */
export const REFERENCED_IMMEDIATES = 1;

/** Thrown where Node would run the microtasks between two timers. It resumes after a throw. */
const PAUSE = new Error('Between two timers');

export function timersBinding({ loop, node }: System): TimersBinding {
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
    promiseRejectEvents: REJECTION_EVENTS,
    setPromiseRejectCallback(report: Callable) {
      addEventListener('unhandledrejection', (event) => {
        event.preventDefault();
        report(REJECTION_EVENTS.kPromiseRejectWithNoHandler, event.promise, event.reason);
      });
      addEventListener('rejectionhandled', ({ promise }) => {
        report(REJECTION_EVENTS.kPromiseHandlerAddedAfterReject, promise);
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

const HOOK_FIELDS = {
  kInit: 0,
  kBefore: 1,
  kAfter: 2,
  kDestroy: 3,
  kPromiseResolve: 4,
  kTotals: 5,
  kCheck: 6,
  kStackLength: 7,
  kUsesExecutionAsyncResource: 8,
};
const ID_FIELDS = {
  kExecutionAsyncId: 0,
  kTriggerAsyncId: 1,
  kAsyncIdCounter: 2,
  kDefaultTriggerAsyncId: 3,
};
/** Deeper than the call stack can get, so Node never has to ask for more. */
const MAX_NESTING = 2 ** 13;

/** Async hooks hear of timers, ticks and `AsyncResource`s. They hear nothing of promises or handles. */
export function asyncWrapBinding({ loop, context }: System): object {
  const fields = new Uint32Array(Object.keys(HOOK_FIELDS).length);
  const resources: unknown[] = [];
  let hooks: { destroy: (id: number) => void } | undefined;
  return {
    constants: { ...HOOK_FIELDS, ...ID_FIELDS },
    Providers: { NONE: 0 },
    async_hook_fields: fields,
    async_id_fields: context.ids,
    async_ids_stack: new Float64Array(2 * MAX_NESTING),
    execution_async_resources: resources,
    setupHooks: (given: typeof hooks) => void (hooks = given),
    setCallbackTrampoline: noop,
    setPromiseHooks: (...callbacks: unknown[]) => callbacks.some(Boolean) && context.keep(),
    getPromiseHooks: () => [],
    registerDestroyHook: noop,
    executionAsyncResource: noop,
    queueDestroyAsyncId: (id: number) => loop.report(() => hooks?.destroy(id)),
    clearAsyncIdStack() {
      context.ids.fill(0, 0, ID_FIELDS.kAsyncIdCounter);
      fields[HOOK_FIELDS.kStackLength] = resources.length = 0;
    },
  };
}
