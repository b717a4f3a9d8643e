import { MAX_DEPTH, MAX_PATH_LENGTH, segmentsOf } from '../fs/paths';

// A tab holds the whole import in memory until it is stored.
const MAX_FILES = 50_000;
const MAX_TOTAL_MB = 1024;
const MAX_FILE_MB = 100;
const MB = 1024 * 1024;

export const MAX_TOTAL_BYTES = MAX_TOTAL_MB * MB;

const TOO_LARGE = 'The project is over the limit of 1 GB';

/** Counts files against a project's limits. */
export class Tally {
  /** The first limit that was passed, in words. */
  excess: string | null = null;
  private files = 0;
  private bytes = 0;

  add(path: string, size: number): void {
    this.files++;
    this.bytes += size;
    this.excess ??= this.excessAt(path, size);
  }

  assertWithin(): void {
    if (this.excess) refuse(this.excess);
  }

  private excessAt(path: string, size: number): string | null {
    if (size > MAX_FILE_MB * MB) return `${path} is over the limit of ${MAX_FILE_MB} MB a file`;
    if (this.files > MAX_FILES) {
      return `The project is over the limit of ${MAX_FILES.toLocaleString('en')} files`;
    }
    return this.bytes > MAX_TOTAL_BYTES ? TOO_LARGE : null;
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
