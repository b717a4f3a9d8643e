import type { Snapshot } from '../../fs/snapshot';
import { lookup } from '../../fs/tree';
import { within } from '../../base/waiting';
import { isParsed, isScript } from '../../search/file-kinds';
import { mounted } from '../../search/search';
import type { Diagnostic } from '../../search/types/diagnostics';
import { guardedPaths } from '../gate/rules';
import { errorLineOf, placeOf } from '../tools/searching';
import type { Call } from './call';

/** The edit has landed, and its result does not wait longer than this for remarks on it. */
const WAIT_MS = 10_000;
const MAX_LISTED = 10;

/** What a model is told of the errors that its edit of one file brought. Never rejects. */
export async function newErrorsIn(path: string, before: Snapshot, call: Call): Promise<string> {
  if (lookup(call.branch.tree, path)?.kind !== 'file' || !isParsed(path)) return '';
  const asked = async (): Promise<string> =>
    (await syntaxError(path, before, call)) || (await typeErrors(path, before, call));
  return within(WAIT_MS, asked(), 'The check took too long.').catch(() => '');
}

async function syntaxError(
  path: string,
  before: Snapshot,
  { search, branch, turn: { signal } }: Call,
): Promise<string> {
  const error = await search.syntaxError(branch, path, signal);
  // A file that did not parse before may only be in a dialect that the parser lacks.
  if (!error || (await search.syntaxError(before, path, signal))) return '';
  return `\nNew syntax error:\n${placeOf(error)}: ${error.message}`;
}

async function typeErrors(path: string, before: Snapshot, call: Call): Promise<string> {
  const { search } = call;
  const { settings, gate, signal } = call.turn;
  if (!isScript(path) || !search.types.isWarm()) return '';
  if (gate.isRuled({ tool: 'check_errors', class: 'read', paths: [path] })) return '';

  const query = { path, guarded: guardedPaths('check_errors', settings()) };
  const errorsIn = async (snapshot: Snapshot): Promise<Diagnostic[]> =>
    lookup(snapshot.tree, path)
      ? search.types.checkFile(mounted(snapshot, call.mounts), query, signal)
      : [];
  const [old, current] = await Promise.all([errorsIn(before), errorsIn(call.branch)]);

  // Lines move, so an error is known by its words.
  const unmatched = old.map(({ message }) => message);
  const added = current.filter(({ message }) => {
    const index = unmatched.indexOf(message);
    return index < 0 || unmatched.splice(index, 1).length === 0;
  });
  if (added.length === 0) return '';
  const lines = added.slice(0, MAX_LISTED).map(errorLineOf);
  if (added.length > MAX_LISTED) lines.push(`[Capped. check_errors gives all ${added.length}.]`);
  return `\nNew type errors:\n${lines.join('\n')}`;
}
