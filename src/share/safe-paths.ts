// Which paths and links may stand in a shared session, whoever wrote it.
import { MAX_DEPTH, MAX_PATH_LENGTH, parentOf, segmentsOf } from '../fs/paths';

/** A backslash counts as a separator too, as it will once the project is exported to Windows. */
const SEPARATOR = /[/\\]/;
const DRIVE = /^[a-z]:[/\\]/i;

/** Whether it is a normal path of the tree: below the root, and in neither `.git` nor a package. */
export function isSafePath(path: string): boolean {
  const names = path.split(SEPARATOR);
  return (
    path.length <= MAX_PATH_LENGTH &&
    names.length <= MAX_DEPTH &&
    !path.includes('\0') &&
    !DRIVE.test(path) &&
    names.every((name) => !/^(|\.\.?|\.git|node_modules)$/i.test(name))
  );
}

/** Whether a symlink at `path` stays in the project. */
export function isSafeLink(path: string, target: string): boolean {
  const names = target.split(SEPARATOR).filter((name) => name !== '.');
  if (names[0] === '' || DRIVE.test(target) || target.includes('\0')) return false;
  // After a name, which may itself be a link, nothing says where `..` leads.
  const climb = names.lastIndexOf('..') + 1;
  return (
    names.slice(0, climb).every((name) => name === '..') &&
    climb <= segmentsOf(parentOf(path)).length
  );
}
