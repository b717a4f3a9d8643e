import fc from 'fast-check';
import { expect, test } from 'vitest';
import { newCause } from '../fs/journal';
import { commit } from '../fs/branch.fixture';
import { diffTrees } from '../fs/change-set';
import { hashOf } from '../base/hash';
import { EMPTY_TREE, lookup, walk, withEntries } from '../fs/tree';
import { Branch } from '../fs/branch';

import { Mirror } from './mirror';
import type { FileUpdate } from './port';

const CONTENTS = [[], [1], [2]].map((bytes) => new Uint8Array(bytes));

const entryOf = ({ entry }: FileUpdate) =>
  entry?.kind === 'file'
    ? { kind: 'file', hash: hashOf(entry.bytes), size: entry.bytes.length, mode: entry.mode }
    : entry;

/** Holds files as a tree, and echoes every sync, as the port allows. */
class Disk {
  tree = EMPTY_TREE;
  private changes: FileUpdate[] = [];

  async sync(updates: FileUpdate[]) {
    this.tree = withEntries(
      this.tree,
      updates.map((update) => [update.path, entryOf(update)]),
    );
    this.changes.push(...updates);
  }

  async takeChanges() {
    return this.changes.splice(0);
  }
}

const anUpdate = fc.record({
  path: fc
    .array(fc.constantFrom('a', 'b'), { minLength: 1, maxLength: 3 })
    .map((names) => names.join('/')),
  entry: fc.oneof(
    fc.constantFrom(null, { kind: 'directory' }, { kind: 'symlink', target: 'a' }),
    fc.record({
      kind: fc.constant('file'),
      bytes: fc.constantFrom(...CONTENTS),
      mode: fc.constantFrom(0o644, 0o755),
    }),
  ),
});

function edit(workspace: Branch, update: FileUpdate) {
  const changes = diffTrees(
    workspace.tree,
    withEntries(workspace.tree, [[update.path, entryOf(update)]]),
  );
  return commit(workspace, {
    changes,
    contents: new Map(CONTENTS.map((bytes) => [hashOf(bytes), bytes])),
  });
}

test("after edits on both sides, the two are alike and the user's edits stand", async () => {
  const round = fc.record({
    user: fc.array(anUpdate, { maxLength: 3 }),
    program: fc.array(anUpdate, { maxLength: 3 }),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(round, { maxLength: 4 }), async (rounds) => {
      const [workspace, disk] = [new Branch(), new Disk()];
      const mirror = new Mirror(disk);
      for (const { user, program } of rounds) {
        const before = workspace.tree;
        await disk.sync(program);
        for (const update of user) await edit(workspace, update);
        const edits = diffTrees(before, workspace.tree);

        await mirror.flush(workspace, newCause('Program'));
        expect(diffTrees(workspace.tree, disk.tree)).toEqual([]);
        for (const { path, after } of edits) {
          // What a program makes below a path that the user removed brings that back as a folder.
          if (!after && program.some((made) => made.entry && made.path.startsWith(`${path}/`)))
            continue;
          expect(lookup(workspace.tree, path) ?? null).toEqual(
            after && expect.objectContaining(after),
          );
        }
      }
    }),
    { numRuns: 300 },
  );
});

test('a path from the runtime that is not in the tree is passed over', async () => {
  const [workspace, disk] = [new Branch(), new Disk()];
  const paths = ['../up', '/root', 'a//b', 'a/./b', '.git/config', 'node_modules/p', '', 'fine'];
  await disk.sync(paths.map((path) => ({ path, entry: { kind: 'directory' } })));
  await new Mirror(disk).reconcile(workspace, newCause('Program'));
  expect([...walk(workspace.tree)].map(([path]) => path)).toEqual(['fine']);
});
