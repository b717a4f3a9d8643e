// A user's terminal, as one job has it. The page edits lines and echoes them; raw mode stops that.
import type { TerminalSize } from '../../port';
import { SystemError } from '../errno';
import type { Process } from './process';

export interface TerminalCalls {
  /** `null` if the descriptor is not a terminal's. */
  terminalSize(fd: number): TerminalSize | null;
  setRawMode(fd: number, isRaw: boolean): void;
}

export class Terminal {
  /** Whether Ctrl-C has been pressed. */
  wasInterrupted = false;
  private rawFor: Process | undefined;

  constructor(
    public size: TerminalSize,
    private readonly onRawMode: (isRaw: boolean) => void,
  ) {}

  /** As in libuv, raw mode ends with the process that asked for it. */
  setRawMode(process: Process, isRaw: boolean): void {
    this.rawFor = isRaw ? process : undefined;
    this.onRawMode(isRaw);
    if (isRaw) process.onEnd(() => this.rawFor === process && this.setRawMode(process, false));
  }
}

export function terminalCalls(process: Process): TerminalCalls {
  const { descriptors } = process;
  return {
    terminalSize: (fd) => descriptors.get(fd).terminal?.size ?? null,
    setRawMode(fd, isRaw) {
      const { terminal } = descriptors.get(fd);
      if (!terminal) throw new SystemError('EINVAL');
      terminal.setRawMode(process, isRaw);
    },
  };
}
