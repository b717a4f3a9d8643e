import { z } from 'zod';
import type { ListedModel } from '../../settings/providers';
import type { ModelSettings } from '../../settings/settings';
import { endpointOf, fetchFrom, Refusal } from './endpoint';
import { refusalFailure } from './failures';
import { connectionFailure } from './connection-failure';

const LISTING_MS = 15_000;
const tokens = z.int().positive().optional().catch(undefined);

const entrySchema = z.object({
  id: z.string(),
  // The window's name at OpenRouter, Groq, Mistral, Anthropic, vLLM and llama.cpp.
  context_length: tokens,
  context_window: tokens,
  max_context_length: tokens,
  max_input_tokens: tokens,
  max_model_len: tokens,
  meta: z.object({ n_ctx: tokens }).optional().catch(undefined),
  // Whether it calls tools, at OpenRouter and Mistral.
  supported_parameters: z.array(z.string()).optional().catch(undefined),
  capabilities: z.object({ function_calling: z.boolean() }).optional().catch(undefined),
});

const listSchema = z.union([
  z.array(entrySchema),
  // Ollama, with no model pulled, has `null` here.
  z.object({ data: z.array(entrySchema).nullable() }).transform(({ data }) => data ?? []),
]);

/** Most lists say nothing of what a model does, but these names do. */
const NOT_FOR_CHAT = /embed|whisper|tts|dall-e|moderation|transcribe|rerank/i;

/** The endpoint's models by name, less those that are known to call no tools. */
export async function listModels(settings: ModelSettings): Promise<ListedModel[]> {
  const endpoint = endpointOf(settings);
  // Anthropic's list comes in pages of 20 unless told otherwise.
  const url = `${endpoint.baseUrl}/models${endpoint.format === 'messages' ? '?limit=1000' : ''}`;
  const signal = AbortSignal.timeout(LISTING_MS);
  const response = await fetchFrom(endpoint, url, { signal }).catch(async (error: unknown) => {
    if (!(error instanceof Refusal)) throw await connectionFailure(endpoint, signal);
    if (error.status !== 404) throw refusalFailure(error, endpoint);
  });
  const { data: entries } = listSchema.safeParse(await response?.json().catch(() => null));
  if (!entries) {
    throw new Error(`${endpoint.host} lists no models there. Check the base URL, or type a name.`);
  }
  const models = new Map(entries.filter(mayCallTools).map((entry) => [entry.id, listed(entry)]));
  return [...models.values()].sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
}

function mayCallTools(entry: z.infer<typeof entrySchema>): boolean {
  const saysSo =
    entry.supported_parameters?.includes('tools') ?? entry.capabilities?.function_calling;
  return saysSo ?? !NOT_FOR_CHAT.test(entry.id);
}

function listed(entry: z.infer<typeof entrySchema>): ListedModel {
  return {
    // Gemini lists `models/gemini-…`, and takes either form.
    name: entry.id.replace(/^models\/(?=gem)/, ''),
    contextTokens:
      entry.context_length ??
      entry.context_window ??
      entry.max_context_length ??
      entry.max_input_tokens ??
      entry.max_model_len ??
      entry.meta?.n_ctx,
  };
}
