// The small values that all bindings are made of: checks of a type, errors, and stand-in functions.
export type CodedError = Error & { code: string };

export type Callable = (this: unknown, ...args: unknown[]) => unknown;

export function isCallable(value: unknown): value is Callable {
  return typeof value === 'function';
}

export function isObject(value: unknown): value is object {
  return (typeof value === 'object' && value !== null) || typeof value === 'function';
}

/** A copy with no prototype, as Node's native half makes its tables and rows. */
export function bare<T extends object>(properties: T): T {
  return { __proto__: null, ...properties };
}

/** An error as Node's native half throws them. */
export function codedError(code: string, message: string, Type = Error): CodedError {
  return Object.assign(new Type(message), { code });
}

/** For something that Node has and a page cannot. */
export function unsupportedError(what: string): CodedError {
  const message = `${what} is not available in Sandlark's built-in runtime.`;
  const error = codedError('ERR_SANDLARK_UNSUPPORTED', message);
  return Object.assign(error, { name: 'UnsupportedError' });
}

/** Can stand for a function or a class. */
export function unsupported(what: string): () => never {
  return function () {
    throw unsupportedError(what);
  };
}

/** Defers building something to its first use. */
export function lazy<T>(create: () => T): () => T {
  let made: [T] | undefined;
  return () => (made ??= [create()])[0];
}

export function noop(): void {
  // Nothing.
}
