import { concatBytes } from '../../base/bytes';
import type { Bytes } from '../../base/hash';
import { Listeners } from '../../base/listeners';
import { diffTrees, withChanges, type Change } from '../../fs/change-set';
import { TEMP_ROOT } from '../../fs/paths';
import { DEFAULT_MODE, DIRECTORY, EMPTY_TREE, lookup, withEntries } from '../../fs/tree';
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

  /**
   * The same, but what was appended to a file goes after what that holds by now.
   *
   * @param appended The paths that were. By default, those whose start both sides have kept.
   */
  merge(changes: readonly Change[], appended?: ReadonlySet<string>): void {
    this.apply(
      changes.map((change) => {
        const { path, before, after } = change;
        const now = lookup(this.tree, path);
        if (before?.kind !== 'file' || after?.kind !== 'file' || now?.kind !== 'file')
          return change;
        if (now.hash === before.hash || now.hash === after.hash) return change;
        const isAppend =
          startsWith(bytesOf(after), before) &&
          (appended?.has(path) ?? startsWith(bytesOf(now), before));
        if (!isAppend) return change;
        const bytes = concatBytes([bytesOf(now), bytesOf(after).subarray(before.size)]);
        return { path, after: tempEntryOf({ ...after, bytes }) };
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
    const after = tempEntryOf(content);
    if (this.size - sizeOf(lookup(this.tree, path)) + sizeOf(after) > MAX_TEMP_BYTES) {
      return Promise.reject(systemError('ENOSPC', '/tmp is full. Remove files from it.'));
    }
    this.apply([{ path, after }]);
    this.changes.emit();
    return Promise.resolve();
  }

  append(path: string, bytes: Bytes): Promise<void> {
    const node = lookup(this.tree, path);
    if (node?.kind !== 'file') return this.put(path, { kind: 'file', bytes, mode: DEFAULT_MODE });
    return this.put(path, { ...node, bytes: concatBytes([bytesOf(node), bytes]) });
  }

  remove(path: string): Promise<void> {
    this.apply([
      { path, after: null },
      { path: TEMP_ROOT, after: DIRECTORY },
    ]);
    this.changes.emit();
    return Promise.resolve();
  }
}

/** @param standing What it replaces. That is given again if nothing differs. */
export function tempEntryOf(content: RuntimeEntry | null, standing?: Entry): Entry | null {
  if (content?.kind !== 'file') return content;
  const old = standing?.kind === 'file' ? standing : undefined;
  const { bytes, mode = old?.mode ?? DEFAULT_MODE } = content;
  const isSame = old?.size === bytes.length && startsWith(bytes, old);
  const hash = isSame ? old.hash : crypto.randomUUID();
  const file: TempFile = { kind: 'file', hash, size: bytes.length, mode, bytes };
  return file;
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
