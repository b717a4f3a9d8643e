// What the runtime itself uses of the native modules. Node's library uses their other members.
import type { CryptoBinding } from '../bindings/crypto/basic';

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
