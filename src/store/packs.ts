// Each save writes an index of what it added. Those under `index/` are read when a project opens.
// What only its history needs is moved to `past/`, and read when it is first asked for, so opening
// takes no longer for a long history.
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { Bytes, Hash } from '../base/hash';
import type { Change } from '../fs/change-set';
import { folderRecordSchema, type FolderRecord } from '../fs/records';
import type { Tree } from '../fs/tree';
import type { Database, KeyValue } from './database';
import { Folders } from './folders';
import {
  against,
  assemble,
  bufferOf,
  lengthOf,
  locationSchema,
  MIN_SHARED_BYTES,
  pack,
  packSchema,
  sizeOf,
  type Location,
  type Pack,
  type Piece,
} from './pack';

/** Enough that searching an ordinary project reads each pack once. */
const CACHE_BYTES = 128 * 1024 * 1024;
/** This many small indexes are folded into one. */
const FOLD_AT = 32;
/** An index with more items than this costs more to rewrite than to leave. */
const SMALL_INDEX = 1000;
/** A chain may have one link for this many bytes of its file, which bounds the time to read it. */
const BYTES_A_LINK = 256;

const indexSchema = z.object({
  contents: z.array(locationSchema),
  folders: z.array(z.tuple([z.string(), folderRecordSchema])),
});

type Index = z.infer<typeof indexSchema>;
type Shelf = 'index' | 'past';

/** A project's trees and file contents, by hash, each stored once. One writer at a time. */
export class PackStore {
  private readonly folders = new Folders();
  private readonly locations = new Map<Hash, Location>();
  /** Those that have been learned, by their keys. */
  private readonly indexes = new Map<string, Index>();
  /** Packs by their ids, and the contents that would take a chain to read by their hashes. */
  private readonly cache = new LRUCache<string, Promise<ArrayBuffer>>({ maxSize: CACHE_BYTES });
  private readonly packSizes = new Map<string, number>();
  /** The folders saved here that no record but the project's own has cited. */
  private readonly unpinned = new Set<Hash>();
  private learning?: Promise<void>;
  private savesSinceFold = 0;
  /** Reads wait while content moves from one pack to another. */
  private moving: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly database: Database,
    private readonly projectId: string,
  ) {}

  /** Learns what the project's present trees need. */
  async refresh(): Promise<void> {
    await this.learnFrom('index');
    this.learning = undefined;
    this.savesSinceFold = this.smallIndexes().length;
  }

  async tree(hash: Hash, like?: Tree): Promise<Tree> {
    return this.withPastIfNeeded(() => Promise.resolve(this.folders.tree(hash, like)));
  }

  hashOf(tree: Tree): Hash {
    return this.folders.hash(tree, new Map());
  }

  async read(hash: Hash): Promise<Bytes> {
    await this.moving;
    return this.withPastIfNeeded(() => this.readNow(hash));
  }

  /** Throws unless all of these can be read. It reads one byte of each of their packs. */
  async assertStored(hashes: readonly Hash[]): Promise<void> {
    await this.learnAll();
    const packs = new Set(hashes.flatMap((hash) => this.chainOf(hash)).map(({ pack }) => pack));
    await Promise.all([...packs].map((id) => this.fetch(id, -1)));
  }

  /** Keeps a saved tree when the project has moved on from it. */
  pin(tree: Hash): void {
    if (this.unpinned.delete(tree)) this.folders.subfolders(tree).forEach((each) => this.pin(each));
  }

  /**
   * Stores what is new in one transaction, with the records that `alongside` gives. Each tree that
   * it passes to `keep`, for its hash, is stored too.
   *
   * @param changes Say which earlier content each new one is a version of.
   */
  async save(
    contents: ReadonlyMap<Hash, Bytes>,
    alongside: (keep: (tree: Tree) => Hash) => readonly KeyValue[] = () => [],
    changes: readonly Change[] = [],
  ): Promise<void> {
    await this.learnAll();
    const earlier = new Map<Hash, Hash>();
    for (const { before, after } of changes) {
      if (before?.kind === 'file' && after?.kind === 'file') earlier.set(after.hash, before.hash);
    }
    const pieces: Piece[] = [];
    for (const [hash, bytes] of contents) {
      if (this.locations.has(hash)) continue;
      const base = bytes.length >= MIN_SHARED_BYTES && earlier.get(hash);
      pieces.push(base ? await this.shared({ hash, bytes }, base) : { hash, bytes });
    }
    const folders = new Map<Hash, FolderRecord>();
    const records = alongside((tree) => this.folders.hash(tree, folders));
    await this.write(pieces, [...folders], records);
    for (const hash of folders.keys()) this.unpinned.add(hash);
    this.savesSinceFold++;
  }

  /** Sorts the small indexes into what `present` trees need and what they do not. */
  async foldIfDue(present: readonly Hash[]): Promise<void> {
    if (this.savesSinceFold < FOLD_AT) return;
    await this.learnAll();
    const small = this.smallIndexes();
    const needed = this.folders.reachedFrom(present);
    const isKept = (hash: Hash): boolean => needed.has(hash) || !this.unpinned.has(hash);
    const folders = small.flatMap(([, index]) => index.folders);
    const contents = small
      .flatMap(([, index]) => index.contents)
      .filter((location) => this.locations.get(location.hash) === location);
    await this.replaceIndexes(
      small.map(([key]) => key),
      { contents, folders: folders.filter(([hash]) => isKept(hash)) },
      needed,
    );
    for (const [hash] of folders.filter(([each]) => !isKept(each))) {
      this.folders.forget(hash);
      this.unpinned.delete(hash);
    }
  }

  /**
   * Frees every tree and content that the roots do not reach. A root may be any hash, or none. Each
   * step leaves the store whole, and the first needs no room, so it also works on a full disk.
   */
  async keepOnly(present: readonly Hash[], cited: readonly Hash[]): Promise<void> {
    await this.learnAll();
    const reached = this.folders.reachedFrom([...present, ...cited]);
    for (const [hash] of this.folders.all()) if (!reached.has(hash)) this.folders.forget(hash);
    const rewriteIndexes = (): Promise<void> =>
      this.replaceIndexes(
        [...this.indexes.keys()],
        { contents: [...this.locations.values()], folders: this.folders.all() },
        this.folders.reachedFrom(present),
      );

    await this.freePacks(reached);
    await this.shortenChains(reached);
    this.forgetContents(reached);
    await rewriteIndexes();
    for (const [key, locations] of await this.freePacks(reached)) await this.shrink(key, locations);
    await rewriteIndexes();
  }

  /** Forgets the contents that `reached` ones are not made of. */
  private forgetContents(reached: ReadonlySet<Hash>): void {
    const needed = new Set(reached);
    // A set's iteration takes in what is added on the way.
    for (const hash of needed) {
      const base = this.locations.get(hash)?.base;
      if (base) needed.add(base.hash);
    }
    for (const hash of this.locations.keys()) if (!needed.has(hash)) this.locations.delete(hash);
  }

  /** Deletes the packs that hold nothing needed, and gives what each of the others holds. */
  private async freePacks(reached: ReadonlySet<Hash>): Promise<Map<string, Location[]>> {
    this.forgetContents(reached);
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
    return live;
  }

  /** Stores each version that is kept against the last one before it that is kept too. */
  private async shortenChains(reached: ReadonlySet<Hash>): Promise<void> {
    for (const { hash, base } of [...this.locations.values()]) {
      if (!base || !reached.has(hash) || reached.has(base.hash)) continue;
      const bytes = await this.readNow(hash).catch(() => null);
      if (!bytes) continue;
      const kept = this.chainOf(base.hash).find((link) => reached.has(link.hash));
      await this.write([kept ? await this.shared({ hash, bytes }, kept.hash) : { hash, bytes }]);
    }
  }

  /** Writes a pack again with only these contents, if it holds any other. */
  private async shrink(key: string, locations: readonly Location[]): Promise<void> {
    const stored = packSchema.safeParse(await this.database.get(key)).data;
    const needed = locations.reduce((sum, { size }) => sum + size, 0);
    if (!stored || sizeOf(stored) === needed) return;
    const buffer = await bufferOf(stored);
    const pieces = locations.map((location) => pieceOf(location, buffer));
    const moved = this.write(pieces, [], [], [key]);
    this.moving = moved.catch(() => undefined);
    await moved;
  }

  /** A content as its difference from `base`, unless that is gone or its chain is long enough. */
  private async shared(whole: Piece, base: Hash): Promise<Piece> {
    const bytes = await this.readNow(base).catch(() => null);
    if (!bytes || this.chainOf(base).length > whole.bytes.length / BYTES_A_LINK) return whole;
    // The next version will be compared with this one.
    void this.remember(whole.hash, whole.bytes.length, Promise.resolve(whole.bytes.slice().buffer));
    return against(whole, { hash: base, bytes });
  }

  private async write(
    pieces: readonly Piece[],
    folders: Index['folders'] = [],
    records: readonly KeyValue[] = [],
    removed?: readonly string[],
  ): Promise<void> {
    const { packs, locations } = pack(pieces);
    const indexes = this.shelved('index', { contents: locations, folders });
    const values = packs.map(([id, value]): KeyValue => [this.keyOf(id), value]);
    await this.database.put([...values, ...indexes, ...records], removed);
    for (const [key, index] of indexes) this.learn(key, index);
  }

  private async replaceIndexes(
    keys: readonly string[],
    { contents, folders }: Index,
    needed: ReadonlySet<Hash>,
  ): Promise<void> {
    const part = (isNeeded: boolean): Index => ({
      contents: contents.filter(({ hash }) => needed.has(hash) === isNeeded),
      folders: folders.filter(([hash]) => needed.has(hash) === isNeeded),
    });
    const indexes = [...this.shelved('index', part(true)), ...this.shelved('past', part(false))];
    await this.database.put(indexes, keys);
    for (const key of keys) this.indexes.delete(key);
    for (const [key, index] of indexes) this.indexes.set(key, index);
    this.savesSinceFold = 0;
  }

  /** The record for an index, unless it is empty. */
  private shelved(shelf: Shelf, index: Index): [key: string, index: Index][] {
    if (itemsIn(index) === 0) return [];
    return [[`${shelf}/${this.projectId}/${crypto.randomUUID()}`, index]];
  }

  private smallIndexes(): [key: string, index: Index][] {
    return [...this.indexes].filter(
      ([key, index]) => key.startsWith('index/') && itemsIn(index) <= SMALL_INDEX,
    );
  }

  private async withPastIfNeeded<Result>(attempt: () => Promise<Result>): Promise<Result> {
    try {
      return await attempt();
    } catch {
      await this.learnAll();
      return attempt();
    }
  }

  private learnAll(): Promise<void> {
    return (this.learning ??= this.learnPast().catch((error: unknown) => {
      this.learning = undefined;
      throw error;
    }));
  }

  /** Content whose pack is gone becomes unknown here, and so can be saved anew. */
  private async learnPast(): Promise<void> {
    await this.learnFrom('index');
    await this.learnFrom('past');
    const packs = new Set(await this.database.keys(this.keyOf('')));
    this.locations.clear();
    for (const location of [...this.indexes.values()].flatMap(({ contents }) => contents)) {
      if (packs.has(this.keyOf(location.pack))) this.locations.set(location.hash, location);
    }
    for (let size = -1; size !== this.locations.size;) {
      ({ size } = this.locations);
      for (const { hash, base } of this.locations.values()) {
        if (base && !this.locations.has(base.hash)) this.locations.delete(hash);
      }
    }
  }

  private async learnFrom(shelf: Shelf): Promise<void> {
    const keys = await this.database.keys(`${shelf}/${this.projectId}/`);
    const unknown = keys.filter((key) => !this.indexes.has(key));
    const stored = await Promise.all(unknown.map((key) => this.database.get(key)));
    for (const [position, key] of unknown.entries()) {
      const index = indexSchema.optional().parse(stored[position]);
      if (index) this.learn(key, index);
    }
  }

  private learn(key: string, index: Index): void {
    this.indexes.set(key, index);
    this.folders.add(index.folders);
    for (const location of index.contents) {
      const { hash, pack, offset, size } = location;
      this.locations.set(hash, location);
      this.packSizes.set(pack, Math.max(offset + size, this.packSizes.get(pack) ?? 0));
    }
  }

  /** Where a content lies, then where its base does, and so on. */
  private chainOf(hash: Hash): Location[] {
    const chain: Location[] = [];
    for (let next: Hash | undefined = hash; next; next = chain.at(-1)?.base?.hash) {
      const location = this.locations.get(next);
      if (!location) throw missingContent();
      chain.push(location);
    }
    return chain;
  }

  private async readNow(hash: Hash): Promise<Bytes> {
    const location = this.locations.get(hash);
    if (!location) throw missingContent();
    if (!location.base) return (await this.load(location)).bytes.slice();
    const whole =
      this.cache.get(hash) ??
      this.remember(
        hash,
        lengthOf(location),
        Promise.all(this.chainOf(hash).map((link) => this.load(link))).then(
          (chain) => assemble(chain).buffer,
        ),
      );
    return new Uint8Array((await whole).slice(0));
  }

  private async load(location: Location): Promise<Piece> {
    const { pack: id } = location;
    const buffer =
      this.cache.get(id) ?? this.remember(id, this.packSizes.get(id) ?? 0, this.fetch(id, 0));
    return pieceOf(location, await buffer);
  }

  private remember(key: string, size: number, value: Promise<ArrayBuffer>): Promise<ArrayBuffer> {
    value.catch(() => this.cache.delete(key));
    this.cache.set(key, value, { size: size || 1 });
    return value;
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
}

function itemsIn({ contents, folders }: Index): number {
  return contents.length + folders.length;
}

function pieceOf({ hash, base, offset, size }: Location, buffer: ArrayBuffer): Piece {
  return { hash, base, bytes: new Uint8Array(buffer, offset, size) };
}

function missingContent(cause?: unknown): Error {
  return new Error(
    "A file's content is gone from this browser's storage. Open the project's zip or folder again.",
    { cause },
  );
}
