import { z } from 'zod';
import { nameOfWebhook, WEBHOOK_SERVICES, type Webhook } from '../../settings/web';
import { hostOf } from '../web/address';
import { keepingSecrets, shown } from '../web/service';
import { notify, payloadFor } from '../web/webhooks';
import { defineTool } from './tool';

export const sendNotification = defineTool({
  name: 'send_notification',
  description: "Post text to the user's Slack, Discord, Feishu or DingTalk, when asked to.",
  class: 'custom',
  isOffered: ({ settings }) => settings.web.webhooks.length > 0,
  schema: z.object({
    text: z.string().trim().min(1),
    channel: z.string().trim().default('').describe('Its name or service, if there are several'),
  }),
  prepare({ text, channel }, { turn }) {
    const { web } = turn.settings();
    const hook = choose(web.webhooks, channel.toLowerCase());
    const payload = payloadFor(hook, text);
    const url = new URL(hook.url);
    const where = [WEBHOOK_SERVICES[hook.service], hook.name].filter(Boolean).join(': ');
    return {
      kind: 'outside',
      target: `POST ${url.host} (${where})`,
      hosts: [hostOf(url)],
      payload: shown(payload),
      send: async (signal) => ({ text: await keepingSecrets(web, notify(hook, payload, signal)) }),
    };
  },
});

function choose(hooks: readonly Webhook[], channel: string): Webhook {
  const named = hooks.filter((hook) => nameOfWebhook(hook).toLowerCase() === channel);
  const [hook, ...others] =
    named.length > 0 ? named : hooks.filter(({ service }) => !channel || service === channel);
  if (hook && others.length === 0) return hook;
  throw new Error(
    `Nothing was sent. Set channel to one of: ${hooks.map(nameOfWebhook).join(', ')}.`,
  );
}
