import type { Snapshot } from '../fs/snapshot';
import { isProse, isScript } from './file-kinds';
import type { FileIndex, Guarded, Selection, Withheld } from './files';
import { escapePattern } from './grep/dialect';
import { enclosingName, outlineOf, parse } from './outline/outline';
import { Locator, type Match } from './places';
import { Slices } from '../base/slices';

/** More than a result can show, or a person would read. */
const MAX_USAGES = 500;

export type Role = 'definition' | 'import' | 'export' | 'call' | 'use';

/** A name in a file, by its offset in the text that the tree holds. */
export interface Occurrence {
  readonly path: string;
  readonly offset: number;
  readonly length: number;
  readonly role: Role;
}

export interface Usage extends Match {
  readonly role: Role;
}

export interface IdentifierQuery extends Guarded {
  readonly name: string;
  /** Leaves out TypeScript and JavaScript, for which there is an exact answer. */
  readonly skipScripts: boolean;
}

export interface FoundIdentifiers extends Withheld {
  readonly occurrences: readonly Occurrence[];
}

const NOT_CODE = /Comment$|^(?:Raw|Format|Template)?String(?:Literal)?$|^TextBlock$/;
const IMPORTS = /^(?:Import|UseDeclaration)/;

/** Every identifier of a name. Where a parser knows the language, none in a comment or a string. */
export async function findIdentifiers(
  { sources, withheld }: Selection,
  { name, skipScripts }: IdentifierQuery,
): Promise<FoundIdentifiers> {
  const word = new RegExp(`(?<![\\p{L}\\d_$])${escapePattern(name)}(?![\\p{L}\\d_$])`, 'gu');
  const occurrences: Occurrence[] = [];
  const slices = new Slices();

  for (const source of sources) {
    const { path, text } = source;
    if (!text?.includes(name) || isProse(path) || (skipScripts && isScript(path))) continue;
    const offsets = Array.from(text.matchAll(word), ({ index }) => index);
    if (offsets.length === 0) continue;
    const syntax = await parse(path, text);
    const defined = new Set(
      (await outlineOf(source)).map((each) => each.kind !== 'impl' && each.at),
    );

    for (const offset of offsets) {
      const node = syntax?.resolveInner(offset, 1) ?? null;
      if (NOT_CODE.test(node?.name ?? '')) continue;
      let role: Role = text[offset + name.length] === '(' ? 'call' : 'use';
      for (let outer = node; outer; outer = outer.parent) {
        if (IMPORTS.test(outer.name)) role = 'import';
      }
      if (defined.has(offset)) role = 'definition';
      occurrences.push({ path, offset, length: name.length, role });
    }
    if (occurrences.length > MAX_USAGES) break;
    if (slices.isSpent) await slices.next();
  }
  return { occurrences, withheld };
}

/** Gives each occurrence its line's text and the name of what it sits in. */
export async function quote(
  index: FileIndex,
  snapshot: Snapshot,
  occurrences: readonly Occurrence[],
): Promise<Usage[]> {
  const usages: Usage[] = [];
  for (const { path, offset, length, role } of occurrences) {
    const source = await index.open(snapshot, path);
    if (!source?.text) continue;
    const within =
      role === 'definition' ? undefined : enclosingName(await outlineOf(source), offset);
    usages.push({ ...new Locator(path, source.text).matchAt(offset, length), role, within });
  }
  return usages;
}
