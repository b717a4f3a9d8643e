// The preview as the agent's worker has it.
import { expose, wrap } from 'comlink';
import { unlessAborted } from '../base/waiting';
import type { Screenshot } from './messages';
import type { Viewport } from './state';

export type BrowserAction =
  /** With `isExpected`, a port that is closed is waited for a moment, and is then no error. */
  | { readonly action: 'navigate'; readonly url: string; readonly isExpected?: boolean }
  /** Opens nothing: it only reports on an address. */
  | { readonly action: 'locate'; readonly url: string }
  | { readonly action: 'read'; readonly element?: string }
  | { readonly action: 'console' }
  | { readonly action: 'click' | 'hover'; readonly element: string }
  | { readonly action: 'resize'; readonly viewport: Viewport }
  | { readonly action: 'evaluate'; readonly element?: string; readonly text: string }
  | { readonly action: 'type'; readonly element: string; readonly text: string }
  | { readonly action: 'press'; readonly element?: string; readonly text: string }
  | { readonly action: 'wait'; readonly text: string }
  | { readonly action: 'screenshot'; readonly element?: string; readonly isFullPage: boolean };

export interface BrowserReport {
  readonly address: string;
  readonly buildError: string | null;
  /** After `console`, every message. Otherwise the errors and warnings since the last report. */
  readonly messages: readonly string[];
  /** After `locate`: whether a page there could reach any host. */
  readonly hasNetwork?: boolean;
  /** After `navigate`: the port that was expected is still closed. */
  readonly isOffline?: boolean;
  /** After `evaluate`. */
  readonly value?: string;
  readonly tree?: readonly string[];
  readonly screenshot?: Screenshot;
}

/** Rejects with a message for the model. Actions take place one at a time. */
export type Browser = (action: BrowserAction, signal: AbortSignal) => Promise<BrowserReport>;

interface Service {
  act(id: string, action: BrowserAction): Promise<BrowserReport>;
  stop(id: string): void;
}

/** Call it on the page, and give the port to `remoteBrowser`. `load` waits for the first action. */
export function serveBrowser(load: () => Promise<Browser>): MessagePort {
  const stoppers = new Map<string, AbortController>();
  let loading: Promise<Browser> | undefined;
  const service: Service = {
    async act(id, action) {
      const stopper = new AbortController();
      stoppers.set(id, stopper);
      loading ??= load();
      return (await loading)(action, stopper.signal).finally(() => stoppers.delete(id));
    },
    stop: (id) => stoppers.get(id)?.abort(),
  };
  const { port1, port2 } = new MessageChannel();
  expose(service, port1);
  return port2;
}

export function remoteBrowser(port: MessagePort): Browser {
  const service = wrap<Service>(port);
  return (action, signal) => {
    const id = crypto.randomUUID();
    return unlessAborted(service.act(id, action), signal).finally(() => void service.stop(id));
  };
}
