// Which model to ask, and where. The schema is a stored format: add to it, never change it.
import { z } from 'zod';

const formatSchema = z.enum(['chat', 'responses', 'messages']);

const providerSchema = z.enum([
  'openai',
  'anthropic',
  'gemini',
  'openrouter',
  'groq',
  'deepseek',
  'mistral',
  'ollama',
  'lmstudio',
  'llamacpp',
  'custom',
]);

const effortSchema = z.enum(['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max']);

const dollars = z.number().nonnegative();

/** In US dollars a million tokens. */
const priceSchema = z.strictObject({ input: dollars, cached: dollars.optional(), output: dollars });

/** It is sent as a header. */
export const WORKSPACE_ID = /^[\w-]+$/;

export const modelSchema = z.object({
  format: formatSchema.default('chat'),
  baseUrl: z.string().trim().min(1),
  name: z.string().trim().min(1),
  /** Whose quirks apply, where the base URL does not tell: behind a proxy, or on another port. */
  provider: providerSchema.optional(),
  contextTokens: z.int().positive().optional(),
  /** How long the endpoint may send nothing before the request is made again. */
  silenceSeconds: z.number().positive().max(3600).optional(),
  /** How hard the model reasons. By default, as its provider has it. */
  effort: effortSchema.optional(),
  /** For an endpoint that does not say what a reply cost. */
  price: priceSchema.optional(),
  /** The Anthropic workspace to act in, for a key that belongs to none. */
  workspaceId: z.string().trim().regex(WORKSPACE_ID).optional(),
});

export type WireFormat = z.infer<typeof formatSchema>;
export type Provider = z.infer<typeof providerSchema>;
export type Effort = z.infer<typeof effortSchema>;
export type Price = z.infer<typeof priceSchema>;
export type ModelChoice = z.infer<typeof modelSchema>;

/** A model as its endpoint lists it. */
export interface ListedModel {
  readonly name: string;
  readonly contextTokens?: number;
}

/** What "Test connection" found. */
export interface Diagnosis {
  readonly works: boolean;
  readonly headline: string;
  /** For a failure, the cause and the remedy. */
  readonly detail: string;
}

export const FORMAT_NAMES: Readonly<Record<WireFormat, string>> = {
  chat: 'Chat Completions',
  responses: 'Responses',
  messages: 'Anthropic Messages',
};

export const PROVIDER_NAMES: Readonly<Record<Provider, string>> = {
  openai: 'OpenAI',
  anthropic: 'Anthropic',
  gemini: 'Gemini',
  openrouter: 'OpenRouter',
  groq: 'Groq',
  deepseek: 'DeepSeek',
  mistral: 'Mistral',
  ollama: 'Ollama',
  lmstudio: 'LM Studio',
  llamacpp: 'llama.cpp',
  custom: 'Custom endpoint',
};

interface Preset {
  readonly baseUrl: string;
  readonly format: WireFormat;
  /** Where a key is made. A provider without one needs no key. */
  readonly keysUrl?: string;
  /** What to do before the first request. */
  readonly setUp?: string;
  /** How to let a page of this origin call it. */
  readonly allowOrigin?: (origin: string) => string;
}

export const PRESETS: Readonly<Record<Provider, Preset>> = {
  openai: {
    baseUrl: 'https://api.openai.com/v1',
    format: 'responses',
    keysUrl: 'https://platform.openai.com/api-keys',
  },
  anthropic: {
    baseUrl: 'https://api.anthropic.com/v1',
    format: 'messages',
    keysUrl: 'https://platform.claude.com/settings/keys',
  },
  gemini: {
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai',
    format: 'chat',
    keysUrl: 'https://aistudio.google.com/apikey',
  },
  openrouter: {
    baseUrl: 'https://openrouter.ai/api/v1',
    format: 'chat',
    keysUrl: 'https://openrouter.ai/settings/keys',
  },
  groq: {
    baseUrl: 'https://api.groq.com/openai/v1',
    format: 'chat',
    keysUrl: 'https://console.groq.com/keys',
  },
  deepseek: {
    baseUrl: 'https://api.deepseek.com',
    format: 'chat',
    keysUrl: 'https://platform.deepseek.com/api_keys',
  },
  mistral: {
    baseUrl: 'https://api.mistral.ai/v1',
    format: 'chat',
    keysUrl: 'https://console.mistral.ai/api-keys',
  },
  ollama: {
    baseUrl: 'http://localhost:11434/v1',
    format: 'chat',
    setUp:
      'Start it with OLLAMA_CONTEXT_LENGTH=64000: its default window is too small for an agent.',
    allowOrigin: (origin) => `restart Ollama with OLLAMA_ORIGINS=${origin}`,
  },
  lmstudio: {
    baseUrl: 'http://localhost:1234/v1',
    format: 'chat',
    setUp: 'Start it with “lms server start --cors”, and enter the context length that you loaded.',
    allowOrigin: () => 'restart it with “lms server start --cors”',
  },
  llamacpp: {
    baseUrl: 'http://localhost:8080/v1',
    format: 'chat',
    setUp: 'Start llama-server with --jinja, which tool calls need.',
  },
  custom: { baseUrl: '', format: 'chat' },
};

export function providerOf(model: Pick<ModelChoice, 'baseUrl' | 'provider'>): Provider {
  const host = hostOf(model.baseUrl);
  const known = providerSchema.options.find((id) => hostOf(PRESETS[id].baseUrl) === host);
  // Ollama is often on another machine, and must be known there too: it cuts requests silently.
  return model.provider ?? known ?? (host.endsWith(':11434') ? 'ollama' : 'custom');
}

function hostOf(url: string): string {
  return URL.canParse(url) ? new URL(url).host.replace('127.0.0.1', 'localhost') : '';
}

/** A base URL as people paste it, less a last slash or the path of a request. */
export function bareUrl(baseUrl: string): string {
  return baseUrl.trim().replace(/(\/(chat\/completions|responses|messages))?\/*$/, '');
}

/** Why no request can be sent there with that key, if none can. */
export function endpointFault(baseUrl: string, apiKey: string): string | null {
  if (!/^https?:\/\//i.test(baseUrl.trim()) || !URL.canParse(baseUrl)) {
    return 'The base URL must be a full address that starts with http:// or https://.';
  }
  const { username, password } = new URL(baseUrl);
  if (username || password) {
    return 'A browser sends nothing to a URL with a name or password in it. Use the API key field.';
  }
  if (/[^ -~]/.test(apiKey.trim())) {
    return 'The API key holds a character that no key has. Copy it again from your provider.';
  }
  return null;
}
