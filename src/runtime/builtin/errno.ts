import { ERRNO, UV_ERRNO } from './linux';

export type ErrorCode = `E${string}`;

/** A system call's failure. */
export class SystemError extends Error {
  constructor(readonly code: ErrorCode) {
    super(code);
  }
}

/** An error as libuv reports it: a negative number. */
export function uvError(code: string): number {
  return -(ERRNO[code] ?? UV_ERRNO[code] ?? NaN);
}

/** Runs system calls, and gives 0 or the failure's libuv number. */
export function statusOf(calls: () => unknown): number {
  try {
    calls();
    return 0;
  } catch (error) {
    if (error instanceof SystemError) return uvError(error.code);
    throw error;
  }
}
