import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Catalogue } from '../registry/catalogue';
import { entryOfManifest } from './entry';
import { Graph } from './graph';
import { settle } from './lock';
import { PLAIN_NPM } from './policy';
import { resolveGraph } from './resolve';

const NAMES = ['a', 'b', 'c', 'd', 'e', '@s/f'];
const VERSIONS = ['1.0.0', '1.1.0', '2.0.0'];

/** Dependencies lead only to later names: a cycle of conflicting versions has no finite tree. */
function dependenciesAfter(index, maxKeys) {
  const names = NAMES.slice(index + 1);
  const range = fc.constantFrom('*', '^1.0.0', '1.0.0', '^2.0.0', '>=1.1.0');
  return names.length > 0
    ? fc.dictionary(fc.constantFrom(...names), range, { maxKeys })
    : fc.constant({});
}

function releases(name, index, maxPeers) {
  const release = (version) =>
    fc.record({
      name: fc.constant(name),
      version: fc.constant(version),
      dist: fc.constant({ integrity: 'sha512-unused' }),
      dependencies: dependenciesAfter(index, 3),
      peerDependencies: dependenciesAfter(index, maxPeers),
    });
  return fc.record(Object.fromEntries(VERSIONS.map((version) => [version, release(version)])));
}

function registries(maxPeers) {
  return fc.record(
    Object.fromEntries(NAMES.map((name, index) => [name, releases(name, index, maxPeers)])),
  );
}

async function resolve(registry, dependencies, locked = new Map()) {
  const root = { name: 'app', folder: '/project', location: '', manifest: { dependencies } };
  const entries = new Map([...locked, ['', entryOfManifest(root.manifest)]]);
  const graph = new Graph({ root, current: root, workspaces: [] }, entries, PLAIN_NPM);
  const asked = [];
  const channel = async ({ name }) => {
    asked.push(name);
    return { ok: true, bytes: Buffer.from(JSON.stringify({ versions: registry[name] })) };
  };
  const warnings = [];
  await resolveGraph(graph, {
    catalogue: new Catalogue(channel, 'fresh', 'v20.20.0'),
    force: true,
    warn: (text) => warnings.push(text),
    onProgress: () => {},
  });
  settle(graph);
  const edges = [...entries.keys()].flatMap((location) => [...graph.edgesFrom(location).values()]);
  return { entries, asked, warnings, unmet: edges.filter((edge) => !graph.isMet(edge)) };
}

test.for([0, 1])(
  'with up to %i peers a package, only a reported conflict leaves anything unmet',
  async (maxPeers) => {
    const wanted = dependenciesAfter(-1, 4);
    await fc.assert(
      fc.asyncProperty(registries(maxPeers), wanted, wanted, async (registry, first, second) => {
        const before = await resolve(registry, first);
        const after = await resolve(registry, { ...first, ...second }, before.entries);
        for (const { unmet, warnings } of [before, after]) {
          expect(unmet.filter(({ kind }) => kind !== 'peer' || warnings.length === 0)).toEqual([]);
        }
      }),
      { numRuns: 300 },
    );
  },
);

test('a complete graph resolves to itself, without the registry', async () => {
  await fc.assert(
    fc.asyncProperty(registries(0), dependenciesAfter(-1, 4), async (registry, wanted) => {
      const { entries } = await resolve(registry, wanted);
      expect(await resolve(registry, wanted, structuredClone(entries))).toMatchObject({
        entries,
        asked: [],
      });
    }),
  );
});
