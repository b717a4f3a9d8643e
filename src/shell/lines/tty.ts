// A user's terminal as programs meet it: its size, its raw mode, and Ctrl-C.
import type { Bytes } from '../../base/hash';
import { Listeners } from '../../base/listeners';
import {
  exitCodeAfter,
  SIGINT,
  type RunningProcess,
  type SpawnRequest,
  type StreamName,
  type TerminalSize,
  type TerminalStreams,
} from '../../runtime/port';
import type { ProgramHost } from '../mounts/process-group';

/** What all the lines in one terminal share, those that programs asked for too. */
export class Tty {
  size: TerminalSize = { columns: 80, rows: 24 };
  readonly interrupts = new Listeners<void>();
  readonly resizes = new Listeners<TerminalSize>();
  readonly modeChanges = new Listeners<boolean>();
  /** What was typed and no program has read. The next program gets it, or else the next prompt. */
  readonly typedAhead: Bytes[] = [];
  private readonly wantingRaw = new Set<object>();

  /** Whether keys go to a program as they are pressed, Ctrl-C among them. */
  get isRaw(): boolean {
    return this.wantingRaw.size > 0;
  }

  setRaw(program: object, isRaw: boolean): void {
    const wasRaw = this.isRaw;
    this.wantingRaw[isRaw ? 'add' : 'delete'](program);
    if (this.isRaw !== wasRaw) this.modeChanges.emit(this.isRaw);
  }

  resize(size: TerminalSize): void {
    if (size.columns === this.size.columns && size.rows === this.size.rows) return;
    this.size = size;
    this.resizes.emit(size);
  }
}

/** The terminal that a line runs in, and which of the line's streams lead to it. */
export interface TtyAccess {
  readonly tty: Tty;
  readonly streams: TerminalStreams;
}

/** Which of its line's streams each of a program's is. `null` is a pipe or a file. */
export interface Wiring extends Readonly<Record<StreamName, StreamName | null>> {
  readonly stdin: 'stdin' | null;
}

type Request = Omit<SpawnRequest, 'group'>;
export type Run = (request: Request, host: ProgramHost) => Promise<number>;

/**
 * The programs that a line has running in a terminal. As in bash, Ctrl-C is theirs to handle,
 * and ends the line only if there are none, or one of them dies of it.
 */
export class Foreground {
  private readonly processes = new Set<RunningProcess>();
  private wasInterrupted = false;

  constructor(
    private readonly access: TtyAccess,
    private readonly endLine: () => void,
    lineEnded: AbortSignal,
  ) {
    const subscriptions = [
      access.tty.interrupts.add(() => this.interrupt()),
      access.tty.resizes.add((size) => this.processes.forEach((one) => one.resize?.(size))),
    ];
    lineEnded.addEventListener('abort', () => subscriptions.forEach((cancel) => cancel()));
  }

  /** Has `run` run a program, with the terminal added to its request and its host. */
  async run(request: Request, host: ProgramHost, wiring: Wiring, run: Run): Promise<number> {
    const { tty, streams } = this.access;
    const isTerminal = (stream: keyof Wiring): boolean => {
      const linesStream = wiring[stream];
      return linesStream !== null && streams[linesStream];
    };
    const terminal = {
      size: tty.size,
      streams: {
        stdin: isTerminal('stdin'),
        stdout: isTerminal('stdout'),
        stderr: isTerminal('stderr'),
      },
    };
    const onRawMode = (isRaw: boolean): void => tty.setRaw(request, isRaw);
    const onStart = (process: RunningProcess): void => {
      this.processes.add(process);
      const forget = (): void => void this.processes.delete(process);
      process.exit.then(forget, forget);
      // The runtime may have taken long to start.
      if (tty.size !== terminal.size) process.resize?.(tty.size);
      host.onStart(process);
      if (terminal.streams.stdin)
        for (const bytes of tty.typedAhead.splice(0)) process.input?.(bytes);
    };
    const onUnread = (bytes: Bytes): void => {
      if (terminal.streams.stdin) tty.typedAhead.push(bytes);
    };

    try {
      const exitCode = await run(
        { ...request, terminal },
        { ...host, onRawMode, onStart, onUnread },
      );
      if (this.wasInterrupted && exitCode === exitCodeAfter(SIGINT)) this.endLine();
      return exitCode;
    } finally {
      onRawMode(false);
    }
  }

  private interrupt(): void {
    this.wasInterrupted = true;
    if (this.processes.size === 0) this.endLine();
    for (const process of this.processes) {
      if (process.interrupt) process.interrupt(SIGINT);
      else this.endLine();
    }
  }
}
