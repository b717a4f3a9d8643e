import type { Bytes, Hash } from '../base/hash';
import {
  DEFAULT_MODE,
  DIRECTORY,
  EMPTY_TREE,
  withEntries,
  type Entry,
  type Tree,
} from '../fs/tree';
import { hashed, type Content } from './content';
import { inBatches, type Progress } from './pace';
import { select, type Listed, type Origin, type Skipped } from './selection';

export type { Skipped };

/** An item that reads itself, giving at most `size` bytes. */
export interface Incoming extends Listed {
  read(): Promise<Bytes>;
}

export interface Imported {
  /** The name of the one folder that held everything, which became the root. */
  readonly wrapper: string | null;
  readonly tree: Tree;
  /** What a bundled `.git` held. */
  readonly repository?: Tree;
  readonly contents: ReadonlyMap<Hash, Bytes>;
  readonly skipped: readonly Skipped[];
  /** False for a picked folder, and for a zip that was made on Windows. Nor do those tell of links. */
  readonly hasModes: boolean;
}

export type ImportOptions = Progress & Origin;

/** Builds a tree in memory. It throws, having stored nothing, on whatever it cannot take. */
export function importItems(
  incoming: readonly Incoming[],
  options: ImportOptions = {},
): Promise<Imported> {
  const readAll = (batch: Incoming[]): Promise<Content[]> =>
    Promise.all(batch.map(async (item) => hashed(await item.read())));
  return importListed(incoming, readAll, options);
}

/** Like `importItems`, for items that are read a batch at a time. */
export async function importListed<Item extends Listed>(
  listed: readonly Item[],
  readAll: (batch: Item[]) => Promise<Content[]>,
  options: ImportOptions,
): Promise<Imported> {
  const { wrapper, items, skipped } = select(listed, options);
  // In order, so that neighbours share a pack and a walk of the tree reads each pack once.
  const sorted = [...items].sort(([a], [b]) => (a < b ? -1 : 1));
  const files = sorted.map(([, item]) => item).filter(({ kind }) => kind !== 'directory');
  const read = (await inBatches(files, readAll, options)).values();

  const contents = new Map<Hash, Bytes>();
  const entries = sorted.map(([path, { kind, mode = DEFAULT_MODE }]): [string, Entry] => {
    const content = kind === 'directory' ? undefined : read.next().value;
    if (!content) return [path, DIRECTORY];
    const { data, hash } = content;
    if (kind === 'symlink') return [path, { kind, target: new TextDecoder().decode(data) }];
    contents.set(hash, data);
    return [path, { kind: 'file', hash, size: data.length, mode }];
  });

  const whole = withEntries(EMPTY_TREE, entries);
  const repository = whole.children.get('.git');
  const tree = withEntries(whole, [['.git', null]]);
  const hasModes = files.some(({ mode }) => mode !== undefined);
  const imported = { wrapper, tree, contents, skipped, hasModes };
  return repository?.kind === 'directory' ? { ...imported, repository } : imported;
}
