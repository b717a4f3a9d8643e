import fuzzysort from 'fuzzysort';
import { isBuildOutput } from './file-kinds';
import type { Guarded, Selection, Withheld } from './files';
import { escapePattern } from './grep/dialect';
import { partsOf } from './names';
import { languageOf } from './outline/languages';
import { outlineOf } from './outline/outline';
import type { Kind } from './outline/rules';
import { Locator, type Match } from './places';
import { Slices } from '../base/slices';
import type { Definition, Source } from './source';

const MAX_SYMBOLS = 100;

export interface SymbolQuery extends Guarded {
  /** A name, or one with its holder: `total`, `Cart.total`, `Cart::total`. */
  readonly name: string;
}

interface FoundSymbol extends Match {
  readonly name: string;
  readonly fullName: string;
  readonly kind: Kind;
}

export interface FoundSymbols extends Withheld {
  readonly symbols: readonly FoundSymbol[];
  readonly total: number;
  /** False if nothing has the name, and `symbols` are those that resemble it. */
  readonly isExact: boolean;
}

export interface SymbolSuggestions {
  readonly symbols: readonly FoundSymbol[];
  /** How many files are yet to be parsed. Asking again carries on with them. */
  readonly pending: number;
}

type Located = readonly [Source, Definition];

/** Parses only the files that hold the name. */
export async function findSymbols(
  { sources, withheld }: Selection,
  query: SymbolQuery,
): Promise<FoundSymbols> {
  const parts = partsOf(query.name);
  const name = parts.at(-1) ?? query.name;
  const suffix = `.${parts.join('.')}`;
  const exact = await definitionsIn(
    sources.filter(({ text }) => text?.includes(name)),
    ({ fullName }) => `.${fullName.replaceAll('#', '')}`.endsWith(suffix),
  );
  const answer = (located: Located[], isExact: boolean): FoundSymbols => ({
    symbols: located.slice(0, MAX_SYMBOLS).map(describe),
    total: located.length,
    isExact,
    withheld,
  });
  if (exact.length > 0) return answer(exact, true);

  const pieces = name.split(/[_-]|(?<=[a-z])(?=[A-Z])/).map(escapePattern);
  const resembles = new RegExp(pieces.join('[_-]?'), 'i');
  const similar = await definitionsIn(
    sources.filter(({ text }) => resembles.test(text ?? '')),
    (definition) => resembles.test(definition.name),
  );
  return answer(
    similar.sort(([, a], [, b]) => a.name.length - b.name.length),
    false,
  );
}

/** The best fuzzy matches for what has been typed, after one more slice of parsing. */
export async function suggestSymbols(
  sources: readonly Source[],
  typed: string,
): Promise<SymbolSuggestions> {
  const unparsed = sources.filter(({ path, definitions }) => !definitions && languageOf(path));
  const slices = new Slices();
  let pending = unparsed.length;
  for (const source of unparsed) {
    if (slices.isSpent) break;
    await outlineOf(source);
    pending--;
  }

  const letters = Array.from(typed.replace(/\s/g, ''), escapePattern);
  const inOrder = new RegExp(`^${letters.map((each) => `[^${each}]*${each}`).join('')}`, 'i');
  const candidates = sources.flatMap((source) =>
    (source.definitions ?? [])
      .filter(({ kind, fullName }) => kind !== 'impl' && inOrder.test(fullName))
      .map((definition): Located => [source, definition]),
  );
  const best = typed
    ? fuzzysort
        .go(typed, candidates, {
          keys: [([, { name }]) => name, ([, { fullName }]) => fullName],
          limit: MAX_SYMBOLS,
          threshold: 0,
        })
        .map(({ obj }) => obj)
    : candidates.slice(0, MAX_SYMBOLS);
  return { symbols: best.map(describe), pending };
}

/** Those in the project's own sources come before their copies in build output. */
async function definitionsIn(
  sources: readonly Source[],
  isWanted: (definition: Definition) => boolean,
): Promise<Located[]> {
  const located: Located[] = [];
  const slices = new Slices();
  for (const source of sources) {
    for (const definition of await outlineOf(source)) {
      if (definition.kind !== 'impl' && isWanted(definition)) located.push([source, definition]);
    }
    if (slices.isSpent) await slices.next();
  }
  return located.sort(([a], [b]) => Number(isBuildOutput(a.path)) - Number(isBuildOutput(b.path)));
}

function describe([{ path, text }, { name, fullName, kind, at }]: Located): FoundSymbol {
  return { ...new Locator(path, text ?? '').matchAt(at, name.length), name, fullName, kind };
}
