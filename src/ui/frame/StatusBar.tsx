import type { ReactNode } from 'react';
import type { RuntimeStatus } from '../../runtime/port';
import { DiagnosticsLink } from '../diagnostics/DiagnosticsLink';
import { IfLinked } from '../disk/IfLinked';
import { UsageMeter } from '../models/UsageMeter';
import { useAgent, useModel, usePage, useStore } from '../page/context';

function headlineOf(status: RuntimeStatus): string {
  if (status.state === 'idle') return 'Sandbox';
  if (status.state !== 'ready') return status.state === 'starting' ? 'Starting' : 'No runtime';
  return status.name === 'builtin' ? 'Built-in runtime' : 'WebContainer';
}

export function StatusBar(): ReactNode {
  const status = useStore(usePage().runtime, (state) => state);
  const isTour = useAgent((agent) => agent.project?.isTour);
  const model = useModel();
  return (
    <footer className="status-bar">
      <IfLinked place="status" />
      <p role="status" aria-label="Runtime" title={status.reason}>
        <span className="dot" data-state={status.state} />
        <strong>{headlineOf(status)}</strong> <span className="clipped">{status.reason}</span>
      </p>
      {status.switchToBuiltin && (
        <button className="button small" onClick={status.switchToBuiltin}>
          Use the built-in runtime
        </button>
      )}
      <DiagnosticsLink />
      <span className="spacer" />
      <UsageMeter />
      <span className="status-model clipped">
        {isTour ? 'Scripted replies' : (model?.name ?? 'No model')}
      </span>
    </footer>
  );
}
