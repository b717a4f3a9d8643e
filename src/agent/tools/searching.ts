// What the search tools share: where they look, and how places in the code are written for a model.
import { FileError } from '../../fs/errors';
import { coverMatcher } from '../../fs/glob';
import { ownerOf } from '../../fs/paths';
import { lookup } from '../../fs/tree';
import type { FileQuery } from '../../search/files';
import type { Match, Place } from '../../search/places';
import type { Diagnostic } from '../../search/types/diagnostics';
import type { Section } from '../pipeline/bounds';
import { note } from './file-content';
import { notFound } from './near-paths';
import type { PendingCall } from './tool';

/** Where a search looks. A rule on that very path has been through the gate, so it withholds nothing. */
export function searchScope(written: string, call: PendingCall): FileQuery {
  const path = call.resolve(written);
  if (ownerOf(path) === 'runtime') {
    throw new FileError('EACCES', 'node_modules is not searched. Use grep or find in run_command.');
  }
  if (!lookup(call.snapshot.tree, path)) throw notFound(path, call);
  return { path, guarded: call.guarded.filter((glob) => !coverMatcher(glob)(path)) };
}

export function withheldNote(withheld: number): Section[] {
  return withheld > 0 ? [note(`[Files left out by the user's rules: ${withheld}.]`)] : [];
}

export function placeOf({ path, line, column }: Place): string {
  return `${path}:${line}:${column}`;
}

export function textOf({ within, text }: Match): string {
  return within ? `[in ${within}] ${text.trimStart()}` : text;
}

export function lineOf(match: Match): string {
  return `${placeOf(match)}: ${textOf(match)}`;
}

export function errorLineOf(diagnostic: Diagnostic): string {
  return `${placeOf(diagnostic)}: error TS${diagnostic.code}: ${diagnostic.message}`;
}
