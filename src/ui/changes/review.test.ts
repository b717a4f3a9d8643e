import fc from 'fast-check';
import { expect, test } from 'vitest';
import '../../../e2e/support/seed';
import { amend } from '../../fs/amend';
import { applyChanges, diffTrees } from '../../fs/change-set';
import { DIRECTORY, EMPTY_TREE, withEntries } from '../../fs/tree';
import { Review } from './review';

const file = (hash: string) => ({ kind: 'file', hash, size: 1, mode: 0o644 }) as const;
const treeOf = (entries) => withEntries(EMPTY_TREE, entries);
const changesOf = (before, after) => diffTrees(treeOf(before), treeOf(after));

test('what lands is exactly the rows that are ticked, each move with both its ends', () => {
  const path = fc.array(fc.constantFrom('a', 'b', 'c'), { minLength: 1, maxLength: 3 });
  const entry = fc.constantFrom(file('1'), file('2'), file('3'), DIRECTORY);
  const tree = fc
    .array(
      fc.tuple(
        path.map((names) => names.join('/')),
        entry,
      ),
    )
    .map(treeOf);
  fc.assert(
    fc.property(tree, tree, fc.array(fc.nat()), (before, after, clicks) => {
      const changes = diffTrees(before, after);
      fc.pre(changes.length > 0);
      const review = new Review(changes);
      const isTicked = ({ path }) => !review.state.left.has(path);
      for (const click of clicks) {
        const row = review.rows[click % review.rows.length];
        const wanted = !isTicked(row);
        review.accept(row, wanted);
        expect(isTicked(row)).toBe(wanted);
      }
      const chosen = amend({ changes, contents: new Map() }, review.amendments());
      const landed = diffTrees(before, applyChanges(before, chosen.changes));
      const ticked = review.rows
        .filter(isTicked)
        .flatMap((row) => [row.path, row.movedFrom ?? []].flat());
      expect(landed.map(({ path }) => path).sort()).toEqual(ticked.sort());
    }),
    { numRuns: 200 },
  );
});

test('nothing may approve until each open diff of what would land is drawn', () => {
  expect(new Review([]).isDrawn).toBe(true);
  const review = new Review(
    changesOf(
      [],
      [
        ['a', file('1')],
        ['b', file('2')],
      ],
    ),
  );
  review.markDrawn('a');
  expect(review.isDrawn).toBe(false);
  review.accept(review.rows[1], false);
  expect(review.isDrawn).toBe(true);
  review.setOpen('a', false);
  review.setOpen('a', true);
  expect(review.isDrawn).toBe(false);
});

test('a review is of equal changes, and of no others', () => {
  const adding = (hash) => changesOf([], [['a', file(hash)]]);
  const review = new Review(adding('1'));
  expect([adding('1'), adding('2'), []].map((each) => review.isOf(each))).toEqual([
    true,
    false,
    false,
  ]);
});

test('an edit counts unless its file is rejected, and one that cannot be written names the file', () => {
  const review = new Review(changesOf([], [['a', file('1')]]));
  const bytes = new Uint8Array([1]);
  review.setEdit('a', { bytes: () => bytes });
  review.acceptAll(false);
  expect(review.amendments()).toEqual([{ path: 'a', bytes: null }]);
  review.acceptAll(true);
  expect(review.amendments()).toEqual([{ path: 'a', bytes }]);
  review.setEdit('a', { bytes: () => JSON.parse('') });
  expect(() => review.amendments()).toThrow('Your edit of a cannot be written.');
});
