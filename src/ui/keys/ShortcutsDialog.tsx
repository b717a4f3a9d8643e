import type { ReactNode } from 'react';
import { Modal } from '../controls/Modal';
import { Chord } from './Chord';
import { SHORTCUTS } from './shortcuts';
import './shortcuts.css';

type Rows = readonly (readonly [label: string, chord: string])[];

/** Each pane handles its own keys, so all but the first group are only described here. */
const GROUPS: Record<string, Rows> = {
  Anywhere: SHORTCUTS.map(({ label, chord }) => [label, chord]),
  'Message box': [
    ['Send, or steer the running turn', 'Enter'],
    ['Queue for after the turn', 'Alt+Enter'],
    ['New line', 'Shift+Enter'],
    ['Go to the question', 'Esc'],
  ],
  'A question': [
    ['Allow once', '1'],
    ['Allow for this turn', '2'],
    ['Allow for the session', '3'],
    ['Deny', '0'],
  ],
  Editor: [
    ['Find and replace', 'Mod+F'],
    ['Comment or uncomment', 'Mod+/'],
    ['Go to the definition', 'F12'],
    ['Find references', 'Shift+F12'],
    ['Let Tab leave the editor', 'Esc'],
  ],
  'File tree and terminal': [
    ['Rename', 'F2'],
    ['Delete', 'Del'],
    ['Leave the terminal', 'Shift+Tab'],
  ],
};

export function ShortcutsDialog({ onClose }: { readonly onClose: () => void }): ReactNode {
  return (
    <Modal title="Keyboard shortcuts" onDismiss={onClose}>
      <div className="modal-body shortcuts" role="group" aria-label="Shortcuts" tabIndex={0}>
        {Object.entries(GROUPS).map(([name, rows]) => (
          <section key={name}>
            <h3 className="hint">{name}</h3>
            <dl>
              {rows.map(([label, chord]) => (
                <div key={label}>
                  <dt>{label}</dt>
                  <dd>
                    <Chord chord={chord} />
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
      <footer className="modal-footer">
        <button className="button" autoFocus onClick={onClose}>
          Close
        </button>
      </footer>
    </Modal>
  );
}
