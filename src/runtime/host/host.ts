import { messageOf } from '../../base/errors';
import type { BuiltinOptions } from '../builtin/page/runtime';
import type { LastFailure } from './choose';
import { serveRuntimes, type RuntimeSource } from '../remote';
import type { Runtime, RuntimeChoice, RuntimeStatus } from '../port';

export interface HostOptions extends Omit<BuiltinOptions, 'onProgress'> {
  readonly choice: RuntimeChoice;
  readonly clientId?: string;
  readonly lastFailure?: LastFailure;
  /** Puts off the start until it resolves, unless a runtime is asked for first. */
  readonly needed?: Promise<unknown>;
  readonly onStatus: (status: RuntimeStatus) => void;
  readonly onRuntime?: (runtime: Runtime) => void;
}

/** Runs the runtimes on the page, since both need the DOM. Give the port to `connectSandbox`. */
export function hostRuntimes({ clientId, needed, ...options }: HostOptions): MessagePort {
  async function load(): Promise<RuntimeSource> {
    return (await import('./choose')).keepRuntime({
      ...options,
      isIsolated: crossOriginIsolated,
      startWebContainer: async (setting) =>
        (await import('../webcontainer/boot')).startWebContainer({ ...setting, clientId }),
      startBuiltin: async (onProgress) =>
        (await import('../builtin')).startBuiltinRuntime({ ...options, onProgress }),
    });
  }

  let loading: Promise<RuntimeSource> | undefined;
  const loaded = (): Promise<RuntimeSource> =>
    (loading ??= load().catch((error: unknown) => {
      loading = undefined;
      options.onStatus({ state: 'unavailable', reason: messageOf(error) });
      throw error;
    }));
  // That none can start is said at once, as it costs nothing to find out.
  Promise.resolve(crossOriginIsolated && needed)
    .then(loaded)
    .catch(() => undefined);

  const { port1, port2 } = new MessageChannel();
  serveRuntimes(async () => (await loaded())(), port1);
  return port2;
}
