import { createStore, get, promisifyRequest, type UseStore } from 'idb-keyval';
import { messageOf } from '../base/errors';

/** Raised whenever what is stored changes in a way that an older build would misread. */
const FORMAT_VERSION = 3;

export type KeyValue = readonly [key: string, value: unknown];

/** All that Sandlark keeps in IndexedDB. `docs/storage.md` lists the keys. */
export interface Database {
  get(key: string): Promise<unknown>;
  /** The values whose keys start with `prefix`, in key order. */
  list(prefix: string): Promise<unknown[]>;
  /** The keys that start with `prefix`, in order. */
  keys(prefix: string): Promise<string[]>;
  /**
   * Deletes `removed` and writes `entries`: all of it or none. A removed key that ends in `/` stands
   * for every key that starts with it.
   */
  readonly put: (entries: readonly KeyValue[], removed?: readonly string[]) => Promise<void>;
}

/** A database whose writes can be made to depend on a stored value. */
export interface FencedDatabase extends Database {
  /** Like `put`, but gives `false`, having written nothing, unless `fence` is what is stored. */
  putIf(fence: KeyValue, ...change: Parameters<Database['put']>): Promise<boolean>;
}

export async function openDatabase(): Promise<FencedDatabase> {
  const store = createStore('sandlark', 'records');
  let format = await readFormat(store);

  async function write(
    fence: KeyValue | null,
    entries: readonly KeyValue[],
    removed: readonly string[] = [],
  ): Promise<boolean> {
    // An older store is marked by its first write, so that it opens even on a full disk.
    const upgrades = format !== FORMAT_VERSION && entries.length > 0;
    const isWritten = await store('readwrite', async (records) => {
      if (fence && (await promisifyRequest(records.get(fence[0]))) !== fence[1]) return false;
      for (const key of removed) records.delete(key.endsWith('/') ? startingWith(key) : key);
      for (const [key, value] of entries) records.put(value, key);
      if (upgrades) records.put(FORMAT_VERSION, 'format');
      records.transaction.commit();
      await promisifyRequest(records.transaction);
      return true;
    }).catch(explainFailedWrite);
    if (isWritten && upgrades) format = FORMAT_VERSION;
    return isWritten;
  }

  return {
    get: (key) => get(key, store),
    list: (prefix) =>
      store('readonly', (records) => promisifyRequest(records.getAll(startingWith(prefix)))),
    keys: (prefix) =>
      store('readonly', async (records) => {
        const keys = await promisifyRequest(records.getAllKeys(startingWith(prefix)));
        return keys.filter((key) => typeof key === 'string');
      }),
    async put(entries, removed) {
      await write(null, entries, removed);
    },
    putIf: write,
  };
}

async function readFormat(store: UseStore): Promise<number | undefined> {
  const format = await get<unknown>('format', store).catch((cause: unknown) => {
    throw new Error(
      `This browser's storage cannot be opened (${messageOf(cause)}). Allow site data for this page, then reload.`,
      { cause },
    );
  });
  if (format === undefined || (typeof format === 'number' && format <= FORMAT_VERSION)) {
    return format;
  }
  throw new Error(
    'Your projects were saved by a newer Sandlark, and are left untouched. Reload to get that version.',
  );
}

function startingWith(prefix: string): IDBKeyRange {
  return IDBKeyRange.bound(prefix, `${prefix}\uffff`);
}

function explainFailedWrite(cause: unknown): never {
  const isFull = cause instanceof Error && cause.name === 'QuotaExceededError';
  throw new Error(
    isFull
      ? "This browser's storage is full, so the last change was not saved. Export zip still works. To make room, delete projects or conversations under Manage projects."
      : `The browser could not save the last change (${messageOf(cause)}). Export a zip, then reload.`,
    { cause },
  );
}
