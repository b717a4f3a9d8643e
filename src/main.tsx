import './base/plain-http';
import { createRoot } from 'react-dom/client';
import { loadHostConfig } from './settings/host-config';
import { SIGN_IN_STATE } from './settings/mcp';
import { SettingsStore } from './settings/store';
import { startAgent } from './studio/start';
import { hostRuntimes } from './runtime/host/host';
import { serveBrowser } from './preview/browser';
import { Preview } from './preview/preview';
import type { RuntimeStatus } from './runtime/port';
import { reloadForIsolation, tendOfflineCopy } from './service-worker/client';
import { addressIn } from './share/link';
import { startReader } from './studio/replay/reader';
import { keepDraft } from './ui/composer/kept-draft';
import { keepSwitches } from './ui/composer/kept-switches';
import { finishLogin } from './ui/models/login';
import { firstGesture, isFirstVisit } from './ui/page/first-visit';
import { openPage, type Page } from './ui/page/page';
import { Store } from './ui/page/store';
import { PreviewContext } from './ui/preview/context';
import { connectPreview } from './ui/preview/connect';
import { Entrance } from './ui/replay/Entrance';
import { noteCredentials } from './ui/share/credentials';
import { lastFailureIn } from './ui/settings/last-failure';

function startPage(
  settings: SettingsStore,
  preview: Preview,
  isFirst: boolean,
  problem?: string,
): Page {
  const config = settings.host;
  const preferences = settings.state;
  const runtime = new Store<RuntimeStatus>({
    state: 'idle',
    reason: 'Starts when a project opens.',
  });
  const projectOpened = Promise.withResolvers<undefined>();
  const runtimePort = hostRuntimes({
    choice: preferences.runtime ?? config.runtime ?? 'auto',
    npmRegistry: preferences.npmRegistry ?? config.npmRegistry,
    pipIndex: config.pipIndex,
    pyodideIndex: config.pyodideIndex,
    clientId: config.webContainerClientId,
    lastFailure: lastFailureIn(localStorage),
    needed: projectOpened.promise,
    onStatus: (status) => runtime.set(status),
    onRuntime: (started) => preview.attach(started),
  });

  const ports = [
    runtimePort,
    serveBrowser(async () => (await import('./preview/driver')).browserOn(preview)),
  ];
  const page = openPage(
    settings,
    runtime,
    (onNotice) => startAgent(ports, onNotice),
    isFirst ? firstGesture() : undefined,
  );
  page.agent.subscribe(() => {
    if (page.agent.state.project) projectOpened.resolve(undefined);
  });
  connectPreview(page, preview);
  noteCredentials(page.settings, localStorage);
  keepDraft(page.view, sessionStorage);
  keepSwitches(page.view, sessionStorage);
  if (problem) page.view.report(problem);
  finishLogin(page).catch(page.view.report);
  tendOfflineCopy(config.offline ?? true);
  return page;
}

async function main(root: HTMLElement): Promise<void> {
  if (new URLSearchParams(location.search).get('state')?.startsWith(SIGN_IN_STATE)) {
    (await import('./ui/tools/sign-in-answer')).passOnSignIn(root);
    return;
  }
  if (await reloadForIsolation()) return;
  const [{ config, problem }, isFirst] = await Promise.all([loadHostConfig(), isFirstVisit()]);
  const settings = new SettingsStore(config, localStorage, sessionStorage);
  addEventListener('storage', () => settings.refresh());
  if (new URLSearchParams(location.search).has('diagnostics')) {
    createRoot(root).render((await import('./diagnostics')).diagnosticsPage(settings));
    return;
  }
  const preview = new Preview();
  // A shared session opens with no agent and no runtime.
  let page = addressIn(location.hash) ? null : startPage(settings, preview, isFirst, problem);
  const startApp = (): Page => (page ??= startPage(settings, preview, isFirst, problem));
  createRoot(root).render(
    <PreviewContext value={preview}>
      <Entrance {...{ settings, startApp, startReader }} />
    </PreviewContext>,
  );
}

const root = document.body.appendChild(document.createElement('div'));
main(root).catch((error: unknown) => {
  root.role = 'alert';
  root.className = 'callout danger';
  root.textContent = `Sandlark cannot start (${String(error)}). It needs a current browser that lets this site store data.`;
});
