// A program may replace any global, and Node replaces many itself. So the runtime's scripts are
// evaluated in a scope where each name below stands for what it was when the worker started.

export const LANGUAGE_GLOBALS =
  `NaN Infinity isFinite isNaN parseFloat parseInt decodeURI decodeURIComponent encodeURI
  encodeURIComponent escape unescape Object Function Array Number Boolean String Symbol BigInt Date
  Promise RegExp JSON Math Intl Reflect Proxy Atomics WebAssembly Error AggregateError EvalError
  RangeError ReferenceError SyntaxError TypeError URIError SuppressedError Map Set WeakMap WeakSet
  WeakRef FinalizationRegistry ArrayBuffer SharedArrayBuffer DataView Int8Array Uint8Array
  Uint8ClampedArray Int16Array Uint16Array Int32Array Uint32Array Float16Array Float32Array
  Float64Array BigInt64Array BigUint64Array Iterator DisposableStack AsyncDisposableStack`.split(
    /\s+/,
  );

const WEB_OBJECTS = `TextEncoder TextDecoder URL URLSearchParams URLPattern AbortController
  AbortSignal Blob Response ReadableStream WritableStream TransformStream DecompressionStream
  CompressionStream DOMException MessageChannel console crypto performance scheduler
  navigator`.split(/\s+/);

const WEB_FUNCTIONS = `atob btoa setTimeout clearTimeout queueMicrotask structuredClone
  addEventListener`.split(/\s+/);

declare global {
  /** The worker's true global object, which is the program's. Only the runtime's scripts see it. */
  const realm: typeof globalThis;
}

/** Gives the scope for the runtime's scripts. In it, `globalThis` is that scope itself. */
export function takePlatform(): Readonly<Record<string, unknown>> {
  const platform: Record<string, unknown> = { realm: globalThis };
  for (const name of [...LANGUAGE_GLOBALS, ...WEB_OBJECTS, ...WEB_FUNCTIONS]) {
    const value: unknown = Reflect.get(globalThis, name);
    const needsReceiver = WEB_FUNCTIONS.includes(name) && typeof value === 'function';
    platform[name] = needsReceiver ? value.bind(globalThis) : value;
  }
  return Object.assign(platform, { globalThis: platform, self: platform });
}
