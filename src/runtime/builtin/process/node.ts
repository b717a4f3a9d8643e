// Runs Node's library as its native half would: the same scripts, in the same order.
import { createPrivateSymbols, symbolsFor, type Private, type Shared } from '../bindings/symbols';
import type { Scripts } from '../loader/scripts';
import type { AsyncContext } from './async-context';
import type { Internals, NodeProcess, SharedBindings } from './internals';
import type { Library } from './library';
import type { Callable } from './values';

/** What the main thread loads first anyway, and a worker thread soon. */
const PRELOADED = [
  'internal/modules/cjs/loader',
  'internal/modules/esm/loader',
  'internal/modules/run_main',
  'internal/modules/esm/get_format',
  'internal/process/pre_execution',
  'internal/process/signal',
  'internal/dns/utils',
  'net',
  'url',
];

export class NodeLibrary {
  readonly symbols: Readonly<Record<Shared, symbol>>;
  readonly privateSymbols: Readonly<Record<Private, symbol>>;
  /** What the scripts that run before all others export: `DOMException` and `emitMessage`. */
  readonly perContext: Record<string, unknown> = {};
  /** Set by Node's first script. */
  loaders: { binding: Callable; require: Callable } | undefined;
  private primordials = {};
  private readonly bindings = new Map<string, object>();

  constructor(
    private readonly library: Library,
    private readonly scripts: Scripts,
    private readonly context: AsyncContext,
    private readonly createBinding: (name: string) => object,
    readonly process: NodeProcess,
  ) {
    this.symbols = symbolsFor(library.facts.symbols);
    this.privateSymbols = createPrivateSymbols(library.facts.privateSymbols);
  }

  /** Node's internal `require`. */
  require<Id extends keyof Internals>(id: Id): Internals[Id];
  require(id: string): unknown;
  require(id: string): unknown {
    return this.loaders?.require(id);
  }

  binding<Name extends keyof SharedBindings>(name: Name): SharedBindings[Name];
  binding(name: string): object;
  binding(name: string): object {
    const known = this.bindings.get(name);
    if (known) return known;
    const binding = this.createBinding(name);
    this.bindings.set(name, binding);
    return binding;
  }

  /** A `Buffer` over the same memory. */
  buffer(bytes: Uint8Array): Buffer {
    const { FastBuffer } = this.require('internal/buffer');
    return new FastBuffer(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  compile(id: string): Callable {
    const { library, scripts, context } = this;
    if (id.startsWith('internal/async_local_storage/')) context.keep();
    return scripts.evaluateBuiltin(id, library.text(id));
  }

  /** All that can be done before it is known what will run, and whether as a thread. */
  bootstrap(): void {
    Reflect.set(this.process, this.privateSymbols.exit_info_private_symbol, new Int32Array(3));
    const primordials = Object.setPrototypeOf({}, null) as object;
    for (const name of ['primordials', 'domexception', 'messageport']) {
      const script = this.compile(`internal/per_context/${name}`);
      script(this.perContext, primordials, this.privateSymbols, this.symbols);
    }
    const then = { value: this.context.then };
    this.primordials = Object.create(primordials, { PromisePrototypeThen: then }) as object;

    const binding = (name: string): object => this.binding(name);
    this.compile('internal/bootstrap/realm')(this.process, binding, binding, this.primordials);
    this.binding('errors').mendStacks();
    this.run('internal/bootstrap/node');
    this.run('internal/bootstrap/web/exposed-wildcard');
    this.run('internal/bootstrap/web/exposed-window-or-worker');
    for (const id of PRELOADED) this.require(id);
  }

  becomeThread(isMain: boolean): void {
    const not = isMain ? '' : 'not_';
    this.run(`internal/bootstrap/switches/is_${not}main_thread`);
    this.run(`internal/bootstrap/switches/does_${not}own_process_state`);
  }

  /** Runs one of the scripts in `bootstrap` or `main`. */
  run(id: string): void {
    this.compile(id)(this.process, this.loaders?.require, this.loaders?.binding, this.primordials);
  }
}
