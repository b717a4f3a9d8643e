import { Activity, lazy, useDeferredValue, useState, type ReactNode } from 'react';
import { createPortal } from 'react-dom';
import { Deferred } from '../controls/Deferred';
import { Tabs } from '../controls/Tabs';
import { ConversationPane } from '../conversation/ConversationPane';
import { useIsUnderWay } from '../conversation/turn-state';
import { useAgent, usePage, useView } from '../page/context';
import { useMedia } from '../page/use-media';
import type { Pane } from '../page/view';
import { Welcome } from '../welcome/Welcome';
import { Slot, type LayoutProps } from './Slot';

const SidePane = lazy(async () => ({ default: (await import('../code/SidePane')).SidePane }));
const MiddlePane = lazy(async () => ({
  default: (await import('./MiddlePane')).MiddlePane,
}));
const ResizablePanes = lazy(async () => ({
  default: (await import('./ResizablePanes')).ResizablePanes,
}));

/** Below this the three panes' least widths do not fit side by side. */
const NARROW = '(max-width: 799px)';

/** The panes stay mounted when the layout changes, so they keep their undo history, queries and dialogs. */
export function Panes(): ReactNode {
  const isOpen = useAgent((agent) => agent.project !== null);
  // Deferred, so that the start screen stays up until the code of the next layout has loaded.
  const hasProject = useDeferredValue(isOpen) && isOpen;
  const isUnderWay = useDeferredValue(useIsUnderWay());
  const sideHidden = useView((state) => state.sideHidden);
  const isNarrow = useMedia(NARROW);
  const Layout = isNarrow ? TabbedPanes : isUnderWay ? ResizablePanes : StartPanes;
  const [hosts] = useState(() => ({
    files: newHost(),
    editor: newHost(),
    conversation: newHost(),
  }));
  const side = hasProject && (
    <Activity mode={sideHidden && !isNarrow ? 'hidden' : 'visible'}>
      <Deferred>
        <SidePane />
      </Deferred>
    </Activity>
  );
  const middle = hasProject ? (
    <Deferred>
      <MiddlePane />
    </Deferred>
  ) : (
    <Welcome />
  );
  return (
    <>
      <Layout hasProject={hasProject} hosts={hosts} />
      {createPortal(side, hosts.files)}
      {createPortal(middle, hosts.editor)}
      {createPortal(<ConversationPane />, hosts.conversation)}
    </>
  );
}

function newHost(): HTMLElement {
  return Object.assign(document.createElement('div'), { className: 'pane-host' });
}

function StartPanes({ hosts }: LayoutProps): ReactNode {
  return (
    <div className="start-panes">
      <Slot host={hosts.editor} />
      <div className="separator" />
      <Slot host={hosts.conversation} />
    </div>
  );
}

function TabbedPanes({ hasProject, hosts }: LayoutProps): ReactNode {
  const { view } = usePage();
  const chosen = useView((state) => state.pane);
  const waiting = useAgent((agent) => agent.approval !== null || agent.asking);

  const panes: { id: Pane; name: string }[] = hasProject
    ? [
        { id: 'files', name: 'Files' },
        { id: 'editor', name: 'Editor' },
      ]
    : [{ id: 'editor', name: 'Start' }];
  panes.push({ id: 'conversation', name: 'Conversation' });
  const shown =
    panes.find(({ id }) => id === chosen)?.id ?? (hasProject ? 'conversation' : 'editor');

  const tabs = panes.map(({ id, name }) => ({
    id,
    label: (
      <>
        {name}
        {waiting && id === 'conversation' && (
          <span className="dot" role="img" aria-label="waiting" />
        )}
      </>
    ),
    selected: id === shown,
    onSelect: () => view.update({ pane: id }),
  }));

  return (
    <div className="tabbed-panes">
      <Tabs label="Panes" tabs={tabs} />
      <div className="layers">
        {panes.map(({ id }) => (
          <div key={id} className="layer" inert={id !== shown}>
            <Slot host={hosts[id]} />
          </div>
        ))}
      </div>
    </div>
  );
}
