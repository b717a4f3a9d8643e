import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import {
  IMAGE_PROVIDERS,
  TAVILY_URL,
  WEBHOOK_SERVICES,
  type Webhook,
  type WebSettings,
} from '../../settings/web';
import { IconButton } from '../controls/IconButton';
import { Line } from '../controls/fields';
import { Select } from '../controls/Select';
import type { SectionProps } from '../settings/settings-draft';
import { serviceAt } from './web-draft';

const BLANK: Webhook = { service: 'slack', name: '', url: '', secret: '' };

type TextName = Extract<keyof WebSettings, `${string}${'Url' | 'Key' | 'From' | 'Model'}`>;

const { openai, google, fal } = IMAGE_PROVIDERS;

export function WebSection({ draft: { web }, onChange }: SectionProps): ReactNode {
  const change = (fields: Partial<WebSettings>): void => onChange({ web: { ...web, ...fields } });
  const field = (name: TextName, label: string, placeholder?: string): ReactNode => (
    <Line
      label={label}
      placeholder={placeholder}
      type={name.endsWith('Key') ? 'password' : 'text'}
      value={web[name]}
      onChange={({ target }) => change({ [name]: target.value })}
    />
  );
  const preset = IMAGE_PROVIDERS[web.imageProvider];

  return (
    <>
      <section>
        <h3>Web</h3>
        <p className="hint">
          Most sites do not let another page read them. A reader service fetches those, and so sees
          their URLs. Search is on once it has a key.
        </p>
        <div className="field-row">
          {field('readerUrl', 'Reader service', 'None, or such as https://r.jina.ai/')}
          {field('readerKey', 'Reader key', 'If it needs one')}
        </div>
        <div className="field-row">
          {field('searchUrl', 'Tavily address', TAVILY_URL)}
          {field('searchKey', 'Tavily key')}
        </div>
        <label className="check">
          <input
            type="checkbox"
            checked={web.trustsNames}
            onChange={(event) => change({ trustsNames: event.target.checked })}
          />
          Let public names lead to private addresses, as they do behind a proxy or on a VPN
        </label>
      </section>
      <section>
        <h3>Notifications</h3>
        <p className="hint">Incoming webhooks of Slack, Discord, Feishu or DingTalk.</p>
        <WebhookFields webhooks={web.webhooks} onChange={(webhooks) => change({ webhooks })} />
      </section>
      <section>
        <h3>Email</h3>
        <p className="hint">
          A relay is posted JSON with from, to, subject and text. With none, you get a draft.
        </p>
        <div className="field-row">
          {field('mailUrl', 'Mail relay', 'None')}
          {field('mailKey', 'Relay key', 'If it needs one')}
          {field('mailFrom', 'Sender', 'The relay’s own')}
        </div>
      </section>
      <section>
        <h3>Images</h3>
        <div className="field-row">
          <Select
            label="Images by"
            value={web.imageProvider}
            options={{ openai: openai.name, google: google.name, fal: fal.name }}
            // A key must never go to a provider other than its own.
            onChange={(imageProvider) =>
              change({ imageProvider, imageKey: '', imageUrl: '', imageModel: '' })
            }
          />
          {field('imageKey', 'Image key')}
        </div>
        <div className="field-row">
          {field('imageUrl', 'Image address', preset.url)}
          {field('imageModel', 'Image generator', preset.model)}
        </div>
      </section>
      <label className="check">
        <input
          type="checkbox"
          checked={web.remember}
          onChange={(event) => change({ remember: event.target.checked })}
        />
        Keep these keys, webhooks and the relay once this tab is closed
      </label>
    </>
  );
}

interface WebhookFieldsProps {
  readonly webhooks: readonly Webhook[];
  readonly onChange: (webhooks: readonly Webhook[]) => void;
}

function WebhookFields({ webhooks, onChange }: WebhookFieldsProps): ReactNode {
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
