import { keepRuntime, type LastFailure } from './choose';
import { serveRuntimes } from './remote';
import type { Runtime, RuntimeChoice, RuntimeStatus } from './runtime';

export interface HostOptions {
  readonly choice: RuntimeChoice;
  readonly npmRegistry?: string;
  readonly clientId?: string;
  readonly lastFailure?: LastFailure;
  readonly needed?: Promise<unknown>;
  readonly onStatus: (status: RuntimeStatus) => void;
  readonly onRuntime?: (runtime: Runtime) => void;
}

/** Runs the runtimes on the page, since both need the DOM. Give the port to `connectSandbox`. */
export function hostRuntimes({ npmRegistry, clientId, ...options }: HostOptions): MessagePort {
  const source = keepRuntime({
    ...options,
    isIsolated: crossOriginIsolated,
    startWebContainer: async (setting) =>
      (await import('./webcontainer/boot')).startWebContainer({ ...setting, clientId }),
    startBuiltin: async () => (await import('./builtin')).startBuiltinRuntime({ npmRegistry }),
  });
  const { port1, port2 } = new MessageChannel();
  serveRuntimes(source, port1);
  return port2;
}
