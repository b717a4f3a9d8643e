import fc from 'fast-check';
import { expect, test } from 'vitest';
import '../../e2e/support/seed';
import { hashOf } from '../base/hash';
import { amend } from './amend';
import { applyChanges, diffTrees } from './change-set';
import { StaleError } from './errors';
import { isWithin } from './paths';
import { DIRECTORY, EMPTY_TREE, entryOf, lookup, withEntries } from './tree';

const bytesOf = (text: string) => new TextEncoder().encode(text);
const file = (text: string, mode = 0o644) =>
  ({ kind: 'file', hash: hashOf(bytesOf(text)), size: text.length, mode }) as const;
const treeOf = (entries) => withEntries(EMPTY_TREE, entries);
const between = (before, after) => ({ changes: diffTrees(before, after), contents: new Map() });

const path = fc.array(fc.constantFrom('a', 'b', 'c'), { minLength: 1, maxLength: 3 });
const entry = fc.constantFrom(file('1'), file('2'), file('1', 0o755), DIRECTORY, {
  kind: 'symlink',
  target: 'a',
});
const tree = fc
  .array(
    fc.tuple(
      path.map((names) => names.join('/')),
      entry,
    ),
  )
  .map(treeOf);

test('whatever is rejected stays as it was, and the rest lands as proposed or as edited', () => {
  const choice = fc.constantFrom('accept', 'accept', 'reject', 'edit');
  fc.assert(
    fc.property(tree, tree, fc.infiniteStream(choice), (before, after, stream) => {
      const proposed = between(before, after);
      const chosen = proposed.changes.map((change) => ({ ...change, is: stream.next().value }));
      const rejected = chosen.filter(({ is }) => is === 'reject');
      const amendments = chosen
        .filter(({ is }) => is !== 'accept')
        .map(({ path, is }) => ({ path, bytes: is === 'edit' ? bytesOf('mine') : null }));
      const left = amend(proposed, amendments);
      const landed = applyChanges(before, left.changes);

      expect(amend(proposed, amendments.toReversed())).toEqual(left);
      expect(diffTrees(before, landed)).toEqual(left.changes);
      for (const { path, is, ...change } of chosen) {
        const now = entryOf(lookup(landed, path));
        const isTied = rejected.some(
          (other) => isWithin(path, other.path) || isWithin(other.path, path),
        );
        const isEdited = is === 'edit' && change.after?.kind === 'file';
        const wanted = isEdited ? file('mine', change.after.mode) : change.after;
        if (is === 'reject') expect(now).toEqual(change.before);
        else expect(isTied ? [wanted, change.before] : [wanted]).toContainEqual(now);
        if (isEdited) expect(left.contents.get(wanted.hash)).toEqual(bytesOf('mine'));
      }
    }),
    { numRuns: 200 },
  );
});

test('a new folder goes with the only file that it was to hold', () => {
  const proposed = between(EMPTY_TREE, treeOf([['a/b/c', file('1')]]));
  expect(amend(proposed, [{ path: 'a/b/c', bytes: null }]).changes).toEqual([]);
});

test('a folder that is to go does not take along a file that arrived while the card was open', () => {
  const before = treeOf([
    ['old/a', file('1')],
    ['b', file('1')],
  ]);
  const left = amend(between(before, EMPTY_TREE), [{ path: 'b', bytes: null }]);
  const now = withEntries(before, [['old/mine', file('2')]]);
  expect(() => applyChanges(now, left.changes)).toThrow(StaleError);
});
