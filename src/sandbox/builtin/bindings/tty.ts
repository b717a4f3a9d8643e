import { unsupported } from '../process/errors';

export function ttyBinding(): { isTTY: (fd: number) => boolean; TTY: unknown } {
  return { isTTY: () => false, TTY: unsupported('A terminal') };
}
