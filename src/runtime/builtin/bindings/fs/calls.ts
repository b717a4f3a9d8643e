// Each function of the `fs` binding comes in three forms, told by an argument: it returns, calls
// back, or gives a promise. The kernel's files are in memory, so all three do their work at once.
import { FILE_TYPES, type Status } from '../../abi';
import { SystemError, uvError } from '../../errno';
import { absolute, type System } from '../../process/system';
import { isObject } from '../../process/values';
import { bytesOf, decode, encode, encodingNamed } from '../codecs';
import { USER_ID } from '../os';

export interface Callback {
  oncomplete(error: unknown, value?: unknown): void;
}

/** `undefined` for a synchronous call, and a symbol for a promise. */
export type How = Callback | symbol | undefined;

/** What an error names: the system call, and its paths as the program gave them. */
export type Subject = readonly [syscall: string, path?: string, dest?: string];

/** Words a failed system call as Node does. Any other error stays as it is. */
function fileError(
  { library }: System,
  error: unknown,
  ...[syscall, path, dest]: Subject
): unknown {
  if (!(error instanceof SystemError)) return error;
  const { code } = error;
  const paths = [path, dest].flatMap((one) => (one === undefined ? [] : ` '${one}'`)).join(' ->');
  const worded = new Error(
    `${code}: ${library.facts.errorMessages[code] ?? ''}, ${syscall}${paths}`,
  );
  const details = { errno: uvError(code), code, syscall };
  return Object.assign(
    worded,
    details,
    path !== undefined && { path },
    dest !== undefined && { dest },
  );
}

export function performNow<T>(system: System, subject: Subject, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw fileError(system, error, ...subject);
  }
}

export function perform(system: System, how: How, subject: Subject, work: () => unknown): unknown {
  const { loop } = system;
  if (how === undefined) return performNow(system, subject, work);
  return respond(system, how, subject, (settle) => {
    try {
      const value = work();
      loop.report(() => settle(() => value));
    } catch (error) {
      loop.report(() =>
        settle(() => {
          throw error;
        }),
      );
    }
  });
}

/** Starts work that ends by calling `settle`, with a function that gives its result or throws. */
export function respond(
  system: System,
  how: Callback | symbol,
  subject: Subject,
  start: (settle: (result: () => unknown) => void) => void,
): Promise<unknown> | undefined {
  const promised = isObject(how) ? undefined : Promise.withResolvers();
  const hold = system.loop.hold(promised ? 'FSReqPromise' : 'FSReqCallback', Object(how) as object);

  function finish(error: unknown, ...value: unknown[]): void {
    if (isObject(how)) how.oncomplete(error, ...value);
    else if (error) promised?.reject(error);
    else promised?.resolve(value[0]);
  }

  start(
    system.loop.bind((result: () => unknown) => {
      hold.release();
      let value: unknown;
      try {
        value = result();
      } catch (error) {
        finish(fileError(system, error, ...subject));
        return;
      }
      finish(null, ...(value === undefined ? [] : [value]));
    }),
  );
  return promised?.promise;
}

// Paths, names and statuses, between the library's forms and the kernel's.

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
