import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bash } from '../../../e2e/support/real-git';
import { diffTrees } from '../../fs/change-set';
import { Draft } from '../../fs/draft';
import { draftOf, operations, snapshots } from '../../fs/tree.fixture';
import { EMPTY_SNAPSHOT } from '../../fs/snapshot';
import { fromRaw } from '../bytes';
import { filesIn, filesOnDisk, tempFolder, writeFolder } from '../disk.fixture';
import { editsBetween } from './edits';
import { writePatch } from './write';

async function expectGitToApply(before, after) {
  const patch = await writePatch(diffTrees(before.tree, after.tree), (hash) => after.read(hash));
  const folder = tempFolder();
  await writeFolder(folder, before);
  const applied = bash(folder, 'git apply --allow-empty --whitespace=nowarn', patch);
  expect(applied).toMatchObject({ stderr: '', exitCode: 0 });
  expect(filesOnDisk(folder)).toEqual(await filesIn(after));
}

test('git applies the patch between any two trees', async () => {
  await fc.assert(
    fc.asyncProperty(snapshots, operations, (before, steps) =>
      expectGitToApply(before, draftOf(before, steps)),
    ),
    { numRuns: 30 },
  );
});

test('git applies edits of any text, under any name', async () => {
  const names = [
    'a b.txt',
    'tab\there',
    'quo"te',
    'new\nline',
    '日本/語.md',
    '-dash',
    'end ',
    'x b/y',
  ];
  const text = fc
    .array(fc.constantFrom('a\n', 'b\n', '\n', '  c\r\n', '\xe9\n', '-- d\n', 'e'), {
      size: 'medium',
    })
    .map((lines) => fromRaw(lines.join('')));
  const texts = fc.array(fc.tuple(text, text), {
    minLength: names.length,
    maxLength: names.length,
  });
  await fc.assert(
    fc.asyncProperty(texts, (pairs) => {
      const before = new Draft(EMPTY_SNAPSHOT);
      pairs.forEach(([old], index) => before.writeFile(names[index], old));
      const after = new Draft(before);
      pairs.forEach(([, fresh], index) => after.writeFile(names[index], fresh));
      return expectGitToApply(before, after);
    }),
    { numRuns: 15 },
  );
});

test.each(['readable', 'merge'])('%s edits turn any text into any other', (manner) => {
  const text = fc.array(fc.nat(30).map(String), { maxLength: 900, size: 'max' });
  const short = fc.array(fc.nat(30).map(String));
  fc.assert(
    fc.property(fc.oneof(short, text), fc.oneof(short, text), (before, after) => {
      const edited = editsBetween(before, after, manner).reduceRight(
        (lines, { from, to, newFrom, newTo }) =>
          lines.toSpliced(from, to - from, ...after.slice(newFrom, newTo)),
        before,
      );
      expect(edited).toEqual(after);
    }),
    { numRuns: 100 },
  );
});

test('a rewritten file of 100,000 lines is one edit', () => {
  const lines = (word) => Array.from({ length: 100_000 }, (_, index) => `${word} ${index}\n`);
  expect(editsBetween(lines('old'), lines('new'))).toEqual([
    { from: 0, to: 100_000, newFrom: 0, newTo: 100_000 },
  ]);
});
