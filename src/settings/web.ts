// The outside services that the user has set up. A stored format: add to it, never change it.
import { z } from 'zod';

/** Empty where nothing is set. */
const text = z.string().trim().default('');

export const WEBHOOK_SERVICES = {
  slack: 'Slack',
  discord: 'Discord',
  feishu: 'Feishu',
  dingtalk: 'DingTalk',
} as const;

export const IMAGE_PROVIDERS = {
  openai: { name: 'OpenAI', url: 'https://api.openai.com/v1', model: 'gpt-image-2' },
  google: {
    name: 'Google',
    url: 'https://generativelanguage.googleapis.com/v1beta',
    model: 'gemini-3.1-flash-image',
  },
  fal: { name: 'Fal', url: 'https://fal.run', model: 'fal-ai/flux/schnell' },
} as const;

export const TAVILY_URL = 'https://api.tavily.com';

/** How the result of a notification starts if the browser hid the reply. */
export const UNCONFIRMED = 'Sent, unconfirmed';

const webhookSchema = z.object({
  /** What the model calls it. By default, the service's name. */
  name: text,
  service: z.enum(['slack', 'discord', 'feishu', 'dingtalk']),
  url: text,
  /** For a Feishu or DingTalk bot that demands a signature. */
  secret: text,
});

export const webSettingsSchema = z.object({
  /** A page's URL is put after it. */
  readerUrl: text,
  readerKey: text,
  /** Leaves out the check of what a host's name resolves to, which always fails behind a proxy. */
  trustsNames: z.boolean().default(false),
  searchUrl: text,
  searchKey: text,
  webhooks: z.array(webhookSchema).readonly().default([]),
  mailUrl: text,
  mailKey: text,
  mailFrom: text,
  imageProvider: z.enum(['openai', 'google', 'fal']).default('openai'),
  imageUrl: text,
  imageModel: text,
  imageKey: text,
  /** Whether its keys and webhooks outlive the tab. */
  remember: z.boolean().default(false),
});

export type WebSettings = Readonly<z.infer<typeof webSettingsSchema>>;
export type Webhook = Readonly<z.infer<typeof webhookSchema>>;

export const NO_WEB_SETTINGS: WebSettings = webSettingsSchema.parse({});

export function nameOfWebhook({ name, service }: Webhook): string {
  return name || service;
}

/** What may be kept without the user's leave. The address of a webhook or a relay is itself a key. */
export function withoutSecrets(web: WebSettings): WebSettings {
  const keys = { readerKey: '', searchKey: '', mailKey: '', imageKey: '' };
  return { ...web, ...keys, webhooks: [], mailUrl: '' };
}

/** A shorter part of an address is a word such as `services`, and not a token. */
const MIN_TOKEN_LENGTH = 16;

/** All that must not be shown, with the tokens within addresses, which get pasted by themselves. */
export function secretsOf(web: WebSettings): string[] {
  const addresses = [web.mailUrl, ...web.webhooks.map(({ url }) => url)];
  const tokens = addresses
    .flatMap((address) => address.split(/[/?&=]/).slice(3))
    .filter((part) => part.length >= MIN_TOKEN_LENGTH);
  const keys = [web.readerKey, web.searchKey, web.mailKey, web.imageKey];
  const signing = web.webhooks.map(({ secret }) => secret);
  return [...addresses, ...tokens, ...keys, ...signing].filter(Boolean);
}
