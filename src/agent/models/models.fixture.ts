import { onTestFinished, vi } from 'vitest';
import { framed } from '../../../e2e/support/model-server';
import type { WireFormat } from '../../settings/providers';
import type { ModelSettings } from '../../settings/settings';
import { plainModel } from './connect';
import type { ModelRequest } from './model';

export const FORMATS: WireFormat[] = ['chat', 'responses', 'messages'];

export const settingsFor = (
  { baseUrl }: { baseUrl: string },
  more: Partial<ModelSettings> = {},
): ModelSettings => ({ format: 'chat', baseUrl, name: 'scripted', apiKey: '', ...more });

export const requestOf = (more: Partial<ModelRequest> = {}): ModelRequest => ({
  system: 'Be brief.',
  messages: [{ role: 'user', text: 'Hello' }],
  tools: [],
  signal: new AbortController().signal,
  onProgress: () => {},
  ...more,
});

export const ask = async (settings: ModelSettings, more: Partial<ModelRequest> = {}) =>
  (await plainModel(settings))(requestOf(more));

export const bytesOf = (events: object[]) => Buffer.from(events.map(framed).join(''));

/** Reads a stream that arrives in exactly these pieces, which a socket would be free to join. */
export function replay(format: WireFormat, bytes: Buffer, cuts: number[] = [], more = {}) {
  const ends = [...new Set([...cuts, bytes.length])].sort((a, b) => a - b);
  const body = new ReadableStream({
    start(controller) {
      ends.forEach((end, index) => controller.enqueue(bytes.subarray(ends[index - 1] ?? 0, end)));
      controller.close();
    },
  });
  const headers = { 'content-type': 'text/event-stream' };
  vi.stubGlobal('fetch', async () => new Response(body, { headers }));
  onTestFinished(() => void vi.unstubAllGlobals());
  return ask(settingsFor({ baseUrl: 'http://127.0.0.1/v1' }, { format }), more);
}
