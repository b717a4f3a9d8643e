import nodeLibrary from 'virtual:node/library';
import type { Scripts } from '../kernel/kernel';
import kernel from '../kernel/main?worker-script';
import parser from '../loader/parser?worker-script';
import start from '../process/main?worker-script';
import runtime from '../process/run?worker-script';
import bridgeUrl from './bridge.html?url&no-inline';

const LOAD_TIMEOUT_MS = 30_000;

export interface Frame {
  /** Carries the page's calls to the kernel. */
  readonly calls: MessagePort;
  /** Carries the kernel's events to the page. */
  readonly events: MessagePort;
  /** Ends the kernel and every process, even one that spins. */
  remove(): void;
}

/** Embeds the bridge page and starts the kernel in its sandboxed frame. */
export async function openFrame(): Promise<Frame> {
  const bridge = document.createElement('iframe');
  bridge.hidden = true;
  bridge.allow = 'cross-origin-isolated *';
  bridge.src = bridgeUrl;
  await new Promise((resolve) => {
    bridge.onload = resolve;
    // A host that never answers causes no event.
    setTimeout(resolve, LOAD_TIMEOUT_MS);
    document.body.append(bridge);
  });

  const sandboxed =
    bridge.contentDocument?.querySelector('iframe[sandbox]') && bridge.contentWindow?.[0];
  if (!sandboxed) {
    bridge.remove();
    throw new Error(
      `The built-in runtime's page did not load from ${bridgeUrl}. Check that the host serves it and lets it be framed.`,
    );
  }

  const [calls, events] = [new MessageChannel(), new MessageChannel()];
  const scripts: Scripts = {
    start,
    library: { ...nodeLibrary, '#runtime': runtime, '#parser': parser },
  };
  sandboxed.postMessage({ kernel, scripts }, '*', [calls.port2, events.port2]);
  return {
    calls: calls.port1,
    events: events.port1,
    remove() {
      calls.port1.close();
      events.port1.close();
      bridge.remove();
    },
  };
}
