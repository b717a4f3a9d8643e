// The order in which changes are listed, so that what a test run writes does not bury the source.
import type { Change } from '../../fs/change-set';
import { ignoreRules } from '../../fs/ignore-rules';
import type { SessionEvent } from '../../session/events';
import { byInterest, rankOf } from '../../share/interest';

/**
 * Source comes first. Last comes what is `generated`: what a link would fold, and what git ignores.
 * Unlike in a link, size plays no part, or a row would move when one of its hunks is reverted.
 *
 * @param events A conversation. What its model wrote with an editing tool is not taken for output.
 */
export function inReadingOrder<Row extends Change>(
  changes: readonly Row[],
  events: readonly SessionEvent[],
  gitignore: string,
): { rows: Row[]; generated: ReadonlySet<Row> } {
  const edits = events.flatMap((event) =>
    event.type === 'tool-result' && !event.command ? event.changes : [],
  );
  const written = new Set(edits.map(({ path }) => path));
  const rules = ignoreRules(gitignore);
  const ignored = changes.filter(({ path }) => !written.has(path) && rules.ignores(path));
  const generated = new Set([...byInterest(changes, written).generated, ...ignored]);
  const rows = changes.toSorted(
    (a, b) => Number(generated.has(a)) - Number(generated.has(b)) || rankOf(a) - rankOf(b),
  );
  return { rows, generated };
}
