// A file as a revision has it: `HEAD:path`, or for the index `:path`, and `:2:path` in a conflict.
import { isWithin } from '../../fs/paths';
import { fatal } from '../errors';
import type { Git } from '../git';
import { rootedPath } from '../pathspec';
import type { Version, Versions } from '../version';
import { resolveCommit } from './revisions';

const FILE_IN_REVISION = /^(?::([0-3]):|([^:]*):)(?![!^(/])(.*)$/s;

export interface NamedFile {
  readonly path: string;
  readonly version: Version | undefined;
  /** Empty for the index. */
  readonly revision: string;
  /** All that the revision holds. */
  readonly files: Versions;
}

export const namesFile = (word: string): boolean => FILE_IN_REVISION.test(word);

export async function lookUpFile(git: Git, word: string): Promise<NamedFile> {
  const [, side = '0', revision = '', written = ''] = FILE_IN_REVISION.exec(word) ?? [];
  const path = rootedPath(written, /^\.\.?(\/|$)/.test(written) ? git.cwd : '');
  const files = revision
    ? await git.objects.files((await resolveCommit(git, revision)).oid)
    : git.stage.files;
  const version =
    side === '0' ? files.get(path) : git.stage.conflicts.get(path)?.[Number(side) - 1];
  return { path, version, revision, files };
}

export async function resolveFile(git: Git, word: string): Promise<Version & { path: string }> {
  const named = await lookUpFile(git, word);
  if ([...named.files.keys()].some((path) => path !== named.path && isWithin(path, named.path))) {
    throw fatal(`'${word}' is a folder, and only a file is supported here`);
  }
  if (!named.version) throw noSuchFile(named);
  return { ...named.version, path: named.path };
}

export function noSuchFile({ path, revision }: Pick<NamedFile, 'path' | 'revision'>): Error {
  return fatal(`path '${path}' does not exist in '${revision || 'the index'}'`);
}
