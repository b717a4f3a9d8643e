import { CircleCheck, LoaderCircle, LogIn, TriangleAlert } from 'lucide-react';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import { messageOf } from '../../base/errors';
import { askForLocalNetwork } from '../../base/local-network';
import {
  endpointFault,
  FORMAT_NAMES,
  PRESETS,
  PROVIDER_NAMES,
  type Diagnosis,
} from '../../settings/providers';
import { DEFAULT_CONTEXT_TOKENS } from '../../session/views/usage';
import type { ModelSettings } from '../../settings/settings';
import { Select } from '../controls/Select';
import { startLogin } from '../models/login';
import {
  keyOf,
  modelFault,
  presetDraft,
  settingsOf,
  withBaseUrl,
  withName,
  type ModelDraft,
} from '../models/model-draft';
import { ModelPicker } from '../models/ModelPicker';
import { useAgent, usePage } from '../page/context';
import type { SectionProps } from './settings-draft';
import '../models/models.css';

const EFFORT_NAMES: Readonly<Record<ModelDraft['effort'], string>> = {
  default: 'Default',
  none: 'None',
  minimal: 'Minimal',
  low: 'Low',
  medium: 'Medium',
  high: 'High',
  xhigh: 'Extra high',
  max: 'Maximum',
};

const PRICE_FIELDS = [
  ['input', 'Input price'],
  ['cached', 'Cached price'],
  ['output', 'Output price'],
] as const;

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
      <div className="field-row amounts">
        <Select
          label="Reasoning effort"
          value={model.effort}
          options={EFFORT_NAMES}
          onChange={(effort) => change({ effort })}
        />
        {PRICE_FIELDS.map(([part, label]) => (
          <label key={part} className="field">
            {label}
            <input
              inputMode="decimal"
              placeholder="Optional"
              value={model.price[part]}
              onChange={(event) =>
                change({ price: { ...model.price, [part]: event.target.value } })
              }
            />
          </label>
        ))}
      </div>
      <p className="hint">
        Prices are in dollars a million tokens. They give a cost to replies that come with none.
      </p>
      {/* A result holds only for the settings that were tested. */}
      <ConnectionTest key={JSON.stringify(endpoint)} draft={model} settings={endpoint} />
    </section>
  );
}

interface KeyFieldProps {
  readonly draft: ModelDraft;
  readonly onChange: (fields: Partial<ModelDraft>) => void;
}

function KeyField({ draft, onChange }: KeyFieldProps): ReactNode {
  const { value, remember } = keyOf(draft, usePage().settings);
  const { keysUrl } = PRESETS[draft.provider];
  return (
    <div className="key-field">
      <div className="field-row">
        <label className="field">
          API key
          <input
            type="password"
            autoComplete="off"
            placeholder={keysUrl ? 'Sent only to this base URL' : 'A local model needs none'}
            value={value}
            onChange={(event) => onChange({ typedKey: event.target.value })}
          />
        </label>
        {draft.provider === 'anthropic' && (
          <label className="field">
            Workspace ID
            <input
              placeholder="Only if the key has no workspace"
              spellCheck={false}
              value={draft.workspaceId}
              onChange={(event) => onChange({ workspaceId: event.target.value })}
            />
          </label>
        )}
        {draft.provider === 'openrouter' && (
          <LoginButton baseUrl={draft.baseUrl} remember={remember} />
        )}
      </div>
      <div className="key-options">
        <label className="check">
          <input
            type="checkbox"
            checked={remember}
            onChange={(event) => onChange({ remember: event.target.checked })}
          />
          Remember the key after this tab closes
        </label>
        {keysUrl && (
          <a href={keysUrl} target="_blank" rel="noreferrer">
            Get a key
          </a>
        )}
      </div>
    </div>
  );
}

function LoginButton(props: { readonly baseUrl: string; readonly remember: boolean }): ReactNode {
  const page = usePage();
  const isWorking = useAgent(
    ({ busy, activity }) => busy || Object.values(activity).some((each) => each !== 'finished'),
  );
  return (
    <button
      type="button"
      className="button"
      disabled={isWorking || endpointFault(props.baseUrl, '') !== null}
      title={isWorking ? 'Logging in leaves this page, so wait for the turn to end.' : undefined}
      onClick={() => void startLogin(props.baseUrl, props.remember, page).catch(page.view.report)}
    >
      <LogIn />
      Log in with OpenRouter
    </button>
  );
}

interface ConnectionTestProps {
  readonly draft: ModelDraft;
  readonly settings: ModelSettings;
}

function ConnectionTest({ draft, settings }: ConnectionTestProps): ReactNode {
  const { commands } = usePage();
  const [state, setState] = useState<Diagnosis | 'testing' | null>(null);
  const running = useRef<AbortController>(null);
  useEffect(() => () => running.current?.abort(), []);

  async function diagnose(signal: AbortSignal): Promise<Diagnosis> {
    const fault = modelFault(draft);
    if (fault) throw new Error(fault);
    await askForLocalNetwork(settings.baseUrl, signal);
    signal.throwIfAborted();
    signal.addEventListener('abort', () => void commands.cancelModelTest());
    return commands.testModel(settings);
  }

  async function start(): Promise<void> {
    const { signal } = (running.current = new AbortController());
    setState('testing');
    const diagnosis = await diagnose(signal).catch((error: unknown) => ({
      works: false,
      headline: 'Nothing was sent',
      detail: messageOf(error),
    }));
    if (!signal.aborted) setState(diagnosis);
  }

  function cancel(): void {
    running.current?.abort();
    setState(null);
  }

  const isTesting = state === 'testing';
  return (
    <>
      <div className="connection-test">
        <button type="button" className="button" onClick={isTesting ? cancel : () => void start()}>
          {isTesting && <LoaderCircle className="spinning" />}
          {isTesting ? 'Cancel the test' : 'Test connection'}
        </button>
        <p className="hint">
          {isTesting ? 'Waiting for the model…' : 'Asks the model for one small tool call.'}
        </p>
      </div>
      {state && !isTesting && (
        <div ref={reveal} role={state.works ? 'status' : 'alert'} className="callout diagnosis">
          {state.works ? <CircleCheck /> : <TriangleAlert />}
          <p>
            <strong>{state.headline}</strong> {state.detail}
          </p>
        </div>
      )}
    </>
  );
}

function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'nearest' });
}
