import { Unlink } from 'lucide-react';
import { useEffect, useLayoutEffect, useState, type DragEvent, type ReactNode } from 'react';
import { messageOf } from '../../base/errors';
import type { SessionReader } from '../../studio/replay/reader';
import { Notices } from '../frame/Notices';
import { PageContext } from '../page/context';
import type { Loaded } from '../page/use-loaded';
import { reveal } from '../page/wording';
import type { SettingsStore } from '../../settings/store';
import { ForkButtons, type Fork } from './ForkButtons';
import { openReplay, type OpenReplay } from './open-replay';
import { Replay } from './Replay';
import { openSessionFile } from './session-file';
import { Summary } from './Summary';
import '../cards/cards.css';
import '../conversation/conversation.css';
import './replay.css';

interface Props {
  readonly hash: string;
  readonly settings: SettingsStore;
  readonly startReader: () => SessionReader;
  /** Goes to the app, with a project to make there or with none. */
  readonly onLeave: (fork?: Fork) => void;
}

/** A shared session, read-only. It runs nothing and stores nothing. */
export function Viewer({ hash, settings, startReader, onLeave }: Props): ReactNode {
  const [{ value: replay, error }, setLoaded] = useState<Loaded<OpenReplay>>({});
  useEffect(() => {
    const reader = startReader();
    openReplay(hash, reader, settings).then(
      (value) => setLoaded({ value }),
      (cause: unknown) => setLoaded({ error: messageOf(cause) }),
    );
    return () => reader.close();
  }, [hash, settings, startReader]);

  const name = replay && reveal(replay.session.name);
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = settings.state.theme;
    document.title = [name, 'Shared session', 'Sandlark'].filter(Boolean).join(' · ');
  }, [name, settings]);

  function onDrop(event: DragEvent): void {
    event.preventDefault();
    const [file] = event.dataTransfer.files;
    if (file) openSessionFile(file);
  }

  return (
    <div className="frame viewer" onDragOver={(event) => event.preventDefault()} onDrop={onDrop}>
      <header className="top-bar">
        <h1>
          <img src="favicon.svg" alt="" width={18} height={18} />
          <span className="button-text">Sandlark</span>
        </h1>
        <span className="clipped">{name}</span>
        {replay && <span className="tag read-only">Read-only</span>}
        <span className="spacer" />
        <button className="button quiet" onClick={() => onLeave()}>
          {replay || error ? 'Open Sandlark' : 'Cancel'}
        </button>
        {replay && <ForkButtons replay={replay} onFork={onLeave} />}
      </header>
      <main>
        {replay && (
          <PageContext value={replay.page}>
            <Summary session={replay.session} runHint={replay.runHint} />
            <Replay session={replay.session} />
            <Notices />
          </PageContext>
        )}
        {error !== undefined && (
          <div className="empty">
            <Unlink />
            <strong>This session cannot be opened</strong>
            <p role="alert">{error}</p>
          </div>
        )}
        {!replay && error === undefined && (
          <div className="empty">
            <progress aria-label="Opening the session" />
          </div>
        )}
      </main>
    </div>
  );
}
