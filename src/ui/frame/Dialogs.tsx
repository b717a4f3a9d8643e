import { lazy, useState, type ReactNode } from 'react';
import { Deferred } from '../controls/Deferred';
import { lastMessageOf } from '../page/agent-state';
import { useAgent, usePage, useStore, useView } from '../page/context';

const AttemptsDialog = lazy(async () => ({
  default: (await import('../composer/AttemptsDialog')).AttemptsDialog,
}));
const Palette = lazy(async () => ({ default: (await import('../palette/Palette')).Palette }));
const RestoreDialog = lazy(async () => ({
  default: (await import('../conversation/RestoreDialog')).RestoreDialog,
}));
const SettingsDialog = lazy(async () => ({
  default: (await import('../settings/SettingsDialog')).SettingsDialog,
}));
const ShareDialog = lazy(async () => ({
  default: (await import('../share/ShareDialog')).ShareDialog,
}));
const ShortcutsDialog = lazy(async () => ({
  default: (await import('../keys/ShortcutsDialog')).ShortcutsDialog,
}));

/** The dialogs that can be opened from more than one place. */
export function Dialogs(): ReactNode {
  const { navigation, view } = usePage();
  const dialog = useView((state) => state.dialog);
  const settingsOpen = useView((state) => state.settingsOpen);
  const hasProject = useAgent((agent) => agent.project !== null);
  const paletteOpen = useStore(navigation, (state) => state.palette !== null);
  const close = (): void => view.update({ dialog: null });
  return (
    <>
      {/* Loaded ahead once there is a project, so that what is typed after its chord reaches it. */}
      <Deferred fallback={null}>{(hasProject || paletteOpen) && <Palette />}</Deferred>
      <Deferred fallback={null}>
        {settingsOpen && <SettingsDialog />}
        {dialog === 'attempts' && <AttemptsDialog onClose={close} />}
        {dialog === 'share' && <ShareDialog onClose={close} />}
        {dialog === 'shortcuts' && <ShortcutsDialog onClose={close} />}
        {dialog === 'undo' && <UndoDialog onClose={close} />}
      </Deferred>
    </>
  );
}

function UndoDialog({ onClose }: { readonly onClose: () => void }): ReactNode {
  const { agent } = usePage();
  const [message] = useState(() => lastMessageOf(agent.state));
  return (
    message && (
      <RestoreDialog
        eventId={message.id}
        title="Go back to before the last turn?"
        verb="Restore"
        scopes={['both', 'files', 'conversation']}
        onClose={onClose}
      />
    )
  );
}
