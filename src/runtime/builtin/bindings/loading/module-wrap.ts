// ES modules for Node's loader, which finds and reads them. V8 would link and evaluate them; here
// each is a generator function (see `module-transform.ts`), and this does that part.
import type { Imported, TransformedModule } from '../../loader/module-transform';
import { arrowAt, functionIn } from '../../loader/scripts';
import type { Binding, Importer } from '../../process/internals';
import type { System } from '../../process/system';
import {
  bare,
  codedError,
  isObject,
  lazy,
  noop,
  unsupported,
  type Callable,
} from '../../process/values';
import { namespaces } from '../types';
import { sourceMapOf } from './contextify';

const STATUS = {
  kUninstantiated: 0,
  kInstantiated: 2,
  kEvaluating: 3,
  kEvaluated: 4,
  kErrored: 5,
};
const EVALUATION_PHASE = 2;

/** Reads an export's present value. Two names for one binding have the same getter. */
type Getter = () => unknown;

export function moduleWrapBinding({
  node,
  scripts,
  context: asyncContext,
}: System): Binding<'module_wrap'> {
  const { symbols, privateSymbols } = node;
  let importDynamically: Callable = noop;
  let initializeMeta: Callable = noop;

  function importerFor(
    name: string | undefined,
    referrer = symbols.vm_dynamic_import_default_internal,
  ): Importer {
    return async (specifier, options) => {
      const given: unknown = isObject(options) && Reflect.get(options, 'with');
      const attributes = bare(isObject(given) ? given : {});
      const text = String(specifier);
      // Nothing loads until the code that asked for it has returned.
      await asyncContext.awaited(undefined);
      return importDynamically(referrer, text, EVALUATION_PHASE, attributes, name);
    };
  }

  class ModuleWrap {
    declare sourceMapURL: string | undefined;
    #status = STATUS.kUninstantiated;
    #error: unknown;
    readonly #text: string = '';
    readonly #module: TransformedModule | undefined;
    #dependencies: readonly ModuleWrap[] | undefined;
    readonly #getters = new Map<string, Getter>();
    /** A synthetic module's exports, or the getters of what a source imports. */
    readonly #bindings: Record<string, unknown> = bare({});
    readonly #run: () => unknown;
    /** Settles when a top-level await, its own or a dependency's, has let it finish. */
    #pending: Promise<unknown> | undefined;
    readonly #namespace = lazy(() => namespaceOf(this.#exports()));

    /** A synthetic module gives the names of its exports, and a function that sets them. */
    constructor(
      readonly url: string,
      context: object | undefined,
      source: string | readonly string[],
      lineOrSteps: number | (() => void),
      columnOffset?: number,
      given?: unknown,
    ) {
      if (typeof source !== 'string' || typeof lineOrSteps !== 'number') {
        for (const name of source) this.#getters.set(name, () => this.#bindings[name]);
        this.#run = () => void functionIn(lineOrSteps).call(this);
        return;
      }
      const referrer = typeof given === 'symbol' ? given : Symbol(url);
      Reflect.set(this, privateSymbols.host_defined_option_symbol, referrer);
      this.sourceMapURL = sourceMapOf(source);
      this.#text = source;
      const { head, tail, edits } = (this.#module = this.#parse());

      const meta = lazy(() => {
        const made = bare<Record<string, unknown>>({});
        initializeMeta(referrer, made, this);
        return made;
      });
      Object.defineProperty(this.#bindings, '$meta', { get: meta });
      const receive = (getters: [string, Getter][]): void => {
        for (const entry of getters) this.#getters.set(...entry);
      };
      const place = { name: url, text: source, edits, lineOffset: lineOrSteps, columnOffset };
      const start = functionIn(
        scripts.evaluate(place, [head, tail], node.binding('contextify').scopesOf(context)),
      );
      const body = start(this.#bindings, importerFor(url, referrer), receive) as Iterator<unknown>;
      body.next();
      this.#run = () => body.next();
    }

    get hasTopLevelAwait(): boolean {
      return this.#module?.isAsync ?? false;
    }

    get hasAsyncGraph(): boolean {
      return [...this.#graph()].some((module) => module.hasTopLevelAwait);
    }

    getStatus(): number {
      return this.#status;
    }

    getError(): unknown {
      return this.#error;
    }

    getNamespace(): object {
      return this.#namespace();
    }

    getModuleRequests(): object[] {
      return (this.#module?.requests ?? []).map(({ specifier, attributes }) => ({
        specifier,
        attributes: bare(attributes),
        phase: EVALUATION_PHASE,
      }));
    }

    link(dependencies: ArrayLike<ModuleWrap>): void {
      this.#dependencies = Array.from(dependencies);
    }

    instantiate(): void {
      const fresh = [...this.#graph((module) => module.#status === STATUS.kUninstantiated)];
      for (const module of fresh) module.#bind();
      for (const module of fresh) module.#status = STATUS.kInstantiated;
    }

    async evaluate(): Promise<void> {
      await this.#evaluate();
    }

    evaluateSync(): object {
      void this.#evaluate();
      return this.getNamespace();
    }

    setExport(name: string, value: unknown): void {
      if (!this.#getters.has(name))
        throw new ReferenceError(`Export '${name}' is not defined in module`);
      this.#bindings[name] = value;
    }

    createCachedData(): Buffer {
      return node.buffer(new Uint8Array(1));
    }

    /** What `require` gives of a module with a default export, so that compiled code knows it for one. */
    static facadeOf(module: ModuleWrap): object {
      return namespaceOf(module.#exports().set('__esModule', () => true));
    }

    #parse(): TransformedModule {
      try {
        return scripts.analyseModule(this.#text);
      } catch (cause) {
        if (!(cause instanceof SyntaxError && 'pos' in cause)) throw cause;
        throw this.#syntaxError(cause.message.replace(/ \(\d+:\d+\)$/, ''), Number(cause.pos));
      }
    }

    #syntaxError(message: string, offset: number): SyntaxError {
      const error = new SyntaxError(message);
      Reflect.set(
        error,
        privateSymbols.arrow_message_private_symbol,
        arrowAt(this.url, this.#text, offset),
      );
      return error;
    }

    /** It and all that it imports, as far as they are `wanted`. */
    #graph(wanted: (module: ModuleWrap) => boolean = () => true): Set<ModuleWrap> {
      const found = new Set<ModuleWrap>(wanted(this) ? [this] : []);
      for (const module of found) {
        for (const dependency of module.#dependencies ?? [])
          if (wanted(dependency)) found.add(dependency);
      }
      return found;
    }

    #bind(): void {
      if (!this.#module) return;
      const { requests, imports, reexports } = this.#module;
      const find = (imported: Imported): Getter => {
        const specifier = requests[imported.request]?.specifier ?? '';
        if (!this.#dependencies) {
          const message = `request for '${specifier}' can not be resolved on module '${this.url}' that is not linked`;
          throw codedError('ERR_VM_MODULE_LINK_FAILURE', message);
        }
        const [getter, other] = this.#follow(imported, new Map());
        if (getter && !other) return getter;
        const problem = other
          ? 'contains conflicting star exports for name'
          : 'does not provide an export named';
        const message = `The requested module '${specifier}' ${problem} '${imported.name ?? ''}'`;
        throw this.#syntaxError(message, imported.offset);
      };
      for (const [local, imported] of imports) {
        Object.defineProperty(this.#bindings, local, {
          get: find(imported),
          set: refuse,
          configurable: true,
        });
      }
      for (const [, imported] of reexports) find(imported);
    }

    #follow(
      { request, name }: Omit<Imported, 'offset'>,
      seen: Map<ModuleWrap, Set<string>>,
    ): Getter[] {
      const target = this.#dependencies?.[request];
      if (!target) return [];
      return name === null ? [target.#namespace] : target.#find(name, seen);
    }

    /** The bindings that an export's name leads to. More than one make it ambiguous. */
    #find(name: string, seen: Map<ModuleWrap, Set<string>>): Getter[] {
      const own = this.#getters.get(name);
      const asked = seen.get(this) ?? new Set();
      if (own || !this.#module || asked.has(name)) return own ? [own] : [];
      seen.set(this, asked.add(name));
      const reexport = this.#module.reexports.find(([exported]) => exported === name);
      if (reexport) return this.#follow(reexport[1], seen);
      const stars = name === 'default' ? [] : this.#module.stars;
      return [...new Set(stars.flatMap((request) => this.#follow({ request, name }, seen)))];
    }

    #exports(): Map<string, Getter> {
      const [starred, exports] = [new Set<ModuleWrap>([this]), new Map<string, Getter>()];
      for (const module of starred) {
        const { reexports = [], stars = [] } = module.#module ?? {};
        for (const name of [
          ...module.#getters.keys(),
          ...reexports.map(([exported]) => exported),
        ]) {
          const [getter, other] = this.#find(name, new Map());
          if (getter && !other) exports.set(name, getter);
        }
        for (const request of stars) starred.add(module.#dependencies?.[request] ?? this);
      }
      return exports;
    }

    /** Runs at once, unless a top-level await holds it up: then it gives a promise. */
    #evaluate(): Promise<unknown> | undefined {
      if (this.#status === STATUS.kErrored) throw this.#error;
      if (this.#status >= STATUS.kEvaluating) return this.#pending;
      const fail = (error: unknown): never => {
        [this.#status, this.#error] = [STATUS.kErrored, error];
        throw error;
      };
      this.#status = STATUS.kEvaluating;
      try {
        const waits = (this.#dependencies ?? []).flatMap((module) => module.#evaluate() ?? []);
        const result = waits.length > 0 ? Promise.all(waits).then(this.#run) : this.#run();
        if (result instanceof Promise) {
          this.#pending = result.then(() => (this.#pending = undefined), fail);
          // Whoever imports it hears of a failure, even if that is only later.
          this.#pending.catch(noop);
        }
        this.#status = STATUS.kEvaluated;
        return this.#pending;
      } catch (error) {
        return fail(error);
      }
    }
  }

  Object.assign(ModuleWrap.prototype, {
    getModuleSourceObject: unsupported('import source'),
    setModuleSourceObject: noop,
  });
  return {
    ModuleWrap,
    importerFor,
    createRequiredModuleFacade: (module: ModuleWrap) => ModuleWrap.facadeOf(module),
    throwIfPromiseRejected: noop,
    setImportModuleDynamicallyCallback: (callback: Callable) => void (importDynamically = callback),
    setInitializeImportMetaObjectCallback: (callback: Callable) => void (initializeMeta = callback),
  };
}

function refuse(): never {
  throw new TypeError('Assignment to constant variable.');
}

/** Its exports look like plain properties, are live, and cannot be changed. */
function namespaceOf(exports: ReadonlyMap<string | symbol, Getter>): object {
  const target = bare<Record<string, unknown>>({});
  for (const name of [...exports.keys()].sort())
    Object.defineProperty(target, name, { writable: true, enumerable: true });
  Object.defineProperty(target, Symbol.toStringTag, { value: 'Module' });
  const get = (_: object, name: string | symbol): unknown =>
    (exports.get(name) ?? ((): unknown => Reflect.get(target, name)))();

  const namespace = new Proxy(Object.preventExtensions(target), {
    get,
    set: () => false,
    defineProperty: (_, name, { value }: { value?: unknown }) =>
      exports.has(name) && Object.is(value, get(target, name)),
    getOwnPropertyDescriptor(_, name) {
      const descriptor = Reflect.getOwnPropertyDescriptor(target, name);
      return descriptor && { ...descriptor, value: get(target, name) };
    },
  });
  namespaces.add(namespace);
  return namespace;
}
