import type { Bytes } from '../../base/hash';
import type { Change } from '../../fs/change-set';
import type { Snapshot } from '../../fs/snapshot';
import type { FileEntry } from '../../fs/tree';

/** How long a job is taken to need from reading a file to writing it. */
const KEPT_MS = 30_000;
const MAX_VERSIONS = 40;
/** Nobody types in a larger file. */
const MAX_FILE_BYTES = 2 ** 20;

const TOKEN = /\w+|\s+|./gu;

interface Replaced {
  readonly version: FileEntry;
  readonly time: number;
}

/**
 * For a runtime that does not say what a job read: the versions that edits have lately replaced
 * under it. What the job then writes was made from the one that it is most like.
 */
export class ReplacedVersions {
  private readonly byPath = new Map<string, readonly Replaced[]>();

  note(changes: readonly Change[]): void {
    for (const { path, before, after } of changes) {
      if (before?.kind !== 'file' || after?.kind !== 'file' || before.size > MAX_FILE_BYTES)
        continue;
      const versions = [...this.recent(path), { version: before, time: Date.now() }];
      this.byPath.set(path, versions.slice(-MAX_VERSIONS));
    }
  }

  /** The earlier version that a change was made from, or `null` if it was the one that stood there. */
  async baseOf(
    { path, before }: Change,
    written: Bytes,
    branch: Snapshot,
  ): Promise<FileEntry | null> {
    const earlier = this.recent(path).map(({ version }) => version);
    this.byPath.delete(path);
    if (earlier.length === 0 || before?.kind !== 'file') return null;
    const wanted = tokensOf(written);
    let best = { version: before, distance: Infinity };
    // In a tie the older is safer: the merge then keeps more of what was typed.
    for (const version of [...earlier, before]) {
      const distance = distanceBetween(wanted, tokensOf(await branch.read(version.hash)));
      if (distance < best.distance) best = { version, distance };
    }
    return best.version === before ? null : best.version;
  }

  clear(): void {
    this.byPath.clear();
  }

  private recent(path: string): Replaced[] {
    return (this.byPath.get(path) ?? []).filter(({ time }) => Date.now() - time < KEPT_MS);
  }
}

function tokensOf(bytes: Bytes): string[] {
  return new TextDecoder().decode(bytes).match(TOKEN) ?? [];
}

/** How many tokens one has that the other lacks. Unlike a diff, it takes no longer for texts far apart. */
function distanceBetween(one: readonly string[], other: readonly string[]): number {
  const surplus = new Map<string, number>();
  for (const token of one) surplus.set(token, (surplus.get(token) ?? 0) + 1);
  for (const token of other) surplus.set(token, (surplus.get(token) ?? 0) - 1);
  return [...surplus.values()].reduce((sum, count) => sum + Math.abs(count), 0);
}
