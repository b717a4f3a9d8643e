import { useShortcuts } from './keys/shortcuts';
import './styles/tokens.css';
import './styles/base.css';
import './controls/inputs.css';
import './controls/controls.css';
import './controls/overlays.css';
import './frame/frame.css';
import { useDeferredValue, useLayoutEffect, type ReactNode } from 'react';
import { Deferred, Loading } from './controls/Deferred';
import { IsolationBar } from './diagnostics/IsolationBar';
import { IfLinked } from './disk/IfLinked';
import { Dialogs } from './frame/Dialogs';
import { keepLayout } from './frame/kept-layout';
import { Notices } from './frame/Notices';
import { Panes } from './frame/Panes';
import { StatusBar } from './frame/StatusBar';
import { TopBar } from './frame/TopBar';
import { GitDialogs } from './git/GitDialogs';
import { PageContext, useAgent, usePage, useView } from './page/context';
import type { Page } from './page/page';
import { useTheme } from './page/use-media';
import { ProjectOverlays } from './projects/Overlays';
import { ReadOnlyBar } from './projects/ReadOnlyBar';

export function App({ page }: { readonly page: Page }): ReactNode {
  return (
    <PageContext value={page}>
      <Frame />
    </PageContext>
  );
}

function Frame(): ReactNode {
  const { view } = usePage();
  const started = useView((state) => state.started);
  // React shows a fallback for 300 ms at least, which is longer than a layout takes to load.
  const hasPanes = useDeferredValue(started);
  const projectName = useAgent((agent) => agent.project?.name);
  const waiting = useAgent(({ approval, asking }) =>
    approval ? '● Waiting for permission' : asking && '● Waiting for your answer',
  );
  const theme = useTheme();

  useShortcuts();
  useLayoutEffect(() => keepLayout(view, localStorage), [view]);

  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);

  useLayoutEffect(() => {
    const parts = [waiting, projectName, 'Sandlark'];
    document.title = parts.filter(Boolean).join(' · ');
  }, [waiting, projectName]);

  return (
    <div className="frame">
      <TopBar />
      <IsolationBar />
      <ReadOnlyBar />
      <IfLinked place="bar" />
      <main>
        <Deferred>{hasPanes ? <Panes /> : <Loading />}</Deferred>
      </main>
      <StatusBar />
      <Notices />
      <ProjectOverlays />
      <GitDialogs />
      {started && <Dialogs />}
    </div>
  );
}
