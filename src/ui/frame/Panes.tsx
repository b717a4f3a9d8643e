import { Activity, lazy, useCallback, useState, type ReactNode } from 'react';
import { createPortal } from 'react-dom';
import { Group, Panel, Separator, useDefaultLayout } from 'react-resizable-panels';
import { Deferred } from '../controls/Deferred';
import { Tabs } from '../controls/Tabs';
import { ConversationPane } from '../conversation/ConversationPane';
import { useAgent, usePage, useView } from '../page/context';
import { useMedia } from '../page/use-media';
import type { Pane } from '../page/view';
import { Welcome } from '../welcome/Welcome';

const SidePane = lazy(async () => ({ default: (await import('../code/SidePane')).SidePane }));
const MiddlePane = lazy(async () => ({
  default: (await import('./MiddlePane')).MiddlePane,
}));

/** Below this the three panes' least widths do not fit side by side. */
const NARROW = '(max-width: 799px)';

/** The element that each pane is drawn in. A layout only says where it stands. */
type Hosts = Readonly<Record<Pane, HTMLElement>>;

interface Props {
  readonly hasProject: boolean;
  readonly hosts: Hosts;
}

/** The panes stay mounted when the layout changes, so they keep their undo history, queries and dialogs. */
export function Panes(): ReactNode {
  const hasProject = useAgent((agent) => agent.project !== null);
  const sideHidden = useView((state) => state.sideHidden);
  const isNarrow = useMedia(NARROW);
  const Layout = isNarrow ? TabbedPanes : SideBySide;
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

/** Where each scrolled element stood when its pane left a layout. Moving it scrolls it to the top. */
const scrollTops = new WeakMap<HTMLElement, (readonly [Element, number])[]>();

function Slot({ host }: { readonly host: HTMLElement }): ReactNode {
  const hold = useCallback(
    (slot: HTMLDivElement) => {
      if (host.parentNode !== slot) slot.append(host);
      for (const [element, top] of scrollTops.get(host) ?? []) element.scrollTop = top;
      return () => {
        const scrolled = [...host.querySelectorAll('*')].filter(({ scrollTop }) => scrollTop > 0);
        scrollTops.set(
          host,
          scrolled.map((element) => [element, element.scrollTop]),
        );
      };
    },
    [host],
  );
  return <div ref={hold} className="pane-host" />;
}

function SideBySide({ hasProject, hosts }: Props): ReactNode {
  const sideHidden = useView((state) => state.sideHidden);
  const hasSide = hasProject && !sideHidden;
  const { defaultLayout, onLayoutChanged } = useDefaultLayout({
    id: 'sandlark.panes',
    panelIds: hasSide ? ['files', 'editor', 'conversation'] : ['editor', 'conversation'],
    onlySaveAfterUserInteractions: true,
  });
  return (
    <Group defaultLayout={defaultLayout} onLayoutChanged={onLayoutChanged}>
      {hasProject && (
        <Activity mode={hasSide ? 'visible' : 'hidden'}>
          <Panel id="files" defaultSize="18%" minSize={190}>
            <Slot host={hosts.files} />
          </Panel>
          <Separator className="separator" aria-label="Resize the file tree" />
        </Activity>
      )}
      <Panel id="editor" minSize={220}>
        <Slot host={hosts.editor} />
      </Panel>
      <Separator className="separator" aria-label="Resize the conversation" />
      <Panel id="conversation" defaultSize="36%" minSize={380}>
        <Slot host={hosts.conversation} />
      </Panel>
    </Group>
  );
}

function TabbedPanes({ hasProject, hosts }: Props): ReactNode {
  const { view } = usePage();
  const chosen = useView((state) => state.pane);
  const waiting = useAgent((agent) => agent.approval !== null);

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
