// Firefox writes a stack as `name@file:1:2`, with no message above it, and knows no
// `Error.prepareStackTrace`. Programs for Node count on V8's ways: express does not load without.

const FRAME = /^(?:(.*?)\*)?(.*?)@(.*):(\d+):(\d+)$/;

/** What V8 tells of a frame, as far as Firefox knows it. */
class CallSite {
  constructor(
    private readonly name: string | null,
    private readonly file: string,
    private readonly line: number,
    private readonly column: number,
    private readonly wasAwaited: boolean,
  ) {}

  getFunctionName(): string | null {
    return this.name;
  }
  getFileName(): string {
    return this.file;
  }
  getScriptNameOrSourceURL(): string {
    return this.file;
  }
  getLineNumber(): number {
    return this.line;
  }
  getColumnNumber(): number {
    return this.column;
  }
  isAsync(): boolean {
    return this.wasAwaited;
  }
  toString(): string {
    const place = `${this.file}:${this.line}:${this.column}`;
    return (this.wasAwaited ? 'async ' : '') + (this.name ? `${this.name} (${place})` : place);
  }
}

/** V8's answers to what Firefox does not tell. */
const UNKNOWN = {
  getThis: undefined,
  getFunction: undefined,
  getEvalOrigin: undefined,
  getTypeName: null,
  getMethodName: null,
  getPromiseIndex: null,
  isToplevel: true,
  isEval: false,
  isNative: false,
  isConstructor: false,
  isPromiseAll: false,
};
for (const [method, answer] of Object.entries(UNKNOWN)) {
  Reflect.set(CallSite.prototype, method, () => answer);
}

export function callSitesIn(stack: string): CallSite[] {
  return stack.split('\n').flatMap((frame) => {
    const [, cause, name = '', file, line, column] = FRAME.exec(frame) ?? [];
    if (file === undefined) return [];
    // A nameless function is called after its surroundings, as in `outer/<`.
    const ownName = /[^/<]*$/.exec(name)?.[0] ?? '';
    return new CallSite(
      ownName === '' ? null : ownName,
      file,
      Number(line),
      Number(column),
      Boolean(cause),
    );
  });
}

/** Does nothing on V8. Call it once `Error.prepareStackTrace` has its default. */
export function imitateV8Stacks(): void {
  const nativeStack = Reflect.getOwnPropertyDescriptor(Error.prototype, 'stack')?.get;
  if (!nativeStack || new Error().stack?.startsWith('Error')) return;
  const nativeCapture = Error.captureStackTrace.bind(Error);

  function setStack(error: object, value: unknown): void {
    Reflect.defineProperty(error, 'stack', { value, writable: true, configurable: true });
  }

  function prepare(error: object, native: string): unknown {
    // What a `prepareStackTrace` gets if it reads the stack that it is making.
    setStack(error, native);
    const sites = callSitesIn(native).slice(0, Error.stackTraceLimit);
    const stack: unknown = Reflect.apply(Reflect.get(Error, 'prepareStackTrace'), Error, [
      error,
      sites,
    ]);
    setStack(error, stack);
    return stack;
  }

  Object.defineProperty(Error.prototype, 'stack', {
    get(this: object) {
      const native = String(nativeStack.call(this));
      // A prototype has none, and must not be given one.
      return native ? prepare(this, native) : undefined;
    },
    set(this: object, value: unknown) {
      setStack(this, value);
    },
  });
  Error.captureStackTrace = function captureStackTrace(error, below) {
    const holder = { stack: '' };
    nativeCapture(holder, below ?? captureStackTrace);
    prepare(error, holder.stack);
  };
}
