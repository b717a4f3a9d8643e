import { Plus, Trash2, X } from 'lucide-react';
import { useCallback, type ReactNode } from 'react';
import { newNoteId, type Note, type NoteDraft } from '../../protocol/knowledge';
import { Alert } from '../controls/Alert';
import { IconButton } from '../controls/IconButton';
import { Select } from '../controls/Select';
import { useAgent, usePage } from '../page/context';
import { useLoaded } from '../page/use-loaded';
import { rowsOf } from './note-edits';
import type { SectionProps } from './settings-draft';
import './knowledge.css';

const KINDS = {
  order: { title: 'Standing orders', hint: 'Sent with every request', name: 'Standing order' },
  fact: { title: 'Facts', hint: 'Looked up when the model needs them', name: 'Fact' },
} as const;

const SCOPES = { project: 'This project', all: 'All projects' };

export function MemorySection({ draft, onChange }: SectionProps): ReactNode {
  const { commands } = usePage();
  const hasProject = useAgent((agent) => agent.project !== null);
  const { value: notes = [], error } = useLoaded(
    useCallback(() => commands.listNotes(), [commands]),
  );
  const rows = rowsOf(notes, draft.notes);

  const edit = (...edits: [id: string, row: NoteDraft | null][]): void =>
    onChange({ notes: new Map([...draft.notes, ...edits]) });
  const blank = (kind: Note['kind']): NoteDraft => ({
    id: newNoteId(kind),
    kind,
    scope: hasProject ? 'project' : 'all',
    text: '',
  });
  const change = (row: NoteDraft): void => edit([row.id, row]);
  const whiteboard = rows.find(({ kind }) => kind === 'whiteboard') ?? blank('whiteboard');

  return (
    <section aria-label="Memory">
      <h3>Memory</h3>
      <p className="hint">
        The model can keep notes and search this project’s conversations, without asking. Notes are
        stored in this browser, and never change what it is allowed to do.
      </p>
      <label className="check">
        <input
          type="checkbox"
          checked={draft.memory}
          onChange={({ target }) => onChange({ memory: target.checked })}
        />
        Use memory
      </label>
      {error && <Alert>{error}</Alert>}
      {(draft.memory || rows.length > 0) && (
        <>
          {(['order', 'fact'] as const).map((kind) => (
            <div key={kind} className="notes">
              <header>
                {KINDS[kind].title} <span className="hint">{KINDS[kind].hint}</span>
                <IconButton
                  icon={Plus}
                  label={`Add a ${KINDS[kind].name.toLowerCase()}`}
                  onClick={() => change(blank(kind))}
                />
              </header>
              {rows
                .filter((row) => row.kind === kind)
                .map((row, index) => (
                  <NoteFields
                    key={row.id}
                    name={`${KINDS[kind].name} ${index + 1}`}
                    row={row}
                    canMove={hasProject}
                    onChange={change}
                    onRemove={() => edit([row.id, null])}
                  />
                ))}
            </div>
          ))}
          {hasProject && (
            <div className="notes">
              <header>
                Whiteboard{' '}
                <span className="hint">Seen by this project’s conversations and sub-agents</span>
              </header>
              <textarea
                aria-label="Whiteboard"
                placeholder="Empty"
                value={whiteboard.text}
                onChange={({ target }) => change({ ...whiteboard, text: target.value })}
              />
            </div>
          )}
          {rows.length > 0 && (
            <button
              type="button"
              className="button"
              onClick={() => edit(...rows.map(({ id }): [string, null] => [id, null]))}
            >
              <Trash2 /> Forget all of these
            </button>
          )}
        </>
      )}
    </section>
  );
}

interface NoteFieldsProps {
  readonly name: string;
  readonly row: NoteDraft;
  readonly canMove: boolean;
  readonly onChange: (row: NoteDraft) => void;
  readonly onRemove: () => void;
}

function NoteFields({ name, row, canMove, onChange, onRemove }: NoteFieldsProps): ReactNode {
  return (
    <div role="group" aria-label={name} className="note">
      <textarea
        aria-label={name}
        autoFocus={row.text === ''}
        value={row.text}
        onChange={({ target }) => onChange({ ...row, text: target.value })}
      />
      {canMove && (
        <Select
          look="chip"
          label="Scope"
          value={row.scope}
          options={SCOPES}
          onChange={(scope) => onChange({ ...row, scope })}
        />
      )}
      <IconButton icon={X} label="Delete" onClick={onRemove} />
    </div>
  );
}
