import { MAX_DEPTH, MAX_PATH_LENGTH, segmentsOf } from '../fs/paths';

const GB = 1024 ** 3;

// A tab holds the whole import in memory until it is stored.
const MAX_FILES = 50_000;
const MAX_TOTAL_BYTES = GB;

/** The most that any archive may unpack to. It is also the most that an export's format can hold. */
export const MAX_UNPACKED_BYTES = 4 * GB;

const TOO_LARGE = 'The project is over the limit of 1 GB';
const TOO_MANY = `The project is over the limit of ${MAX_FILES.toLocaleString('en')} files`;

/** The limit that a project of this size would pass, in words. */
export function excessOf(files: number, bytes: number): string | null {
  if (files > MAX_FILES) return TOO_MANY;
  return bytes > MAX_TOTAL_BYTES ? TOO_LARGE : null;
}

/** Counts files against a project's limits. */
export class Tally {
  /** The first limit that was passed, in words. */
  excess: string | null = null;
  private files = 0;
  private bytes = 0;

  add(size: number): void {
    this.files++;
    this.bytes += size;
    this.excess ??= excessOf(this.files, this.bytes);
  }

  assertWithin(): void {
    if (this.excess) refuse(this.excess);
  }
}

export function assertWithinTotal(bytes: number): void {
  if (bytes > MAX_TOTAL_BYTES) refuse(TOO_LARGE);
}

export function assertPathFits(path: string): void {
  if (path.length > MAX_PATH_LENGTH) {
    refuse(`${path.slice(0, 60)}… is over the limit of ${MAX_PATH_LENGTH} characters a path`);
  }
  if (path.length > MAX_DEPTH && segmentsOf(path).length > MAX_DEPTH) {
    refuse(`${path.slice(0, 60)}… is over the limit of ${MAX_DEPTH} folders deep`);
  }
}

export function refuse(cause: string): never {
  throw new Error(`${cause}, so nothing was imported. Leave out what is not needed and try again.`);
}
