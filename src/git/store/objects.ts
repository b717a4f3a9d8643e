import { sha1 } from '@noble/hashes/legacy.js';
import { bytesToHex, hexToBytes } from '@noble/hashes/utils.js';
import * as git from 'isomorphic-git';
import { messageOf } from '../../base/errors';
import { joinPath } from '../../fs/paths';
import { toBytes } from '../bytes';
import { fatal } from '../errors';
import { changedPaths, SUBMODULE, type Oid, type Version, type Versions } from '../version';
import type { GitCache } from './cache';
import { fileSystemOf, type GitFolder } from './folder';
import { isUnsafeName } from './names';
import { indexHas, loosePath, storeObjects, type NewObject } from './new-objects';
import { decodeTree, encodeTree, FOLDER, type TreeEntries, type TreeEntry } from './tree-file';

export type Person = git.CommitObject['author'];

export interface Commit extends git.CommitObject {
  readonly oid: Oid;
}

/** A path, and what is to stand there. */
type TreeChange = readonly [path: string, entry: TreeEntry | undefined];

/** Blobs, trees, commits and tags, loose or packed. */
export class Objects {
  /** What each call of isomorphic-git is given. It sees new blobs and trees only after `flush`. */
  readonly store: { fs: git.PromiseFsClient; gitdir: string; cache: object };
  private readonly commits = new Map<Oid, Commit>();
  private readonly trees = new Map<Oid, TreeEntries>();
  private readonly unstored = new Map<Oid, NewObject>();

  constructor(
    private readonly folder: GitFolder,
    private readonly cache: GitCache,
  ) {
    this.store = { fs: fileSystemOf(folder), gitdir: '/', cache: cache.packs };
  }

  version(mode: number, oid: Oid, stamp?: string): Version {
    const read = async (): Promise<Uint8Array> =>
      mode === SUBMODULE ? toBytes(`Subproject commit ${oid}\n`) : (await this.read(oid)).body;
    return { mode, oid, stamp, read, isStored: true };
  }

  async keep(version: Version): Promise<Version> {
    if (version.isStored) return version;
    const { mode, oid, stamp, read, size = 0 } = version;
    await version.beforeKeeping?.();
    if (mode !== SUBMODULE) this.unstored.set(oid, { oid, type: 'blob', size, read });
    return this.version(mode, oid, stamp);
  }

  /** Writes the blobs and trees that `.git` lacks. */
  async flush(signal?: AbortSignal): Promise<void> {
    const { folder, unstored } = this;
    if (unstored.size === 0) return;
    const paths = folder.filesIn('objects/pack').filter((path) => path.endsWith('.idx'));
    const indexes = await Promise.all(paths.map((path) => folder.bytes(path)));
    const missing = [...unstored.values()].filter(({ oid }) => {
      const name = hexToBytes(oid);
      return (
        !folder.has(loosePath(oid)) && !indexes.some((index) => index && indexHas(index, name))
      );
    });
    await storeObjects(folder, missing, signal);
    unstored.clear();
  }

  /** The object that a unique start of a name stands for. */
  expand(prefix: string): Promise<Oid | undefined> {
    return unlessAbsent(git.expandOid({ ...this.store, oid: prefix }));
  }

  /** The commit that `oid` is, or that it tags. In a shallow clone the oldest have no parents. */
  async commit(oid: Oid): Promise<Commit> {
    const known = this.commits.get(oid);
    if (known) return known;
    const read = await git.readCommit({ ...this.store, oid });
    const isCut = (await this.folder.text('shallow'))?.includes(read.oid);
    const commit = { ...read.commit, oid: read.oid, ...(isCut && { parent: [] }) };
    this.commits.set(oid, commit);
    return commit;
  }

  /** After a fetch, a commit that had no parents may have some. */
  forgetCommits(): void {
    this.commits.clear();
  }

  /** `undefined` unless `oid` is an annotated tag. */
  async tag(oid: Oid): Promise<git.TagObject | undefined> {
    return (await unlessAbsent(git.readTag({ ...this.store, oid })))?.tag;
  }

  /** Every file of a commit or a tree, or none for the branch that has no commit yet. */
  async files(oid: Oid | undefined): Promise<Versions> {
    const files = new Map<string, Version>();
    if (!oid) return files;
    const { listing } = this.cache;
    if (listing?.oid === oid) {
      for (const file of listing.files) files.set(file.path, this.version(file.mode, file.oid));
      return files;
    }
    const [, all] = await this.differing(undefined, oid);
    this.remember(oid, all);
    return all;
  }

  /** Saves reading the trees of a commit that was just made. */
  remember(oid: Oid, files: Versions): void {
    const listed = Array.from(files, ([path, { mode, oid }]) => ({ path, mode, oid }));
    this.cache.listing = { oid, files: listed };
  }

  /** One file of a commit. */
  async file(oid: Oid, path: string): Promise<Version | undefined> {
    let entry: TreeEntry | undefined = { mode: FOLDER, oid };
    for (const name of path.split('/')) {
      entry = (await this.entries(folderIn(entry))).get(name);
    }
    return entry && entry.mode !== FOLDER ? this.version(entry.mode, entry.oid) : undefined;
  }

  /** The files of two commits or trees, less the folders and files that they share. */
  async differing(a: Oid | undefined, b: Oid | undefined): Promise<[Versions, Versions]> {
    const sides = [new Map<string, Version>(), new Map<string, Version>()] as const;
    const visit = async (oids: readonly (Oid | undefined)[], folder: string): Promise<void> => {
      if (oids[0] === oids[1]) return;
      const trees = [await this.entries(oids[0]), await this.entries(oids[1])];
      for (const name of new Set(trees.flatMap((tree) => [...tree.keys()]))) {
        const path = joinPath(folder, name);
        if (isUnsafeName(name)) throw fatal(`invalid path '${folder}/${name}'`);
        const entries = trees.map((tree) => tree.get(name));
        const [left, right] = entries;
        if (left?.oid === right?.oid && left?.mode === right?.mode) continue;
        for (const [side, entry] of entries.entries()) {
          if (!entry || entry.mode === FOLDER) continue;
          sides[side]?.set(path, this.version(entry.mode, entry.oid));
        }
        const folders = entries.map(folderIn);
        if (folders.some(Boolean)) await visit(folders, path);
      }
    };
    await visit([a, b], '');
    return [...sides];
  }

  /** Only the folders in which `files` differ from the commit `like` are written. */
  async writeTree(files: Versions, like?: Oid): Promise<Oid> {
    const changes: TreeChange[] = [];
    for (const path of changedPaths(await this.files(like), files)) {
      const version = files.get(path);
      changes.push([path, version && !version.isStored ? await this.keep(version) : version]);
    }
    return this.keepTree(await this.changed(like, changes));
  }

  writeCommit(commit: git.CommitObject): Promise<Oid> {
    return git.writeCommit({ ...this.store, commit });
  }

  writeTag({ object, type, tag, tagger, message }: git.TagObject): Promise<Oid> {
    // isomorphic-git ends the message with a newline of its own.
    const fields = { object, type, tag, tagger, message: message.trimEnd() };
    return git.writeTag({ ...this.store, tag: fields });
  }

  private async changed(
    oid: Oid | undefined,
    changes: readonly TreeChange[],
  ): Promise<TreeEntries> {
    const old = await this.entries(oid);
    const entries = new Map(old);
    const folders = new Map<string, TreeChange[]>();
    for (const [path, entry] of changes) {
      const slash = path.indexOf('/');
      if (slash >= 0) {
        const name = path.slice(0, slash);
        const inside = folders.get(name) ?? [];
        folders.set(name, inside);
        inside.push([path.slice(slash + 1), entry]);
      } else if (entry) entries.set(path, entry);
      else entries.delete(path);
    }
    for (const [name, inside] of folders) {
      const children = await this.changed(folderIn(old.get(name)), inside);
      if (children.size > 0) entries.set(name, { mode: FOLDER, oid: this.keepTree(children) });
      else if (folderIn(entries.get(name))) entries.delete(name);
    }
    return entries;
  }

  private keepTree(entries: TreeEntries): Oid {
    const body = encodeTree(entries);
    const oid = bytesToHex(
      sha1
        .create()
        .update(toBytes(`tree ${body.length}\0`))
        .update(body)
        .digest(),
    );
    const read = (): Promise<Uint8Array> => Promise.resolve(body);
    this.unstored.set(oid, { oid, type: 'tree', size: body.length, read });
    this.trees.set(oid, entries);
    return oid;
  }

  /** Of a tree, or of the one that a commit or a tag leads to. */
  private async entries(oid: Oid | undefined): Promise<TreeEntries> {
    if (!oid) return new Map();
    const known = this.trees.get(this.commits.get(oid)?.tree ?? oid);
    if (known) return known;
    const { type, body } = await this.read(oid);
    if (type !== 'tree') return this.entries((await this.commit(oid)).tree);
    const entries = decodeTree(body);
    this.trees.set(oid, entries);
    return entries;
  }

  private async read(oid: Oid): Promise<{ type: string; body: Uint8Array }> {
    const unstored = this.unstored.get(oid);
    if (unstored) return { type: unstored.type, body: await unstored.read() };
    try {
      // eslint-disable-next-line @typescript-eslint/no-deprecated -- Only its parsed format is.
      const { type, object } = await git.readObject({ ...this.store, oid, format: 'content' });
      if (object instanceof Uint8Array) return { type, body: object };
      throw new Error('it is not in the format that was asked for');
    } catch (error) {
      const isPartial = this.folder.filesIn('objects/pack').some((at) => at.endsWith('.promisor'));
      const hint = isPartial ? ' This is a partial clone, and this git cannot fill it in.' : '';
      throw fatal(`cannot read the object ${oid}: ${messageOf(error)}${hint}`);
    }
  }
}

function folderIn(entry: TreeEntry | undefined): Oid | undefined {
  return entry?.mode === FOLDER ? entry.oid : undefined;
}

async function unlessAbsent<Value>(reading: Promise<Value>): Promise<Value | undefined> {
  try {
    return await reading;
  } catch (error) {
    const { NotFoundError, ObjectTypeError } = git.Errors;
    if (error instanceof NotFoundError || error instanceof ObjectTypeError) return undefined;
    throw error;
  }
}
