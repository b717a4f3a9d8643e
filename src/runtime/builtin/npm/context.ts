import type { Client } from './clients/manager';
import type { NpmHost } from './host';
import type { Options } from './options';

/** One run of one npm command. */
export interface Context {
  readonly host: NpmHost;
  readonly client: Client;
  readonly command: string;
  readonly options: Options;
  /** Where to look for the project: `--prefix`, else the working folder. */
  readonly folder: string;
  /** Prints a line of the command's result. Like `log`, it is quiet under `--silent`. */
  readonly say: (text: string) => void;
  /** Prints to stderr, with npm's prefix on each line. */
  readonly log: (level: 'notice' | 'warn' | 'error', text: string) => void;
}

/** Gives the exit code, or throws an `NpmError`. */
export type Command = (context: Context, words: readonly string[]) => number | Promise<number>;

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
