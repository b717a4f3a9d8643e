// The outside services' part of the Settings form.
import {
  nameOfWebhook,
  webSettingsSchema,
  type Webhook,
  type WebSettings,
} from '../../settings/web';

const SERVICE_HOSTS: [Webhook['service'], RegExp][] = [
  ['slack', /\bslack(-gov)?\.com\//],
  ['discord', /\bdiscord(app)?\.com\//],
  ['feishu', /\b(feishu\.cn|larksuite\.com)\//],
  ['dingtalk', /\bdingtalk\.(com|io)\//],
];

/** The service that a webhook's address belongs to, if that can be told. */
export function serviceAt(url: string): Webhook['service'] | undefined {
  return SERVICE_HOSTS.find(([, host]) => host.test(url))?.[0];
}

/** Trimmed, and without the webhooks that were left blank. */
export function tidyWeb(web: WebSettings): WebSettings {
  return webSettingsSchema.parse({
    ...web,
    webhooks: web.webhooks.filter(({ url }) => url.trim()),
  });
}

export function webFaultOf(draft: WebSettings): string | null {
  const web = tidyWeb(draft);
  const addresses = [
    ['The reader service', web.readerUrl],
    ['The Tavily address', web.searchUrl],
    ['The mail relay', web.mailUrl],
    ['The image address', web.imageUrl],
    ...web.webhooks.map((hook) => [`The URL of the webhook “${nameOfWebhook(hook)}”`, hook.url]),
  ];
  for (const [name = '', address] of addresses) {
    if (!address) continue;
    const url = URL.canParse(address) && /^https?:\/\//i.test(address) && new URL(address);
    if (!url) return `${name} must be a full address that starts with http:// or https://.`;
    if (url.username || url.password) return `${name} cannot hold a name or a password.`;
  }
  const keys = {
    reader: web.readerKey,
    Tavily: web.searchKey,
    relay: web.mailKey,
    image: web.imageKey,
  };
  const [garbled] = Object.entries(keys).find(([, key]) => /[^!-~]/.test(key)) ?? [];
  if (garbled) return `The ${garbled} key holds a space or an unusual character. Paste it again.`;

  const names = web.webhooks.map((hook) => nameOfWebhook(hook).toLowerCase());
  const twice = names.find((name, index) => names.indexOf(name) < index);
  return twice ? `Two webhooks are called “${twice}”. Give each a name of its own.` : null;
}
