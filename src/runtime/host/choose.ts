import { messageOf } from '../../base/errors';
import type { RuntimeSource } from '../remote';
import type { Runtime, RuntimeChoice, RuntimeStatus } from '../port';
import type { BootSetting } from '../webcontainer/boot';
import { withPython } from './with-python';

/** Why WebContainer was last given up in this browser, so that the next visit need not wait for it. */
export interface LastFailure {
  /** `null` if there was none, or if it is time to try again. */
  read(): string | null;
  write(reason: string | null): void;
}

export interface Chooser {
  readonly choice: RuntimeChoice;
  readonly isIsolated: boolean;
  readonly lastFailure?: LastFailure;
  /** Resolves with a runtime that has passed its self-check, or rejects with why not, in time. */
  readonly startWebContainer: (setting: BootSetting) => Promise<Runtime>;
  /** @param onProgress Told a sentence while it loads something large, and then `null`. */
  readonly startBuiltin: (onProgress: (progress: string | null) => void) => Promise<Runtime>;
  readonly onStatus: (status: RuntimeStatus) => void;
  /** Given each runtime that comes up, before any program runs on it. */
  readonly onRuntime?: (runtime: Runtime) => void;
}

const NOT_ISOLATED =
  'Programs cannot run, because this page is not cross-origin isolated. Serve it over HTTPS or from localhost with the Cross-Origin-Opener-Policy and Cross-Origin-Embedder-Policy headers, as npm start does. File tools and the shell still work.';
const SWITCHED = 'You switched from WebContainer.';

/**
 * Starts the chosen runtime now, and again whenever it is lost. After a start that failed, the next
 * call of the returned function tries again.
 */
export function keepRuntime(chooser: Chooser): RuntimeSource {
  const { choice, lastFailure, onStatus } = chooser;
  const leaving = new AbortController();
  let current: Promise<Runtime> | null = null;
  // Set for good: a boot that hangs blocks every later one until the page is reloaded.
  let whyBuiltin = choice === 'builtin' ? '' : null;
  const remembered = choice === 'auto' && lastFailure?.read();
  if (remembered) whyBuiltin = `Earlier: ${remembered} Choose it in Settings to try it again.`;

  let ready: RuntimeStatus | undefined;
  const startBuiltin = (): Promise<Runtime> =>
    chooser.startBuiltin(
      (progress) => ready && onStatus({ ...ready, reason: progress ?? ready.reason }),
    );

  function switchToBuiltin(): void {
    whyBuiltin = SWITCHED;
    leaving.abort(SWITCHED);
    lastFailure?.write(SWITCHED);
  }

  async function startWebContainer(cause: string): Promise<Runtime> {
    let isBooting = true;
    const runtime = await chooser
      .startWebContainer({
        signal: leaving.signal,
        onProgress(stage) {
          const reason = `${cause} ${stage}`.trim();
          if (isBooting) onStatus({ state: 'starting', reason, switchToBuiltin });
        },
        onObstacle: (reason) =>
          onStatus({ state: 'ready', name: 'webcontainer', reason, switchToBuiltin }),
      })
      .finally(() => (isBooting = false));
    lastFailure?.write(null);
    return runtime;
  }

  function giveUp(error: unknown): string {
    if (leaving.signal.aborted) return SWITCHED;
    if (choice === 'webcontainer') {
      const advice = 'Choose the built-in runtime in Settings, or reload to try again.';
      throw new Error(`${messageOf(error)} ${advice}`, { cause: error });
    }
    // That the host is out of reach is found at once, and may be over by the next visit.
    const isOffline = error instanceof DOMException && error.name === 'NetworkError';
    if (!isOffline) lastFailure?.write(messageOf(error));
    return messageOf(error);
  }

  /** The reason is empty if the runtime is the one that was asked for. */
  async function choose(cause: string): Promise<[Runtime, reason: string]> {
    if (!chooser.isIsolated) throw new Error(NOT_ISOLATED);
    if (whyBuiltin === null) {
      try {
        return [withPython(await startWebContainer(cause), startBuiltin), ''];
      } catch (error) {
        whyBuiltin = giveUp(error);
        onStatus({ state: 'starting', reason: whyBuiltin });
      }
    }
    return [await startBuiltin(), whyBuiltin];
  }

  /** @param cause Why the last runtime was lost, if there was one. */
  function start(cause = ''): Promise<Runtime> {
    const reason = cause ? `Restarting the sandbox. ${cause}` : 'Starting the sandbox.';
    onStatus({ state: 'starting', reason });
    const starting = choose(cause).then(([runtime, why]) => {
      runtime.onLost((loss) => {
        current = start(loss);
        runtime.dispose();
      });
      chooser.onRuntime?.(runtime);
      onStatus((ready = { state: 'ready', name: runtime.name, reason: why }));
      return runtime;
    });
    starting.catch((error: unknown) => {
      current = null;
      onStatus({ state: 'unavailable', reason: messageOf(error) });
    });
    return starting;
  }

  const source = (): Promise<Runtime> => (current ??= start());
  void source();
  return source;
}
