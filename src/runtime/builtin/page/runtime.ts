import { transfer, wrap } from 'comlink';
import { z } from 'zod';
import { exchangeOver } from '../../exchange';
import { Listeners } from '../../../base/listeners';
import type { Fork, PortEvent, Runtime } from '../../port';
import { unlessLost } from '../../remote';
import type { Kernel } from '../kernel/kernel';
import { openCache } from '../npm/registry/cache';
import { openRegistry, type Registry } from '../npm/registry/client';
import type { ProgressListener } from '../python/assets';
import type { IndexSettings } from '../python/pip/index-client';
import { openFrame } from './frame';
import { Jobs } from './jobs';
import { kernelEvent, ownedEntry, responsePart, serverResponse, synced, taken } from './messages';
import { partLoader, type PartLoader } from './parts';

/**
 * A frame that crashes sends no event, so the page pings it. Beats are counted, not timed: a
 * laptop that slept or a tab that was throttled has not lost its runtime. They are few, as
 * each wakes two processes of an idle page.
 */
const HEARTBEAT_MS = 2000;
const MISSED_BEATS = 3;

const LOST =
  'The built-in runtime stopped answering, most likely because a program ran out of memory.';
const NOT_ISOLATED =
  'The built-in runtime needs a cross-origin isolated page. Serve Sandlark over HTTPS or from localhost, with the headers "Cross-Origin-Opener-Policy: same-origin" and "Cross-Origin-Embedder-Policy: require-corp".';

export interface BuiltinOptions extends IndexSettings {
  readonly npmRegistry?: string;
  /** Told how far a large download of the runtime's own has got. */
  readonly onProgress?: ProgressListener;
}

export async function startRuntime(options: BuiltinOptions): Promise<Runtime> {
  if (!crossOriginIsolated) throw new Error(NOT_ISOLATED);
  const frame = await openFrame();
  const kernel = wrap<Kernel>(frame.calls);
  const parts = partLoader((progress) => options.onProgress?.(progress));
  const jobs = new Jobs(kernel, registryFor(options, parts), parts);
  const portListeners = new Listeners<PortEvent>();
  const lossListeners = new Listeners<string>();
  const closed = new AbortController();

  frame.events.onmessage = ({ data }) => {
    const event = kernelEvent.parse(data);
    if (event.type !== 'port' || event.job) jobs.handle(event);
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

  const replyTo = <T>(call: Promise<T>): Promise<T> => unlessLost(call, closed.signal);
  let lastMount = 0;

  function mountOf(id: number): Fork {
    return {
      sync: async (updates) => synced.parse(await replyTo(kernel.sync(id, updates))),
      spawn: (request, host) => jobs.spawn(id, request, host),
      takeChanges: async (group) => taken.parse(await replyTo(kernel.takeChanges(id, group))),
      readOwned: async (path) =>
        ownedEntry.parse(await replyTo<unknown>(kernel.readOwned(id, path))),
      removeOwned: (path) => replyTo(kernel.removeOwned(id, path)),
      request: async (request) => serverResponse.parse(await replyTo(kernel.request(request, id))),
      async fork(options) {
        const fork = ++lastMount;
        await replyTo(kernel.fork(id, fork, options));
        return mountOf(fork);
      },
      land: () => replyTo(kernel.land(id)),
      adopt: (group) => replyTo(kernel.adopt(id, group)),
      preview: () => replyTo(kernel.preview(id)),
      close: () => replyTo(kernel.close(id)),
    };
  }

  await replyTo(kernel.ping());
  return {
    name: 'builtin',
    async mount(commands) {
      const id = ++lastMount;
      await replyTo(kernel.mount(id, commands));
      return mountOf(id);
    },
    request: async (request) => serverResponse.parse(await replyTo(kernel.request(request))),
    stream(request, onPart) {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = ({ data }) => onPart(responsePart.parse(data));
      void kernel.stream(request, transfer(port2, [port2]));
      return exchangeOver(port1);
    },
    onPort: (listener) => portListeners.add(listener),
    onLost: (listener) => lossListeners.add(listener),
    dispose: () => close('The built-in runtime was shut down.'),
  };
}

const pipRequest = z.object({ kind: z.string().startsWith('python') });

/** npm's registry, and pip's index from its first use on. */
function registryFor(options: BuiltinOptions, parts: PartLoader): Registry {
  const npm = openRegistry(options.npmRegistry);
  let pip: Registry | undefined;
  const distribution = async (): Promise<string> =>
    new Response(await parts('python-packages')).text();
  return {
    async request(message, ...rest) {
      if (!pipRequest.safeParse(message).success) return npm.request(message, ...rest);
      const client = await import('../python/pip/index-client').catch(() => null);
      if (!client) return { ok: false, code: 'ENETWORK', message: 'The page could not load pip.' };
      return (pip ??= client.createIndex(options, openCache(), distribution)).request(
        message,
        ...rest,
      );
    },
  };
}
