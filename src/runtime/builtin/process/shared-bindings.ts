// What the runtime itself uses of the native modules. Node's library uses their other members.
import type { CryptoBinding } from '../bindings/crypto/basic';

export interface ContextifyBinding {
  readonly [member: string]: unknown;
  /** What stands in front of the global scope, for code in a context. */
  scopesOf(context: object | null | undefined): object[];
}

export interface ErrorsBinding {
  readonly [member: string]: unknown;
  /** Call it once Node has set its default way of making stacks. */
  mendStacks(): void;
  /** What Node prints of an error that ends it. */
  describeFatal(error: unknown): string;
}

export interface MessagingBinding {
  readonly [member: string]: unknown;
  /** The object for one of the kernel's ports. */
  portFor(id: number): object;
}

export type Importer = (...args: unknown[]) => unknown;

export interface ModuleWrapBinding {
  readonly [member: string]: unknown;
  /** `import()`, for code of that name. `referrer` tells the library which loader that code has. */
  importerFor(name: string | undefined, referrer?: symbol): Importer;
}

export interface PerformanceBinding {
  readonly [member: string]: unknown;
  /** Milliseconds since the process began. */
  now(): number;
  /** The worker has waited in the pool. The process begins now. */
  markStart(): void;
}

export interface TimersBinding {
  readonly [member: string]: unknown;
  readonly timeoutInfo: Int32Array;
  readonly immediateInfo: Uint32Array;
}

export interface SharedBindings {
  contextify: ContextifyBinding;
  crypto: CryptoBinding;
  errors: ErrorsBinding;
  messaging: MessagingBinding;
  module_wrap: ModuleWrapBinding;
  performance: PerformanceBinding;
  timers: TimersBinding;
  tty_wrap: { isTTY(fd: number): boolean };
}
