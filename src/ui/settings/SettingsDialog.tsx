import { useRef, useState, type ReactNode } from 'react';
import { messageOf } from '../../base/errors';
import { askForLocalNetwork } from '../../base/local-network';
import { Alert } from '../controls/Alert';
import { Modal } from '../controls/Modal';
import { isBlank } from '../models/model-draft';
import { usePage } from '../page/context';
import { saveNotes } from './note-edits';
import { SectionList, type SectionListHandle } from './SectionList';
import { SECTIONS } from './sections';
import { draftOf, saveDraft, type SettingsDraft } from './settings-draft';
import './settings.css';

export function SettingsDialog(): ReactNode {
  const { settings, commands, view } = usePage();
  const [draft, setDraft] = useState(() => draftOf(settings, view.state.loggedInTo));
  const [fault, setFault] = useState<string | null>(null);
  const sections = useRef<SectionListHandle>(null);

  const change = (fields: Partial<SettingsDraft>): void => setDraft({ ...draft, ...fields });
  const close = (): void => view.update({ settingsOpen: false, loggedInTo: null });

  function save(): void {
    const faults = SECTIONS.map(({ faultOf }) => faultOf?.(draft) ?? null);
    const faulty = faults.findIndex((found) => found !== null);
    setFault(faults[faulty] ?? null);
    if (faulty >= 0) sections.current?.show(faulty);
    else store().then(close, (error: unknown) => setFault(messageOf(error)));
  }

  async function store(): Promise<void> {
    saveDraft(draft, settings);
    if (!isBlank(draft.model)) void askForLocalNetwork(draft.model.baseUrl.trim());
    await saveNotes(draft.notes, commands);
  }

  return (
    // Leaving by Escape saves too: only Cancel throws away a key that was just pasted.
    <Modal title="Settings" onDismiss={save}>
      <form
        className="modal-form"
        noValidate
        onSubmit={(event) => {
          event.preventDefault();
          save();
        }}
      >
        <SectionList ref={sections} draft={draft} onChange={change} />
        {fault && <Alert>{fault}</Alert>}
        <footer className="modal-footer">
          <a className="licences" href="licences.txt" target="_blank">
            Licences
          </a>
          <button type="button" className="button" onClick={close}>
            Cancel
          </button>
          <button className="button primary">Save</button>
        </footer>
      </form>
    </Modal>
  );
}
