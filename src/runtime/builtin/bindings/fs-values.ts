// Paths, names and statuses, between the library's forms and the kernel's.
import { FILE_TYPES, type Status } from '../abi';
import { SystemError } from '../errno';
import { absolute, type System } from '../process/system';
import { bytesOf, decode, encode, encodingNamed } from './codecs';
import { USER_ID } from './os';

export type Path = string | Uint8Array;

export const STAT_FIELDS = 18;
export const BLOCK_BYTES = 4096;
const MAX_PATH_LENGTH = 4095;

/** A status as the numbers that the library makes `Stats` of. */
export function statFields(status: Status): number[] {
  const { kind, mode, ino, size, atimeMs, mtimeMs, ctimeMs, birthtimeMs } = status;
  const times = [atimeMs, mtimeMs, ctimeMs, birthtimeMs].flatMap((ms) => {
    const seconds = Math.floor(ms / 1000);
    return [seconds, Math.round((ms - seconds * 1000) * 1000) * 1000];
  });
  const blocks = Math.ceil(size / BLOCK_BYTES) * 8;
  return [
    1,
    FILE_TYPES[kind] | mode,
    1,
    USER_ID,
    USER_ID,
    0,
    BLOCK_BYTES,
    ino,
    size,
    blocks,
    ...times,
  ];
}

export function packed(numbers: number[], isBig: boolean): Float64Array | BigInt64Array {
  return isBig ? BigInt64Array.from(numbers, BigInt) : Float64Array.from(numbers);
}

export function textOf(path: Path): string {
  return typeof path === 'string' ? path : decode(bytesOf(path), 'utf8');
}

/** A path for the kernel. */
export function located(system: System, path: Path): string {
  const text = textOf(path);
  if (text === '') throw new SystemError('ENOENT');
  if (text.length > MAX_PATH_LENGTH) throw new SystemError('ENAMETOOLONG');
  return absolute(system, text);
}

/** A file's name in the encoding that the program asked for. */
export function encodedName({ node }: System, name: string, wanted: unknown): string | Buffer {
  const encoding = encodingNamed(wanted);
  if (encoding === 'utf8') return name;
  return encoding === 'buffer'
    ? node.buffer(encode(name, 'utf8'))
    : decode(encode(name, 'utf8'), encoding);
}
