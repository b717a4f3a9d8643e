import type { Section } from '../pipeline/bounds';
import { FileError } from '../../fs/errors';
import { coverMatcher } from '../../fs/glob';
import { ownerOf } from '../../fs/paths';
import { lookup } from '../../fs/tree';
import type { FileQuery } from '../../search/files';
import { note } from './file-content';
import { notFound } from './near-paths';
import type { ToolContext } from './tool';

/** Where a search looks. A rule on that very path has been through the gate, so it withholds nothing. */
export function searchScope(written: string, context: ToolContext): FileQuery {
  const path = context.resolve(written);
  if (ownerOf(path) === 'runtime') {
    throw new FileError('EACCES', 'node_modules is not searched. Use grep or find in run_command.');
  }
  if (!lookup(context.snapshot.tree, path)) throw notFound(path, context);
  return { path, guarded: context.guarded.filter((glob) => !coverMatcher(glob)(path)) };
}

export function withheldNote(withheld: number): Section[] {
  return withheld > 0 ? [note(`[Files left out by the user's rules: ${withheld}.]`)] : [];
}
