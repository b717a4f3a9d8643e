import { codedError, noop } from '../../process/values';
import {
  bytesOf,
  decode,
  encode,
  encodeInto,
  encodingNamed,
  ENCODINGS,
  unshared,
  type Encoding,
} from '../codecs';

const MAX_STRING_LENGTH = 2 ** 29 - 24;

export function bufferBinding(): object {
  const codecs: Record<string, unknown> = {};
  for (const encoding of ENCODINGS) {
    const name = encoding === 'utf16le' ? 'ucs2' : encoding;
    codecs[`${name}Slice`] = (view: unknown, start?: number, end?: number) =>
      slice(view, encoding, start, end);
    codecs[`${name}Write`] = codecs[`${name}WriteStatic`] = (
      view: unknown,
      text: unknown,
      offset?: number,
      length?: number,
    ) => write(view, encoding, text, offset, length);
  }

  return {
    ...codecs,
    setBufferPrototype: noop,
    setDetachKey: noop,
    createUnsafeArrayBuffer: (size: number) => new ArrayBuffer(size),
    byteLengthUtf8: (text: string) =>
      /[^\0-\x7f]/.test(text) ? encode(text, 'utf8').length : text.length,
    compare: (a: Uint8Array, b: Uint8Array) => compare(a, b),
    compareOffset(
      a: Uint8Array,
      b: Uint8Array,
      bStart: number,
      aStart: number,
      bEnd: number,
      aEnd: number,
    ) {
      return compare(bytesOf(a).subarray(aStart, aEnd), bytesOf(b).subarray(bStart, bEnd));
    },
    copy(source: Uint8Array, target: Uint8Array, to: number, from: number, length: number) {
      bytesOf(target).set(bytesOf(source).subarray(from, from + length), to);
      return length;
    },
    copyArrayBuffer(
      target: ArrayBuffer,
      to: number,
      source: ArrayBuffer,
      from: number,
      length: number,
    ) {
      new Uint8Array(target).set(new Uint8Array(source, from, length), to);
    },
    fill,
    indexOfNumber: (view: Uint8Array, byte: number, offset: number, isForward: boolean) =>
      indexOf(view, Uint8Array.of(byte), offset, 'latin1', isForward),
    indexOfBuffer: (
      view: unknown,
      needle: Uint8Array,
      offset: number,
      id: number,
      isForward: boolean,
    ) => indexOf(view, needle, offset, ENCODINGS[id], isForward),
    indexOfString: (view: unknown, text: string, offset: number, id: number, isForward: boolean) =>
      indexOf(view, encode(text, ENCODINGS[id] ?? 'utf8'), offset, ENCODINGS[id], isForward),
    swap16: (view: Uint8Array) => swap(view, 2),
    swap32: (view: Uint8Array) => swap(view, 4),
    swap64: (view: Uint8Array) => swap(view, 8),
    isAscii: (source: Uint8Array) => attached(source).every((byte) => byte < 0x80),
    isUtf8(source: Uint8Array) {
      const bytes = unshared(attached(source));
      return attempt(() => new TextDecoder('utf-8', { fatal: true }).decode(bytes)) !== -1;
    },
    // The library turns these numbers into errors.
    atob: (text: string) => (/[^\w\s+/=]|_/.test(text) ? -2 : attempt(() => atob(text))),
    btoa: (text: string) => attempt(() => btoa(text)),
  };
}

function attempt(convert: () => string): string | -1 {
  try {
    return convert();
  } catch {
    return -1;
  }
}

function checked(view: unknown): Uint8Array {
  if (ArrayBuffer.isView(view)) return view.byteLength > 0 ? bytesOf(view) : new Uint8Array();
  throw codedError('ERR_INVALID_ARG_TYPE', 'argument must be a buffer', TypeError);
}

function attached(source: Uint8Array | ArrayBuffer): Uint8Array {
  if (!Reflect.get(ArrayBuffer.isView(source) ? source.buffer : source, 'detached'))
    return bytesOf(source);
  throw codedError('ERR_INVALID_STATE', 'Cannot validate on a detached buffer');
}

function index(value: number | undefined, otherwise: number): number {
  const whole = Math.trunc(value ?? otherwise) || 0;
  if (whole < 0) throw codedError('ERR_OUT_OF_RANGE', 'Index out of range', RangeError);
  return whole;
}

function outOfBounds(name: string): Error {
  const message = `"${name}" is outside of buffer bounds`;
  return codedError('ERR_BUFFER_OUT_OF_BOUNDS', message, RangeError);
}

function slice(view: unknown, encoding: Encoding, start?: number, end?: number): string {
  const bytes = checked(view);
  const [from, to] = [index(start, 0), index(end, bytes.length)];
  if (bytes.length === 0) return '';
  if (from > bytes.length) throw outOfBounds('start');
  if (to > bytes.length) throw codedError('ERR_OUT_OF_RANGE', 'Index out of range', RangeError);
  if (to - from > MAX_STRING_LENGTH * (encoding === 'utf16le' ? 2 : 1)) {
    const limit = `0x${MAX_STRING_LENGTH.toString(16)}`;
    throw codedError(
      'ERR_STRING_TOO_LONG',
      `Cannot create a string longer than ${limit} characters`,
    );
  }
  return decode(bytes.subarray(from, to), encoding);
}

function write(
  view: unknown,
  encoding: Encoding,
  text: unknown,
  offset?: number,
  length?: number,
): number {
  const bytes = checked(view);
  if (typeof text !== 'string') {
    throw codedError('ERR_INVALID_ARG_TYPE', 'argument must be a string', TypeError);
  }
  const start = index(offset, 0);
  if (start > bytes.length) throw outOfBounds('offset');
  return encodeInto(text, encoding, bytes.subarray(start, start + index(length, bytes.length)));
}

function compare(a: Uint8Array, b: Uint8Array): number {
  const length = Math.min(a.length, b.length);
  let place = 0;
  while (place < length && a[place] === b[place]) place++;
  return Math.sign(place < length ? (a[place] ?? 0) - (b[place] ?? 0) : a.length - b.length);
}

/** The library turns -1 into an error about the value, and -2 into one about the bounds. */
function fill(
  view: Uint8Array,
  value: unknown,
  start: number,
  end: number,
  encoding: unknown,
): number {
  if (index(start, 0) > end || end > view.byteLength) return -2;
  const target = bytesOf(view).subarray(start, end);
  let pattern: Uint8Array;
  if (typeof value === 'string') pattern = encode(value, encodingNamed(encoding));
  else pattern = ArrayBuffer.isView(value) ? bytesOf(value) : Uint8Array.of(Number(value));
  if (pattern.length === 0) return target.length === 0 ? 0 : -1;
  target.set(pattern.subarray(0, target.length));
  for (let done = pattern.length; done < target.length; done *= 2) target.copyWithin(done, 0, done);
  return 0;
}

function indexOf(
  view: unknown,
  needle: Uint8Array,
  offset: number,
  encoding: Encoding | undefined,
  isForward: boolean,
): number {
  const haystack = checked(view);
  const unit = encoding === 'utf16le' ? 2 : 1;
  const from = Math.trunc(offset < 0 ? offset + haystack.length : offset);
  if (needle.length === 0) return Math.min(Math.max(from, 0), haystack.length);
  const length = needle.length - (needle.length % unit);
  const last = haystack.length - (haystack.length % unit) - length;
  if (length === 0) return -1;

  const first = needle[0] ?? 0;
  let place = isForward ? Math.max(from, 0) : Math.min(from, last);
  for (place -= place % unit; place >= 0 && place <= last; place += isForward ? 1 : -1) {
    place = isForward ? haystack.indexOf(first, place) : haystack.lastIndexOf(first, place);
    if (place < 0 || place > last) break;
    let matched = 1;
    while (matched < length && haystack[place + matched] === needle[matched]) matched++;
    if (matched === length && place % unit === 0) return place;
  }
  return -1;
}

function swap(view: Uint8Array, size: number): Uint8Array {
  const bytes = bytesOf(view);
  for (let start = 0; start < bytes.length; start += size)
    bytes.subarray(start, start + size).reverse();
  return view;
}
