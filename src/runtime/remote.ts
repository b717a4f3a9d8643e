// Carries the runtime port between the page, where runtimes live, and the agent's worker.
import { expose, proxy, transfer, wrap } from 'comlink';
import { messageOf } from '../base/errors';
import type { Bytes } from '../base/hash';
import { Listeners } from '../base/listeners';
import {
  INTERRUPTED,
  KILLED,
  type OutputListener,
  type OwnedEntry,
  type PortEvent,
  type ProcessHost,
  type RunningProcess,
  type Runtime,
  type RuntimeName,
  type ShellRequest,
  type SpawnRequest,
  type StreamName,
  type TerminalSize,
} from './port';

/** Each process has a channel of its own, which keeps its output ahead of its exit. */
type ProcessMessage =
  | { readonly type: 'output'; readonly stream: StreamName; readonly bytes: Bytes }
  | { readonly type: 'shell'; readonly request: ShellRequest; readonly port: MessagePort }
  | { readonly type: 'raw-mode'; readonly isRaw: boolean }
  | { readonly type: 'exit'; readonly code: number };

type ProcessControl =
  | { readonly type: 'kill' | 'interrupt' }
  | { readonly type: 'input'; readonly bytes: Bytes | null }
  | { readonly type: 'resize'; readonly size: TerminalSize };

type RuntimeEvent =
  | { readonly type: 'change' }
  | { readonly type: 'port'; readonly event: PortEvent }
  | { readonly type: 'lost'; readonly reason: string };

type Served = Required<
  Pick<Runtime, 'sync' | 'takeChanges' | 'readOwned' | 'removeOwned' | 'request'>
> & { spawn(request: SpawnRequest, port: MessagePort): void };

interface Service {
  /** Waits for a runtime, and serves it on `port`. */
  open(port: MessagePort, onEvent: (event: RuntimeEvent) => void): Promise<RuntimeName>;
}

/** Gives the runtime that is up, once one is, or rejects with why there is none. */
export type RuntimeSource = () => Promise<Runtime>;

export function serveRuntimes(source: RuntimeSource, port: MessagePort): void {
  const service: Service = {
    async open(calls, onEvent) {
      const runtime = await source();
      runtime.onChange(() => onEvent({ type: 'change' }));
      runtime.onPort((event) => onEvent({ type: 'port', event }));
      runtime.onLost((reason) => onEvent({ type: 'lost', reason }));
      const served: Served = {
        sync: (updates) => runtime.sync(updates),
        takeChanges: () => runtime.takeChanges(),
        readOwned: (path) => runtime.readOwned(path),
        removeOwned: (path) => runtime.removeOwned(path),
        request: async (request) => (await runtime.request?.(request)) ?? null,
        spawn: (request, port) => serveProcess(port, (host) => runtime.spawn(request, host)),
      };
      expose(served, calls);
      return runtime.name;
    },
  };
  expose(service, port);
}

/** The far end of `serveRuntimes`. It gives the same runtime until that one is lost. */
export function remoteRuntimes(port: MessagePort): RuntimeSource {
  const service = wrap<Service>(port);
  let current: Promise<Runtime> | null = null;

  async function open(): Promise<Runtime> {
    const { port1, port2 } = new MessageChannel();
    const served = wrap<Served>(port1);
    const changes = new Listeners<void>();
    const ports = new Listeners<PortEvent>();
    const losses = new Listeners<string>();

    function onEvent(event: RuntimeEvent): void {
      if (event.type === 'change') changes.emit();
      else if (event.type === 'port') ports.emit(event.event);
      else {
        current = null;
        losses.emit(event.reason);
      }
    }

    /** A dead runtime answers nothing, so a call to it fails instead of waiting for ever. */
    function unlessLost<T>(call: Promise<T>): Promise<T> {
      return new Promise((resolve, reject) => {
        const stop = losses.add((reason) => reject(new Error(reason)));
        void call.then(resolve, reject).finally(stop);
      });
    }

    return {
      name: await service.open(transfer(port2, [port2]), proxy(onEvent)),
      sync: (updates) => unlessLost(served.sync(updates)),
      takeChanges: () => unlessLost(served.takeChanges()),
      readOwned: (path) => unlessLost<OwnedEntry | null>(served.readOwned(path)),
      removeOwned: (path) => unlessLost(served.removeOwned(path)),
      request: (request) => unlessLost(served.request(request)),
      spawn: (request, host) =>
        remoteProcess((port) => void served.spawn(request, transfer(port, [port])), host),
      onChange: (listener) => changes.add(listener),
      onPort: (listener) => ports.add(listener),
      onLost: (listener) => losses.add(listener),
      dispose: () => port1.close(),
    };
  }

  return () =>
    (current ??= open().catch((error: unknown) => {
      current = null;
      throw error;
    }));
}

function serveProcess(port: MessagePort, start: (host: ProcessHost) => RunningProcess): void {
  const post = (message: ProcessMessage, ports: MessagePort[] = []): void =>
    port.postMessage(message, ports);
  // A view would bring its whole buffer along.
  const onOutput: OutputListener = (stream, bytes) =>
    post({ type: 'output', stream, bytes: bytes.slice() });

  function exit(code: number): void {
    post({ type: 'exit', code });
    port.close();
  }

  function fail(error: unknown): void {
    onOutput('stderr', new TextEncoder().encode(`${messageOf(error)}\n`));
    exit(1);
  }

  try {
    const process = start({
      onOutput,
      onRawMode: (isRaw) => post({ type: 'raw-mode', isRaw }),
      runShell: (request, onShellOutput) =>
        remoteProcess((port) => post({ type: 'shell', request, port }, [port]), {
          onOutput: onShellOutput,
        }),
    });
    process.exit.then(exit, fail);
    port.onmessage = ({ data }: MessageEvent<ProcessControl>) => {
      if (data.type === 'input') return process.input?.(data.bytes);
      if (data.type === 'resize') return process.resize?.(data.size);
      if (data.type === 'interrupt' && process.interrupt) {
        process.interrupt();
        return;
      }
      process.kill();
      exit(data.type === 'kill' ? KILLED : INTERRUPTED);
    };
  } catch (error) {
    fail(error);
  }
}

function remoteProcess(
  start: (port: MessagePort) => void,
  { onOutput, onRawMode, runShell }: Pick<ProcessHost, 'onOutput'> & Partial<ProcessHost>,
): RunningProcess {
  const { port1: port, port2 } = new MessageChannel();
  const post = (control: ProcessControl): void => port.postMessage(control);
  const exit = new Promise<number>((resolve) => {
    port.onmessage = ({ data }: MessageEvent<ProcessMessage>) => {
      if (data.type === 'output') onOutput(data.stream, data.bytes);
      else if (data.type === 'exit') resolve(data.code);
      else if (data.type === 'raw-mode') onRawMode?.(data.isRaw);
      else if (runShell) serveProcess(data.port, (host) => runShell(data.request, host.onOutput));
    };
  }).finally(() => port.close());
  start(port2);
  return {
    exit,
    kill: () => post({ type: 'kill' }),
    input: (bytes) => post({ type: 'input', bytes }),
    interrupt: () => post({ type: 'interrupt' }),
    resize: (size) => post({ type: 'resize', size }),
  };
}
