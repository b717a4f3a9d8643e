// Spares the shell's `grep -r` and `rg` from reading files in which they can find nothing.
import { nameOf } from '../../fs/paths';
import { lookup, walk } from '../../fs/tree';
import type { Snapshot } from '../../fs/workspace';
import type { FileIndex, FileQuery } from '../files';

export interface CandidateQuery extends FileQuery {
  /** Printable ASCII, which reads the same whichever way a file was decoded. */
  readonly texts: readonly string[];
  readonly ignoresCase: boolean;
}

/**
 * The files and links below a folder, less the files known to hold none of the texts. Of a file that
 * is binary, ignored or guarded nothing is known. A `package.json` stays, as packages may be beside it.
 */
export async function candidates(
  index: FileIndex,
  snapshot: Snapshot,
  query: CandidateQuery,
): Promise<string[]> {
  const escaped = query.texts.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  // The Kelvin sign and the long s are the only letters beyond ASCII that fold into it.
  const folded = escaped.join('|').replace(/k/gi, '[k\u212a]').replace(/s/gi, '[s\u017f]');
  const pattern = query.ignoresCase ? new RegExp(folded, 'i') : new RegExp(escaped.join('|'));
  const ruledOut = new Set<string>();
  for (const { path, text } of (await index.read(snapshot, query)).sources) {
    if (typeof text === 'string' && !pattern.test(text)) ruledOut.add(path);
  }
  const folder = lookup(snapshot.tree, query.path);
  const found: string[] = [];
  for (const [path, { kind }] of folder?.kind === 'directory' ? walk(folder, query.path) : []) {
    if (kind !== 'directory' && (!ruledOut.has(path) || nameOf(path) === 'package.json'))
      found.push(path);
  }
  return found;
}
