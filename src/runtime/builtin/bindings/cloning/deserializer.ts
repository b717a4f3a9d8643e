// The reading half of the format in `serializer.ts`.
import { isObject } from '../../process/values';
import { decode } from '../codecs';
import { ERROR_TAGS, REGEXP_FLAGS, VIEW_TAGS } from './serializer';

type View = new (buffer: unknown, offset: number, length: number) => object;

const PRIMITIVES = new Map<string, unknown>(
  Object.entries({ _: undefined, 0: null, T: true, F: false }),
);

export interface ReadingHost {
  readHostObject(): unknown;
  /** What the writer's host gave this number to. */
  objectOf(id: number): unknown;
}

function malformed(): never {
  throw new Error('Unable to deserialize cloned data.');
}

/** The class of the platform's that a table gives this tag to. */
function classOf(tags: Readonly<Record<string, string>>, tag: string): unknown {
  return Reflect.get(globalThis, Object.keys(tags).find((name) => tags[name] === tag) ?? '');
}

export class Reader {
  offset = 0;
  private readonly objects: unknown[] = [];

  constructor(
    private readonly bytes: Uint8Array,
    private readonly host: ReadingHost,
  ) {}

  raw(length: number): Uint8Array {
    if (this.offset + length > this.bytes.length) malformed();
    return this.bytes.subarray(this.offset, (this.offset += length));
  }

  bigVarint(): bigint {
    for (let [value, shift] = [0n, 0n]; ; shift += 7n) {
      const byte = this.bytes[this.offset++] ?? malformed();
      value |= BigInt(byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
  }

  varint(): number {
    const first = this.bytes[this.offset] ?? malformed();
    if (first >= 0x80) return Number(this.bigVarint());
    this.offset++;
    return first;
  }

  double(): number {
    return new Float64Array(this.raw(8).slice().buffer)[0] ?? NaN;
  }

  value(): unknown {
    const value = this.tagged(this.tag());
    const isBuffer = value instanceof ArrayBuffer || value instanceof SharedArrayBuffer;
    return isBuffer && this.takes('V') ? this.numbered(() => this.view(value)) : value;
  }

  private tag(): string {
    // Zeros are padding.
    while (this.bytes[this.offset] === 0) this.offset++;
    return String.fromCharCode(this.bytes[this.offset++] ?? malformed());
  }

  /** Reads the next tag only if it is this one. */
  private takes(tag: string): boolean {
    const isNext = this.bytes[this.offset] === tag.charCodeAt(0);
    if (isNext) this.offset++;
    return isNext;
  }

  private tagged(tag: string): unknown {
    if (PRIMITIVES.has(tag)) return PRIMITIVES.get(tag);
    switch (tag) {
      case 'I': {
        const zigzag = this.varint();
        return (zigzag >>> 1) ^ -(zigzag & 1);
      }
      case 'U':
        return this.varint();
      case 'N':
        return this.double();
      case 'Z':
        return this.bigint();
      case '"':
      case 'c':
      case 'S':
        return decode(
          this.raw(this.varint()),
          tag === '"' ? 'latin1' : tag === 'c' ? 'utf16le' : 'utf8',
        );
      case '^':
        return this.objects[this.varint()] ?? malformed();
      case 'o':
        return this.properties(
          this.numbered(() => ({})),
          '{',
          1,
        );
      case 'a':
        return this.properties(
          this.numbered(() => Array<unknown>(this.varint())),
          '@',
          2,
        );
      case 'A': {
        const items = this.numbered(() => Array<unknown>(this.varint()));
        for (let index = 0; index < items.length; index++)
          if (!this.takes('-')) items[index] = this.value();
        return this.properties(items, '$', 2);
      }
      case ';': {
        const map = this.numbered(() => new Map());
        while (!this.takes(':')) map.set(this.value(), this.value());
        return this.varint() >= 0 && map;
      }
      case "'": {
        const set = this.numbered(() => new Set());
        while (!this.takes(',')) set.add(this.value());
        return this.varint() >= 0 && set;
      }
      case 'r':
        return this.error();
      default:
        return this.numbered(() => this.leaf(tag));
    }
  }

  /** An object that holds no others, or whose host reads them. */
  private leaf(tag: string): unknown {
    switch (tag) {
      case 'D':
        return new Date(this.double());
      case 'y':
      case 'x':
        return Object(tag === 'y');
      case 'n':
        return Object(this.double());
      case 'z':
        return Object(this.bigint());
      case 's':
        return Object(this.value());
      case 'R': {
        const [source, bits] = [String(this.value()), this.varint()];
        return new RegExp(
          source,
          Array.from(REGEXP_FLAGS)
            .filter((_, bit) => bits & (1 << bit))
            .join(''),
        );
      }
      case 'B':
        return this.raw(this.varint()).slice().buffer;
      case '~': {
        const buffer = new ArrayBuffer(this.varint(), { maxByteLength: this.varint() });
        new Uint8Array(buffer).set(this.raw(buffer.byteLength));
        return buffer;
      }
      case 't':
      case 'u':
        return this.host.objectOf(this.varint()) ?? malformed();
      case '\\':
        return this.host.readHostObject();
      default:
        return malformed();
    }
  }

  /** Objects are numbered as they begin, so that later ones can refer to them. */
  private numbered<T>(make: () => T): T {
    const id = this.objects.push(undefined) - 1;
    const made = make();
    this.objects[id] = made;
    return made;
  }

  private bigint(): bigint {
    const header = this.varint();
    const size = this.raw(header >>> 1).reduceRight((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
    return header & 1 ? -size : size;
  }

  /** `counts` numbers follow the closing tag, which only repeat what has been read. */
  private properties(target: object, close: string, counts: number): object {
    while (!this.takes(close)) {
      const [key, value] = [String(this.value()), this.value()];
      Object.defineProperty(target, key, {
        value,
        writable: true,
        enumerable: true,
        configurable: true,
      });
    }
    for (let left = counts; left > 0; left--) this.varint();
    return target;
  }

  private view(buffer: unknown): object {
    const View = (classOf(VIEW_TAGS, this.tag()) ?? malformed()) as View;
    const [offset, size] = [this.varint(), this.varint(), this.varint()];
    return new View(buffer, offset, size / Number(Reflect.get(View, 'BYTES_PER_ELEMENT') ?? 1));
  }

  private error(): Error {
    const error = this.numbered(() => new Error());
    error.stack = undefined;
    for (let tag = this.tag(); tag !== '.'; tag = this.tag()) {
      const [name, Class] = [
        { m: 'message', s: 'stack', c: 'cause' }[tag],
        classOf(ERROR_TAGS, tag),
      ];
      if (name)
        Object.defineProperty(error, name, {
          value: this.value(),
          writable: true,
          configurable: true,
        });
      else if (isObject(Class))
        Object.setPrototypeOf(error, Reflect.get(Class, 'prototype') as object);
      else malformed();
    }
    return error;
  }
}
