import { runBlocking, type Launch } from './guest';

addEventListener('message', ({ data }: MessageEvent<Launch>) => {
  runBlocking(data, (message) => postMessage(message));
});
