import { operandsOf, readCommandLine, type Argument } from '../../../base/command-line';

/** How a program reads its arguments. Lists of options are written as in `'-o --output'`. */
export interface Syntax {
  /** Options that take a value. */
  readonly values?: string;
  /** Short options that take a value only when it is attached, as in `sed -i.bak`. */
  readonly attached?: string;
  /** The first operand ends the options, as it does for a wrapper or an interpreter. */
  readonly ordered?: boolean;
  /** A long option takes its value even when abbreviated. */
  readonly abbreviated?: boolean;
}

export interface Arguments {
  readonly options: readonly Argument[];
  readonly operands: readonly string[];
  /** Whether any of these options is given. An abbreviation of a long one counts. */
  readonly has: (names: string) => boolean;
  readonly hasExactly: (names: string) => boolean;
  readonly valuesOf: (names: string) => string[];
}

export const listed = (names: string, name: string): boolean => names.split(/\s+/).includes(name);

function abbreviates(names: string, name: string): boolean {
  if (!name.startsWith('--')) return listed(names, name);
  return names.split(/\s+/).some((full) => full.startsWith(name));
}

/** `--a`, `--ab` and `--abc`. */
function withAbbreviations(name: string): string[] {
  if (!name.startsWith('--')) return [name];
  return Array.from(name.slice(2), (_, index) => name.slice(0, index + 3));
}

/** What follows this in a group of letters is the label of a computed part, and holds no options. */
const COMPUTED = '-\0';

export function readArguments(args: readonly string[], syntax: Syntax = {}): Arguments {
  const { values = '', attached = '', abbreviated, ordered } = syntax;
  const valued = values.split(/\s+/);
  const line = readCommandLine(args, {
    valued: abbreviated ? valued.flatMap(withAbbreviations) : valued,
    attached: [...attached.split(/\s+/), COMPUTED],
    inOrder: ordered,
  });
  const options = line.parsed.filter(({ name }) => name && name !== COMPUTED);
  const named = (names: string): Argument[] =>
    options.filter(({ name }) => abbreviates(names, name));
  return {
    options,
    operands: operandsOf(line),
    has: (names) => named(names).length > 0,
    hasExactly: (names) => options.some(({ name }) => listed(names, name)),
    valuesOf: (names) => named(names).flatMap(({ value }) => value ?? []),
  };
}
