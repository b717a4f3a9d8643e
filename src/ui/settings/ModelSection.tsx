import type { ReactNode } from 'react';
import { FORMAT_NAMES, PRESETS, PROVIDER_NAMES } from '../../settings/providers';
import { DEFAULT_CONTEXT_TOKENS } from '../../session/views/usage';
import { Select } from '../controls/Select';
import { ConnectionTest } from '../models/ConnectionTest';
import { KeyField } from '../models/KeyField';
import {
  presetDraft,
  settingsOf,
  withBaseUrl,
  withName,
  type ModelDraft,
} from '../models/model-draft';
import { ModelPicker } from '../models/ModelPicker';
import { usePage } from '../page/context';
import type { SectionProps } from './settings-draft';
import '../models/models.css';

export function ModelSection({ draft: { model }, onChange }: SectionProps): ReactNode {
  const { settings } = usePage();
  const change = (fields: Partial<ModelDraft>): void =>
    onChange({ model: { ...model, ...fields } });
  const endpoint = settingsOf(model, settings);
  const { setUp } = PRESETS[model.provider];
  return (
    <section>
      <h3>Model</h3>
      <p className="hint">
        Requests go straight from this tab. You can change the model in mid-conversation.
      </p>
      <div className="field-row endpoint-row">
        <Select
          label="Provider"
          value={model.provider}
          options={PROVIDER_NAMES}
          onChange={(provider) => change(presetDraft(provider))}
        />
        <label className="field">
          Base URL
          <input
            type="url"
            placeholder="https://example.com/v1"
            spellCheck={false}
            value={model.baseUrl}
            onChange={(event) => change(withBaseUrl(model, event.target.value))}
          />
        </label>
        <Select
          label="API format"
          value={model.format}
          options={FORMAT_NAMES}
          onChange={(format) => change({ format })}
        />
      </div>
      {setUp && <p className="hint">{setUp}</p>}
      <KeyField draft={model} onChange={change} />
      <div className="field-row model-row">
        <ModelPicker
          settings={endpoint}
          value={model.name}
          onChange={(name, listed) => change(withName(model, name, listed))}
        />
        <label className="field">
          Context window
          <input
            inputMode="numeric"
            placeholder={
              model.provider === 'ollama' ? 'As Ollama says' : `${DEFAULT_CONTEXT_TOKENS} tokens`
            }
            value={model.contextTokens}
            onChange={(event) =>
              change({ contextTokens: event.target.value, isWindowOfNext: !model.name.trim() })
            }
          />
        </label>
      </div>
      {/* A result holds only for the settings that were tested. */}
      <ConnectionTest key={JSON.stringify(endpoint)} draft={model} settings={endpoint} />
    </section>
  );
}
