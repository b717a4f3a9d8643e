import { useImperativeHandle, useRef, useState, type ReactNode, type Ref } from 'react';
import { messageOf } from '../../base/errors';
import { askForLocalNetwork } from '../../base/local-network';
import { Alert } from '../controls/Alert';
import { Modal } from '../controls/Modal';
import { showInStrip } from '../controls/show-in-strip';
import { isBlank } from '../models/model-draft';
import { usePage } from '../page/context';
import { saveNotes } from './note-edits';
import { SECTIONS } from './sections';
import { draftOf, saveDraft, type SectionProps, type SettingsDraft } from './settings-draft';
import './settings.css';

/** A section counts as the one being read once its top is this near the top of the list. */
const READING_LINE = 80;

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

interface SectionListHandle {
  readonly show: (index: number) => void;
}

interface SectionListProps extends SectionProps {
  readonly ref: Ref<SectionListHandle>;
}

/** Every section in one scroll, beside a navigation that follows it. */
function SectionList({ ref, ...props }: SectionListProps): ReactNode {
  const list = useRef<HTMLDivElement>(null);
  const [current, setCurrent] = useState(0);
  useImperativeHandle(ref, () => ({ show }));

  function show(index: number): void {
    const section = list.current?.children[index];
    if (!(section instanceof HTMLElement)) return;
    section.scrollIntoView({ block: 'start' });
    if (!section.contains(document.activeElement)) section.focus({ preventScroll: true });
  }

  function follow(scroller: HTMLElement): void {
    const line = scroller.getBoundingClientRect().top + READING_LINE;
    const tops = [...scroller.children].map((section) => section.getBoundingClientRect().top);
    setCurrent(tops.findLastIndex((top) => top <= line));
  }

  return (
    <div className="settings-layout">
      <nav aria-label="Sections">
        {SECTIONS.map(({ name, icon: Icon }, index) => (
          <button
            key={name}
            ref={index === current ? showInStrip : undefined}
            type="button"
            aria-current={index === current}
            onClick={() => show(index)}
          >
            <Icon />
            {name}
          </button>
        ))}
      </nav>
      <div ref={list} className="settings" onScroll={(event) => follow(event.currentTarget)}>
        {SECTIONS.map(({ name, Fields }) => (
          <div key={name} tabIndex={-1}>
            <Fields {...props} />
          </div>
        ))}
      </div>
    </div>
  );
}
