import { Activity, type ReactNode } from 'react';
import { Group, Panel, Separator, useDefaultLayout } from 'react-resizable-panels';
import { useView } from '../page/context';
import { Slot, type LayoutProps } from './Slot';

export function ResizablePanes({ hasProject, hosts }: LayoutProps): ReactNode {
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
