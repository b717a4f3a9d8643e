import { lazy, useState, useSyncExternalStore, type ReactNode } from 'react';
import { addressIn } from '../../share/link';
import type { SessionReader } from '../../studio/replay/reader';
import { App } from '../App';
import { Deferred } from '../controls/Deferred';
import type { Page } from '../page/page';
import { usePreview } from '../preview/context';
import type { Fork } from './ForkButtons';
import type { SettingsStore } from '../../settings/store';

const Viewer = lazy(async () => ({ default: (await import('./Viewer')).Viewer }));

interface Props {
  readonly settings: SettingsStore;
  /** Starts the agent and the runtimes on its first call, and gives the same page ever after. */
  readonly startApp: () => Page;
  readonly startReader: () => SessionReader;
}

function watchHash(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

/** The session that the address names, or else the app. Behind a session, the app is not started. */
export function Entrance({ settings, startApp, startReader }: Props): ReactNode {
  const preview = usePreview();
  const hash = useSyncExternalStore(watchHash, () => location.hash);
  // Each visit to a link gets a viewer of its own, with no need for a key as long as the link.
  const [visit, setVisit] = useState({ hash, count: 0 });
  if (visit.hash !== hash) setVisit({ hash, count: visit.count + 1 });
  if (!addressIn(hash)) return <App page={startApp()} />;

  async function open({ source, runs }: Fork, page: Page): Promise<void> {
    // After a cancelled import the project that is open is another one, which must not be run.
    if (!(await page.actions.importProject(source)) || !runs) return;
    const { launch } = await import('../preview/launch');
    await launch(page, preview);
  }

  function leave(fork?: Fork): void {
    if (fork) {
      const page = startApp();
      // What was open when the link was followed is about the project that is now left.
      page.view.update({ dialog: null, settingsOpen: false, cloning: null });
      void page.actions.attempt(() => open(fork, page));
    }
    // A new entry in the history, so that Back returns to the link.
    history.pushState(null, '', location.pathname);
    dispatchEvent(new HashChangeEvent('hashchange'));
  }

  return (
    <Deferred>
      <Viewer key={visit.count} {...{ hash, settings, startReader }} onLeave={leave} />
    </Deferred>
  );
}
