import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Branch } from './branch';
import { commit } from './branch.fixture';
import { draftOf, listing, operations, snapshots } from './tree.fixture';

const change = async (branch: Branch, steps) => {
  const changeSet = draftOf(branch, steps).changeSet();
  await commit(branch, changeSet);
  return changeSet.changes;
};

async function branchOf(snapshot) {
  const branch = new Branch();
  await commit(branch, snapshot.changeSet());
  return branch;
}

test('what a fork inherits never shows in its diff, and takes no file of its own from it', () =>
  fc.assert(
    fc.asyncProperty(
      snapshots,
      operations,
      fc.array(fc.tuple(operations, fc.boolean()), { maxLength: 3 }),
      async (base, own, landings) => {
        const parent = await branchOf(base);
        const fork = parent.fork();
        await change(fork, own);
        const before = fork.diff().changes;
        for (const [steps, isInherited] of landings) {
          const changes = await change(parent, steps);
          if (isInherited) await fork.inherit(changes);
        }
        const after = fork.diff().changes;
        expect(before).toEqual(expect.arrayContaining(after));
        const written = before.filter((it) => it.after && it.after.kind !== 'directory');
        expect(after).toEqual(expect.arrayContaining(written));
      },
    ),
    { numRuns: 500 },
  ));

test('a fork with no changes that inherits all is its parent', () =>
  fc.assert(
    fc.asyncProperty(snapshots, fc.array(operations, { maxLength: 3 }), async (base, landings) => {
      const parent = await branchOf(base);
      const fork = parent.fork();
      for (const steps of landings) await fork.inherit(await change(parent, steps));
      expect(listing(fork.tree)).toEqual(listing(parent.tree));
    }),
  ));
