// Puts changes on disk, a path at a time. Each step first checks that the disk holds what it is to
// replace, and that the store holds that too. Nothing is removed with what is below it.
import { hashOf } from '../base/hash';
import { withChanges, type Change } from '../fs/change-set';
import { nameOf, parentOf, segmentsOf } from '../fs/paths';
import type { Snapshot } from '../fs/snapshot';
import { entryOf, isSameEntry, lookup } from '../fs/tree';
import type { Entry, FileEntry, Tree } from '../fs/tree';
import { isUnsafeName } from '../git/store/names';
import type { DiskState } from '../store/disk';
import { contentOf, find, isNamed, keyOf, type Folder } from './handles';

const EMPTY_FILE = { hash: hashOf(new Uint8Array()), size: 0 };
const EXECUTABLE = 0o100;

/** The disk does not hold what a step was to replace, so the step did nothing. */
export class Moved extends Error {
  override readonly name = 'Moved';

  constructor() {
    super('Something else stands there on disk, perhaps under a name that differs only in case.');
  }
}

/** A folder that was to go holds more than the project knew of, so it stays. */
export class Inhabited extends Error {
  override readonly name = 'Inhabited';
}

/**
 * Changes as steps that each create, rewrite or remove one thing. What is removed goes last, so
 * that a file that moves is never in neither place, unless it is in the way.
 */
export function stepsOf(changes: readonly Change[]): Change[] {
  const removals: Change[] = [];
  const writes: Change[] = [];
  for (const { path, before, after } of changes) {
    const isRewrite = before?.kind === after?.kind;
    if (before && !isRewrite) removals.push({ path, before, after: null });
    if (after) writes.push({ path, before: isRewrite ? before : null, after });
  }
  removals.reverse();
  const created = new Set(writes.flatMap(({ path, before }) => (before ? [] : keyOf(path))));
  const isInTheWay = (path: string): boolean =>
    path !== '' && (created.has(keyOf(path)) || isInTheWay(parentOf(path)));
  return [
    ...removals.filter(({ path }) => isInTheWay(path)),
    ...writes,
    ...removals.filter(({ path }) => !isInTheWay(path)),
  ];
}

/** Why a step is never taken, whatever the disk holds. */
export function objectionTo({ path, before, after }: Change): string | undefined {
  if (before?.kind === 'symlink' || after?.kind === 'symlink') {
    return 'A page cannot make, change or remove a symlink. Do that in your own terminal.';
  }
  // On macOS `.GIT/hooks` is `.git/hooks`.
  const owned = segmentsOf(path).find(
    (name) => isUnsafeName(name) || keyOf(name) === 'node_modules',
  );
  return owned && `Nothing is written to ${owned} on disk.`;
}

/** Throws `Moved` or `Inhabited`, or whatever the disk has against it. */
export async function takeStep(root: Folder, step: Change, store: Snapshot): Promise<void> {
  const { path, before, after } = step;
  // A page cannot set a mode.
  if (before?.kind === 'file' && after?.kind === 'file' && before.hash === after.hash) return;
  if (before?.kind === 'file') await store.read(before.hash);

  const name = nameOf(path);
  const folder = await folderAt(root, parentOf(path));
  const found = await find(folder, name);
  if (found?.kind !== before?.kind) throw new Moved();

  if (found?.kind === 'file' && before?.kind === 'file') {
    if (after?.kind === 'file') return rewrite(found, before, after, store);
    await assertHolds(found, before);
    return folder.removeEntry(name);
  }
  if (found) return removeFolder(folder, name);
  if (after?.kind === 'file') return create(folder, name, after, store);
  await folder.getDirectoryHandle(name, { create: true }).catch(explainCreation);
}

/** The state once these steps are on disk. A file that is rewritten keeps the mode that it has there. */
export function advanced(state: DiskState, steps: readonly Change[]): DiskState {
  const unmarked = steps
    .filter(({ before, after }) => isExecutable(after) && !isExecutable(before))
    .map(({ path }) => path);
  return {
    ...state,
    known: withChanges(state.known, steps),
    notExecutable: [...new Set([...state.notExecutable, ...unmarked])],
  };
}

/** How far a change had got when its write was cut short, unless the disk shows no sign of it. */
export function ownWorkAt(change: Change, disk: Tree): Change | undefined {
  const { before, after } = change;
  const found = entryOf(lookup(disk, change.path));
  const isRewrite = before?.kind === after?.kind;
  if (found?.kind === 'file' && after?.kind === 'file') {
    const isOwn = found.hash === after.hash || (!isRewrite && found.size === 0);
    return isOwn ? { ...change, after: { ...found, mode: after.mode } } : undefined;
  }
  const isOwn = found ? isSameEntry(found, after) : before && !isRewrite;
  return isOwn ? { ...change, after: found } : undefined;
}

export function isExecutable(entry: Entry | null): boolean {
  return entry?.kind === 'file' && (entry.mode & EXECUTABLE) !== 0;
}

async function folderAt(root: Folder, path: string): Promise<Folder> {
  let folder = root;
  try {
    for (const name of segmentsOf(path)) folder = await folder.getDirectoryHandle(name);
  } catch (error) {
    throw isNamed(error, 'NotFoundError', 'TypeMismatchError') ? new Moved() : error;
  }
  return folder;
}

/** The API makes a file empty, and only then lets it be written. */
async function create(
  folder: Folder,
  name: string,
  entry: FileEntry,
  store: Snapshot,
): Promise<void> {
  const handle = await folder.getFileHandle(name, { create: true }).catch(explainCreation);
  try {
    await rewrite(handle, EMPTY_FILE, entry, store);
  } catch (error) {
    await assertHolds(handle, EMPTY_FILE)
      .then(() => folder.removeEntry(name))
      .catch(() => undefined);
    throw error;
  }
}

/** The browser writes a copy, which `close` puts in the file's place. The check comes just before. */
async function rewrite(
  handle: FileSystemFileHandle,
  before: typeof EMPTY_FILE,
  after: FileEntry,
  store: Snapshot,
): Promise<void> {
  const bytes = await store.read(after.hash);
  const copy = await handle.createWritable();
  try {
    await copy.write(bytes);
    await assertHolds(handle, before);
  } catch (error) {
    await copy.abort().catch(() => undefined);
    throw error;
  }
  await copy.close();
}

async function removeFolder(parent: Folder, name: string): Promise<void> {
  try {
    await parent.removeEntry(name);
  } catch (error) {
    throw isNamed(error, 'InvalidModificationError') ? new Inhabited() : error;
  }
}

/** By content. A size and a time can stay the same through a change. */
async function assertHolds(
  handle: FileSystemFileHandle,
  { hash, size }: typeof EMPTY_FILE,
): Promise<void> {
  const file = await handle.getFile();
  if (file.size !== size || (await contentOf(file)).hash !== hash) throw new Moved();
}

function explainCreation(cause: unknown): never {
  if (!isNamed(cause, 'NotFoundError')) throw cause;
  throw new Error('The browser cannot make it. A symlink may stand there.', { cause });
}
