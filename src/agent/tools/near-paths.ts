// Paths that a model has nearly right. It cannot see which form of `é`, or which space, a name has.
import { diffChars } from 'diff';
import { firstOf } from '../../base/wording';
import { FileError } from '../../fs/errors';
import { coveredBy } from '../../fs/glob';
import { nameOf, ownerOf, parentOf, segmentsOf } from '../../fs/paths';
import { resolvePath } from '../../fs/resolve';
import type { Snapshot } from '../../fs/snapshot';
import { lookup, walk, type Tree } from '../../fs/tree';

const MAX_CANDIDATES = 5;
/** Characters added or removed: enough for one that is wrong, or two that are swapped. */
const MAX_SLIPS = 2;
/** Each step enters one more folder, or one more symlink. */
const MAX_STEPS = 40;

/** What is done with the last name of a path. `new` keeps a symlink, and takes the name as written. */
export type LastName = 'follow' | 'keep' | 'new';

/**
 * `resolvePath`, where a name that does not exist stands for the one in its folder that looks the same.
 *
 * @param onPath Told of each path that it names, before and after symlinks.
 */
export function resolveAlike(
  tree: Tree,
  written: string,
  last: LastName,
  onPath: (path: string) => void,
): string {
  let path = written;
  for (let step = 0; ; step++) {
    const kept = resolvePath(tree, path, 'keep');
    path = last === 'follow' ? resolvePath(tree, path) : kept;
    const twin = step < MAX_STEPS && withTwin(tree, path, last);
    for (const each of [kept, path]) if (!twin || lookup(tree, each)) onPath(each);
    if (!twin) return path;
    path = twin;
  }
}

/** The path with its first name that does not exist replaced, if just one looks the same. */
function withTwin(tree: Tree, path: string, last: LastName): string | null {
  const names = segmentsOf(path);
  let folder = tree;
  for (const [index, name] of names.slice(0, last === 'new' ? -1 : undefined).entries()) {
    const node = folder.children.get(name);
    if (!node) {
      const [twin, other] = [...folder.children.keys()].filter((each) => look(each) === look(name));
      return twin === undefined || other !== undefined ? null : names.with(index, twin).join('/');
    }
    if (node.kind !== 'directory') break;
    folder = node;
  }
  return null;
}

function look(name: string): string {
  return name.normalize('NFC').replace(/\p{Space_Separator}/gu, ' ');
}

export interface Searchable {
  readonly snapshot: Snapshot;
  /** Globs for the files that a rule keeps out of searches. */
  readonly guarded: readonly string[];
}

/** Throws unless the project has something at `path`. */
export function assertExists(path: string, files: Searchable): void {
  if (ownerOf(path) === 'tree' && !lookup(files.snapshot.tree, path)) throw notFound(path, files);
}

/** The error for a path that does not exist, which names those that may have been meant. */
export function notFound(path: string, { snapshot, guarded }: Searchable): FileError {
  const isGuarded = coveredBy(guarded);
  const isOurs = !path.startsWith('/') && ownerOf(path) === 'tree';
  const found = (isOurs ? candidatesFor(path, snapshot.tree) : []).filter(
    (candidate) => !isGuarded(candidate),
  );
  const advice =
    found.length > 0
      ? `Did you mean: ${firstOf(found.map(spelledOut), MAX_CANDIDATES)}?`
      : 'Use glob or list_dir to find it.';
  return new FileError('ENOENT', `${path} does not exist. ${advice}`);
}

/** The likeliest first. */
function candidatesFor(path: string, tree: Tree): string[] {
  const wanted = look(path).toLowerCase();
  const stemOf = (file: string): string => file.replace(/(?<=[^/])\.[^./]*$/, '');
  const isSlipOf = (a: string, b: string): boolean =>
    Math.min(a.length, b.length) > MAX_SLIPS &&
    Math.abs(a.length - b.length) <= MAX_SLIPS &&
    diffChars(a, b, { maxEditLength: MAX_SLIPS }) !== undefined;
  const likenesses: readonly ((other: string) => boolean)[] = [
    (other) => other === wanted,
    (other) => other.endsWith(`/${wanted}`) || wanted.endsWith(`/${other}`),
    (other) => stemOf(other) === stemOf(wanted),
    (other) => nameOf(other) === nameOf(wanted) && isSlipOf(other, wanted),
    (other) => parentOf(other) === parentOf(wanted) && isSlipOf(nameOf(other), nameOf(wanted)),
    (other) => nameOf(other) === nameOf(wanted),
  ];
  const ranked = [...walk(tree)].flatMap(([candidate]) => {
    const other = look(candidate).toLowerCase();
    const rank = likenesses.findIndex((isLike) => isLike(other));
    return rank < 0 ? [] : [{ candidate, rank }];
  });
  return ranked.sort((a, b) => a.rank - b.rank).map(({ candidate }) => candidate);
}

/** With JSON's escapes for what cannot be told by its look, so that two twins read differently. */
function spelledOut(path: string): string {
  return path.replace(/[\u0300-\u036f]|(?! )\p{Space_Separator}/gu, (character) => {
    return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  });
}
