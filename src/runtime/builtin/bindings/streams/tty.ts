import type { TerminalSize } from '../../../port';
import { statusOf, uvError } from '../../errno';
import type { Binding } from '../../process/internals';
import type { System } from '../../process/system';
import { Stream } from './stream';

export function ttyBinding(system: System): Binding<'tty_wrap'> {
  const { kernel } = system;

  function sizeOf(fd: number): TerminalSize | null {
    let size = null;
    statusOf(() => (size = kernel.call('terminalSize', fd)));
    return size;
  }

  class TTY extends Stream {
    /** Like libuv, it takes a pipe too. Why it takes nothing else goes into `failure`. */
    constructor(fd: number, failure: object) {
      super(system, 'TTYWrap');
      let kind = 'file';
      statusOf(() => ({ kind } = kernel.call('stat', fd, true)));
      if (kind === 'pipe' || sizeOf(fd)) this.open(fd);
      else Object.assign(failure, NO_TERMINAL);
    }

    getWindowSize(answer: number[]): number {
      const size = sizeOf(this.fd);
      if (!size) return uvError('EINVAL');
      answer.splice(0, 2, size.columns, size.rows);
      return 0;
    }

    setRawMode(isRaw: boolean): number {
      return statusOf(() => kernel.call('setRawMode', this.fd, isRaw));
    }
  }

  return { isTTY: (fd) => sizeOf(fd) !== null, TTY };
}

const NO_TERMINAL = {
  errno: uvError('EINVAL'),
  code: 'EINVAL',
  message: 'invalid argument',
  syscall: 'uv_tty_init',
};
