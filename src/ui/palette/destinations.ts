import type { Place } from '../../search/places';
import type { Commands } from '../../protocol/protocol';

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
  const [, name = '', line, column] = /^(.*?)(?::(\d*)(?::(\d*))?)?$/s.exec(typed.trim()) ?? [];
  const place = line ? { line: Number(line), column: Number(column) || 1 } : {};
  const paths = !name && line && openPath ? [openPath] : await commands.suggestFiles(name);
  return { rows: paths.map((path) => ({ path, ...place })), pending: 0 };
}
