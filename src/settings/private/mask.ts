import { bytesToHex } from '@noble/hashes/utils.js';
import stripAnsi from 'strip-ansi';
import { urlDecoded } from '../../base/parsing';
import { toBase64 } from '../../base/bytes';
import type { Secret } from './secret-values';

/** Values are found by their first characters. A shorter one would match all over any text. */
export const MIN_SECRET_LENGTH = 4;
/** A shorter value counts only as a whole word or number: `7041` is not in `170413`. */
const MIN_EMBEDDED_LENGTH = 8;
/** A shorter part of a long value, such as a line with a lone brace, is no secret. */
const MIN_PART_LENGTH = 12;
const BUCKETS = 1 << 16;
/** Where `base64` and `openssl` end a full line. */
const BASE64_WRAP = /^([a-z\d+/]{64}|[a-z\d+/]{76})\r?\n/gim;

export interface Match {
  readonly start: number;
  readonly end: number;
  readonly secret: Secret;
}

/** Finds known values, as written and as commonly encoded, in one pass however many there are. */
export class Mask {
  private readonly buckets = new Array<[form: string, Secret][] | undefined>(BUCKETS).fill(
    undefined,
  );
  /** By each piece of the least length, the token that has it. */
  private readonly pieces = new Map<string, [token: string, Secret]>();
  private isEmpty = true;

  constructor(secrets: Iterable<Secret>) {
    for (const secret of secrets) {
      for (const form of new Set(formsOf(secret.value))) {
        if (form.length < MIN_SECRET_LENGTH) continue;
        (this.buckets[bucketAt(form, 0)] ??= []).push([form, secret]);
        this.isEmpty = false;
      }
      for (const token of tokensOf(secret.value)) {
        for (let start = 0; start + MIN_PART_LENGTH <= token.length; start++) {
          this.pieces.set(token.slice(start, start + MIN_PART_LENGTH), [token, secret]);
        }
      }
    }
  }

  /** @param maskFor What stands in for a secret. `null` leaves it as it is. */
  text(text: string, maskFor: (secret: Secret) => string | null = () => '[masked]'): string {
    const hidden = (source: string): Match[] =>
      this.matchesIn(source).filter(({ secret }) => maskFor(secret) !== null);
    // A colour can start in the middle of a value.
    const plain = stripAnsi(text);
    let source = plain !== text && hidden(plain).length > 0 ? plain : text;
    const unwrapped = source.replace(BASE64_WRAP, '$1');
    if (unwrapped !== source && hidden(unwrapped).length > hidden(source).length)
      source = unwrapped;

    let [masked, done] = ['', 0];
    for (const { start, end, secret } of hidden(source)) {
      // Values that overlap get one mask, so that no part of either is left.
      if (start >= done) masked += source.slice(done, start) + (maskFor(secret) ?? '');
      done = Math.max(done, end);
    }
    return masked + source.slice(done);
  }

  /** In the order of their starts. */
  matchesIn(text: string): Match[] {
    const matches: Match[] = [];
    if (this.isEmpty) return matches;
    for (let start = 0; start + MIN_SECRET_LENGTH <= text.length; start++) {
      const bucket = this.buckets[bucketAt(text, start)];
      if (!bucket) continue;
      for (const [form, secret] of bucket) {
        if (!text.startsWith(form, start)) continue;
        const end = start + form.length;
        const isPart =
          form.length < MIN_EMBEDDED_LENGTH && (runsOn(text, start) || runsOn(text, end));
        if (!isPart) matches.push({ start, end, secret });
      }
    }
    return [...matches, ...this.cutTokensIn(text)].sort((a, b) => a.start - b.start);
  }

  /** A long output is cut wherever its limit falls. A word that only starts alike is another's. */
  private *cutTokensIn(text: string): Generator<Match> {
    if (this.pieces.size === 0) return;
    for (const { 0: word, index: start } of text.matchAll(/[a-z\d]{12,}/gi)) {
      const [token, secret] = this.pieces.get(word.slice(0, MIN_PART_LENGTH)) ?? [];
      if (secret && token?.includes(word)) yield { start, end: start + word.length, secret };
    }
  }
}

/** Whether a word or a number goes on across a position. The `n` of an escaped newline is no letter. */
function runsOn(text: string, position: number): boolean {
  if (position === 0 || text[position - 2] === '\\') return false;
  return /^(\d\d|[a-z][a-z])$/i.test(text.slice(position - 1, position + 1));
}

export function bucketAt(text: string, index: number): number {
  let bucket = 0;
  for (let offset = 0; offset < MIN_SECRET_LENGTH; offset++) {
    bucket = (bucket * 37 + text.charCodeAt(index + offset)) & (BUCKETS - 1);
  }
  return bucket;
}

function formsOf(written: string): string[] {
  return [...new Set([written, urlDecoded(written)])].flatMap((value) => {
    const bytes = new TextEncoder().encode(value);
    return [
      value,
      ...jsonForms(value),
      ...urlForms(value.toWellFormed()),
      bytesToHex(bytes),
      // As a binary file is searched.
      new TextDecoder('latin1').decode(bytes),
      ...base64Forms(bytes),
      ...linesOf(value),
    ];
  });
}

/** Once, twice as in a logged request's body, and in ASCII as Python has it. */
function jsonForms(value: string): string[] {
  const escaped = (text: string): string => JSON.stringify(text).slice(1, -1);
  const once = escaped(value);
  return [once, escaped(once), once.replace(/[^ -~]/g, (unit) => `\\u${hexOf(unit, 4)}`)];
}

/** Encoders differ in the punctuation that they leave. The last three are Python's. */
function urlForms(value: string): string[] {
  const component = encodeURIComponent(value);
  const strict = component.replace(/[!'()*]/g, (mark) => `%${hexOf(mark, 2).toUpperCase()}`);
  return [
    component,
    encodeURI(value),
    new URLSearchParams({ '': value }).toString().slice(1),
    strict,
    strict.replaceAll('%2F', '/'),
    strict.replaceAll('%20', '+'),
  ];
}

function hexOf(character: string, digits: number): string {
  return character.charCodeAt(0).toString(16).padStart(digits, '0');
}

/**
 * By itself, as `echo` passes it on, and its whole groups for each of the three places in a group at
 * which it can start. Each is in both alphabets.
 */
function base64Forms(bytes: Uint8Array): string[] {
  const groups = [0, 1, 2]
    .map((skipped) => bytes.subarray(skipped, bytes.length - ((bytes.length - skipped) % 3)))
    .filter(({ length }) => length >= 6);
  return [bytes, Uint8Array.from([...bytes, 0x0a]), ...groups]
    .map((each) => toBase64(each).replace(/=+$/, ''))
    .flatMap((form) => [form, form.replaceAll('+', '-').replaceAll('/', '_')]);
}

/** A file's lines are numbered when it is read. */
function linesOf(value: string): string[] {
  const lines = value.split(/\r?\n|\\n/).map((line) => line.trim());
  return lines.filter((line) => line.length >= MIN_PART_LENGTH && !line.startsWith('-----'));
}

/** The stretches of a one-line value that are long and random enough to be known by a piece. */
function tokensOf(value: string): string[] {
  if (value.includes('\n')) return [];
  // Every signed token starts with much the same header.
  const runs = value.replace(/^eyJ[\w-]*\./, '').match(/[a-z\d]{20,500}/gi) ?? [];
  return runs.filter((run) => /\d/.test(run));
}
