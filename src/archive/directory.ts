// Reads a zip's central directory. The libraries that know all its dialects take a third as long
// over this alone as `unzip` takes over the whole archive.
import type { Bytes } from '../base/hash';
import { checksumOf } from './deflate';
import { decodeName } from './names';

/** Each record's signature, fixed size and fields, as the format's APPNOTE gives them. */
const END = { signature: 0x06054b50, size: 22, disk: 4, length: 12, start: 16, commentLength: 20 };
const END64 = { signature: 0x06064b50, size: 56, disk: 16, length: 40, start: 48, locatorSize: 20 };
const LOCAL = { signature: 0x04034b50, size: 30, nameLength: 26, extraLength: 28 };
const CENTRAL = {
  signature: 0x02014b50,
  size: 46,
  flags: 8,
  method: 10,
  crc: 16,
  packedSize: 20,
  fullSize: 24,
  nameLength: 28,
  extraLength: 30,
  commentLength: 32,
  dosAttributes: 38,
  unixMode: 40,
  start: 42,
};
const EXTRA = { zip64: 0x0001, unicodePath: 0x7075 };

const MAX_COMMENT_LENGTH = 0xffff;
/** In place of a number that the zip64 field holds. */
const SEE_ZIP64 = 0xffffffff;
const ENCRYPTED_FLAG = 1;
const DOS_FOLDER = 0x10;

export interface ZipEntry {
  readonly name: string;
  readonly isEncrypted: boolean;
  readonly isDosFolder: boolean;
  /** The file's type and permissions. Tools that know nothing of them write 0. */
  readonly unixMode: number;
  readonly method: number;
  readonly crc: number;
  readonly size: number;
  /** As it is stored. */
  readonly data: Bytes;
}

/** Throws if the directory is missing or damaged. */
export function readDirectory(zip: Bytes): {
  readonly entries: ZipEntry[];
  readonly comment: string;
} {
  const view = new DataView(zip.buffer, zip.byteOffset, zip.length);
  const u16 = (at: number): number => view.getUint16(at, true);
  const u32 = (at: number): number => view.getUint32(at, true);
  const u64 = (at: number): number => Number(view.getBigUint64(at, true));

  let end = zip.length - END.size;
  const earliest = Math.max(0, end - MAX_COMMENT_LENGTH);
  while (end >= earliest && u32(end) !== END.signature) end--;
  if (end < earliest) throw new Error('it has no directory at its end');

  const end64 = end - END64.locatorSize - END64.size;
  const isZip64 = end64 >= 0 && u32(end64) === END64.signature;
  const disk = isZip64 ? u32(end64 + END64.disk) : u16(end + END.disk);
  if (disk !== 0) throw new Error('it is one part of a split zip');
  const last = isZip64 ? end64 : end;
  const first = last - (isZip64 ? u64(end64 + END64.length) : u32(end + END.length));
  // Whatever was put before the zip, such as a program that extracts it, shifts every position.
  const shift = first - (isZip64 ? u64(end64 + END64.start) : u32(end + END.start));

  /** Where the data of the extra field `id` lies, among those from `from` to `to`. */
  function extraField(id: number, from: number, to: number): [start: number, end: number] | null {
    for (let at = from; at + 4 <= to; at += 4 + u16(at + 2)) {
      if (u16(at) === id) return [at + 4, at + 4 + u16(at + 2)];
    }
    return null;
  }

  // The stated count of entries is not used: some tools let it overflow.
  const entries: ZipEntry[] = [];
  let packedTotal = 0;
  for (let at = first; at < last;) {
    if (at < 0 || u32(at) !== CENTRAL.signature) throw new Error('its directory is damaged');
    const extra = at + CENTRAL.size + u16(at + CENTRAL.nameLength);
    const comment = extra + u16(at + CENTRAL.extraLength);

    let [wide = 0] = extraField(EXTRA.zip64, extra, comment) ?? [];
    const widened = (value: number): number =>
      value === SEE_ZIP64 && wide ? u64((wide += 8) - 8) : value;
    const size = widened(u32(at + CENTRAL.fullSize));
    const packedSize = widened(u32(at + CENTRAL.packedSize));
    const local = shift + widened(u32(at + CENTRAL.start));
    if (local < 0 || local >= first || u32(local) !== LOCAL.signature)
      throw new Error('an entry is missing');
    packedTotal += packedSize;
    if (packedTotal > first) throw new Error('its entries overlap');
    const data =
      local + LOCAL.size + u16(local + LOCAL.nameLength) + u16(local + LOCAL.extraLength);

    // A Unicode path is a version, the checksum of the name that it stands for, and then its own.
    const name = zip.subarray(at + CENTRAL.size, extra);
    const unicode = extraField(EXTRA.unicodePath, extra, comment);
    const isCurrent = unicode && u32(unicode[0] + 1) === checksumOf(name);
    entries.push({
      name: decodeName(isCurrent ? zip.subarray(unicode[0] + 5, unicode[1]) : name),
      isEncrypted: (u16(at + CENTRAL.flags) & ENCRYPTED_FLAG) !== 0,
      isDosFolder: (u16(at + CENTRAL.dosAttributes) & DOS_FOLDER) !== 0,
      unixMode: u16(at + CENTRAL.unixMode),
      method: u16(at + CENTRAL.method),
      crc: u32(at + CENTRAL.crc),
      size,
      data: zip.subarray(data, data + packedSize),
    });
    at = comment + u16(at + CENTRAL.commentLength);
  }
  const comment = zip.subarray(end + END.size, end + END.size + u16(end + END.commentLength));
  return { entries, comment: new TextDecoder().decode(comment) };
}
