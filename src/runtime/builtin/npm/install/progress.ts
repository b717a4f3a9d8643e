import type { Context } from '../context';

/** Output is a log rather than a terminal, so progress is a line now and then. */
const INTERVAL_MS = 1000;

/** Prints the first line that it is given, and later ones when enough time has passed. */
export function createProgress({ log, options }: Context): (line: string) => void {
  let last = -Infinity;
  return (line) => {
    if (options.isOff('progress') || Date.now() - last < INTERVAL_MS) return;
    last = Date.now();
    log('notice', line);
  };
}
