import { bytesToHex } from '@noble/hashes/utils.js';
import { concatBytes } from '../base/bytes';
import type { Bytes, Hash } from '../base/hash';
import type { FileEntry, SymlinkEntry } from '../fs/tree';
import { toBytes } from './bytes';

/** The SHA-1 that names one of git's objects, in hex. */
export type Oid = string;

export const OID_BYTES = 20;
export const NO_OID: Oid = '0'.repeat(40);
export const EMPTY_BLOB: Oid = 'e69de29bb2d1d6434b8b29ae775ad8c2e48c5391';

export const FILE = 0o100644;
export const EXECUTABLE = 0o100755;
export const SYMLINK = 0o120000;
export const SUBMODULE = 0o160000;

/** A file as git knows it, in a commit, the index or the working tree. */
export interface Version {
  readonly mode: number;
  readonly oid: Oid;
  readonly read: () => Promise<Uint8Array>;
  /** The start of the hash of a working file that is stored as this, which then need not be read. */
  readonly stamp?: string;
  /** In bytes, if that is known without reading. */
  readonly size?: number;
  readonly isStored?: true;
  /** Stores what must go with it, or rejects if it may not be stored. */
  readonly beforeKeeping?: () => Promise<unknown>;
}

/** An entry of the index has room for 128 bits. */
export const stampFor = ({ hash }: FileEntry): string => hash.slice(0, 32);

/** Files by their path from the root. Git knows of no folders. */
export type Versions = ReadonlyMap<string, Version>;

export function isSameVersion(a: Version | undefined, b: Version | undefined): boolean {
  return a?.oid === b?.oid && a?.mode === b?.mode;
}

/** The paths at which two sets of files differ, in order. */
export function changedPaths(a: Versions, b: Versions): string[] {
  const paths: string[] = [];
  let shared = 0;
  a.forEach((version, path) => {
    const other = b.get(path);
    if (other) shared++;
    if (!isSameVersion(version, other)) paths.push(path);
  });
  if (shared < b.size) for (const path of b.keys()) if (!a.has(path)) paths.push(path);
  return paths.sort();
}

export function isRegular({ mode }: Pick<Version, 'mode'>): boolean {
  return mode === FILE || mode === EXECUTABLE;
}

export async function blobOid(bytes: Uint8Array): Promise<Oid> {
  const blob = concatBytes([toBytes(`blob ${bytes.length}\0`), bytes]);
  return bytesToHex(new Uint8Array(await crypto.subtle.digest('SHA-1', blob)));
}

/** The parts, and then their SHA-1, as git's index and packs end. */
export async function sealed(parts: readonly Uint8Array[]): Promise<Bytes> {
  const bytes = concatBytes([...parts, new Uint8Array(OID_BYTES)]);
  const digest = await crypto.subtle.digest('SHA-1', bytes.subarray(0, -OID_BYTES));
  bytes.set(new Uint8Array(digest), bytes.length - OID_BYTES);
  return bytes;
}

export async function versionOf(mode: number, bytes: Uint8Array): Promise<Version> {
  return {
    mode,
    oid: await blobOid(bytes),
    size: bytes.length,
    read: () => Promise.resolve(bytes),
  };
}

export function modeOf(entry: FileEntry | SymlinkEntry): number {
  if (entry.kind === 'symlink') return SYMLINK;
  return entry.mode & 0o100 ? EXECUTABLE : FILE;
}

export async function versionOfEntry(
  entry: FileEntry | SymlinkEntry,
  read: (hash: Hash) => Promise<Uint8Array>,
): Promise<Version> {
  const bytes = entry.kind === 'file' ? await read(entry.hash) : toBytes(entry.target);
  return versionOf(modeOf(entry), bytes);
}

export function abbreviate(oid: Oid): string {
  return oid.slice(0, 7);
}
