import { LogIn } from 'lucide-react';
import type { ReactNode } from 'react';
import { endpointFault, PRESETS } from '../../settings/providers';
import { useAgent, usePage } from '../page/context';
import { startLogin } from './login';
import { keyOf, type ModelDraft } from './model-draft';

interface Props {
  readonly draft: ModelDraft;
  readonly onChange: (fields: Partial<ModelDraft>) => void;
}

export function KeyField({ draft, onChange }: Props): ReactNode {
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
