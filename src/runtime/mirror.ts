import { diffTrees, type Change } from '../fs/change-set';
import { Draft } from '../fs/draft';
import { ownerOf, parentOf, segmentsOf } from '../fs/paths';
import { Queue } from '../base/queue';
import { DIRECTORY, EMPTY_TREE, lookup, walk, type Tree } from '../fs/tree';
import type { Branch } from '../fs/branch';
import type { Cause } from '../fs/journal';
import type { Snapshot } from '../fs/snapshot';
import type { FileUpdate, Runtime } from './port';

const MEGABYTE = 2 ** 20;

/** A runtime keeps its files in memory, and past this the tab is likely to run out of it. */
export const MAX_MIRRORED_BYTES = 200 * MEGABYTE;

/** Bounds how much content is on its way to the runtime at once. */
const BATCH_BYTES = 8 * MEGABYTE;

/** Keeps a runtime's files and the tree alike, by way of the tree that the runtime last matched. */
export class Mirror {
  private synced = EMPTY_TREE;
  private readonly queue = new Queue();

  constructor(private readonly runtime: Runtime) {}

  /** Commits what programs changed, and returns the paths at which the tree won. */
  reconcile(branch: Branch, cause: Cause): Promise<string[]> {
    return this.queue.run(() => this.takeChanges(branch, cause));
  }

  /** Reconciles, so that no change is written over unseen, then brings the runtime up to date. */
  flush(branch: Branch, cause: Cause): Promise<string[]> {
    return this.queue.run(async () => {
      const conflicts = await this.takeChanges(branch, cause);
      await this.sendChanges(branch);
      return conflicts;
    });
  }

  private async takeChanges(branch: Branch, cause: Cause): Promise<string[]> {
    const draft = new Draft({ tree: this.synced, read: (hash) => branch.read(hash) });
    for (const update of await this.runtime.takeChanges()) {
      if (isInTree(update.path)) apply(draft, update);
    }
    // An echo leaves the draft as it was, so it is no change.
    this.synced = draft.tree;
    return [...(await branch.merge(draft.changeSet(), cause)).conflicts];
  }

  private async sendChanges(snapshot: Snapshot): Promise<void> {
    const { tree } = snapshot;
    // What went with its folder needs no removal of its own.
    const changes = diffTrees(this.synced, tree).filter(
      ({ path }) => lookup(tree, parentOf(path))?.kind === 'directory',
    );
    if (changes.length === 0) return;
    assertFits(tree);
    for (const batch of batchesOf(changes)) {
      const updates = await Promise.all(batch.map((change) => updatesOf(change, snapshot)));
      await this.runtime.sync(updates.flat());
    }
    this.synced = tree;
  }
}

/** Project code can reach the runtime's side of the port, so no path from it is taken on trust. */
function isInTree(path: string): boolean {
  const names = segmentsOf(path);
  const isNormal = names.join('/') === path && !names.some((name) => /^\.\.?$|\0/.test(name));
  return path !== '' && isNormal && ownerOf(path) === 'tree';
}

function apply(draft: Draft, { path, entry }: FileUpdate): void {
  const standing = lookup(draft.tree, path);
  if (standing && standing.kind !== entry?.kind) draft.remove(path);
  if (!entry) return;
  if (lookup(draft.tree, parentOf(path))?.kind !== 'directory') {
    apply(draft, { path: parentOf(path), entry: { kind: 'directory' } });
  }
  if (entry.kind === 'file') draft.writeFile(path, entry.bytes, entry.mode);
  else draft.put(path, entry.kind === 'directory' ? DIRECTORY : entry);
}

function assertFits(tree: Tree): void {
  let bytes = 0;
  for (const [, node] of walk(tree)) if (node.kind === 'file') bytes += node.size;
  if (bytes <= MAX_MIRRORED_BYTES) return;
  throw new Error(
    `This project holds ${Math.ceil(bytes / MEGABYTE)} MB, and programs run only in one of up to ${MAX_MIRRORED_BYTES / MEGABYTE} MB. File tools and the shell's own commands still work. Remove large files to run programs.`,
  );
}

function* batchesOf(changes: readonly Change[]): Generator<Change[]> {
  let batch: Change[] = [];
  let bytes = 0;
  for (const change of changes) {
    if (bytes > BATCH_BYTES) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(change);
    if (change.after?.kind === 'file') bytes += change.after.size;
  }
  yield batch;
}

async function updatesOf({ path, before, after }: Change, from: Snapshot): Promise<FileUpdate[]> {
  const removal = { path, entry: null };
  if (!after) return [removal];
  const entry =
    after.kind === 'file'
      ? { kind: after.kind, bytes: await from.read(after.hash), mode: after.mode }
      : after;
  const isOverwritten = !before || (before.kind === 'file' && after.kind === 'file');
  return isOverwritten ? [{ path, entry }] : [removal, { path, entry }];
}
