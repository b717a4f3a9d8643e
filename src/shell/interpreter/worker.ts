import { expose } from 'comlink';
import addresses from 'virtual:shell-programs';
import { shellWorker } from './interpret';
import type { Call } from '../wasi/guest';
import type { GuestThread } from '../wasi/run';

async function load(name: string): Promise<ArrayBuffer> {
  const response = await fetch(new URL(addresses[name] ?? '', location.href)).catch(() => null);
  if (!response?.ok || !response.body) {
    throw new Error('its code did not load. Try again, or reload the page.');
  }
  return new Response(response.body.pipeThrough(new DecompressionStream('gzip'))).arrayBuffer();
}

function startThread(): GuestThread {
  const worker = new Worker(new URL('../wasi/worker.ts', import.meta.url), { type: 'module' });
  return {
    launch(launch, onMessage) {
      worker.onmessage = ({ data }: MessageEvent<Call | string | null>) => onMessage(data);
      worker.onerror = () => onMessage('its thread did not start. Try again, or reload the page.');
      worker.postMessage(launch);
    },
    terminate: () => worker.terminate(),
  };
}

expose(shellWorker({ load, startThread }));
