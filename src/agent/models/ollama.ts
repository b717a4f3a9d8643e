// Ollama does not refuse a request that is too long: it drops the oldest messages without a word.
// So its own API is asked for the window, and a request that would not fit is never sent.
import { z } from 'zod';
import type { ModelSettings } from '../../settings/settings';
import { tokensInPrompt } from '../context/size';
import { endpointOf, fetchFrom, Refusal, type Endpoint } from './endpoint';
import { refusalFailure, TransientError } from './failures';
import type { Model } from './model';
import { connectionFailure } from './connection-failure';

/** What Ollama gives a model on a machine with under 24 GiB of video memory. */
const DEFAULT_TOKENS = 4096;
/** How a proxy answers for a path that it does not pass on. */
const NOT_PASSED_ON = [403, 404, 405];

const loadedSchema = z.object({
  models: z.array(z.object({ name: z.string(), context_length: z.int().positive().optional() })),
});

export function withinServedWindow(model: Model, settings: ModelSettings): Model {
  const endpoint = endpointOf(settings);
  const { name, contextTokens: chosen } = settings;
  let asked: Promise<number | undefined> | undefined;

  async function servedWindow(signal: AbortSignal): Promise<number> {
    const served = await (asked ??= askWindow(endpoint, signal));
    return served ? Math.min(served, chosen ?? served) : (chosen ?? DEFAULT_TOKENS);
  }

  const bounded: Model = async (request) => {
    const window = await servedWindow(request.signal);
    const needed = tokensInPrompt(request);
    if (needed > window) {
      const step = (await asked) === window ? '' : ', and give that window in Settings';
      throw new Error(
        `This request takes about ${needed} tokens, and Ollama would drop what does not fit ${name}'s window of ${window}. Restart Ollama with OLLAMA_CONTEXT_LENGTH=64000 or more${step}.`,
      );
    }
    const reply = await model(request);
    return { ...reply, usage: reply.usage && { ...reply.usage, window } };
  };
  return Object.assign(bounded, { servedWindow });
}

/** Only a loaded model's window is known. A request with no prompt loads it as a chat would. */
async function askWindow(endpoint: Endpoint, signal: AbortSignal): Promise<number | undefined> {
  const api = `${endpoint.baseUrl.replace(/\/v1$/, '')}/api`;
  const tagged = (name: string): string => name.toLowerCase().replace(/:latest$/, '');
  try {
    const body = JSON.stringify({ model: endpoint.name, stream: false });
    await (await fetchFrom(endpoint, `${api}/generate`, { method: 'POST', body, signal })).text();
    const answer = await fetchFrom(endpoint, `${api}/ps`, { signal });
    const loaded = loadedSchema.safeParse(await answer.json().catch(() => null)).data?.models;
    return loaded?.find(({ name }) => tagged(name) === tagged(endpoint.name))?.context_length;
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof Refusal) {
      const isAboutModel = error.body.includes(endpoint.name);
      if (NOT_PASSED_ON.includes(error.status) && !isAboutModel) return undefined;
      throw refusalFailure(error, endpoint);
    }
    const failure = await connectionFailure(endpoint, signal);
    // That is what comes of a server whose other paths do answer.
    if (failure instanceof TransientError) return undefined;
    throw failure;
  }
}
