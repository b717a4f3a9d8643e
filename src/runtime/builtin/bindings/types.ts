// `util.types`. A built-in method that accepts only its own kind of object is a check that no
// prototype can fool. Throwing is slow, so what plainly is no such object is told first.
import { isCallable, isObject } from '../process/values';

type Check = (value: unknown) => boolean;

/** The target and handler of each proxy that a program has made. */
export const proxies = new WeakMap<object, [target: object | null, handler: object | null]>();
export const namespaces = new WeakSet<object>();

const toString: unknown = Reflect.get(Object.prototype, 'toString');

/** Some tags come from the engine, and others from a prototype. A proxy has none of its own. */
function tagOf(value: unknown): string {
  if (!isObject(value) || proxies.has(value) || !isCallable(toString)) return '';
  try {
    return String(toString.call(value)).slice('[object '.length, -1);
  } catch {
    return '';
  }
}

function branded(Class: { prototype: object; name: string }, member: string): Check {
  const descriptor = Reflect.getOwnPropertyDescriptor(Class.prototype, member);
  const method: unknown = descriptor?.get ?? descriptor?.value;
  return (value) => {
    if (typeof value !== 'object' || value === null || proxies.has(value)) return false;
    const prototype = Reflect.getPrototypeOf(value);
    if (prototype !== null && tagOf(value) !== Class.name && !inherits(value, Class.prototype)) {
      return false;
    }
    try {
      if (isCallable(method)) method.call(value);
      return value !== Class.prototype;
    } catch {
      return false;
    }
  };
}

function inherits(value: object, prototype: object): boolean {
  return Object.prototype.isPrototypeOf.call(prototype, value);
}

function tagged(...tags: string[]): Check {
  return (value) =>
    tags.includes(tagOf(value)) && !Object.hasOwn(Object(value) as object, Symbol.toStringTag);
}

const boxes = {
  isBigIntObject: branded(BigInt, 'valueOf'),
  isBooleanObject: branded(Boolean, 'valueOf'),
  isNumberObject: branded(Number, 'valueOf'),
  isStringObject: branded(String, 'valueOf'),
  isSymbolObject: branded(Symbol, 'valueOf'),
};
const isArrayBuffer = branded(ArrayBuffer, 'byteLength');
const isSharedArrayBuffer = branded(SharedArrayBuffer, 'byteLength');
const isError: unknown = Reflect.get(Error, 'isError');

export const types = {
  ...boxes,
  isArrayBuffer,
  isSharedArrayBuffer,
  isDate: branded(Date, 'getTime'),
  isMap: branded(Map, 'size'),
  isSet: branded(Set, 'size'),
  isRegExp: branded(RegExp, 'source'),
  isWeakMap: branded(WeakMap, 'has'),
  isWeakSet: branded(WeakSet, 'has'),
  isArgumentsObject: tagged('Arguments'),
  isAsyncFunction: tagged('AsyncFunction', 'AsyncGeneratorFunction'),
  isGeneratorFunction: tagged('GeneratorFunction', 'AsyncGeneratorFunction'),
  isGeneratorObject: tagged('Generator', 'AsyncGenerator'),
  isMapIterator: tagged('Map Iterator'),
  isSetIterator: tagged('Set Iterator'),
  isExternal: (): boolean => false,
  isNativeError: (value: unknown): boolean => isCallable(isError) && isError(value) === true,
  isPromise: (value: unknown): boolean =>
    isObject(value) &&
    !proxies.has(value) &&
    (value instanceof Promise || tagged('Promise')(value)),
  isProxy: (value: unknown): boolean => isObject(value) && proxies.has(value),
  isModuleNamespaceObject: (value: unknown): boolean => isObject(value) && namespaces.has(value),
  isAnyArrayBuffer: (value: unknown): boolean => isArrayBuffer(value) || isSharedArrayBuffer(value),
  isBoxedPrimitive: (value: unknown): boolean => Object.values(boxes).some((is) => is(value)),
};

/** Nothing in the language tells a proxy from its target, so each is noted as it is made. */
export function typesBinding(): object {
  const { revocable } = Proxy;
  const noting = new Proxy(Proxy, {
    construct(Native, args: [object, object]) {
      const proxy = new Native(...args);
      proxies.set(proxy, args);
      return proxy;
    },
  });
  Reflect.set(Proxy, 'revocable', (target: object, handler: object) => {
    const { proxy, revoke } = revocable(target, handler);
    proxies.set(proxy, [target, handler]);
    return {
      proxy,
      revoke() {
        proxies.set(proxy, [null, null]);
        revoke();
      },
    };
  });
  Object.defineProperty(realm, 'Proxy', { value: noting });
  return { ...types };
}
