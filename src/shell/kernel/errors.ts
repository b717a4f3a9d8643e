import { messageOf } from '../../base/errors';

/** Each code's number in WASI, and its text in the C library. */
export const ERRORS = {
  EACCES: [2, 'Permission denied'],
  EBADF: [8, 'Bad file descriptor'],
  EEXIST: [20, 'File exists'],
  EFBIG: [22, 'File too large'],
  EINVAL: [28, 'Invalid argument'],
  EISDIR: [31, 'Is a directory'],
  ELOOP: [32, 'Too many levels of symbolic links'],
  ENOENT: [44, 'No such file or directory'],
  ENOSPC: [51, 'No space left on device'],
  ENOTDIR: [54, 'Not a directory'],
  ENOTEMPTY: [55, 'Directory not empty'],
  ENOTSUP: [58, 'Not supported'],
  EPIPE: [64, 'Broken pipe'],
  ESPIPE: [70, 'Illegal seek'],
} as const;

export type ErrorCode = keyof typeof ERRORS;

/** The sandbox's own refusals and limits, whose message says more than their code can. */
const EXPLAINED = new Set<ErrorCode>(['EACCES', 'EFBIG', 'ENOSPC', 'ENOTSUP']);

/** The exit code of a process that wrote to a pipe with no reader. */
export const BROKEN_PIPE = 141;

function isCode(text: string): text is ErrorCode {
  return Object.hasOwn(ERRORS, text);
}

/** The code is read off the message, which is all of an error that passes between threads. */
export function codeOf(error: unknown): ErrorCode | null {
  const [code = ''] = messageOf(error).split(':', 1);
  return isCode(code) ? code : null;
}

export function systemError(code: ErrorCode, message: string = ERRORS[code][1]): Error {
  return new Error(`${code}: ${message}`);
}

export function isExplained(error: unknown): boolean {
  const code = codeOf(error);
  return code !== null && EXPLAINED.has(code);
}

/** What a command prints of an error. */
export function reasonOf(error: unknown): string {
  const code = codeOf(error);
  if (!code) return messageOf(error);
  return isExplained(error) ? messageOf(error).slice(code.length + 2) : ERRORS[code][1];
}

/** Ends a command with a message and an exit code of its own. */
export class CommandError extends Error {
  constructor(
    message: string,
    readonly exitCode: number,
  ) {
    super(message);
  }
}

export function unsupported(what: string, exitCode = 2): CommandError {
  return new CommandError(`${what} is not supported in this shell`, exitCode);
}

export function needsTimes(what: string, exitCode = 2): CommandError {
  return new CommandError(`${unsupported(what).message}: files have no times`, exitCode);
}
