// Lists a zip as most tools write it. zip.js, which is left all the others, takes a third as long
// over the listing alone as `unzip` takes over the whole archive.
import type { Bytes } from '../base/hash';
import { DEFLATED, STORED, type Packed } from './deflate';

/** Each record's signature, fixed size and fields, as the format's APPNOTE gives them. */
const END = { signature: 0x06054b50, size: 22, disks: 4, count: 10, length: 12, start: 16 };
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
  disk: 34,
  dosAttributes: 38,
  unixMode: 40,
  start: 42,
};

/** The extra fields that only tell of times and owners. */
const HARMLESS_EXTRAS = new Set([0x000a, 0x5455, 0x5855, 0x7875]);
/** Deflate's level, sizes after the data, and UTF-8. */
const HARMLESS_FLAGS = 0x080e;
const FOLDER = { dos: 0x10, unix: 0o040000 };
const SEE_ZIP64 = 0xffffffff;
/** Enough for an export's, and for the commit that `git archive` names. */
const MAX_COMMENT_LENGTH = 256;

export interface ZipEntry {
  readonly name: string;
  readonly isEncrypted: boolean;
  readonly isFolder: boolean;
  /** The file's type and permissions. Tools that know nothing of them write 0. */
  readonly unixMode: number;
  readonly size: number;
  readonly packed: () => Promise<Packed>;
}

export interface ZipListing {
  readonly entries: readonly ZipEntry[];
  readonly comment: string;
}

/** `null` for whatever is unusual or damaged. */
export function listPlainZip(zip: Bytes): ZipListing | null {
  const { u16, u32 } = numbersIn(zip);
  let end = zip.length - END.size;
  const earliest = Math.max(0, end - MAX_COMMENT_LENGTH);
  while (end >= earliest && u32(end) !== END.signature) end--;
  if (end < earliest || u32(end + END.disks) !== 0) return null;
  const comment = zip.subarray(end + END.size);
  const first = u32(end + END.start);
  if (first + u32(end + END.length) !== end || u16(end + END.size - 2) !== comment.length) {
    return null;
  }

  const names = new TextDecoder('utf-8', { ignoreBOM: true });
  const entries: ZipEntry[] = [];
  let packedTotal = 0;
  for (let at = first; at !== end;) {
    if (at + CENTRAL.size > end || u32(at) !== CENTRAL.signature) return null;
    let extra = at + CENTRAL.size + u16(at + CENTRAL.nameLength);
    const name = names.decode(zip.subarray(at + CENTRAL.size, extra));
    const extraEnd = extra + u16(at + CENTRAL.extraLength);
    if (extraEnd > end) return null;
    while (extra < extraEnd && HARMLESS_EXTRAS.has(u16(extra))) extra += 4 + u16(extra + 2);

    const method = u16(at + CENTRAL.method);
    const size = u32(at + CENTRAL.fullSize);
    const packedSize = u32(at + CENTRAL.packedSize);
    const data = dataOf(zip, u32(at + CENTRAL.start), packedSize);
    const unixMode = u16(at + CENTRAL.unixMode);
    const isFolder = name.endsWith('/');
    const seemsFolder = unixMode & FOLDER.unix || u16(at + CENTRAL.dosAttributes) & FOLDER.dos;
    packedTotal += packedSize;
    const isPlain =
      isPlainMethod(method) &&
      (u16(at + CENTRAL.flags) & ~HARMLESS_FLAGS) === 0 &&
      u16(at + CENTRAL.disk) === 0 &&
      extra === extraEnd &&
      size !== SEE_ZIP64 &&
      packedTotal <= first &&
      (isFolder || !seemsFolder) &&
      !/[\p{Cc}\ufffd]/u.test(name);
    if (!data || !isPlain) return null;

    const packed = Promise.resolve({ method, data, size, crc: u32(at + CENTRAL.crc) });
    entries.push({ name, isEncrypted: false, isFolder, unixMode, size, packed: () => packed });
    at = extraEnd + u16(at + CENTRAL.commentLength);
  }
  if (entries.length !== u16(end + END.count)) return null;
  return { entries, comment: new TextDecoder().decode(comment) };
}

/** Whether `inflate` takes it. */
export function isPlainMethod(method: number): boolean {
  return method === STORED || method === DEFLATED;
}

/** What follows a file's own header, or `null` if none stands at `header`. */
export function dataOf(zip: Bytes, header: number, length: number): Bytes | null {
  if (header < 0 || header + LOCAL.size > zip.length) return null;
  const { u16, u32 } = numbersIn(zip);
  if (u32(header) !== LOCAL.signature) return null;
  const start =
    header + LOCAL.size + u16(header + LOCAL.nameLength) + u16(header + LOCAL.extraLength);
  return zip.subarray(start, start + length);
}

function numbersIn(zip: Bytes): Record<'u16' | 'u32', (at: number) => number> {
  const view = new DataView(zip.buffer, zip.byteOffset, zip.length);
  return { u16: (at) => view.getUint16(at, true), u32: (at) => view.getUint32(at, true) };
}
