import { transfer, wrap } from 'comlink';
import type { BuiltinOptions } from '..';
import { exchangeOver } from '../../exchange';
import { Listeners } from '../../../base/listeners';
import type { PortEvent, Runtime } from '../../port';
import type { Kernel } from '../kernel/kernel';
import { openRegistry } from '../npm/registry/client';
import { openFrame } from './frame';
import { Jobs } from './jobs';
import { fileUpdates, kernelEvent, ownedEntry, responsePart, serverResponse } from './messages';

/**
 * A frame that crashes sends no event, so the page pings it. Beats are counted, not timed: a
 * laptop that slept or a tab that was throttled has not lost its runtime.
 */
const HEARTBEAT_MS = 500;
const MISSED_BEATS = 12;

const LOST =
  'The built-in runtime stopped answering, most likely because a program ran out of memory.';
const NO_SCHEDULER =
  'The built-in runtime needs `scheduler.postTask`, which this browser lacks. Use a current Chromium or Firefox.';
const NOT_ISOLATED =
  'The built-in runtime needs a cross-origin isolated page. Serve Sandlark over HTTPS or from localhost, with the headers "Cross-Origin-Opener-Policy: same-origin" and "Cross-Origin-Embedder-Policy: require-corp".';

export async function startRuntime(options: BuiltinOptions): Promise<Runtime> {
  if (!crossOriginIsolated) throw new Error(NOT_ISOLATED);
  if (!('scheduler' in globalThis)) throw new Error(NO_SCHEDULER);
  const frame = await openFrame();
  const kernel = wrap<Kernel>(frame.calls);
  const jobs = new Jobs(kernel, openRegistry(options.npmRegistry));
  const changeListeners = new Listeners<undefined>();
  const portListeners = new Listeners<PortEvent>();
  const lossListeners = new Listeners<string>();
  const closed = new AbortController();

  frame.events.onmessage = ({ data }) => {
    const event = kernelEvent.parse(data);
    if (event.type === 'change') changeListeners.emit(undefined);
    else if (event.type !== 'port') jobs.handle(event);
    else portListeners.emit({ port: event.port, state: event.state });
  };

  let missedBeats = 0;
  const heartbeat = setInterval(() => {
    if (missedBeats++ < MISSED_BEATS) {
      void kernel.ping().then(() => (missedBeats = 0));
      return;
    }
    close(LOST);
    lossListeners.emit(LOST);
  }, HEARTBEAT_MS);

  function close(reason: string): void {
    clearInterval(heartbeat);
    frame.remove();
    jobs.close(reason);
    closed.abort(reason);
  }

  /** A kernel that is gone never replies, so its calls are failed here. */
  function replyTo(call: Promise<unknown>): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const fail = (): void => reject(new Error(String(closed.signal.reason)));
      if (closed.signal.aborted) {
        fail();
        return;
      }
      closed.signal.addEventListener('abort', fail);
      void call
        .then(resolve, reject)
        .finally(() => closed.signal.removeEventListener('abort', fail));
    });
  }

  await replyTo(kernel.ping());
  return {
    name: 'builtin',
    sync: async (updates) => {
      await replyTo(kernel.sync(updates));
    },
    spawn: (request, host) => jobs.spawn(request, host),
    takeChanges: async () => fileUpdates.parse(await replyTo(kernel.takeChanges())),
    readOwned: async (path) => ownedEntry.parse(await replyTo(kernel.readOwned(path))),
    removeOwned: async (path) => {
      await replyTo(kernel.removeOwned(path));
    },
    request: async (request) => serverResponse.parse(await replyTo(kernel.request(request))),
    stream(request, onPart) {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = ({ data }) => onPart(responsePart.parse(data));
      void kernel.stream(request, transfer(port2, [port2]));
      return exchangeOver(port1);
    },
    onChange: (listener) => changeListeners.add(listener),
    onPort: (listener) => portListeners.add(listener),
    onLost: (listener) => lossListeners.add(listener),
    dispose: () => close('The built-in runtime was shut down.'),
  };
}
