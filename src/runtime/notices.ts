// Lines that the built-in runtime prints on stderr, and that the verdict on a check depends on.
import type { Bytes } from '../base/hash';

/** Starts a line that says what a run left out and why: a coverage threshold, a replaced tool. */
export const NOT_CHECKED = 'sandlark: not checked:';

/** For a program that asked the engine for coverage. It gets none, and so reports 0%. */
export const NO_COVERAGE = `${NOT_CHECKED} coverage, which the built-in runtime cannot measure. Any figure for it is void.`;

/** Starts a line that reports a fault in the runtime itself. The process then exits non-zero. */
export const RUNTIME_FAULT = 'sandlark: runtime fault:';

/** Why a rehearsal is given up. */
export const USES_NETWORK = 'It uses the network.';
export const reachedPort = (port: number): string => `It reaches the server on port ${port}.`;

/** A program can print these lines too, so they are bounded. */
const MAX_NOTICE_LENGTH = 500;
export const MAX_NOTICES = 20;

/**
 * Picks the notices out of one program's stderr as it is printed, before a redirect, a pipe or a
 * cap can lose them.
 */
export function noticeReader(onNotice: (notice: string) => void): (bytes: Bytes) => void {
  const pattern = new RegExp(`(?:${NOT_CHECKED}|${RUNTIME_FAULT}).{0,${MAX_NOTICE_LENGTH}}`, 'g');
  const decoder = new TextDecoder();
  let unfinished = '';
  return (bytes) => {
    const text = unfinished + decoder.decode(bytes, { stream: true });
    const end = text.lastIndexOf('\n') + 1;
    for (const [notice] of text.slice(0, end).matchAll(pattern)) onNotice(notice.toWellFormed());
    unfinished = text.slice(end).slice(-2 * MAX_NOTICE_LENGTH);
  };
}
