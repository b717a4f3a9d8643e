import { useEffect, useState, type ReactNode } from 'react';
import { reveal } from '../page/wording';
import { lookup } from '../../fs/tree';
import { FILES } from '../../preview/address';
import { useAgent, usePage } from '../page/context';
import { Console } from './Console';
import { usePreview, usePreviewState } from './context';
import { BlockedHosts } from './Hosts';
import { Problem } from './Problem';
import { Stage } from './Stage';
import { Toolbar } from './Toolbar';
import './preview.css';

export function PreviewPane(): ReactNode {
  const [isConsoleOpen, setConsoleOpen] = useState(false);
  useFirstPage();
  return (
    <>
      <Toolbar
        isConsoleOpen={isConsoleOpen}
        onToggleConsole={() => setConsoleOpen(!isConsoleOpen)}
      />
      <AttemptNotice />
      <Stage />
      <BlockedHosts />
      <Problem />
      {isConsoleOpen && <Console />}
    </>
  );
}

function AttemptNotice(): ReactNode {
  const { commands, view } = usePage();
  const title = useAgent(({ previewedAttempt: id, conversations }) =>
    id === null ? null : (conversations.find((each) => each.id === id)?.title ?? 'an attempt'),
  );
  if (title === null) return null;
  return (
    <div role="status" className="callout">
      <p className="clipped">Showing {reveal(title)}</p>
      <span className="spacer" />
      <button
        className="button small"
        onClick={() => void commands.previewAttempt(null).catch(view.report)}
      >
        Show the project
      </button>
    </div>
  );
}

/** With nothing to show, opens the newest server, or else a site that needs none. */
function useFirstPage(): void {
  const preview = usePreview();
  const isIdle = usePreviewState(({ address }) => address === null);
  const newest = usePreviewState(({ ports }) => ports.at(-1));
  const isPlainSite = useAgent(
    ({ tree }) => Boolean(lookup(tree, 'index.html')) && !lookup(tree, 'package.json'),
  );
  useEffect(() => {
    const port = newest ?? (isPlainSite ? FILES : undefined);
    if (isIdle && port !== undefined) preview.open({ port, path: '/' });
  }, [preview, isIdle, newest, isPlainSite]);
}
