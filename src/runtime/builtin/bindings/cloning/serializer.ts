// V8's format for a structured clone, which `v8.serialize` gives and messages travel in. This is the
// writing half. Each value starts with a tag, which is one character.
import { isObject } from '../../process/values';
import { bytesOf, encode } from '../codecs';
import { types } from '../types';

export const FORMAT_VERSION = 15;

export const VIEW_TAGS: Readonly<Record<string, string>> = {
  Int8Array: 'b',
  Uint8Array: 'B',
  Uint8ClampedArray: 'C',
  Int16Array: 'w',
  Uint16Array: 'W',
  Int32Array: 'd',
  Uint32Array: 'D',
  Float16Array: 'h',
  Float32Array: 'f',
  Float64Array: 'F',
  BigInt64Array: 'q',
  BigUint64Array: 'Q',
  DataView: '?',
};

export const ERROR_TAGS: Readonly<Record<string, string>> = {
  EvalError: 'E',
  RangeError: 'R',
  ReferenceError: 'F',
  SyntaxError: 'S',
  TypeError: 'T',
  URIError: 'U',
};

/** In the order of their bits. */
export const REGEXP_FLAGS = 'gimyus dv';

/** What only the user of a serializer can decide. */
export interface WritingHost {
  isHostObject(value: object): boolean;
  writeHostObject(value: object): void;
  /** A number for shared memory or compiled wasm, or for a buffer that is transferred. */
  idOf(value: object): number | undefined;
  refuse(message: string): never;
}

export class Writer {
  private bytes = new Uint8Array(256);
  private length = 0;
  private readonly ids = new Map<object, number>();

  constructor(private readonly host: WritingHost) {}

  release(): Uint8Array<ArrayBuffer> {
    const written = this.bytes.slice(0, this.length);
    this.length = 0;
    return written;
  }

  raw(bytes: ArrayLike<number>): void {
    if (this.length + bytes.length > this.bytes.length) {
      const grown = new Uint8Array(2 * (this.length + bytes.length));
      grown.set(this.bytes);
      this.bytes = grown;
    }
    this.bytes.set(bytes, this.length);
    this.length += bytes.length;
  }

  varint(value: number | bigint): void {
    let rest = BigInt(value);
    for (; rest > 0x7f; rest >>= 7n) this.raw([Number(rest & 0x7fn) | 0x80]);
    this.raw([Number(rest)]);
  }

  double(value: number): void {
    this.raw(bytesOf(Float64Array.of(value)));
  }

  value(value: unknown): void {
    if (isObject(value)) this.reference(value);
    else if (typeof value === 'string') this.string(value);
    else if (typeof value === 'bigint') this.bigint('Z', value);
    else if (typeof value === 'symbol') this.host.refuse(`${String(value)} could not be cloned.`);
    else if (typeof value !== 'number')
      this.tag(value ? 'T' : value === false ? 'F' : value === null ? '0' : '_');
    else if (Object.is(value, value | 0)) this.tag('I', ((value << 1) ^ (value >> 31)) >>> 0);
    else this.number('N', value);
  }

  private tag(tag: string, ...numbers: number[]): void {
    this.raw([tag.charCodeAt(0)]);
    for (const number of numbers) this.varint(number);
  }

  private number(tag: string, value: number): void {
    this.tag(tag);
    this.double(value);
  }

  private string(text: string): void {
    const isWide = /[\u0100-\uffff]/.test(text);
    const bytes = encode(text, isWide ? 'utf16le' : 'latin1');
    this.tag(isWide ? 'c' : '"', bytes.length);
    this.raw(bytes);
  }

  private bigint(tag: string, value: bigint): void {
    const digits: bigint[] = [];
    for (let rest = value < 0 ? -value : value; rest > 0; rest >>= 64n) digits.push(rest);
    this.tag(tag, digits.length * 16 + Number(value < 0));
    this.raw(bytesOf(BigUint64Array.from(digits)));
  }

  private reference(value: object): void {
    const id = this.ids.get(value);
    if (id !== undefined) {
      this.tag('^', id);
      return;
    }
    const isHosts = !types.isProxy(value) && this.host.isHostObject(value);
    // A view follows its buffer.
    if (ArrayBuffer.isView(value) && !isHosts) this.reference(value.buffer);
    this.ids.set(value, this.ids.size);
    if (isHosts) {
      this.tag('\\');
      this.host.writeHostObject(value);
    } else if (Array.isArray(value) && !types.isProxy(value)) this.array(value);
    else this.object(value);
  }

  private object(value: object): void {
    const unboxed = (Class: { prototype: { valueOf(): unknown } }): unknown =>
      Class.prototype.valueOf.call(value);
    const isPlain = Reflect.getPrototypeOf(value) === Object.prototype && !types.isProxy(value);
    if (isPlain) this.record(value);
    else if (ArrayBuffer.isView(value)) {
      this.tag('V');
      this.tag(
        VIEW_TAGS[String(Reflect.get(value, Symbol.toStringTag))] ?? '?',
        value.byteOffset,
        value.byteLength,
        0,
      );
    } else if (types.isAnyArrayBuffer(value) || value instanceof WebAssembly.Module)
      this.memory(value);
    else if (types.isDate(value)) this.number('D', Number(unboxed(Date)));
    else if (types.isNumberObject(value)) this.number('n', Number(unboxed(Number)));
    else if (types.isBooleanObject(value)) this.tag(unboxed(Boolean) ? 'y' : 'x');
    else if (types.isBigIntObject(value)) this.bigint('z', BigInt(String(unboxed(BigInt))));
    else if (types.isStringObject(value)) {
      this.tag('s');
      this.value(unboxed(String));
    } else if (value instanceof RegExp) {
      this.tag('R');
      this.string(value.source);
      this.varint(
        Array.from(value.flags).reduce((bits, flag) => bits | (1 << REGEXP_FLAGS.indexOf(flag)), 0),
      );
    } else if (types.isMap(value))
      this.collection(';:', [...Map.prototype.entries.call(value)].flat());
    else if (types.isSet(value)) this.collection("',", [...Set.prototype.values.call(value)]);
    else if (types.isNativeError(value)) this.error(value);
    else if (value instanceof WebAssembly.Memory) this.memory(value);
    else if (UNCLONEABLE.some((is) => is(value))) this.refuse(value);
    else this.record(value);
  }

  private refuse(value: object): never {
    const name = typeof value === 'function' ? String(value) : `#<${value.constructor.name}>`;
    this.host.refuse(`${name} could not be cloned.`);
  }

  private memory(value: object): void {
    const id = this.host.idOf(value);
    if (id !== undefined) this.tag(value instanceof ArrayBuffer ? 't' : 'u', id);
    else if (!(value instanceof ArrayBuffer)) this.refuse(value);
    else if (value.detached)
      this.host.refuse('An ArrayBuffer is detached and could not be cloned.');
    else {
      if (value.resizable) this.tag('~', value.byteLength, value.maxByteLength);
      else this.tag('B', value.byteLength);
      this.raw(new Uint8Array(value));
    }
  }

  private record(value: object): void {
    this.tag('o');
    this.tag('{', this.properties(value, Object.keys(value)));
  }

  private array(items: unknown[]): void {
    const [keys, { length }] = [Object.keys(items), items];
    const isDense = length === 0 || keys[length - 1] === String(length - 1);
    this.tag(isDense ? 'A' : 'a', length);
    if (isDense) for (let index = 0; index < length; index++) this.value(items[index]);
    this.tag(
      isDense ? '$' : '@',
      this.properties(items, isDense ? keys.slice(length) : keys),
      length,
    );
  }

  private properties(value: object, keys: string[]): number {
    for (const key of keys) {
      this.value(String(Number(key) >>> 0) === key ? Number(key) : key);
      this.value(Reflect.get(value, key));
    }
    return keys.length;
  }

  private collection([open = '', close = '']: string, items: unknown[]): void {
    this.tag(open);
    for (const item of items) this.value(item);
    this.tag(close, items.length);
  }

  private error(error: object): void {
    const own = (name: string): PropertyDescriptor =>
      Reflect.getOwnPropertyDescriptor(error, name) ?? {};
    const kind = ERROR_TAGS[String(Reflect.get(error, 'name'))];
    const stack: unknown = Reflect.get(error, 'stack');
    const field = (tag: string, value: unknown): void => {
      this.tag(tag);
      this.value(value);
    };
    this.tag('r');
    if (typeof kind === 'string') this.tag(kind);
    if ('value' in own('message')) field('m', String(own('message').value));
    if (typeof stack === 'string') field('s', stack);
    if ('value' in own('cause')) field('c', own('cause').value);
    this.tag('.');
  }
}

const UNCLONEABLE: readonly ((value: object) => boolean)[] = [
  (value) => typeof value === 'function' || value instanceof WeakRef,
  types.isProxy,
  types.isPromise,
  types.isWeakMap,
  types.isWeakSet,
  types.isSymbolObject,
  types.isGeneratorObject,
  types.isMapIterator,
  types.isSetIterator,
  types.isModuleNamespaceObject,
];
