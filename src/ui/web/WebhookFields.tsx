import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { WEBHOOK_SERVICES, type Webhook } from '../../settings/web';
import { Line } from '../controls/fields';
import { IconButton } from '../controls/IconButton';
import { Select } from '../controls/Select';
import { serviceAt } from './web-draft';

const BLANK: Webhook = { service: 'slack', name: '', url: '', secret: '' };

interface Props {
  readonly webhooks: readonly Webhook[];
  readonly onChange: (webhooks: readonly Webhook[]) => void;
}

export function WebhookFields({ webhooks, onChange }: Props): ReactNode {
  return (
    <>
      {webhooks.map((hook, index) => {
        const change = (fields: Partial<Webhook>): void =>
          onChange(webhooks.with(index, { ...hook, ...fields }));
        return (
          <div key={index} role="group" aria-label={`Webhook ${index + 1}`} className="rule">
            <Line
              label="Webhook URL"
              type="password"
              value={hook.url}
              onChange={({ target: { value: url } }) =>
                change({ url, service: serviceAt(url) ?? hook.service })
              }
            />
            <Select
              label="Service"
              value={hook.service}
              options={WEBHOOK_SERVICES}
              onChange={(service) => change({ service })}
            />
            <Line
              label="Channel name"
              placeholder={hook.service}
              value={hook.name}
              onChange={({ target: { value: name } }) => change({ name })}
            />
            {(hook.service === 'feishu' || hook.service === 'dingtalk') && (
              <Line
                label="Signing secret"
                type="password"
                placeholder="If it has one"
                value={hook.secret}
                onChange={({ target: { value: secret } }) => change({ secret })}
              />
            )}
            <IconButton
              icon={X}
              label="Remove this webhook"
              onClick={() => onChange(webhooks.toSpliced(index, 1))}
            />
          </div>
        );
      })}
      <button type="button" className="button" onClick={() => onChange([...webhooks, BLANK])}>
        <Plus /> Add a webhook
      </button>
    </>
  );
}
