// The parts of Node's library, and of its native modules, that the runtime itself calls.
import type { EventEmitter } from 'node:events';
import type { CryptoBinding } from '../bindings/crypto/basic';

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

export type Importer = (...args: unknown[]) => unknown;

export interface SharedBindings {
  contextify: {
    /** What stands in front of the global scope, for code in a context. */
    scopesOf(context: object | null | undefined): object[];
  };
  crypto: CryptoBinding;
  errors: {
    /** Call it once Node has set its default way of making stacks. */
    mendStacks(): void;
    /** What Node prints of an error that ends it. */
    describeFatal(error: unknown): string;
  };
  messaging: {
    /** The object for one of the kernel's ports. */
    portFor(id: number): object;
  };
  module_wrap: {
    /** `import()`, for code of that name. `referrer` tells the library which loader that code has. */
    importerFor(name: string | undefined, referrer?: symbol): Importer;
  };
  performance: {
    /** Milliseconds since the process began. */
    now(): number;
    /** The worker has waited in the pool. The process begins now. */
    markStart(): void;
  };
  timers: { readonly timeoutInfo: Int32Array; readonly immediateInfo: Uint32Array };
  tty_wrap: { isTTY(fd: number): boolean };
}

export type Binding<Name extends keyof SharedBindings> = SharedBindings[Name] &
  Record<string, unknown>;
