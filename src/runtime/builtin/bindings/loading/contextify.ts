// Compiles CommonJS modules and the scripts of `vm`.
//
// A worker cannot make a second realm. A context is an object that stands in front of the global
// scope, so it has globals of its own but shares `Array`, `Error` and the other built-in objects.
import { HELPERS, IMPORT } from '../../loader/edits';
import type { RewrittenScript } from '../../loader/rewrite-script';
import { arrowAt, functionIn, type Source } from '../../loader/scripts';
import type { Binding } from '../../process/internals';
import { LANGUAGE_GLOBALS } from '../../process/platform';
import type { System } from '../../process/system';
import { noop, unsupported, type Callable } from '../../process/values';

const COMMONJS_PARAMETERS = ['exports', 'require', 'module', '__filename', '__dirname'];
/** What the engines say of module syntax in a script, and of what only a module could make right. */
const MODULE_SYNTAX =
  /import statement outside|token 'export'|'import\.meta' outside|only appear at top level of a module|only valid in a module/;
const NOTHING_DECLARED = { isStrict: false, variables: [], functions: [], lexicals: [] };

/** Stands for a script's compiled code, which a page cannot get. */
const NO_CACHE = new Uint8Array(1);

export function sourceMapOf(text: string): string | undefined {
  const start = text.lastIndexOf('sourceMappingURL=');
  return /^\/\/[#@] sourceMappingURL=(\S+)/.exec(text.slice(Math.max(0, start - 4)))?.[1];
}

export function contextifyBinding(system: System): Binding<'contextify'> {
  const { node, scripts } = system;
  const { privateSymbols, symbols } = node;
  /** For each context: what hides Node's globals from it, itself, and its `let`s and `const`s. */
  const contexts = new WeakMap<object, [veil: object, context: object, lexicals: object]>();
  const scopesOf: Binding<'contextify'>['scopesOf'] = (context) =>
    (context && contexts.get(context)) ?? [];

  /** Runs `compile`. A syntax error gets the lines that show where it is. */
  function located<T>({ name, text }: Pick<Source, 'name' | 'text'>, compile: () => T): T {
    try {
      return compile();
    } catch (error) {
      const offset = error instanceof SyntaxError ? scripts.offsetOfError(text) : undefined;
      if (error instanceof SyntaxError && offset !== undefined) {
        error.stack = `${arrowAt(name, text, offset)}\n${String(error.stack)}`;
        Reflect.set(error, privateSymbols.decorated_private_symbol, true);
      }
      throw error;
    }
  }

  function compile(
    place: Omit<Source, 'edits'>,
    parameters: readonly string[],
    referrer: symbol,
    scopes: object[] = [],
  ): Callable {
    const source = { ...place, edits: scripts.editsOf(place.text) };
    const around = [`(${IMPORT} => function (${parameters.join(', ')}) {`, '})'] as const;
    const make = functionIn(scripts.evaluate(source, around, scopes));
    const compiled = functionIn(
      make(node.binding('module_wrap').importerFor(place.name, referrer)),
    );
    Reflect.set(compiled, privateSymbols.host_defined_option_symbol, referrer);
    return compiled;
  }

  function errorIn(body: string, parameters: readonly string[]): unknown {
    try {
      scripts.checkSyntax(body, parameters);
      return undefined;
    } catch (error) {
      return error;
    }
  }

  /** Whether a source that failed as a script is meant as a module. */
  function isModule(text: string, error: unknown): boolean {
    if (MODULE_SYNTAX.test(String(error))) return true;
    try {
      return Boolean(scripts.analyseModule(text));
    } catch {
      return false;
    }
  }

  function makeContext(given: object | symbol): object {
    const context = typeof given === 'symbol' ? {} : given;
    const hidden = { writable: true, configurable: true };
    for (const name of [...LANGUAGE_GLOBALS, 'undefined', 'eval', 'globalThis']) {
      const value: unknown = name === 'globalThis' ? context : Reflect.get(realm, name);
      if (!(name in context)) Reflect.defineProperty(context, name, { ...hidden, value });
    }
    const veil = {};
    for (const name of Object.getOwnPropertyNames(realm)) {
      if (LANGUAGE_GLOBALS.includes(name) || ['eval', 'console'].includes(name)) continue;
      // What a script assigns to one of these names belongs on its context.
      Object.defineProperty(veil, name, { set: (value) => Reflect.set(context, name, value) });
    }
    contexts.set(context, [veil, context, Object.setPrototypeOf({}, null) as object]);
    Reflect.set(context, privateSymbols.contextify_context_private_symbol, true);
    return context;
  }

  class ContextifyScript {
    declare sourceMapURL: string | undefined;
    readonly #place: Omit<Source, 'edits'>;
    readonly #referrer: symbol;

    constructor(
      text: string,
      name: string,
      lineOffset = 0,
      columnOffset = 0,
      cachedData?: Uint8Array,
      producesCache = false,
      _context?: object,
      referrer = symbols.vm_dynamic_import_no_callback,
    ) {
      this.#place = { name, text, lineOffset, columnOffset };
      this.#referrer = referrer;
      this.sourceMapURL = sourceMapOf(text);
      Reflect.set(this, privateSymbols.host_defined_option_symbol, referrer);
      located(this.#place, () => scripts.checkSyntax(text));
      if (cachedData) Object.assign(this, { cachedDataRejected: false });
      else if (producesCache)
        Object.assign(this, { cachedData: this.createCachedData(), cachedDataProduced: true });
    }

    createCachedData(): Buffer {
      return node.buffer(NO_CACHE.slice());
    }

    /** With no context, it runs in the program's own. */
    runInContext(context: object | null, timeoutMs: number): unknown {
      const [outerLimit, known] = [scripts.limit, context && new Set(Object.keys(realm))];
      if (timeoutMs > 0) scripts.limit = { due: performance.now() + timeoutMs, ms: timeoutMs };
      try {
        return this.#run(context, this.#analyse(timeoutMs > 0));
      } finally {
        scripts.limit = outerLimit;
        // An assignment to an undeclared name has fallen through to the real global object.
        for (const name of context ? Object.keys(realm).filter((key) => !known?.has(key)) : []) {
          Reflect.set(context ?? {}, name, Reflect.get(realm, name));
          Reflect.deleteProperty(realm, name);
        }
      }
    }

    #analyse(checksTime: boolean): RewrittenScript {
      const { text } = this.#place;
      // A test runner's scripts are each one wrapper function, and too many to parse.
      const isWrapper = /^\((\{|function|async)[^]*\}\);?\s*$/.test(text) && !checksTime;
      const analysis = isWrapper ? undefined : scripts.analyseScript(text, checksTime);
      return analysis ?? { ...NOTHING_DECLARED, edits: scripts.editsOf(text) };
    }

    /** What evaluated code declares ends with it, so the script hands over a way to each name. */
    #run(
      context: object | null,
      { edits, isStrict, variables, functions, lexicals }: RewrittenScript,
    ): unknown {
      const scopes = scopesOf(context);
      const [globals, lexicalScope] = [context ?? realm, scopes.at(-1) ?? realm];
      const local = isStrict ? [...variables, ...functions] : context ? functions : [];
      for (const name of context ? [...functions, ...variables] : [])
        if (!(name in globals)) Reflect.set(globals, name, undefined);

      scripts.enter = (declared) => {
        for (const [name, access] of Object.entries(Object.getOwnPropertyDescriptors(declared))) {
          if (lexicals.includes(name))
            Reflect.defineProperty(lexicalScope, name, { ...access, enumerable: false });
          else if (variables.includes(name)) Reflect.defineProperty(globals, name, access);
          else Reflect.set(globals, name, Reflect.get(declared, name));
        }
        return node.binding('module_wrap').importerFor(this.#place.name, this.#referrer);
      };
      const accessors = [...new Set([...local, ...lexicals])].map(
        (name) => `get ${name}(){return ${name}},set ${name}($value){${name}=$value}`,
      );
      // In a block, a function hides a property of the context that has its name.
      const [open, close] = context && functions.length > 0 ? ['{', '}'] : ['', ''];
      const head = `${isStrict ? "'use strict';void 0;" : ''}${open}const ${IMPORT}=${HELPERS}.enter({${accessors.join()}});`;
      return scripts.evaluate({ ...this.#place, edits }, [head, close], scopes, context);
    }
  }

  return {
    ContextifyScript,
    makeContext,
    scopesOf,
    measureMemory: unsupported('vm.measureMemory'),
    startSigintWatchdog: () => true,
    stopSigintWatchdog: noop,

    compileFunction(
      text: string,
      name: string,
      lineOffset: number,
      columnOffset: number,
      _cachedData: unknown,
      _producesCache: boolean,
      context: object | undefined,
      extensions: object[],
      parameters: string[] | undefined,
      referrer: symbol,
    ) {
      const [place, scopes] = [
        { name, text, lineOffset, columnOffset },
        [...scopesOf(context), ...extensions],
      ];
      const compiled = located(place, () => compile(place, parameters ?? [], referrer, scopes));
      return { function: compiled, sourceMapURL: sourceMapOf(text) };
    },

    compileFunctionForCJSLoader(text: string, name: string, _isSea: boolean, mayBeModule: boolean) {
      return located({ name, text }, () => {
        try {
          const compiled = compile(
            { name, text },
            COMMONJS_PARAMETERS,
            symbols.vm_dynamic_import_default_internal,
          );
          return { function: compiled, sourceMapURL: sourceMapOf(text), canParseAsESM: false };
        } catch (error) {
          if (!(error instanceof SyntaxError)) throw error;
          if (!errorIn(text, COMMONJS_PARAMETERS))
            system.kernel.fault(`${name} broke when it was edited to run here: ${error.message}`);
          if (mayBeModule && isModule(text, error)) return { canParseAsESM: true };
          throw error;
        }
      });
    },

    containsModuleSyntax(text: string, _name: string, _url: unknown, hasNoParameters?: unknown) {
      const error = errorIn(text, hasNoParameters ? [] : COMMONJS_PARAMETERS);
      return error !== undefined && isModule(text, error);
    },
  };
}
