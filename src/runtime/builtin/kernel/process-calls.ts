import { quoted } from '../../../base/quoting';
import type { Bytes } from '../../../base/hash';
import type { TerminalSize } from '../../port';
import type { Ending, Environment, Signal, Thread } from '../abi';
import { SystemError } from '../errno';
import { connectedPair, nullDevice, readAll } from './descriptors';
import type { MessagePorts } from './message-ports';
import type { Process } from './process';
import type { ProcessTable, Start } from './process-table';
import { findProgram } from './programs';

export interface ChildRequest {
  /** A string is a line for the shell. */
  readonly command: string | readonly string[];
  readonly cwd: string;
  readonly env: Environment;
  /** For each of the child's streams: a new pipe, nothing, or one of the parent's descriptors. */
  readonly stdio: readonly ('pipe' | 'ignore' | number)[];
  readonly thread?: Thread;
}

export interface Child {
  readonly pid: number;
  /** The parent's end of each new pipe. */
  readonly pipes: readonly (number | null)[];
  /** Whether the shell is running it, and so waits for `release`. */
  readonly inShell: boolean;
}

export interface Limits {
  readonly timeoutMs: number;
  readonly maxBytes: number;
  readonly killSignal: Signal;
}

export interface Collected {
  readonly ending: Ending;
  readonly output: readonly (Bytes | null)[];
  readonly exceeded: 'ETIMEDOUT' | 'ENOBUFS' | null;
}

export interface ProcessCalls {
  exit(code: number): void;
  /** Reports a fault in the runtime itself, which fails the whole job. */
  fault(message: string): void;
  spawn(request: ChildRequest): Child;
  /** Says that a child's first input has been written. */
  release(pid: number): void;
  wait(pid: number): Promise<Ending>;
  /** Waits for a child and reads its pipes meanwhile, as `spawnSync` does. */
  collect(child: Child, limits: Limits): Promise<Collected>;
  /** Signal 0 only checks that the process exists. */
  kill(pid: number, signal: Signal): void;
  trap(signal: Signal, isTrapped: boolean): void;
  nextSignal(): Promise<Signal | null>;
  /** `null` if the descriptor is not a terminal's. */
  terminalSize(fd: number): TerminalSize | null;
  setRawMode(fd: number, isRaw: boolean): void;
}

export function processCalls(
  process: Process,
  table: ProcessTable,
  ports: MessagePorts,
): ProcessCalls {
  const { descriptors, job } = process;
  const children = new Map<number, { child: Process; release: () => void }>();

  function childOf(pid: number): { child: Process; release: () => void } {
    const entry = children.get(pid);
    if (!entry) throw new SystemError('ESRCH');
    return entry;
  }

  function spawn({ command, cwd, env, stdio, thread }: ChildRequest): Child {
    const { volume } = job.mount;
    if (volume.get(cwd).kind !== 'directory') throw new SystemError('ENOTDIR');
    const ends = stdio.map((stream) => {
      if (stream === 'pipe') return connectedPair();
      return [stream === 'ignore' ? nullDevice() : descriptors.get(stream)] as const;
    });
    const streams = ends.map(([theirs]) => theirs);
    const folder = volume.pathOf(volume.get(cwd)) ?? cwd;
    const start: Start = { job, parent: process, cwd: folder, env, streams, thread };
    const released = Promise.withResolvers<undefined>();

    const program = typeof command === 'string' ? null : findProgram(volume, command, cwd, env);
    if (program?.kind === 'other' && program.failure) throw new SystemError(program.failure);
    const inShell = !program || program.kind === 'other';
    const child = inShell
      ? table.startShell(
          typeof command === 'string' ? command : command.map(quoted).join(' '),
          start,
          released.promise,
        )
      : table.startProgram(program.kind, program.argv, start);
    if (thread) ports.claim(thread.port, child);

    children.set(child.pid, { child, release: () => released.resolve(undefined) });
    const pipes = ends.map(([, ours]) => (ours ? descriptors.add(ours) : null));
    return { pid: child.pid, pipes, inShell };
  }

  async function wait(pid: number): Promise<Ending> {
    const ending = await childOf(pid).child.ending;
    children.delete(pid);
    return ending;
  }

  async function collect({ pid, pipes }: Child, limits: Limits): Promise<Collected> {
    const { child, release } = childOf(pid);
    const breaches: Collected['exceeded'][] = [];
    const stop = (reason: Collected['exceeded']): void => {
      breaches.push(reason);
      child.signal(limits.killSignal);
    };
    const timer =
      limits.timeoutMs > 0 ? setTimeout(stop, limits.timeoutMs, 'ETIMEDOUT') : undefined;
    release();
    const reads = pipes.map(async (fd) => {
      if (fd === null) return null;
      descriptors.get(fd).shutdown?.();
      const bytes = await readAll(descriptors.get(fd), limits.maxBytes);
      if (bytes.length > limits.maxBytes) stop('ENOBUFS');
      descriptors.close(fd);
      return bytes;
    });
    const [ending, ...output] = await Promise.all([wait(pid), ...reads]);
    clearTimeout(timer);
    return { ending, output, exceeded: breaches[0] ?? null };
  }

  return {
    exit: (code) => process.end({ code: code & 0xff, signal: null }),
    fault: (message) => table.fault(process, message),
    spawn,
    release: (pid) => childOf(pid).release(),
    wait,
    collect,
    kill(pid, signal) {
      const target = table.get(Math.abs(pid));
      // A fork's tests must not end the project's server by the id in a file.
      if (target?.job.mount.network !== job.mount.network) throw new SystemError('ESRCH');
      if (signal) target.signal(signal);
    },
    trap: (signal, isTrapped) => void process.trapped[isTrapped ? 'add' : 'delete'](signal),
    nextSignal: () => process.signals.take(),
    terminalSize: (fd) => descriptors.get(fd).terminal?.size ?? null,
    setRawMode(fd, isRaw) {
      const { terminal } = descriptors.get(fd);
      if (!terminal) throw new SystemError('EINVAL');
      terminal.setRawMode(isRaw, process.ended);
    },
  };
}
