// All code runs through `eval`, edited. The engine gives such frames no file name, and places in
// the edited text. So every stack is made from mended frames, which show the source as it is.
import { RUNTIME_URL } from '../abi';
import { isCallable, isObject } from '../process/values';

/** Lines and columns count from 1. */
export interface Position {
  readonly name: string;
  readonly line: number;
  readonly column: number;
  /** The text of that line. */
  readonly sourceLine: () => string;
}

/** Finds a place of an edited script in its source. */
interface Positions {
  positionOf(address: string, line: number, column: number): Position | undefined;
}

type Prepare = (error: Error, sites: readonly unknown[]) => unknown;

/** Node's own choice between the program's `prepareStackTrace` and the default. */
export type Dispatch = (scope: object, error: Error, sites: readonly unknown[]) => unknown;

/** What the engine tells of a frame, and needs no mending. */
const PASSED_ON = `getThis getTypeName getFunction getMethodName getPromiseIndex
  getPosition getScriptHash getEnclosingColumnNumber isToplevel isNative isConstructor isAsync
  isPromiseAll`.split(/\s+/);

/** The frames of each error whose stack has been read. */
const captured = new WeakMap<object, { native: NodeJS.CallSite[]; mended: CallSite[] }>();
const HOLDER = Symbol('holder');

export class CallSite {
  readonly #native: NodeJS.CallSite;
  readonly #address: string | undefined;
  readonly #position: Position | undefined;

  constructor(native: NodeJS.CallSite, scripts: Positions) {
    const [line, column] = [native.getLineNumber() ?? 0, native.getColumnNumber() ?? 0];
    this.#native = native;
    this.#address = native.getScriptNameOrSourceURL() ?? undefined;
    this.#position = scripts.positionOf(this.#address ?? '', line, column);
  }

  static {
    for (const name of PASSED_ON) {
      Reflect.set(this.prototype, name, function (this: CallSite): unknown {
        const method: unknown = Reflect.get(this.#native, name);
        return isCallable(method) ? method.call(this.#native) : undefined;
      });
    }
  }

  static positionOf(site: CallSite): Position | undefined {
    return site.#position;
  }

  getFileName(): string | undefined {
    return this.#position?.name ?? this.#address;
  }

  getScriptNameOrSourceURL(): string | undefined {
    return this.getFileName();
  }

  getLineNumber(): number | null {
    return this.#position?.line ?? this.#native.getLineNumber();
  }

  getColumnNumber(): number | null {
    return this.#position?.column ?? this.#native.getColumnNumber();
  }

  getEnclosingLineNumber(): number | null {
    const line: unknown = Reflect.get(this.#native, 'getEnclosingLineNumber');
    const own = isCallable(line) ? Number(line.call(this.#native)) : null;
    return own && own + (this.getLineNumber() ?? 0) - (this.#native.getLineNumber() ?? 0);
  }

  /** V8 calls each nameless function of evaluated code "eval". */
  getFunctionName(): string | null {
    const name = this.#native.getFunctionName();
    return name === 'eval' && this.#address ? null : name;
  }

  getEvalOrigin(): string | undefined {
    return this.#address ? undefined : this.#native.getEvalOrigin();
  }

  isEval(): boolean {
    return !this.#address && this.#native.isEval();
  }

  toString(): string {
    const printable: { toString(): string } = this.#native;
    const text = printable.toString();
    if (!this.#address) return text;
    const name = text
      .slice(0, text.lastIndexOf(this.#address))
      .replace(/^(async )?eval \($/, '$1')
      .replace(/\.eval( \[as \w+\])? \($/, '.<anonymous>$1 (');
    const place = [this.getFileName(), this.getLineNumber(), this.getColumnNumber()].join(':');
    return name + place + (name.endsWith('(') ? ')' : '');
  }
}

/** Stands between the engine and whatever `Error.prepareStackTrace` is set to. */
export function installCallSites(scripts: Positions, dispatch: Dispatch): void {
  const wrappers = new WeakSet<object>();

  function mend(error: object, sites: readonly unknown[]): readonly unknown[] {
    // A program that calls an earlier `prepareStackTrace` passes frames of its own.
    if (!sites.every(isNativeSite)) return sites;
    const shown = sites.filter((site) => site.getScriptNameOrSourceURL() !== RUNTIME_URL);
    const mended = shown.map((site) => new CallSite(site, scripts));
    if (isObject(error)) captured.set(error, { native: [...sites], mended });
    return [...mended];
  }

  function wrap(prepareStackTrace: unknown): Prepare {
    const scope = { Error: { prepareStackTrace } };
    const wrapper: Prepare = (error, sites) => {
      const mended = mend(error, sites);
      return HOLDER in error ? '' : dispatch(scope, error, mended);
    };
    wrappers.add(wrapper);
    return wrapper;
  }

  const standard = wrap(Reflect.get(Error, 'prepareStackTrace'));
  let current: unknown = standard;
  Object.defineProperty(Error, 'prepareStackTrace', {
    configurable: true,
    get: () => current,
    set(prepare: unknown) {
      if (!isCallable(prepare)) current = standard;
      else current = wrappers.has(prepare) ? prepare : wrap(prepare);
    },
  });
}

/** The frames of an error. Reading its stack is what makes the engine tell them. */
export function sitesOf(error: object): CallSite[] {
  Reflect.get(error, 'stack');
  return captured.get(error)?.mended ?? [];
}

/** As `sitesOf`, but with the runtime's own frames. */
export function nativeSitesOf(error: object): NodeJS.CallSite[] {
  Reflect.get(error, 'stack');
  return captured.get(error)?.native ?? [];
}

/** Up to `count` frames of the present stack, from the nearest that is not the runtime's. */
export function sitesBelow(count: number): CallSite[] {
  const [holder, limit] = [{ [HOLDER]: true }, Error.stackTraceLimit];
  // Room for the runtime's own frames.
  Reflect.set(Error, 'stackTraceLimit', count + 8);
  Error.captureStackTrace(holder);
  Reflect.set(Error, 'stackTraceLimit', limit);
  return sitesOf(holder).slice(0, count);
}

/** The engine's class has the same name as ours, and programs' copies are plain objects. */
function isNativeSite(site: unknown): site is NodeJS.CallSite {
  return (
    isObject(site) &&
    !(site instanceof CallSite) &&
    site.constructor.name === 'CallSite' &&
    !Object.hasOwn(site, 'getFileName')
  );
}
