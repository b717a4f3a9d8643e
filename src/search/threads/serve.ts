// The worker's end: a copy of the tree, kept up by differences, with contents fetched by hash.
import { expose, releaseProxy, type Remote } from 'comlink';
import type { Bytes, Hash } from '../../base/hash';
import { EMPTY_TREE, withEntries } from '../../fs/tree';
import type { Snapshot } from '../../fs/snapshot';
import type { Reader, Update } from './protocol';

/** Exposes each method of a service. `projectOf` makes its first argument. */
export function serve(
  service: object,
  projectOf: (snapshot: Snapshot, update: Update, reader: Reader) => Snapshot = (it) => it,
): void {
  let tree = EMPTY_TREE;

  function served(name: PropertyKey) {
    return async (update: Update, reader: Remote<Reader>, query: unknown): Promise<unknown> => {
      if (update.entries.length > 0) tree = withEntries(tree, update.entries);
      const project = projectOf({ tree, read: batching(reader) }, update, reader);
      const method: unknown = Reflect.get(service, name);
      try {
        if (typeof method !== 'function') throw new Error(`${String(name)} is not served here.`);
        return await Reflect.apply(method, service, [project, query]);
      } finally {
        reader[releaseProxy]();
      }
    };
  }

  expose(new Proxy({}, { get: (_, name) => (name === 'ping' ? () => undefined : served(name)) }));
}

/** Reads that are asked for together go in one message. */
function batching(reader: Reader): Snapshot['read'] {
  let batch: { readonly hashes: Hash[]; readonly contents: Promise<Bytes[]> } | undefined;
  return async (hash) => {
    if (!batch) {
      const hashes: Hash[] = [];
      const contents = Promise.resolve().then(() => {
        batch = undefined;
        return reader.contents(hashes);
      });
      batch = { hashes, contents };
    }
    const index = batch.hashes.push(hash) - 1;
    const bytes = (await batch.contents)[index];
    if (!bytes) throw new Error(`No content has the hash ${hash}.`);
    return bytes;
  };
}
