import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { integrityOf, startRegistry } from '../../../../../e2e/support/registry';
import { memoryCache } from '../npm.fixture';
import { createRegistry } from './client';

const BYTES = new Uint8Array([1, 2, 3]);
const TARBALL = {
  kind: 'tarball',
  name: 'a',
  version: '1.0.0',
  integrity: integrityOf(BYTES),
  source: 'fresh',
};

async function serve() {
  const registry = await startRegistry();
  onTestFinished(registry.close);
  registry.add({ name: 'a', version: '1.0.0' }, TARBALL.integrity, () => BYTES);
  return registry;
}

test('no name or version leads outside the registry’s own path', async () => {
  const registry = await serve();
  const client = createRegistry(`${registry.url}npm`, memoryCache());
  const unit = fc.constantFrom('a', 'a', '1', '@', '/', '..', '.', '\\', '%2e', '?', '#', '\n');
  const text = fc.string({ unit, maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom('packument', 'tarball'),
      text,
      text,
      async (kind, name, version) => {
        expect((await client.request({ ...TARBALL, kind, name, version })).ok).toBe(false);
      },
    ),
    { numRuns: 500 },
  );
  expect(registry.requests.length).toBeGreaterThan(0);
  expect(registry.requests.filter((path) => !/^npm\/[\w@./-]+$/.test(path))).toEqual([]);
});

test('follows a redirect', async () => {
  const registry = await serve();
  registry.faults.set('a', 'redirect');
  const reply = await createRegistry(registry.url, memoryCache()).request(TARBALL);
  expect([reply, registry.requests.length]).toEqual([{ ok: true, bytes: BYTES }, 2]);
});

test('asks once more when a connection drops', async () => {
  const registry = await serve();
  registry.add({ name: 'a', version: '1.0.0' }, TARBALL.integrity, () => {
    registry.faults.set('a', registry.requests.length === 1 ? 'drop' : undefined);
    return BYTES;
  });
  const reply = await createRegistry(registry.url, memoryCache()).request(TARBALL);
  expect([reply, registry.requests.length]).toEqual([{ ok: true, bytes: BYTES }, 2]);
});

test('caches only what matches its hash, and replaces a damaged copy', async () => {
  const registry = await serve();
  const cache = memoryCache();
  const client = createRegistry(registry.url, cache);
  for (const integrity of [integrityOf(new Uint8Array()), 'md5-unknown', '']) {
    expect(await client.request({ ...TARBALL, integrity })).toMatchObject({ code: 'EINTEGRITY' });
  }
  expect(cache.stored.size).toBe(0);
  cache.stored.set(TARBALL.integrity, new Uint8Array([9]));
  expect(await client.request(TARBALL)).toEqual({ ok: true, bytes: BYTES });
  expect(cache.stored.get(TARBALL.integrity)).toEqual(BYTES);
});

test('works when storage does not', async () => {
  const fail = () => Promise.reject(new Error('quota'));
  const client = createRegistry((await serve()).url, { get: fail, set: fail });
  expect(await client.request(TARBALL)).toEqual({ ok: true, bytes: BYTES });
});

test('names the setting when the address is not a URL', async () => {
  const reply = await createRegistry('not a url', memoryCache()).request(TARBALL);
  expect(reply.message).toContain('npmRegistry');
});
