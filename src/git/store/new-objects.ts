// Stores the objects that a command made: a few as loose files, and many in packs.
import { bytesToHex } from '@noble/hashes/utils.js';
import CRC32 from 'crc-32';
import { movable } from '../../archive/codec';
import { CodecPool } from '../../archive/codec-pool';
import { zlib } from '../../archive/deflate';
import { inBatches } from '../../archive/pace';
import { concatBytes } from '../../base/bytes';
import type { Bytes } from '../../base/hash';
import { toBytes, writeHex, writeRaw } from '../bytes';
import { OID_BYTES, sealed, type Oid } from '../version';
import type { GitFolder } from './folder';

export interface NewObject {
  readonly oid: Oid;
  readonly type: keyof typeof TYPE_CODES;
  /** Only for sharing out the work, so it may be a guess. */
  readonly size: number;
  readonly read: () => Promise<Uint8Array>;
}

interface PackEntry {
  readonly oid: Oid;
  readonly bytes: Bytes;
}

const TYPE_CODES = { commit: 1, tree: 2, blob: 3, tag: 4 };
/** Git's own threshold for keeping what it fetches as a pack. */
const PACKED_FROM = 100;
/** To read one object, its whole pack is loaded and checked. */
const PACK_BYTES = 16 * 1024 * 1024;
const PACK_HEADER_BYTES = 12;
/** In a pack's index: after the signature and the version, 256 counts, and then the sorted names. */
const INDEX_AT = { counts: 8, names: 8 + 256 * 4 };

export const loosePath = (oid: Oid): string => `objects/${oid.slice(0, 2)}/${oid.slice(2)}`;

export async function storeObjects(
  folder: GitFolder,
  objects: readonly NewObject[],
  signal?: AbortSignal,
): Promise<void> {
  if (objects.length < PACKED_FROM) {
    for (const { oid, type, read } of objects) {
      const body = await read();
      const whole = concatBytes([toBytes(`${type} ${body.length}\0`), body]);
      await folder.writeLarge(loosePath(oid), zlib(whole));
    }
    return;
  }

  const pool = new CodecPool(objects.reduce((sum, { size }) => sum + size, 0));
  async function compress(batch: NewObject[]): Promise<PackEntry[]> {
    const bodies = await Promise.all(batch.map(async ({ read }) => ({ data: await read() })));
    const packed = await pool.run((codec) => codec.zlibAll(movable(bodies)));
    return batch.map(({ oid, type }, at) => {
      const header = entryHeader(TYPE_CODES[type], bodies[at]?.data.length ?? 0);
      return { oid, bytes: concatBytes([header, packed[at]?.data ?? new Uint8Array()]) };
    });
  }
  const entries = await inBatches(objects, compress, { signal }).finally(() => pool.close());
  while (entries.length > 0) {
    let size = 0;
    const last = entries.findIndex(({ bytes }) => (size += bytes.length) > PACK_BYTES);
    await writePack(folder, entries.splice(0, last < 0 ? entries.length : Math.max(last, 1)));
  }
}

/** Whether a pack's index lists an object. */
export function indexHas(index: Uint8Array, oid: Uint8Array): boolean {
  const view = new DataView(index.buffer, index.byteOffset, index.length);
  if (index.length < INDEX_AT.names || view.getUint32(4) !== 2) return false;
  const countUpTo = (byte: number): number =>
    byte < 0 ? 0 : view.getUint32(INDEX_AT.counts + 4 * byte);
  const [first = 0] = oid;
  for (let [low, high] = [countUpTo(first - 1), countUpTo(first)]; low < high;) {
    const middle = (low + high) >>> 1;
    const start = INDEX_AT.names + middle * OID_BYTES;
    const unlike = oid.findIndex((byte, at) => byte !== index[start + at]);
    if (unlike < 0) return true;
    if ((oid[unlike] ?? 0) < (index[start + unlike] ?? 0)) high = middle;
    else low = middle + 1;
  }
  return false;
}

/** The type and four bits of the size, and then seven bits a byte. */
function entryHeader(type: number, size: number): Uint8Array {
  const bytes = [(type << 4) | (size & 15)];
  for (let rest = size >>> 4; rest > 0; rest >>>= 7) bytes.push(rest & 127);
  return Uint8Array.from(bytes, (byte, at) => (at < bytes.length - 1 ? byte | 128 : byte));
}

async function writePack(folder: GitFolder, entries: readonly PackEntry[]): Promise<void> {
  const header = new DataView(new ArrayBuffer(PACK_HEADER_BYTES));
  writeRaw(new Uint8Array(header.buffer), 0, 'PACK\0\0\0\x02');
  header.setUint32(8, entries.length);
  const pack = await sealed([new Uint8Array(header.buffer), ...entries.map(({ bytes }) => bytes)]);
  const checksum = pack.subarray(-OID_BYTES);

  let end = PACK_HEADER_BYTES;
  const rows = entries
    .map(({ oid, bytes }) => ({ oid, bytes, offset: (end += bytes.length) - bytes.length }))
    .sort((a, b) => (a.oid < b.oid ? -1 : 1));
  const crcsAt = INDEX_AT.names + rows.length * OID_BYTES;
  const offsetsAt = crcsAt + rows.length * 4;
  const index = new Uint8Array(offsetsAt + rows.length * 4);
  const view = new DataView(index.buffer);
  writeRaw(index, 0, '\xfftOc\0\0\0\x02');
  for (const [at, { oid, bytes, offset }] of rows.entries()) {
    writeHex(index, INDEX_AT.names + at * OID_BYTES, oid);
    view.setInt32(crcsAt + at * 4, CRC32.buf(bytes));
    view.setUint32(offsetsAt + at * 4, offset);
  }
  for (let [byte, count] = [0, 0]; byte < 256; byte++) {
    while (count < rows.length && index[INDEX_AT.names + count * OID_BYTES] === byte) count++;
    view.setUint32(INDEX_AT.counts + 4 * byte, count);
  }

  const name = `objects/pack/pack-${bytesToHex(checksum)}`;
  await folder.writeLarge(`${name}.pack`, pack);
  await folder.writeLarge(`${name}.idx`, await sealed([index, checksum]));
}
