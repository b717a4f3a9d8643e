// Spares the shell's `grep -r` and `rg` from reading files in which they can find nothing.
import { nameOf } from '../../fs/paths';
import { lookup, walk } from '../../fs/tree';
import type { Snapshot } from '../../fs/snapshot';
import type { FileIndex, FileQuery } from '../files';
import { escapePattern } from './dialect';

export interface CandidateQuery extends FileQuery {
  /** Printable ASCII, which reads the same whichever way a file was decoded. */
  readonly texts: readonly string[];
  readonly ignoresCase: boolean;
}

export interface Candidates {
  /** The files that hold one of the texts. */
  readonly likely: string[];
  /** Links, files that are binary, ignored or guarded, and each `package.json`: packages may be beside it. */
  readonly unknown: string[];
}

export async function candidates(
  index: FileIndex,
  snapshot: Snapshot,
  query: CandidateQuery,
): Promise<Candidates> {
  const escaped = query.texts.map(escapePattern);
  // The Kelvin sign and the long s are the only letters beyond ASCII that fold into it.
  const folded = escaped.join('|').replace(/k/gi, '[k\u212a]').replace(/s/gi, '[s\u017f]');
  const pattern = query.ignoresCase ? new RegExp(folded, 'i') : new RegExp(escaped.join('|'));
  const holds = new Map<string, boolean>();
  for (const { path, text } of (await index.read(snapshot, query)).sources) {
    if (typeof text === 'string') holds.set(path, pattern.test(text));
  }
  const folder = lookup(snapshot.tree, query.path);
  const found: Candidates = { likely: [], unknown: [] };
  for (const [path, { kind }] of folder?.kind === 'directory' ? walk(folder, query.path) : []) {
    if (holds.get(path)) found.likely.push(path);
    else if (kind !== 'directory' && (!holds.has(path) || nameOf(path) === 'package.json'))
      found.unknown.push(path);
  }
  return found;
}
