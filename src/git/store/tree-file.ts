// A tree object. isomorphic-git refuses names that are fine on Unix, such as one with a backslash.
import { bytesToHex } from '@noble/hashes/utils.js';
import type { Bytes } from '../../base/hash';
import { toRawName, toText, writeHex, writeRaw } from '../bytes';
import { fatal } from '../errors';
import { EXECUTABLE, FILE, OID_BYTES, SUBMODULE, SYMLINK, type Oid } from '../version';

export const FOLDER = 0o40000;

export interface TreeEntry {
  readonly mode: number;
  readonly oid: Oid;
}

/** By name. */
export type TreeEntries = ReadonlyMap<string, TreeEntry>;

export function decodeTree(bytes: Uint8Array): TreeEntries {
  const entries = new Map<string, TreeEntry>();
  for (let at = 0; at < bytes.length;) {
    const end = bytes.indexOf(0, at);
    const [, digits, name = ''] = /^([0-7]+) (.*)$/s.exec(toText(bytes.subarray(at, end))) ?? [];
    at = end + 1 + OID_BYTES;
    if (end < 0 || !digits || at > bytes.length) throw fatal('a tree object is corrupt');
    const oid = bytesToHex(bytes.subarray(end + 1, at));
    entries.set(name, { mode: usualMode(parseInt(digits, 8)), oid });
  }
  return entries;
}

export function encodeTree(entries: TreeEntries): Bytes {
  const rows = [...entries].map(([name, { mode, oid }]) => {
    const raw = toRawName(name);
    return { oid, label: `${mode.toString(8)} ${raw}\0`, key: mode === FOLDER ? `${raw}/` : raw };
  });
  const bytes = new Uint8Array(rows.reduce((sum, { label }) => sum + label.length + OID_BYTES, 0));
  let at = 0;
  for (const { label, oid } of rows.sort((a, b) => (a.key < b.key ? -1 : 1))) {
    at = writeHex(bytes, writeRaw(bytes, at, label), oid);
  }
  return bytes;
}

/** Early versions of git stored more of a file's permissions. */
function usualMode(mode: number): number {
  if ([FOLDER, SYMLINK, SUBMODULE].includes(mode)) return mode;
  return mode & 0o100 ? EXECUTABLE : FILE;
}
