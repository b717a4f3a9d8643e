// How git writes a path that holds more than printable ASCII.
import { fromRaw, toBytes, toRaw, toText } from '../bytes';

const ESCAPED = '\x07\b\t\n\v\f\r"\\';
const LETTERS = 'abtnvfr"\\';
const UNPRINTABLE = /[^ !#-[\]-~]/g;

export function quoteName(path: string): string {
  const escaped = toRaw(toBytes(path)).replace(UNPRINTABLE, (byte) => {
    const letter = LETTERS[ESCAPED.indexOf(byte)];
    return `\\${letter ?? byte.charCodeAt(0).toString(8).padStart(3, '0')}`;
  });
  return escaped === path ? path : `"${escaped}"`;
}

/** `written` is raw, as it stands in a patch. */
export function unquoteName(written: string): string {
  if (!written.startsWith('"')) return toText(fromRaw(written));
  const raw = written
    .slice(1, -1)
    .replace(
      /\\([0-7]{3}|.)/g,
      (_, code: string) =>
        ESCAPED[code.length === 1 ? LETTERS.indexOf(code) : -1] ??
        String.fromCharCode(parseInt(code, 8)),
    );
  return toText(fromRaw(raw));
}
