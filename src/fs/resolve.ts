import { FileError } from './errors';
import { isWithin, PROJECT_ROOT, segmentsOf } from './paths';
import { lookup, type Tree } from './tree';

/** The same bound as Linux. */
const MAX_SYMLINKS = 40;

/**
 * Turns a path as someone wrote it (relative to the root, or under `/project`) into a normal path,
 * following symlinks. What it names need not exist. Throws if it leaves the project at any step.
 *
 * @param last Whether a symlink at the end is followed, as by a read, or kept, as by a delete.
 */
export function resolvePath(
  tree: Tree,
  written: string,
  last: 'follow' | 'keep' = 'follow',
): string {
  if (written.includes('\0')) throw new FileError('EINVAL', 'A path cannot hold a NUL character.');
  let resolved: string[] = [];
  let pending: string[] = [];
  let symlinks = 0;

  function refuse(): never {
    const how =
      symlinks > 0 ? 'leads out of the project through a symlink' : 'is outside the project';
    throw new FileError('EACCES', `${written} ${how}. Use a path below the project's root.`);
  }

  function enter(path: string): void {
    if (path.startsWith('/')) {
      if (!isWithin(path, PROJECT_ROOT)) refuse();
      resolved = [];
    }
    const relative = path.startsWith('/') ? path.slice(PROJECT_ROOT.length) : path;
    pending = [...segmentsOf(relative).filter((name) => name !== '.'), ...pending];
  }

  enter(written);
  for (let name = pending.shift(); name !== undefined; name = pending.shift()) {
    if (name === '..') {
      if (resolved.pop() === undefined) refuse();
      continue;
    }
    const node = lookup(tree, [...resolved, name].join('/'));
    if (node?.kind !== 'symlink' || (last === 'keep' && pending.length === 0)) {
      resolved.push(name);
    } else if (++symlinks > MAX_SYMLINKS) {
      throw new FileError('ELOOP', `${written} is a loop of symlinks.`);
    } else {
      enter(node.target);
    }
  }
  return resolved.join('/');
}

/** For a word that may be no path: `undefined` where `resolvePath` would throw. */
export function pathIfAny(...place: Parameters<typeof resolvePath>): string | undefined {
  try {
    return resolvePath(...place);
  } catch {
    return undefined;
  }
}
