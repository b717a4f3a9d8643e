// `.git/index`. isomorphic-git offers no way to read or write a conflict's stages, or version 4.
import { bytesToHex } from '@noble/hashes/utils.js';
import type { Bytes } from '../../base/hash';
import { fromRawName, toRawName, writeHex, writeRaw } from '../bytes';
import { fatal } from '../errors';
import { OID_BYTES, sealed, type Oid } from '../version';

export interface IndexEntry {
  /** In a sparse index, a folder that is left out has one entry, whose path ends in a slash. */
  readonly path: string;
  readonly mode: number;
  readonly oid: Oid;
  /** 0, or in a conflict 1 for the base, 2 for ours and 3 for theirs. */
  readonly stage: number;
  /** Marked by `git add -N`: tracked, but not staged. */
  readonly isIntended?: boolean;
  /** Marked `assume-unchanged`. */
  readonly isAssumed?: boolean;
  /** Marked `skip-worktree`. */
  readonly isSkipped?: boolean;
  /** As in `Version`. */
  readonly stamp?: string;
  /** Of the working file, when real git last found it clean. It is read, and never written. */
  readonly size?: number;
}

const HEADER_BYTES = 12;
/**
 * Offsets in an entry. A stamp takes the place of the device, inode, user and group. Times and size
 * are left zero, so real git looks at the content.
 */
const AT = { time: 8, device: 16, mode: 24, user: 28, size: 36, oid: 40, flags: 60, path: 62 };
const HALF_STAMP_BYTES = 8;
const FLAG = { assumed: 0x8000, extended: 0x4000, length: 0xfff };
const EXTENDED_FLAG = { skipped: 0x4000, intended: 0x2000 };
/** In this version a path is told as a change to the one before it, and entries are not padded. */
const COMPACT = 4;
/** The most that an entry takes beside its path. */
const MAX_OVERHEAD = AT.path + 10;

const padded = (length: number): number => (length + 8) & ~7;
const corrupt = (): Error => fatal('index file corrupt');

/** The format's version is a number of four bytes, after the signature. */
export const formatOf = (file: Uint8Array): number => file[7] ?? 2;

export function decodeIndex(file: Uint8Array): IndexEntry[] {
  const view = new DataView(file.buffer, file.byteOffset, file.length);
  const raw = (from: number, to: number): string => String.fromCharCode(...file.subarray(from, to));
  const hex = (from: number, length: number): string =>
    bytesToHex(file.subarray(from, from + length));
  const end = file.length - OID_BYTES;
  if (end < HEADER_BYTES || raw(0, 4) !== 'DIRC') throw corrupt();
  const format = view.getUint32(4);
  if (format > COMPACT) throw unsupported(`index format ${format}`, '--index-version 2');

  const entries: IndexEntry[] = [];
  let [start, name] = [HEADER_BYTES, ''];
  for (let left = view.getUint32(8); left > 0; left--) {
    if (start + AT.path > end) throw corrupt();
    const flags = view.getUint16(start + AT.flags);
    const more = flags & FLAG.extended ? view.getUint16(start + AT.path) : 0;
    let at = start + AT.path + (flags & FLAG.extended ? 2 : 0);
    let dropped = name.length;
    if (format === COMPACT) [dropped, at] = readCount(file, at);
    const nameEnd = file.indexOf(0, at);
    if (nameEnd < 0 || nameEnd - at > 0xffff || dropped > name.length) throw corrupt();
    name = name.slice(0, name.length - dropped) + raw(at, nameEnd);

    const isStamped = !view.getUint32(start + AT.time) && view.getBigUint64(start + AT.device);
    entries.push({
      path: fromRawName(name),
      mode: view.getUint32(start + AT.mode),
      oid: hex(start + AT.oid, OID_BYTES),
      stage: (flags >> 12) & 3,
      isIntended: Boolean(more & EXTENDED_FLAG.intended),
      isAssumed: Boolean(flags & FLAG.assumed),
      isSkipped: Boolean(more & EXTENDED_FLAG.skipped),
      stamp: isStamped
        ? hex(start + AT.device, HALF_STAMP_BYTES) + hex(start + AT.user, HALF_STAMP_BYTES)
        : undefined,
      size: view.getUint32(start + AT.size),
    });
    start = format === COMPACT ? nameEnd + 1 : start + padded(nameEnd - start);
  }

  // An extension whose name starts with a capital is only a cache, and may be dropped.
  for (; start + 8 <= end; start += 8 + view.getUint32(start + 4)) {
    const extension = raw(start, start + 4);
    if (extension === 'link') throw unsupported('a split index', '--no-split-index');
    if (!/^([A-Z]|sdir)/.test(extension)) throw corrupt();
  }
  return entries;
}

/** Version 4 is kept. Otherwise it is the lowest that can hold the entries. */
export function encodeIndex(entries: readonly IndexEntry[], format = 2): Promise<Bytes> {
  const named = entries
    .map((entry) => ({ entry, name: toRawName(entry.path) }))
    .sort((a, b) => (a.name === b.name ? a.entry.stage - b.entry.stage : a.name < b.name ? -1 : 1));
  const room = named.reduce((sum, { name }) => sum + name.length + MAX_OVERHEAD, 0);
  const file = new Uint8Array(HEADER_BYTES + room);
  const view = new DataView(file.buffer);
  const isExtended = entries.some((entry) => extendedFlagsOf(entry) !== 0);
  writeRaw(file, 0, 'DIRC');
  view.setUint32(4, format === COMPACT ? COMPACT : isExtended ? 3 : 2);
  view.setUint32(8, entries.length);

  let [start, previous] = [HEADER_BYTES, ''];
  for (const { entry, name } of named) {
    const more = extendedFlagsOf(entry);
    const marks = (entry.isAssumed ? FLAG.assumed : 0) | (more ? FLAG.extended : 0);
    view.setUint32(start + AT.mode, entry.mode);
    writeHex(file, start + AT.oid, entry.oid);
    view.setUint16(
      start + AT.flags,
      marks | (entry.stage << 12) | Math.min(name.length, FLAG.length),
    );
    view.setUint16(start + AT.path, more);
    if (entry.stamp) {
      writeHex(file, start + AT.device, entry.stamp.slice(0, 2 * HALF_STAMP_BYTES));
      writeHex(file, start + AT.user, entry.stamp.slice(2 * HALF_STAMP_BYTES));
    }
    const at = start + AT.path + (more ? 2 : 0);
    if (format === COMPACT) {
      let shared = 0;
      while (shared < name.length && name[shared] === previous[shared]) shared++;
      start = writeRaw(file, at, countOf(previous.length - shared) + name.slice(shared)) + 1;
      previous = name;
    } else start += padded(writeRaw(file, at, name) - start);
  }
  return sealed([file.subarray(0, start)]);
}

function extendedFlagsOf({ isIntended, isSkipped }: IndexEntry): number {
  return (isIntended ? EXTENDED_FLAG.intended : 0) | (isSkipped ? EXTENDED_FLAG.skipped : 0);
}

/** A count has seven bits a byte, the highest first, and each byte but the last stands for one more. */
function readCount(file: Uint8Array, start: number): [count: number, end: number] {
  for (let [count, at] = [-1, start]; ; at++) {
    const byte = file[at] ?? 0;
    count = (count + 1) * 128 + (byte & 127);
    if (byte < 128) return [count, at + 1];
  }
}

function countOf(count: number, flag = 0): string {
  const higher = count < 128 ? '' : countOf((count >> 7) - 1, 128);
  return higher + String.fromCharCode(flag | (count & 127));
}

function unsupported(what: string, remedy: string): Error {
  return fatal(
    `this git cannot read ${what}. Run 'git update-index ${remedy}' before importing the project.`,
  );
}
