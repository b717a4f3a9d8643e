import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyChanges, diffTrees, stalePaths } from './change-set';
import { StaleError } from './errors';
import { Folders } from '../store/folders';
import { decodeText, encodeText } from './text';
import { draftOf, listing, operations, snapshots } from './tree.fixture';

test('the difference between two trees turns the first into the second, and leaves it as it was', () => {
  fc.assert(
    fc.property(snapshots, snapshots, (a, b) => {
      const before = listing(a.tree);
      expect(listing(applyChanges(a.tree, diffTrees(a.tree, b.tree)))).toEqual(listing(b.tree));
      expect(listing(a.tree)).toEqual(before);
    }),
  );
});

test('on a tree that has moved, a change set does just what it says or is refused', () => {
  fc.assert(
    fc.property(snapshots, operations, operations, (base, mine, theirs) => {
      const { changes } = draftOf(base, mine).changeSet();
      const { tree } = draftOf(base, theirs);
      if (stalePaths(tree, changes).length > 0) {
        expect(() => applyChanges(tree, changes)).toThrow(StaleError);
      } else {
        expect(changes).toEqual(
          expect.arrayContaining(diffTrees(tree, applyChanges(tree, changes))),
        );
      }
    }),
    { numRuns: 1000 },
  );
});

test('a tree comes back from its records, and only an equal tree has its hash', () => {
  fc.assert(
    fc.property(snapshots, snapshots, (a, b) => {
      const records = new Map();
      const hash = new Folders().hash(a.tree, records);
      const reopened = new Folders();
      reopened.add(records);
      expect(listing(reopened.tree(hash))).toEqual(listing(a.tree));
      expect(reopened.hash(b.tree, new Map()) === hash).toBe(
        diffTrees(a.tree, b.tree).length === 0,
      );
    }),
  );
});

test('whatever is decoded as text encodes to the same bytes', () => {
  const boms = fc.constantFrom([], [0xef, 0xbb, 0xbf], [0xff, 0xfe], [0xfe, 0xff]);
  fc.assert(
    fc.property(boms, fc.uint8Array({ min: 9 }), (bom, rest) => {
      const bytes = new Uint8Array([...bom, ...rest]);
      const file = decodeText(bytes);
      fc.pre(file !== null);
      expect(encodeText(file.text, file)).toEqual(bytes);
    }),
    { numRuns: 500 },
  );
});
