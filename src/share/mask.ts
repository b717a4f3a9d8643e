import stripAnsi from 'strip-ansi';
import { toBase64 } from '../base/bytes';
import type { Bytes } from '../base/hash';
import { decodeText, encodeText } from '../fs/text';

const MASK = '[masked]';

/** Values are found by their first characters. A shorter one would match all over any text. */
const PREFIX_LENGTH = 4;
/** A shorter line of a long value, such as a lone brace, is no secret. */
const MIN_LINE_LENGTH = 12;
const BUCKETS = 1 << 16;

type Range = [start: number, end: number];

/** Hides known values, as written and as commonly encoded, in one pass however many there are. */
export class Mask {
  private readonly buckets = new Array<string[] | undefined>(BUCKETS).fill(undefined);

  constructor(values: Iterable<string>) {
    const long = [...values].filter((value) => value.length >= PREFIX_LENGTH);
    for (const form of new Set(long.flatMap(formsOf))) {
      (this.buckets[bucketAt(form, 0)] ??= []).push(form);
    }
  }

  text(text: string): string {
    // A colour can start in the middle of a value.
    const plain = stripAnsi(text);
    const isColoured = plain !== text && this.rangesIn(plain).length > 0;
    return this.replace(isColoured ? plain : text);
  }

  /** The same bytes, if they hold no value. Text keeps its encoding, and a binary its length. */
  bytes(bytes: Bytes): Bytes {
    const file = decodeText(bytes);
    if (file) {
      const text = this.text(file.text);
      return text === file.text ? bytes : encodeText(text, file);
    }
    const ranges = this.rangesIn(new TextDecoder('latin1').decode(bytes));
    const masked = ranges.length > 0 ? bytes.slice() : bytes;
    for (const [start, end] of ranges) masked.fill('*'.charCodeAt(0), start, end);
    return masked;
  }

  /** Each value, or form of one, that the text holds, with where it starts. */
  *matchesIn(text: string): Generator<[start: number, value: string]> {
    for (let index = 0; index + PREFIX_LENGTH <= text.length; index++) {
      const bucket = this.buckets[bucketAt(text, index)];
      if (!bucket) continue;
      for (const value of bucket) if (text.startsWith(value, index)) yield [index, value];
    }
  }

  private replace(text: string): string {
    let [masked, done] = ['', 0];
    for (const [start, end] of this.rangesIn(text)) {
      masked += text.slice(done, start) + MASK;
      done = end;
    }
    return masked + text.slice(done);
  }

  /** Values that overlap make one range, so that no part of either is left. */
  private rangesIn(text: string): Range[] {
    const ranges: Range[] = [];
    for (const [start, { length }] of this.matchesIn(text)) {
      const last = ranges.at(-1);
      if (last && start < last[1]) last[1] = Math.max(last[1], start + length);
      else ranges.push([start, start + length]);
    }
    return ranges;
  }
}

function bucketAt(text: string, index: number): number {
  let bucket = 0;
  for (let offset = 0; offset < PREFIX_LENGTH; offset++) {
    bucket = (bucket * 37 + text.charCodeAt(index + offset)) & (BUCKETS - 1);
  }
  return bucket;
}

function formsOf(value: string): string[] {
  const bytes = new TextEncoder().encode(value);
  const base64 = toBase64(bytes);
  return [
    value,
    JSON.stringify(value).slice(1, -1),
    encodeURIComponent(value.toWellFormed()),
    // As a binary file is searched.
    new TextDecoder('latin1').decode(bytes),
    // Only whole groups, since the last depends on what follows.
    ...(bytes.length >= 9 ? [base64.slice(0, Math.floor(bytes.length / 3) * 4)] : []),
    // A file's lines are numbered when it is read.
    ...value
      .split(/\r?\n|\\n/)
      .map((line) => line.trim())
      .filter((line) => line.length >= MIN_LINE_LENGTH && !line.startsWith('-----')),
  ];
}
