// Rewrites what `modern-tar` does not know of other tars' dialects, as the blocks pass on their way to it.
import { packTar } from 'modern-tar';
import { concatBytes, toLatin1 } from '../../base/bytes';

const BLOCK = 512;

/** Where a header's fields lie. The last three are those of GNU tar's sparse files. */
const HEADER = { size: 124, type: 156, magic: 257, regions: 386, isExtended: 482, realSize: 483 };
/** A further block of regions is all regions, up to this flag. */
const EXTENSION_IS_EXTENDED = 504;
const NUMBER_LENGTH = 12;

const SPARSE = 'S';
const VOLUME_LABEL = 'V';
/** Links, devices, folders and pipes have no data, whatever size they state. */
const BODYLESS = /[1-6]/;

/**
 * - GNU tar's sparse files, which would be read without their holes, are described as pax does it.
 * - A volume's label, which would be read as a file, is dropped.
 * - Tars that were joined are read as one, and anything else after the end is passed over.
 */
export async function* standardized(
  chunks: AsyncGenerator<Uint8Array, void>,
): AsyncGenerator<Uint8Array, void> {
  let held: Uint8Array = new Uint8Array();
  /** Stops short if the input does. */
  async function* next(length: number): AsyncGenerator<Uint8Array, void> {
    for (let left = length; left > 0;) {
      if (held.length === 0) {
        const chunk = await chunks.next();
        if (chunk.done) return;
        held = chunk.value;
      }
      const part = held.subarray(0, left);
      held = held.subarray(part.length);
      left -= part.length;
      yield part;
    }
  }
  async function nextBlock(): Promise<Uint8Array> {
    const parts: Uint8Array[] = [];
    for await (const part of next(BLOCK)) parts.push(part);
    return concatBytes(parts);
  }

  async function paxOfSparse(header: Uint8Array): Promise<Uint8Array> {
    const map = numbersIn(header.subarray(HEADER.regions, HEADER.isExtended));
    for (let isExtended = header[HEADER.isExtended]; isExtended;) {
      const block = await nextBlock();
      map.push(...numbersIn(block.subarray(0, EXTENSION_IS_EXTENDED)));
      isExtended = block[EXTENSION_IS_EXTENDED];
    }
    const size = String(numberAt(header, HEADER.realSize));
    const pax = { 'GNU.sparse.map': map.join(), 'GNU.sparse.size': size };
    // Without the entry's own header and the two blocks that end a tar.
    return (await packTar([{ header: { name: 'sparse', size: 0, pax } }])).subarray(0, -3 * BLOCK);
  }

  try {
    let hasEnded = false;
    for (let header = await nextBlock(); header.length === BLOCK; header = await nextBlock()) {
      if (hasEnded && toLatin1(header.subarray(HEADER.magic, HEADER.magic + 5)) !== 'ustar')
        continue;
      hasEnded = header.every((byte) => byte === 0);
      const type = String.fromCharCode(header[HEADER.type] ?? 0);
      if (hasEnded || type === VOLUME_LABEL) continue;
      if (type === SPARSE) yield await paxOfSparse(header);
      yield header;
      if (!BODYLESS.test(type)) yield* next(padded(numberAt(header, HEADER.size)));
    }
    if (hasEnded) yield new Uint8Array(2 * BLOCK);
  } finally {
    await chunks.return();
  }
}

export function padded(length: number): number {
  return Math.ceil(length / BLOCK) * BLOCK;
}

/** In octal, or in base 256 after a byte with its top bit set. */
function numberAt(block: Uint8Array, at: number): number {
  const [first = 0, ...rest] = block.subarray(at, at + NUMBER_LENGTH);
  if (first & 0x80) return rest.reduce((sum, byte) => sum * 256 + byte, 0);
  return parseInt(String.fromCharCode(first, ...rest), 8) || 0;
}

/** Fields that are not used are empty. */
function numbersIn(fields: Uint8Array): number[] {
  const starts = Array.from({ length: fields.length / NUMBER_LENGTH }, (_, i) => i * NUMBER_LENGTH);
  return starts.filter((at) => fields[at] !== 0).map((at) => numberAt(fields, at));
}
