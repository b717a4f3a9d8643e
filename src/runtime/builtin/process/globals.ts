import { fromCodeUnits } from '../../../base/bytes';
import { HELPERS, IMPORT, undoEdits } from '../loader/edits';
import { LANGUAGE_GLOBALS } from './platform';
import type { System } from './system';
import { isCallable, type Callable } from './values';

const KEPT = new Set([...LANGUAGE_GLOBALS, 'globalThis', 'undefined', 'eval', 'constructor']);

/** Leaves the worker's global scope as bare as V8's, for Node to fill. Packages sniff it. */
export function prepareGlobals(system: System): void {
  // The end of the chain also serves every other `EventTarget`.
  const { prototype: shared } = realm.EventTarget;
  let scope: object | null = realm;
  for (; scope && scope !== shared; scope = Reflect.getPrototypeOf(scope)) {
    for (const name of Object.getOwnPropertyNames(scope)) {
      if (KEPT.has(name) || Reflect.deleteProperty(scope, name)) continue;
      // Chromium's `TEMPORARY` and `PERSISTENT` cannot be deleted, only hidden.
      Reflect.defineProperty(realm, name, { writable: true, configurable: true });
    }
  }
  for (const name of ['addEventListener', 'removeEventListener', 'dispatchEvent', 'when'])
    Reflect.deleteProperty(shared, name);

  trackBrowserWork(system);
  serveRewrittenCode(system);
  // A worker has half of Node's stack. This is how code, Node's own `fetch` included, makes text of
  // 64K bytes at a time, and that many arguments would overflow it.
  const apply = (_: unknown, units: ArrayLike<number> = []): string =>
    fromCodeUnits(Uint16Array.from(units));
  Object.defineProperty(String.fromCharCode, 'apply', {
    value: apply,
    configurable: true,
    writable: true,
  });
}

/** Were this work not counted, a program that awaited it would exit early, and with 0. */
function trackBrowserWork({ loop }: System): void {
  for (const name of ['compile', 'instantiate'] as const) {
    wrap(WebAssembly, name, (call) => loop.track(Promise.resolve(call())));
    // The browser's own takes only the browser's `Response`.
    const streaming = async (source: Promise<Response>, ...rest: unknown[]): Promise<unknown> => {
      const bytes = await (await source).arrayBuffer();
      return Reflect.apply(WebAssembly[name], WebAssembly, [bytes, ...rest]) as unknown;
    };
    Reflect.set(WebAssembly, `${name}Streaming`, streaming);
  }
}

/** Defines what the edits of `loader/` refer to, and hides those edits from programs. */
function serveRewrittenCode({ context, scripts, node }: System): void {
  const helpers = Object.assign((value: unknown) => context.awaited(value), {
    each: context.each,
    source: (code: unknown) => (typeof code === 'string' ? scripts.rewritten(code) : code),
    enter: (declared: object) => scripts.enter(declared),
    checkTime: () => scripts.checkTime(),
  });
  // Code from `eval` or `new Function` imports as the file that is running it would.
  const importAsCaller = (...args: unknown[]): unknown =>
    node.binding('module_wrap').importerFor(scripts.callerName())(...args);
  // Inherited, since test runners copy the global object's own properties into their contexts.
  Object.defineProperties(Reflect.getPrototypeOf(realm), {
    [HELPERS]: { value: helpers },
    [IMPORT]: { value: importAsCaller },
  });

  // Packages hide an `import()` from their compilers in `new Function`.
  const rewriteBody = (args: unknown[]): unknown[] =>
    args.map((arg, index) => (index === args.length - 1 ? helpers.source(arg) : arg));
  const routed = new Proxy(Function, {
    apply: (target, self, args): unknown => Reflect.apply(target, self, rewriteBody(args)),
    construct: (target, args, newTarget) =>
      Reflect.construct(target, rewriteBody(args), newTarget) as object,
  });
  Object.defineProperty(Function.prototype, 'constructor', { value: routed });
  Object.defineProperty(realm, 'Function', { value: routed });
  wrap(Function.prototype, 'toString', (call) => undoEdits(String(call())));
}

/** Puts `around` in the way of a method, which keeps its name and looks native. */
function wrap(owner: object, name: string, around: (call: () => unknown) => unknown): void {
  const original: unknown = Reflect.get(owner, name);
  if (!isCallable(original)) return;
  const wrapped = new Proxy<Callable>(original, {
    apply: (target, self, args) => around(() => Reflect.apply(target, self, args)),
  });
  Object.defineProperty(owner, name, { value: wrapped });
}
