// The two ends of the mirror, with the built-in runtime's own mount at the far one.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hashOf } from '../../base/hash';
import { Branch } from '../../fs/branch';
import { commit } from '../../fs/branch.fixture';
import { diffTrees } from '../../fs/change-set';
import { newCause } from '../../fs/journal';
import { EMPTY_TREE, lookup, walk, withEntries } from '../../fs/tree';
import { Mount } from '../../runtime/builtin/kernel/mount';
import { Network } from '../../runtime/builtin/kernel/network';
import { childrenOf, contentOf } from '../../runtime/builtin/kernel/volume';
import { BranchMount } from './mount';
import { ProcessGroup } from './process-group';

const CONTENTS = [[], [1], [2]].map((bytes) => new Uint8Array(bytes));
const { signal } = new AbortController();

const entryOf = (entry) =>
  entry?.kind === 'file'
    ? { kind: 'file', hash: hashOf(entry.bytes), size: entry.bytes.length, mode: entry.mode }
    : entry;

function treeOf(node) {
  if (node.kind === 'file') return entryOf({ ...node, bytes: contentOf(node) });
  if (node.kind === 'symlink') return { kind: 'symlink', target: node.target };
  const children = [...childrenOf(node)].map(([name, child]) => [name, treeOf(child)]);
  return { ...EMPTY_TREE, children: new Map(children) };
}

async function running(calls) {
  const branch = new Branch();
  const mount = new BranchMount(branch, async () => ({
    mount: { fork() {}, ...calls },
    lost: signal,
  }));
  const group = new ProcessGroup(mount, newCause('Program'));
  await group.enter(signal);
  return { branch, mount, group };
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

function edit(branch: Branch, { path, entry }) {
  const changes = diffTrees(branch.tree, withEntries(branch.tree, [[path, entryOf(entry)]]));
  const contents = new Map(CONTENTS.map((bytes) => [hashOf(bytes), bytes]));
  return commit(branch, { changes, contents });
}

test("after edits on both sides, the two are alike and the user's edits stand", async () => {
  const round = fc.record({
    user: fc.array(anUpdate, { maxLength: 3 }),
    program: fc.array(anUpdate, { maxLength: 3 }),
    followsFirst: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(round, { maxLength: 4 }), async (rounds) => {
      const disk = new Mount(new Network(), () => undefined);
      const { branch, mount, group } = await running({
        sync: async (updates) => disk.sync(structuredClone(updates)),
        takeChanges: async (group) => disk.takeChanges(group, () => false),
      });
      for (const { user, program, followsFirst } of rounds) {
        const before = branch.tree;
        disk.actFor({ id: 1, group: group.id }, () => {
          for (const { path, entry } of program) disk.put(`/project/${path}`, entry);
        });
        for (const update of user) await edit(branch, update);
        const edits = diffTrees(before, branch.tree);

        if (followsFirst) await (await mount.connect()).follow(mount);
        await group.sync();
        expect(diffTrees(branch.tree, treeOf(disk.volume.get('/project')))).toEqual([]);
        for (const { path, after } of edits) {
          const node = lookup(branch.tree, path);
          // A removed folder comes back for a file that the program made in it.
          if (!after && node?.kind === 'directory' && node.children.size > 0) continue;
          expect(node ?? null).toEqual(after && expect.objectContaining(after));
        }
      }
    }),
    { numRuns: 500 },
  );
});

test('a path from the runtime that is not in the tree or in /tmp is passed over', async () => {
  const inProject = ['../up', 'a//b', 'a/./b', '.git/config', 'node_modules/p', '', 'fine'];
  const paths = [...inProject.map((path) => `/project/${path}`), '/root', '/tmp/../usr', 'bare'];
  const changes = paths.map((path) => ({ path, entry: { kind: 'directory' } }));
  const { branch, mount } = await running({ takeChanges: async () => ({ changes, reads: [] }) });
  expect([...walk(branch.tree)].map(([path]) => path)).toEqual(['fine']);
  expect([...walk(mount.temp.tree)].map(([path]) => path)).toEqual(['tmp']);
});
