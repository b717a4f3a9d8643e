// How a working file differs from what git stores for it.
import { CR, fromRaw, LF, toRaw } from '../bytes';
import type { PathAttributes } from './attributes';

export interface LineEndings {
  readonly kind: 'endings';
  /** Whether a file is left alone if it looks binary, or is stored with CRLF. */
  readonly isAutomatic: boolean;
  readonly checksOutCrlf: boolean;
}

export type Conversion =
  | { readonly kind: 'none' }
  | LineEndings
  | { readonly kind: 'lfs' }
  /** Only the user's own git can make it. */
  | { readonly kind: 'foreign'; readonly cause: string };

export interface EndingSettings {
  readonly autocrlf: boolean | 'input';
  readonly eol: string | undefined;
}

const [NUL, DELETE] = [0, 127];
/** Backspace, tab, form feed and escape are at home in text. */
const TEXT_CONTROLS = [8, 9, 12, 27];
/** Text has at least this many printable bytes for each other one. */
const PRINTABLE_RATIO = 128;

export function conversionFor(
  attributes: PathAttributes,
  { autocrlf, eol: usualEol }: EndingSettings,
): Conversion {
  const [filter, encoding] = [attributes.get('filter'), attributes.get('working-tree-encoding')];
  const foreign = (cause: string): Conversion => ({ kind: 'foreign', cause });
  if (filter === 'lfs') return { kind: 'lfs' };
  if (typeof filter === 'string') return foreign(`the attribute filter=${filter}`);
  if (attributes.get('ident') === true) return foreign('the attribute ident');
  if (typeof encoding === 'string' && !/^utf-?8$/i.test(encoding)) {
    return foreign(`the attribute working-tree-encoding=${encoding}`);
  }

  const text = attributes.get('text') ?? attributes.get('crlf');
  const eol = attributes.get('eol') ?? (text === 'input' ? 'lf' : undefined);
  const isSpecified = text !== undefined || eol !== undefined;
  if (text === false || (!isSpecified && !autocrlf)) return { kind: 'none' };
  return {
    kind: 'endings',
    isAutomatic: text === 'auto' || !isSpecified,
    checksOutCrlf: eol ? eol === 'crlf' : autocrlf ? autocrlf === true : usualEol === 'crlf',
  };
}

/** A working file as it is stored. It gives the same array if that is as it is. */
export async function storedEndings(
  bytes: Uint8Array,
  { isAutomatic }: LineEndings,
  readStaged?: () => Promise<Uint8Array>,
): Promise<Uint8Array> {
  if (!bytes.includes(CR) || (isAutomatic && !isText(bytes))) return bytes;
  const staged = isAutomatic ? await readStaged?.() : undefined;
  return staged?.includes(CR) && isText(staged) ? bytes : withLf(bytes);
}

/** A stored file as it is checked out. */
export function workingEndings(bytes: Uint8Array, endings: LineEndings): Uint8Array {
  const isLeftAlone = endings.isAutomatic && (bytes.includes(CR) || !isText(bytes));
  return endings.checksOutCrlf && !isLeftAlone ? withCrlf(bytes) : bytes;
}

export function withLf(bytes: Uint8Array): Uint8Array {
  const kept = new Uint8Array(bytes.length);
  let length = 0;
  for (let at = 0; at < bytes.length; at++) {
    if (bytes[at] !== CR || bytes[at + 1] !== LF) kept[length++] = bytes[at] ?? 0;
  }
  return kept.subarray(0, length);
}

export function withCrlf(bytes: Uint8Array): Uint8Array {
  return fromRaw(toRaw(bytes).replace(/\r?\n/g, '\r\n'));
}

/** Git's test before it converts, which is stricter than the one before it shows a diff. */
function isText(bytes: Uint8Array): boolean {
  let [printable, others] = [0, 0];
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at] ?? 0;
    if (byte === NUL || (byte === CR && bytes[at + 1] !== LF)) return false;
    if (byte === CR || byte === LF) continue;
    if ((byte >= 32 && byte !== DELETE) || TEXT_CONTROLS.includes(byte)) printable++;
    else others++;
  }
  return others * PRINTABLE_RATIO <= printable;
}
