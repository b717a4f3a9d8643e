import { wrap } from 'comlink';
import type { Commands, Notice } from '../protocol/protocol';
import { hostWorkersOf } from './hosted-workers';

/** Starts the agent worker. Of this folder, only this and `hostWorkersOf` run on the page. */
export function startAgent(
  ports: readonly MessagePort[],
  onNotice: (notice: Notice) => void,
): Commands {
  const worker = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
  hostWorkersOf(worker);
  const { port1, port2 } = new MessageChannel();
  worker.postMessage('start', [port2, ...ports]);
  worker.addEventListener('error', () => {
    onNotice({
      type: 'problem',
      message: 'The agent met an unexpected error. Your work is saved: reload the page.',
    });
  });
  port1.addEventListener('message', ({ data }: MessageEvent<{ notice?: Notice }>) => {
    if (data.notice) onNotice(data.notice);
  });
  return wrap<Commands>(port1);
}
