import { CircleCheck, LoaderCircle, TriangleAlert } from 'lucide-react';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import { messageOf } from '../../base/errors';
import { askForLocalNetwork } from '../../base/local-network';
import type { Diagnosis } from '../../settings/providers';
import type { ModelSettings } from '../../settings/settings';
import { usePage } from '../page/context';
import { modelFault, type ModelDraft } from './model-draft';

interface Props {
  readonly draft: ModelDraft;
  readonly settings: ModelSettings;
}

export function ConnectionTest({ draft, settings }: Props): ReactNode {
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
