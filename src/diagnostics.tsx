// Wires the Diagnostics page. It starts no agent and opens no project, so it works when they do not.
import type { ReactNode } from 'react';
import { CHECKS, diagnose } from './runtime/host/diagnose';
import { keepOfflineCopy, thisRelease } from './service-worker/client';
import { Diagnostics } from './ui/diagnostics/Diagnostics';
import { factsAbout } from './ui/diagnostics/facts';
import type { SettingsStore } from './settings/store';

export function diagnosticsPage({ host, state }: SettingsStore): ReactNode {
  const facts = factsAbout(thisRelease(), host.offline === false ? null : keepOfflineCopy());
  const { theme, runtime = host.runtime } = state;
  document.documentElement.dataset.theme = theme;
  document.title = 'Diagnostics · Sandlark';
  return (
    <Diagnostics
      facts={facts}
      checks={CHECKS}
      diagnose={(name, signal) => diagnose(name, signal, host.webContainerClientId)}
      firstRuntime={runtime === 'webcontainer' ? runtime : 'builtin'}
    />
  );
}
