import { exitCodeAfter } from '../../runtime/port';

/** The signals that `kill`, `timeout` and `trap` know, as Linux numbers them. */
export const SIGNALS = {
  HUP: 1,
  INT: 2,
  QUIT: 3,
  ABRT: 6,
  KILL: 9,
  USR1: 10,
  USR2: 12,
  PIPE: 13,
  ALRM: 14,
  TERM: 15,
} as const;

/** As bash reports a process that was sent SIGTERM. */
export const TERMINATED = exitCodeAfter(SIGNALS.TERM);

/** How long a signal's handler may take, before its program is killed. */
export const HANDLER_MS = 3000;

export type SignalName = keyof typeof SIGNALS;

const isName = (name: string): name is SignalName => Object.hasOwn(SIGNALS, name);

/** Takes `15`, `term` and `SIGTERM` alike. */
export function signalNameOf(written: string): SignalName | undefined {
  const bare = written.toUpperCase().replace(/^SIG/, '');
  return Object.keys(SIGNALS)
    .filter(isName)
    .find((name) => name === bare || String(SIGNALS[name]) === written);
}

/**
 * As the reason of an abort, it ends the shell's own commands but only sends programs a signal.
 * They may handle that until `killed` is aborted.
 */
export class Signalled extends Error {
  constructor(
    readonly signal: number,
    readonly killed: AbortSignal,
  ) {
    super('It was stopped.');
  }
}
