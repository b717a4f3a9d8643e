import type { Change, ChangeSet } from './change-set';
import type { Bytes, Hash } from '../base/hash';
import { isSameEntry, type Tree } from './tree';
import type { Workspace } from './workspace';

/** Passes commits on and sums them up. Unlike a diff, it leaves out what others did meanwhile. */
export class NetChanges implements Workspace {
  private readonly net = new Map<string, Change>();

  constructor(private readonly inner: Workspace) {}

  get tree(): Tree {
    return this.inner.tree;
  }

  get isCopy(): boolean | undefined {
    return this.inner.isCopy;
  }

  read(hash: Hash): Promise<Bytes> {
    return this.inner.read(hash);
  }

  async commit(changeSet: ChangeSet): Promise<void> {
    await this.inner.commit(changeSet);
    addChanges(this.net, changeSet.changes);
  }

  changes(): Change[] {
    return listed(this.net);
  }
}

/** The net effect of lists of changes, one after another, in path order. */
export function sumChanges(lists: readonly (readonly Change[])[]): Change[] {
  const net = new Map<string, Change>();
  for (const changes of lists) addChanges(net, changes);
  return listed(net);
}

function addChanges(net: Map<string, Change>, changes: readonly Change[]): void {
  for (const change of changes) {
    const { before } = net.get(change.path) ?? change;
    net.set(change.path, { ...change, before });
  }
}

function listed(net: ReadonlyMap<string, Change>): Change[] {
  return [...net.values()]
    .filter(({ before, after }) => !isSameEntry(before, after))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}
