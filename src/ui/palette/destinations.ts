import { PROJECT_ROOT } from '../../fs/paths';
import type { Place } from '../../search/places';
import type { Commands } from '../../protocol/protocol';

/** A line of a stack trace. */
const FRAME = /^at (?:.*? \((.+:\d+)\)|(.+:\d+))$/;
/** `a.ts:12:3`, `a.ts(12,3)` or `a.ts#L12`, and perhaps a message after it. */
const PLACE = /^(?<name>.*?)(?::|#L|\((?=\d+,))(?<line>\d*)(?:[:,](?<column>\d*))?\)?(?:[: ].*)?$/s;
const ROOT = new RegExp(`^(${PROJECT_ROOT}|\\.)/`);

export interface Destination extends Pick<Place, 'path'>, Partial<Omit<Place, 'path'>> {
  /** Absent for a file. */
  readonly symbol?: { readonly fullName: string; readonly kind: string };
}

export interface Destinations {
  readonly rows: readonly Destination[];
  /** How many files are yet to be read for symbols. */
  readonly pending: number;
}

/**
 * Where the typed text could lead: `name` to a file, `name:12` or `:12` to a line, `@name` to a
 * symbol of the open file, and `#name` to one anywhere.
 */
export async function destinationsOf(
  typed: string,
  openPath: string | undefined,
  commands: Pick<Commands, 'suggestFiles' | 'suggestSymbols'>,
): Promise<Destinations> {
  if (/^[@#]/.test(typed)) {
    const scope = typed.startsWith('@') ? (openPath ?? '') : '';
    const { symbols, pending } = await commands.suggestSymbols(typed.slice(1).trim(), scope);
    return { rows: symbols.map((symbol) => ({ ...symbol, symbol })), pending };
  }
  const { name, line, column } = placeIn(typed);
  const place = line ? { line: Number(line), column: Number(column) || 1 } : {};
  const paths = !name && line && openPath ? [openPath] : await commands.suggestFiles(name);
  return { rows: paths.map((path) => ({ path, ...place })), pending: 0 };
}

/** Takes a path as compilers, test runners and stack traces print it. */
function placeIn(typed: string): { name: string; line?: string; column?: string } {
  const text = typed
    .trim()
    .replace(FRAME, '$1$2')
    .replace(/^(["'`])(.*)\1$/, '$2');
  const written = text.startsWith('file://') ? unescaped(text.slice('file://'.length)) : text;
  const { name = written, line, column } = PLACE.exec(written)?.groups ?? {};
  return { name: name.replaceAll('\\', '/').replace(ROOT, ''), line, column };
}

function unescaped(url: string): string {
  try {
    return decodeURIComponent(url);
  } catch {
    return url;
  }
}
