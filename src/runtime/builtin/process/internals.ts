// The parts of Node's library that the runtime itself calls.
import type { EventEmitter } from 'node:events';

export interface NodeProcess extends Pick<EventEmitter, 'emit'> {
  readonly env: Record<string, string>;
  readonly version: string;
  exitCode?: number;
  _exiting?: boolean;
  _fatalException?: unknown;
}

/** A timer's or an immediate's place in a linked list. */
export interface Linked {
  _idleNext: Linked | null;
  _idlePrev: Linked | null;
  readonly _destroyed: boolean;
}

export interface Internals {
  buffer: typeof import('node:buffer');
  fs: typeof import('node:fs');
  path: typeof import('node:path');
  util: typeof import('node:util');
  'internal/bootstrap/realm': {
    BuiltinModule: { map: ReadonlyMap<string, { readonly loading: boolean }> };
  };
  'internal/buffer': {
    FastBuffer: new (buffer: ArrayBufferLike, offset: number, length: number) => Buffer;
  };
  'internal/options': { refreshOptions: () => void };
  'internal/url': Pick<typeof import('node:url'), 'fileURLToPath' | 'pathToFileURL'>;
  'internal/validators': {
    validateInt32: (value: unknown, name: string, min?: number, max?: number) => void;
  };
  'internal/timers': {
    immediateQueue: { head: Linked | null; tail: Linked | null };
    getTimerCallbacks: (between: () => void) => {
      processImmediate: () => void;
      /** Gives when the next timer is due: negative if none is referenced, and 0 if there is none. */
      processTimers: (now: number) => number;
    };
  };
}
