import fc from 'fast-check';
import { expect, test } from 'vitest';
import { commit } from './branch.fixture';
import { diffTrees } from './change-set';
import { Draft } from './draft';
import { newCause } from './journal';
import { reversalOf, mergeLines } from './merge';
import { encodeText } from './text';
import { lookup, walk } from './tree';
import { draftOf, listing, operations } from './tree.fixture';
import { Branch } from './branch';

async function change(workspace, files: Record<string, string | Uint8Array | null>) {
  const draft = new Draft(workspace);
  for (const [path, content] of Object.entries(files)) {
    if (content === null) draft.remove(path);
    else draft.writeFile(path, typeof content === 'string' ? encodeText(content) : content);
  }
  const changeSet = draft.changeSet();
  await commit(workspace, changeSet);
  return changeSet.changes;
}

async function revert(workspace, changes) {
  const reversal = await reversalOf(workspace, { changes });
  await commit(workspace, reversal);
  return reversal;
}

const bytesAt = (workspace, path) => workspace.read(lookup(workspace.tree, path).hash);

test('a revert gives the earlier tree, and reverting it gives the later one, whatever came between', async () => {
  await fc.assert(
    fc.asyncProperty(operations, operations, operations, async (first, second, third) => {
      const workspace = new Branch();
      const apply = (steps) => commit(workspace, draftOf(workspace, steps).changeSet());
      await apply(first);
      const before = workspace.tree;
      await apply(second);
      const changes = diffTrees(before, workspace.tree);

      const atOnce = workspace.fork();
      expect((await revert(atOnce, changes)).conflicts).toEqual([]);
      expect(listing(atOnce.tree)).toEqual(listing(before));

      await apply(third);
      const latest = workspace.tree;
      const reversal = await revert(workspace, changes);
      // With no conflict to warn of, it touches only the paths that it was given.
      const given = changes.map(({ path }) => path);
      const others = reversal.changes.filter(({ path, before }) => before && !given.includes(path));
      if (reversal.conflicts.length === 0) expect(others).toEqual([]);
      expect((await revert(workspace, reversal.changes)).conflicts).toEqual([]);
      expect(listing(workspace.tree)).toEqual(listing(latest));
    }),
    { numRuns: 300 },
  );
});

test.each([
  { encoding: 'utf-8', bom: true },
  { encoding: 'utf-16le', bom: true },
  { encoding: 'latin1', bom: false },
] as const)('a later edit elsewhere in the file stays, in $encoding', async (format) => {
  const workspace = new Branch();
  const file = (text: string) => encodeText(text.replaceAll(' ', '\r\n'), format);
  await change(workspace, { a: file('café two three four') });
  const changes = await change(workspace, { a: file('café TWO three four') });
  await change(workspace, { a: file('zero café TWO three FOUR') });
  expect((await revert(workspace, changes)).conflicts).toEqual([]);
  expect(await bytesAt(workspace, 'a')).toEqual(file('zero café two three FOUR'));
});

test('a later edit of the same line, of a new file or of a binary is a conflict', async () => {
  const workspace = new Branch();
  await change(workspace, { text: 'one\n', binary: Uint8Array.of(0, 1) });
  const changes = await change(workspace, { text: 'two\n', binary: Uint8Array.of(0, 2), new: 'a' });
  await change(workspace, { text: 'three\n', binary: Uint8Array.of(0, 3), new: 'b' });
  expect((await revert(workspace, changes)).conflicts).toEqual(['binary', 'new', 'text']);
});

test('a new folder stays for a file that came later', async () => {
  const workspace = new Branch();
  const changes = await change(workspace, { 'kept/a': 'a', 'gone/a': 'a' });
  await change(workspace, { 'kept/b': 'b' });
  expect((await revert(workspace, changes)).conflicts).toEqual([]);
  expect([...walk(workspace.tree)].map(([path]) => path)).toEqual(['kept', 'kept/b']);
});

test('a merge with an unchanged side, or of two equal sides, gives the changed one', () => {
  const text = fc.array(fc.constantFrom('a', 'b', 'c', '')).map((lines) => lines.join('\n'));
  fc.assert(
    fc.property(text, text, (base, changed) => {
      expect(mergeLines(base, base, changed)).toBe(changed);
      expect(mergeLines(base, changed, base)).toBe(changed);
      expect(mergeLines(base, changed, changed)).toBe(changed);
    }),
  );
});

test('appends that were made to one version all land, in the order of their merges', async () => {
  const piece = fc.uint8Array({ maxLength: 3, max: 1 });
  await fc.assert(
    fc.asyncProperty(fc.option(piece), fc.array(piece, { minLength: 1 }), async (start, pieces) => {
      const branch = new Branch();
      if (start) await change(branch, { log: start });
      const changeSets = pieces.map((bytes) => {
        const draft = new Draft(branch);
        draft.writeFile('log', new Uint8Array([...(start ?? []), ...bytes]));
        return { ...draft.changeSet(), appended: new Set(['log']) };
      });
      for (const changeSet of changeSets) await branch.merge(changeSet, newCause('Test'));
      const all = [start ?? [], ...pieces].flatMap((bytes) => [...bytes]);
      expect([...(await bytesAt(branch, 'log'))]).toEqual(all);
    }),
  );
});

test('an append that is merged brings its change of mode', async () => {
  const branch = new Branch();
  await change(branch, { run: 'a' });
  const draft = new Draft(branch);
  draft.writeFile('run', encodeText('ab'), 0o755);
  await change(branch, { run: 'ac' });
  await branch.merge({ ...draft.changeSet(), appended: new Set(['run']) }, newCause('Test'));
  expect(await bytesAt(branch, 'run')).toEqual(encodeText('acb'));
  expect(lookup(branch.tree, 'run').mode).toBe(0o755);
});
