import { readFileSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { gunzipSync } from 'node:zlib';
import addresses from 'virtual:shell-programs';
import type { Platform } from '../wasi/run';

let threadScript: Promise<string> | undefined;

async function scriptOfThread() {
  const { transform } = await import('sucrase');
  const source = readFileSync(new URL('../wasi/guest.ts', import.meta.url), 'utf8');
  return `${transform(source, { transforms: ['typescript', 'imports'] }).code}
    const { parentPort } = require('node:worker_threads');
    parentPort.on('message', (launch) => runBlocking(launch, (it) => parentPort.postMessage(it)));`;
}

/** Node 20 cannot suspend WebAssembly, so each program runs on a thread, as it does in Safari. */
export const nodePlatform: Platform = {
  load: async (name) => gunzipSync(readFileSync(addresses[name])),
  startThread() {
    const started = (threadScript ??= scriptOfThread()).then(
      (script) => new Worker(script, { eval: true }),
    );
    return {
      launch: (launch, onMessage) =>
        void started.then((worker) => {
          worker.removeAllListeners('message').on('message', onMessage).postMessage(launch);
          worker.unref();
        }),
      terminate: () => void started.then((worker) => worker.terminate()),
    };
  },
};
