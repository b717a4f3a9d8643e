// Lists a zip, for imports and for the shell. zip.js knows its dialects, but starts a stream for each
// file that it inflates, so stored and deflated files are handed on as they are, to `inflate`.
import {
  Uint8ArrayReader,
  Uint8ArrayWriter,
  ZipReader,
  type Entry,
} from '@zip.js/zip.js/lib/zip-core-native.js';
import type { Bytes } from '../base/hash';
import { DEFLATED, STORED, type Packed } from './deflate';

/** A file's own header, after which come its name, its extra fields and its data. */
const LOCAL = { signature: 0x04034b50, size: 30, nameLength: 26, extraLength: 28 };

/** What Windows writes a zip's names in, by the language that it is set to. The first match wins. */
const CODE_PAGES: readonly (readonly [language: RegExp, encoding: string])[] = [
  [/^ja\b/, 'shift_jis'],
  [/^ko\b/, 'euc-kr'],
  [/^zh-(tw|hk|mo|hant)\b/i, 'big5'],
  [/^zh\b/, 'gbk'],
  [/^(ru|uk|be|bg)\b/, 'ibm866'],
  [/^th\b/, 'windows-874'],
];

export interface ZipEntry {
  readonly name: string;
  readonly isEncrypted: boolean;
  readonly isFolder: boolean;
  /** The file's type and permissions. Tools that know nothing of them write 0. */
  readonly unixMode: number;
  readonly size: number;
  readonly packed: () => Promise<Packed>;
}

/** Throws if the directory is missing or damaged. */
export async function listZip(zip: Bytes): Promise<{ entries: ZipEntry[]; comment: string }> {
  const reader = new ZipReader(new Uint8ArrayReader(zip), {
    // Names are judged by whoever places the files.
    strictness: 'tolerant',
    useWebWorkers: false,
    decodeText: legacyNames(),
  });
  const entries: ZipEntry[] = [];
  let packedTotal = 0;
  for await (const entry of reader.getEntriesGenerator()) {
    packedTotal += entry.compressedSize;
    if (packedTotal > zip.length) throw new Error('its entries overlap');
    entries.push({
      name: entry.filename,
      isEncrypted: entry.encrypted,
      isFolder: entry.directory,
      unixMode: entry.externalFileAttributes >>> 16,
      size: entry.uncompressedSize,
      packed: isPlain(entry) ? asItIs(entry, zip) : () => unpacked(entry),
    });
  }
  return { entries, comment: new TextDecoder().decode(reader.comment) };
}

/** zip.js takes a name that is not UTF-8 for code page 437, unless this gives it another reading. */
function legacyNames(): (name: Uint8Array, encoding: string) => string | undefined {
  const languages = 'navigator' in globalThis ? navigator.languages : [];
  const codePage = languages
    .map((language) => CODE_PAGES.find(([pattern]) => pattern.test(language))?.[1])
    .find((each) => each !== undefined);
  const decoder = codePage ? new TextDecoder(codePage) : null;
  return (name, encoding) => {
    const text = encoding === 'cp437' ? decoder?.decode(name) : undefined;
    return text?.includes('\ufffd') ? undefined : text;
  };
}

function isPlain({ compressionMethod }: Entry): boolean {
  return compressionMethod === STORED || compressionMethod === DEFLATED;
}

/** It holds on to nothing of the entry, which is large. */
function asItIs(entry: Entry, zip: Bytes): () => Promise<Packed> {
  const { offset, compressedSize, compressionMethod: method, uncompressedSize: size } = entry;
  const local = new DataView(zip.buffer, zip.byteOffset + offset, LOCAL.size);
  if (local.getUint32(0, true) !== LOCAL.signature) throw new Error(`${entry.filename} is missing`);
  const lengths =
    local.getUint16(LOCAL.nameLength, true) + local.getUint16(LOCAL.extraLength, true);
  const start = offset + LOCAL.size + lengths;
  const data = zip.subarray(start, start + compressedSize);
  const packed = { method, data, size, crc: entry.crc32 ?? 0 };
  return () => Promise.resolve(packed);
}

/** For Deflate64, which Windows uses for large folders. zip.js refuses the methods that it lacks. */
async function unpacked(entry: Entry): Promise<Packed> {
  const data = entry.directory ? new Uint8Array() : await entry.getData(new Uint8ArrayWriter());
  return { method: STORED, data, size: entry.uncompressedSize, crc: entry.crc32 ?? 0 };
}
