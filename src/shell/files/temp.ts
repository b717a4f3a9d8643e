import { concatBytes } from '../../base/bytes';
import type { Bytes } from '../../base/hash';
import { Listeners } from '../../base/listeners';
import { diffTrees, withChanges, type Change } from '../../fs/change-set';
import { TEMP_ROOT } from '../../fs/paths';
import {
  DEFAULT_MODE,
  DIRECTORY,
  EMPTY_TREE,
  isSameEntry,
  lookup,
  withEntries,
} from '../../fs/tree';
import type { Entry, FileEntry, Tree } from '../../fs/tree';
import type { RuntimeEntry } from '../../runtime/port';
import type { Listed } from '../interpreter/protocol';
import { systemError } from '../kernel/errors';
import type { Content, Standing, Volume } from './table';

/** All of it is in the tab's memory. */
const MAX_TEMP_BYTES = 256 * 2 ** 20;

export const EMPTY_TEMP = withEntries(EMPTY_TREE, [[TEMP_ROOT, DIRECTORY]]);

/** It holds its own bytes, which so go when no tree has it. Its `hash` only tells it from others. */
interface TempFile extends FileEntry {
  readonly bytes: Bytes;
  /** Appends keep it, and any other write makes a new one. `null` if an append made the file. */
  readonly rewrite: string | null;
}

/** A mount's `/tmp`, which is never saved. It is a tree with that one folder in it. */
export class TempVolume implements Volume {
  /** Told of the shell's changes. */
  readonly changes = new Listeners<void>();

  constructor(
    public tree: Tree = EMPTY_TEMP,
    private size = 0,
  ) {}

  fork(): TempVolume {
    return new TempVolume(this.tree, this.size);
  }

  bytesAt(path: string): Bytes | null {
    const node = lookup(this.tree, path);
    return node?.kind === 'file' ? bytesOf(node) : null;
  }

  /** Makes changes that were made to another tree, however full it is. The later write stands. */
  apply(changes: readonly Pick<Change, 'path' | 'after'>[]): void {
    if (changes.length === 0) return;
    const tree = withChanges(this.tree, changes);
    for (const { before, after } of diffTrees(this.tree, tree)) {
      this.size += sizeOf(after) - sizeOf(before);
    }
    this.tree = tree;
  }

  /** The same, but what was only appended to a file goes after what that holds by now. */
  merge(changes: readonly Change[]): void {
    this.apply(
      changes.map((change) => {
        const now = lookup(this.tree, change.path);
        const isMoved = now?.kind === 'file' && !isSameEntry(now, change.before);
        const added = isMoved && !isSameEntry(now, change.after) && appendedBy(change);
        return added ? { path: change.path, after: withAppended(now, added) } : change;
      }),
    );
  }

  at(path: string): Promise<Standing | null> {
    return Promise.resolve(lookup(this.tree, path) ?? null);
  }

  list(path: string): Promise<Listed[]> {
    const folder = lookup(this.tree, path);
    const children = folder?.kind === 'directory' ? [...folder.children] : [];
    return Promise.resolve(children.map(([name, { kind }]) => ({ name, kind })));
  }

  read(path: string): Promise<Bytes> {
    return Promise.resolve(this.bytesAt(path) ?? new Uint8Array());
  }

  put(path: string, content: Content): Promise<void> {
    return this.store(path, tempEntryOf(content));
  }

  append(path: string, bytes: Bytes): Promise<void> {
    const node = lookup(this.tree, path);
    return this.store(path, withAppended(node?.kind === 'file' ? node : undefined, bytes));
  }

  remove(path: string): Promise<void> {
    this.apply([
      { path, after: null },
      { path: TEMP_ROOT, after: DIRECTORY },
    ]);
    this.changes.emit();
    return Promise.resolve();
  }

  private store(path: string, after: Entry | null): Promise<void> {
    if (this.size - sizeOf(lookup(this.tree, path)) + sizeOf(after) > MAX_TEMP_BYTES) {
      return Promise.reject(systemError('ENOSPC', '/tmp is full. Remove files from it.'));
    }
    this.apply([{ path, after }]);
    this.changes.emit();
    return Promise.resolve();
  }
}

/**
 * @param standing What it replaces. That is given again if nothing differs.
 * @param isAppend Whether it may have been made by adding to that.
 */
export function tempEntryOf(
  content: RuntimeEntry | null,
  standing?: Entry,
  isAppend = false,
): Entry | null {
  if (content?.kind !== 'file') return content;
  const old = standing?.kind === 'file' ? standing : undefined;
  const { bytes, mode = old?.mode ?? DEFAULT_MODE } = content;
  const isSameSize = old?.size === bytes.length;
  const kept = old && (isSameSize || isAppend) && startsWith(bytes, old) ? old : undefined;
  const hash = kept && isSameSize ? kept.hash : crypto.randomUUID();
  const rewrite = kept ? rewriteOf(kept) : hash;
  const file: TempFile = { kind: 'file', hash, size: bytes.length, mode, bytes, rewrite };
  return file;
}

function withAppended(file: FileEntry | undefined, added: Bytes): TempFile {
  const bytes = concatBytes(file ? [bytesOf(file), added] : [added]);
  const [hash, mode] = [crypto.randomUUID(), file?.mode ?? DEFAULT_MODE];
  return { kind: 'file', hash, size: bytes.length, mode, bytes, rewrite: rewriteOf(file) };
}

/** What a change added to a file's end, if that is all that it did. */
function appendedBy({ before, after }: Change): Bytes | null {
  if (after?.kind !== 'file' || (before && before.kind !== 'file')) return null;
  const bytes = bytesOf(after);
  const isAppend = rewriteOf(after) === rewriteOf(before) && (!before || startsWith(bytes, before));
  return isAppend ? bytes.subarray(before?.size) : null;
}

function rewriteOf(file: FileEntry | TempFile | null | undefined): string | null {
  return file && 'rewrite' in file ? file.rewrite : null;
}

export function bytesOf(file: FileEntry | TempFile): Bytes {
  return 'bytes' in file ? file.bytes : new Uint8Array();
}

function startsWith(bytes: Bytes, file: FileEntry): boolean {
  return bytesOf(file).every((byte, at) => byte === bytes[at]);
}

function sizeOf(entry: Entry | null | undefined): number {
  return entry?.kind === 'file' ? entry.size : 0;
}
