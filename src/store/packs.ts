import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { Bytes, Hash } from '../base/hash';
import { folderRecordSchema, type FolderRecord } from '../fs/records';
import type { Tree } from '../fs/tree';
import type { Database, KeyValue } from './database';
import { Folders } from './folders';
import { bufferOf, pack, packSchema, sizeOf, type Location, type Pack } from './pack';

/** Enough that searching an ordinary project reads each pack once. */
const CACHE_BYTES = 128 * 1024 * 1024;

/** What one save added. */
const indexSchema = z.object({
  contents: z.array(
    z.object({ hash: z.string(), pack: z.string(), offset: z.number(), size: z.number() }),
  ),
  folders: z.array(z.tuple([z.string(), folderRecordSchema])),
});

type Index = z.infer<typeof indexSchema>;

/** A project's every tree and file content, by hash, each stored once. One writer at a time. */
export class PackStore {
  private readonly folders = new Folders();
  private readonly locations = new Map<Hash, Location>();
  private readonly cache = new LRUCache<string, Promise<ArrayBuffer>>({ maxSize: CACHE_BYTES });
  private readonly packSizes = new Map<string, number>();
  /** The keys of the indexes that have been learned. */
  private readonly indexes = new Set<string>();
  /** Reads wait while content moves from one pack to another. */
  private moving: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly database: Database,
    private readonly projectId: string,
  ) {}

  static async open(database: Database, projectId: string): Promise<PackStore> {
    const store = new PackStore(database, projectId);
    await store.refresh();
    return store;
  }

  /** How many saves there have been since the last `keepOnly`. */
  get saves(): number {
    return this.indexes.size;
  }

  /** Learns what has been stored. Content whose pack is gone is unknown, and so can be saved anew. */
  async refresh(): Promise<void> {
    const keys = await this.database.keys(`index/${this.projectId}/`);
    const indexes = await Promise.all(
      keys
        .filter((key) => !this.indexes.has(key))
        .map(async (key) => [key, await this.database.get(key)] as const),
    );
    const packs = new Set(await this.database.keys(this.keyOf('')));
    for (const [key, stored] of indexes) {
      const { contents = [], folders = [] } = indexSchema.optional().parse(stored) ?? {};
      this.learn(key, {
        contents: contents.filter(({ pack }) => packs.has(this.keyOf(pack))),
        folders,
      });
    }
  }

  tree(hash: Hash, like?: Tree): Tree {
    return this.folders.tree(hash, like);
  }

  async read(hash: Hash): Promise<Bytes> {
    await this.moving;
    const { pack, offset, size } = this.locate(hash);
    return new Uint8Array((await this.load(pack)).slice(offset, offset + size));
  }

  /** Throws unless all of these can be read. It reads one byte of each of their packs. */
  async assertStored(hashes: readonly Hash[]): Promise<void> {
    const packs = new Set(hashes.map((hash) => this.locate(hash).pack));
    await Promise.all([...packs].map((id) => this.fetch(id, -1)));
  }

  /**
   * Stores what is new in one transaction, with the records that `alongside` gives. Each tree that
   * it passes to `keep`, for its hash, is stored too.
   */
  async save(
    contents: ReadonlyMap<Hash, Bytes>,
    alongside: (keep: (tree: Tree) => Hash) => readonly KeyValue[] = () => [],
  ): Promise<void> {
    const folders = new Map<Hash, FolderRecord>();
    const records = alongside((tree) => this.folders.hash(tree, folders));
    const added = [...contents].filter(([hash]) => !this.locations.has(hash));
    await this.write(added, [...folders], records);
  }

  /**
   * Frees every tree and content that `roots` do not reach. A root may be any hash, or none. Each
   * step leaves the store whole, and the first needs no room, so it also works on a full disk.
   */
  async keepOnly(roots: Iterable<Hash>): Promise<void> {
    const reached = this.folders.keepOnly(roots);
    for (const hash of this.locations.keys()) {
      if (!reached.has(hash)) this.locations.delete(hash);
    }
    const live = new Map<string, Location[]>();
    for (const location of this.locations.values()) {
      const key = this.keyOf(location.pack);
      const neighbours = live.get(key) ?? [];
      neighbours.push(location);
      live.set(key, neighbours);
    }

    const packs = await this.database.keys(this.keyOf(''));
    await this.database.put(
      [],
      packs.filter((key) => !live.has(key)),
    );
    for (const [key, locations] of live) await this.shrink(key, locations);

    const merged: Index = { contents: [...this.locations.values()], folders: this.folders.all() };
    const key = this.newIndexKey();
    await this.database.put([[key, merged]], [`index/${this.projectId}/`]);
    this.indexes.clear();
    this.indexes.add(key);
  }

  /** Writes a pack again with only these contents, if it holds any other. */
  private async shrink(key: string, locations: readonly Location[]): Promise<void> {
    const stored = packSchema.safeParse(await this.database.get(key)).data;
    const needed = locations.reduce((sum, { size }) => sum + size, 0);
    if (!stored || sizeOf(stored) === needed) return;
    const buffer = await bufferOf(stored);
    const contents = locations.map(
      ({ hash, offset, size }) => [hash, new Uint8Array(buffer, offset, size)] as const,
    );
    const moved = this.write(contents, [], [], [key]);
    this.moving = moved.catch(() => undefined);
    await moved;
  }

  private async write(
    contents: readonly (readonly [Hash, Bytes])[],
    folders: Index['folders'],
    records: readonly KeyValue[],
    removed?: readonly string[],
  ): Promise<void> {
    const { packs, locations } = pack(contents);
    const index: Index = { contents: locations, folders };
    const key = this.newIndexKey();
    const isEmpty = locations.length + folders.length === 0;
    await this.database.put(
      [
        ...packs.map(([id, value]): KeyValue => [this.keyOf(id), value]),
        ...(isEmpty ? [] : [[key, index] as const]),
        ...records,
      ],
      removed,
    );
    if (!isEmpty) this.learn(key, index);
  }

  private learn(key: string, { contents, folders }: Index): void {
    this.indexes.add(key);
    this.folders.add(folders);
    for (const location of contents) {
      this.locations.set(location.hash, location);
      this.packSizes.set(location.pack, location.offset + location.size);
    }
  }

  private locate(hash: Hash): Location {
    const location = this.locations.get(hash);
    if (!location) throw missingContent();
    return location;
  }

  private load(id: string): Promise<ArrayBuffer> {
    const cached = this.cache.get(id);
    if (cached) return cached;
    const loading = this.fetch(id, 0);
    loading.catch(() => this.cache.delete(id));
    this.cache.set(id, loading, { size: this.packSizes.get(id) || 1 });
    return loading;
  }

  /** A pack's bytes from `start` on. A `Blob` can outlive the file that the browser kept it in. */
  private async fetch(id: string, start: number): Promise<ArrayBuffer> {
    try {
      const stored: Pack = packSchema.parse(await this.database.get(this.keyOf(id)));
      return await bufferOf(stored.slice(start));
    } catch (cause) {
      throw missingContent(cause);
    }
  }

  private keyOf(pack: string): string {
    return `pack/${this.projectId}/${pack}`;
  }

  private newIndexKey(): string {
    return `index/${this.projectId}/${crypto.randomUUID()}`;
  }
}

function missingContent(cause?: unknown): Error {
  return new Error(
    "A file's content is gone from this browser's storage. Open the project's zip or folder again.",
    { cause },
  );
}
