import { emailSchema, NOTHING_SENT } from '../../session/content/email';
import { modeSchema } from '../../settings/rules';
import { hostOf } from '../web/address';
import { bearer, keepingSecrets, post, shown } from '../web/service';
import { defineTool } from './tool';

const DRAFTED = `${NOTHING_SENT}: no mail relay is set in Settings. The user has it as a draft, to send themselves.`;

export const sendEmail = defineTool({
  name: 'send_email',
  description: 'Send or draft an email.',
  class: 'custom',
  isOffered: ({ role }) => !role,
  schema: emailSchema,
  prepare({ to, subject, body: text }, { turn }) {
    const { web } = turn.settings();
    if (!web.mailUrl) {
      return {
        kind: 'outside',
        target: `Draft to ${to.join(', ')}`,
        hosts: [],
        runsIn: modeSchema.options,
        send: () => Promise.resolve({ text: DRAFTED }),
      };
    }
    const url = new URL(web.mailUrl);
    const body = { from: web.mailFrom || undefined, to, subject, text };
    const request = { service: 'The mail relay', url, headers: bearer(web.mailKey), body };
    return {
      kind: 'outside',
      target: `POST ${url.host} (mail to ${to.join(', ')})`,
      hosts: [hostOf(url)],
      payload: shown(body),
      async send(signal) {
        await keepingSecrets(web, post(request, signal));
        return { text: 'The mail relay accepted it. Delivery is up to the relay.' };
      },
    };
  },
});
