// Other processes: starting them, waiting for them, and signals.
import { SIGKILL, SIGTERM, type Ending } from '../abi';
import { statusOf, SystemError, uvError } from '../errno';
import type { Child, ChildRequest } from '../kernel/process-calls';
import { SIGNALS } from '../linux';
import { absolute, type System } from '../process/system';
import { lazy } from '../process/values';
import { bytesOf } from './codecs';
import { Handle, type Stream } from './streams/stream';

interface Stdio {
  readonly type: 'ignore' | 'pipe' | 'overlapped' | 'wrap' | 'inherit' | 'fd';
  readonly handle?: Stream;
  readonly fd?: number;
  /** What `spawnSync` writes to it. */
  readonly input?: ArrayBufferView;
}

interface SpawnOptions {
  readonly file: string;
  readonly args?: readonly string[];
  readonly cwd?: string;
  readonly envPairs?: readonly string[];
  readonly stdio: readonly Stdio[];
}

interface SyncOptions extends SpawnOptions {
  readonly timeout?: number;
  readonly maxBuffer?: number;
  readonly killSignal?: number;
}

/** The shell runs what is not a Node program, and only it knows whether there is such a command. */
function wasNotFound({ file }: SpawnOptions, { inShell }: Child, { code }: Ending): boolean {
  return inShell && code === 127 && !/(^|\/)((ba)?sh|env)$/.test(file);
}

function signalName(signal: number | null): string | undefined {
  return Object.keys(SIGNALS).find((name) => SIGNALS[name] === signal);
}

function spawn(
  system: System,
  { file, args = [], cwd, envPairs = [], stdio }: SpawnOptions,
): Child {
  const isShell = /^(\/usr)?\/bin\/(ba)?sh$/.test(file) && args[1] === '-c' && args.length === 3;
  const variables = envPairs.map((pair) => pair.split(/=(.*)/s, 2) as [string, string]);
  const streams = stdio.map(({ type, handle, fd }): ChildRequest['stdio'][number] => {
    if (type === 'pipe' || type === 'overlapped') return 'pipe';
    return type === 'ignore' ? type : (handle?.fd ?? fd ?? -1);
  });
  return system.kernel.call('spawn', {
    command: isShell ? String(args[2]) : [file, ...args.slice(1).map(String)],
    cwd: cwd ? absolute(system, cwd) : system.cwd,
    env: Object.fromEntries(variables),
    stdio: streams,
  });
}

export function processWrapBinding(system: System): object {
  const { kernel, loop } = system;

  class Process extends Handle {
    pid: number | undefined;
    declare onexit: (code: number, signal: string) => void;

    constructor() {
      super(system, 'ProcessWrap');
    }

    spawn(options: SpawnOptions): number {
      const status = this.#start(options);
      // The pipes of a child that could not start are there all the same, and empty.
      for (const { type, handle } of status < 0 ? options.stdio : []) {
        if (type === 'pipe') handle?.open(kernel.call('open', '/dev/null', 0, 0));
      }
      return status;
    }

    #start(options: SpawnOptions): number {
      return statusOf(() => {
        const child = spawn(system, options);
        const { pid, pipes, inShell } = child;
        const streams = pipes.flatMap((fd, index) => {
          const stream = options.stdio[index]?.handle;
          return fd === null || !stream ? [] : Object.assign(stream, { fd });
        });
        this.pid = pid;
        this.setActive(true);
        if (inShell) loop.report(() => kernel.notify('release', pid));

        kernel.request('wait', [pid], (result) => {
          const ending = result();
          const code = wasNotFound(options, child, ending) ? uvError('ENOENT') : ending.code;
          // As in libuv, what the child wrote is heard of before its exit is.
          for (const stream of streams) loop.enqueue(() => stream.readAvailable());
          loop.enqueue(
            () => !this.isClosed && this.onexit(code ?? 0, signalName(ending.signal) ?? ''),
          );
        });
      });
    }

    kill(signal: number): number {
      const { pid } = this;
      return pid === undefined
        ? uvError('ESRCH')
        : statusOf(() => kernel.call('kill', pid, signal));
    }
  }
  return { Process };
}

export function spawnSyncBinding(system: System): object {
  const { kernel, node } = system;

  function run(options: SyncOptions): object {
    const child = spawn(system, options);
    for (const [index, { input }] of options.stdio.entries()) {
      const fd = child.pipes[index];
      if (input && typeof fd === 'number') kernel.notify('write', fd, bytesOf(input).slice(), null);
    }
    const { ending, output, exceeded } = kernel.call('collect', child, {
      timeoutMs: options.timeout ?? 0,
      maxBytes: options.maxBuffer ?? Infinity,
      killSignal: options.killSignal ?? SIGTERM,
    });
    if (wasNotFound(options, child, ending)) throw new SystemError('ENOENT');
    return {
      ...(exceeded && { error: uvError(exceeded) }),
      status: ending.code,
      signal: signalName(ending.signal) ?? null,
      output: output.map((bytes, index) => (bytes && index > 0 ? node.buffer(bytes) : null)),
      pid: child.pid,
    };
  }

  return {
    spawn(options: SyncOptions) {
      try {
        return run(options);
      } catch (error) {
        if (!(error instanceof SystemError)) throw error;
        return { error: uvError(error.code), status: null, signal: null, output: null, pid: 0 };
      }
    },
  };
}

export function signalBinding(system: System): object {
  const { kernel } = system;
  const traps = new Map<Signal, number>();

  function awaitSignal(): void {
    kernel.request('nextSignal', [], (result) => {
      const signal = result();
      awaitSignal();
      for (const [trap, trapped] of [...traps]) if (trapped === signal) trap.onsignal(signal);
    });
  }
  const listen = lazy(awaitSignal);

  class Signal extends Handle {
    declare onsignal: (signal: number) => void;

    constructor() {
      super(system, 'SignalWrap');
    }

    start(signal: number): number {
      if (signal === SIGKILL || signal === SIGNALS.SIGSTOP) return uvError('EINVAL');
      traps.set(this, signal);
      kernel.notify('trap', signal, true);
      this.setActive(true);
      listen();
      return 0;
    }

    override close(): void {
      const signal = traps.get(this) ?? 0;
      traps.delete(this);
      kernel.notify('trap', signal, [...traps.values()].includes(signal));
      super.close();
    }
  }
  return { Signal };
}
