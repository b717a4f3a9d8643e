// Decides what an archive or a folder gives a project, from names and sizes alone.
import { isWithin, joinPath, nameOf, ownerOf, parentOf, segmentsOf } from '../fs/paths';
import type { Entry } from '../fs/tree';
import { assertPathFits, MAX_UNPACKED_BYTES, refuse, Tally } from './limits';

/** What an archive or a picked folder says of one item, before it is read. */
export interface Listed {
  readonly path: string;
  /** `special` is a device, a pipe or the like. */
  readonly kind: Entry['kind'] | 'special';
  readonly size: number;
  readonly mode?: number;
}

export interface Skipped {
  readonly path: string;
  readonly reason: string;
}

export interface Selection<Item> {
  /** The name of the one folder that held everything, which became the root. */
  readonly wrapper: string | null;
  /** By normal path. Those of a bundled repository start with `.git/`. */
  readonly items: ReadonlyMap<string, Item>;
  readonly skipped: readonly Skipped[];
}

/** What is known of where the items come from. */
export interface Origin {
  /** They start at the project's root. */
  readonly keepRoot?: boolean;
  /** They were a project here, so none is clutter, and they come back however far it had grown. */
  readonly isExport?: boolean;
}

const MAC_METADATA = 'macOS metadata';

/** Throws on whatever it cannot take. */
export function select<Item extends Listed>(
  incoming: readonly Item[],
  { keepRoot, isExport }: Origin,
): Selection<Item> {
  const all = incoming.map((item) => ({ ...item, path: normalPath(item.path) }));
  const named = all.filter((item) => item.path !== '');
  const paths = new Set(named.map(({ path }) => path));
  // macOS puts clutter beside the wrapping folder too.
  const telling = named.filter(({ path }) => clutterIn(path, paths)?.path.includes('/') ?? true);
  const wrapper = keepRoot ? null : wrapperOf(telling);
  const unwrapped = (path: string): string =>
    wrapper !== null && isWithin(path, wrapper) ? path.slice(wrapper.length + 1) : path;

  const skipped = new Map<string, string>();
  const items = new Map<string, Item>();
  for (const item of named) {
    const path = unwrapped(item.path);
    const skip = (isExport ? null : clutterIn(item.path, paths)) ?? dependenciesIn(item.path);
    if (skip) skipped.set(unwrapped(skip.path), skip.reason);
    else if (item.kind === 'special') skipped.set(path, 'Not a file, a folder or a symlink');
    else if (path === '.git' && item.kind !== 'directory') {
      skipped.set(path, 'It only points to a repository elsewhere');
    } else if (path !== '') {
      if (item.kind !== 'directory' && items.has(path)) {
        skipped.set(path, 'An earlier entry of the same name; the last one was kept');
      }
      items.set(path, item);
    }
  }

  if (!isExport) applyLimits(items, skipped);
  else if ([...items.values()].reduce((sum, { size }) => sum + size, 0) > MAX_UNPACKED_BYTES) {
    refuse('The project is over 4 GB');
  }
  assertOneKindEach(items);
  return { wrapper, items, skipped: [...skipped].map(([path, reason]) => ({ path, reason })) };
}

/** Throws if the files pass a limit. If only their history does, it is left out. */
function applyLimits(items: Map<string, Listed>, skipped: Map<string, string>): void {
  const tally = new Tally();
  const history = [...items].filter(([path]) => isWithin(path, '.git'));
  const files = [...items].filter(([path]) => !isWithin(path, '.git'));
  count(files, tally).assertWithin();
  if (count(history, tally).excess) {
    for (const [path] of history) items.delete(path);
    skipped.set('.git', `With its history: ${tally.excess ?? ''}`);
  }
}

export function normalPath(path: string): string {
  assertPathFits(path);
  const names = segmentsOf(path).filter((name) => name !== '.');
  const isAbsolute = names.length > 0 && /^(\/|[a-z]:\/)/i.test(path);
  if (isAbsolute || names.includes('..') || path.includes('\0')) {
    throw new Error(
      `The entry "${path}" points outside the project, so nothing was imported. Zip the folder again from inside it.`,
    );
  }
  return names.join('/');
}

export function dependenciesIn(path: string): Skipped | null {
  if (!path.includes('node_modules')) return null;
  const names = segmentsOf(path);
  const depth = names.indexOf('node_modules');
  if (depth < 0 || names.slice(0, depth).includes('.git')) return null;
  return {
    path: names.slice(0, depth + 1).join('/'),
    reason: 'Dependencies are installed in the sandbox, with npm install',
  };
}

function clutterIn(path: string, paths: ReadonlySet<string>): Skipped | null {
  if (isWithin(path, '__MACOSX')) return { path: '__MACOSX', reason: MAC_METADATA };
  const name = nameOf(path);
  // macOS's tar keeps a file's attributes beside it, under its name with `._` before.
  const isAttributes =
    name.startsWith('._') && (name === '._.' || paths.has(joinPath(parentOf(path), name.slice(2))));
  return isAttributes || name === '.DS_Store' ? { path, reason: MAC_METADATA } : null;
}

function wrapperOf(items: readonly Listed[]): string | null {
  const [top] = segmentsOf(items[0]?.path ?? '');
  if (top === undefined || ownerOf(top) !== 'tree') return null;
  const isInside = ({ path, kind }: Listed): boolean =>
    path === top ? kind === 'directory' : path.startsWith(`${top}/`);
  return items.every(isInside) ? top : null;
}

function count(items: readonly (readonly [string, Listed])[], tally: Tally): Tally {
  for (const [, { kind, size }] of items) {
    if (kind !== 'directory') tally.add(size);
  }
  return tally;
}

function assertOneKindEach(items: ReadonlyMap<string, Listed>): void {
  const folders = new Set(['']);
  for (const path of items.keys()) {
    for (let folder = parentOf(path); !folders.has(folder); folder = parentOf(folder)) {
      if ((items.get(folder)?.kind ?? 'directory') !== 'directory') {
        refuse(`${folder} appears both as a folder and as a file or symlink`);
      }
      folders.add(folder);
    }
  }
}
