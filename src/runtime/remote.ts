// Carries the runtime port between the page, where runtimes live, and the agent's worker.
import { expose, proxy, releaseProxy, transfer, wrap } from 'comlink';
import type { ProxyMarked, Remote } from 'comlink';
import { messageOf } from '../base/errors';
import type { Bytes } from '../base/hash';
import { onAbort } from '../base/waiting';
import {
  exitCodeAfter,
  KILLED,
  type Fork,
  type ForkOptions,
  type Mount,
  type OutputListener,
  type OwnedEntry,
  type PortEvent,
  type ProcessHost,
  type RunningProcess,
  type Runtime,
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
  | { readonly type: 'unread'; readonly bytes: Bytes }
  | { readonly type: 'change' }
  | { readonly type: 'port'; readonly event: PortEvent }
  | { readonly type: 'outside'; readonly reason: string }
  | { readonly type: 'exit'; readonly code: number };

type ProcessControl =
  | { readonly type: 'kill' | 'unseal' }
  | { readonly type: 'interrupt'; readonly signal: number }
  | { readonly type: 'input'; readonly bytes: Bytes | null }
  | { readonly type: 'resize'; readonly size: TerminalSize };

interface ServedMount extends Omit<Fork, 'spawn' | 'fork'>, ProxyMarked {
  readonly canFork: boolean;
  spawn(request: SpawnRequest, port: MessagePort): void;
  fork(options: ForkOptions): Promise<ServedMount>;
}

interface Service {
  mount(commands: readonly string[], onLost: (reason: string) => void): Promise<ServedMount>;
}

/** Gives the runtime that is up, once one is, or rejects with why there is none. */
export type RuntimeSource = () => Promise<Runtime>;

/** `Runtime.mount` on the runtime that is up. `lost` is aborted, with the reason, when that one dies. */
export type MountSource = (
  commands: readonly string[],
) => Promise<{ readonly mount: Mount; readonly lost: AbortSignal }>;

export function serveRuntimes(source: RuntimeSource, port: MessagePort): void {
  let forgetLast: (() => void) | undefined;
  const service: Service = {
    async mount(commands, onLost) {
      const runtime = await source();
      forgetLast?.();
      forgetLast = runtime.onLost(onLost);
      return serveMount(await runtime.mount(commands));
    },
  };
  expose(service, port);
}

/** The far end of `serveRuntimes`. */
export function remoteMounts(port: MessagePort): MountSource {
  const service = wrap<Service>(port);
  return async (commands) => {
    const loss = new AbortController();
    const onLost = proxy((reason: string) => loss.abort(reason));
    const served = await unlessLost(service.mount(commands, onLost), loss.signal);
    return { mount: await remoteMount(served, loss.signal), lost: loss.signal };
  };
}

function serveMount(mount: Mount & Partial<Fork>): ServedMount {
  const unsupported = (): Promise<never> =>
    Promise.reject(new Error('This mount has no such call.'));
  const { fork = unsupported, land = unsupported } = mount;
  return proxy({
    ...mount,
    land,
    canFork: mount.fork !== undefined,
    fork: async (options: ForkOptions) => serveMount(await fork(options)),
    spawn: (request: SpawnRequest, port: MessagePort) =>
      serveProcess(port, (host) => mount.spawn(request, host)),
  });
}

async function remoteMount(served: Remote<ServedMount>, lost: AbortSignal): Promise<Fork> {
  const unanswered = new Set<Promise<unknown>>();
  function answer<T>(call: Promise<T>): Promise<T> {
    unanswered.add(call);
    return unlessLost(call, lost).finally(() => unanswered.delete(call));
  }
  // A job that has moved to another mount may still be waiting for an answer from this one.
  const release = (): void =>
    void Promise.allSettled(unanswered).then(() => served[releaseProxy]());
  const fork: Mount['fork'] = async (options) =>
    remoteMount(await answer(served.fork(options)), lost);
  return {
    sync: (updates) => answer(served.sync(updates)),
    takeChanges: (group) => answer(served.takeChanges(group)),
    readOwned: (path) => answer<OwnedEntry | null>(served.readOwned(path)),
    removeOwned: (path) => answer(served.removeOwned(path)),
    request: (request) => answer(served.request(request)),
    spawn: (request, host) =>
      remoteProcess((port) => void served.spawn(request, transfer(port, [port])), host),
    fork: (await answer(served.canFork)) ? fork : undefined,
    land: () => answer(served.land()),
    adopt: (group) => answer(served.adopt(group)),
    preview: () => answer(served.preview()),
    close: () => answer(served.close()).finally(release),
  };
}

/** A dead runtime answers nothing, so a call to it fails instead of waiting for ever. */
export function unlessLost<T>(call: Promise<T>, lost: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const forget = onAbort(lost, () => reject(new Error(String(lost.reason))));
    void call.then(resolve, reject).finally(forget);
  });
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
      onUnread: (bytes) => post({ type: 'unread', bytes }),
      onChange: () => post({ type: 'change' }),
      onPort: (event) => post({ type: 'port', event }),
      onOutside: (reason) => post({ type: 'outside', reason }),
      runShell: (request, onShellOutput) =>
        remoteProcess((port) => post({ type: 'shell', request, port }, [port]), {
          onOutput: onShellOutput,
        }),
    });
    let killedWith: number | undefined;
    process.exit.then((code) => exit(killedWith ?? code), fail);
    port.onmessage = ({ data }: MessageEvent<ProcessControl>) => {
      if (data.type === 'input') return process.input?.(data.bytes);
      if (data.type === 'resize') return process.resize?.(data.size);
      if (data.type === 'unseal') return process.unseal?.();
      if (data.type === 'interrupt' && process.interrupt) {
        process.interrupt(data.signal);
        return;
      }
      // The exit waits for the runtime's word, so that all that the process wrote is there to take.
      killedWith ??= data.type === 'interrupt' ? exitCodeAfter(data.signal) : KILLED;
      process.kill();
    };
  } catch (error) {
    fail(error);
  }
}

function remoteProcess(
  start: (port: MessagePort) => void,
  { onOutput, runShell, ...host }: Pick<ProcessHost, 'onOutput'> & Partial<ProcessHost>,
): RunningProcess {
  const { port1: port, port2 } = new MessageChannel();
  const post = (control: ProcessControl): void => port.postMessage(control);
  const exit = new Promise<number>((resolve) => {
    port.onmessage = ({ data }: MessageEvent<ProcessMessage>) => {
      if (data.type === 'output') onOutput(data.stream, data.bytes);
      else if (data.type === 'exit') resolve(data.code);
      else if (data.type === 'raw-mode') host.onRawMode?.(data.isRaw);
      else if (data.type === 'unread') host.onUnread?.(data.bytes);
      else if (data.type === 'change') host.onChange?.();
      else if (data.type === 'port') host.onPort?.(data.event);
      else if (data.type === 'outside') host.onOutside?.(data.reason);
      else if (runShell) serveProcess(data.port, (its) => runShell(data.request, its.onOutput));
    };
  }).finally(() => port.close());
  start(port2);
  return {
    exit,
    kill: () => post({ type: 'kill' }),
    input: (bytes) => post({ type: 'input', bytes }),
    interrupt: (signal) => post({ type: 'interrupt', signal }),
    unseal: () => post({ type: 'unseal' }),
    resize: (size) => post({ type: 'resize', size }),
  };
}
