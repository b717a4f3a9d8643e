import { useState, type ReactNode } from 'react';
import { messageOf } from '../../base/errors';
import { Alert } from './Alert';
import { Modal } from './Modal';

/** The text of a form's field, by its name. */
export type FieldReader = (name: string) => string;

interface Props {
  readonly title: string;
  readonly className: string;
  /** The label of the button that submits it. */
  readonly action: string;
  readonly isBusy?: boolean;
  /** Once something has been typed, neither Escape nor a stray click outside cancels it. */
  readonly keepsEdits?: boolean;
  /** What it throws is shown. */
  readonly onSubmit: (field: FieldReader) => void | Promise<void>;
  readonly onCancel: () => void;
  readonly children: ReactNode;
}

export function FormDialog(props: Props): ReactNode {
  const { title, className, action, isBusy, keepsEdits, onSubmit, onCancel, children } = props;
  const [fault, setFault] = useState<string | null>(null);
  const [isEdited, setEdited] = useState(false);

  async function submit(form: HTMLFormElement): Promise<void> {
    const data = new FormData(form);
    await onSubmit((name) => {
      const value = data.get(name);
      return typeof value === 'string' ? value.replaceAll('\r\n', '\n').trim() : '';
    });
  }

  return (
    <Modal title={title} onDismiss={keepsEdits && isEdited ? () => undefined : onCancel}>
      <form
        className={`modal-form ${className}`}
        onInput={() => setEdited(true)}
        onSubmit={(event) => {
          event.preventDefault();
          // React would carry it on to the form of a dialog below.
          event.stopPropagation();
          submit(event.currentTarget).catch((error: unknown) => setFault(messageOf(error)));
        }}
      >
        <div className="modal-body">{children}</div>
        {fault && <Alert>{fault}</Alert>}
        <footer className="modal-footer">
          <button type="button" className="button" onClick={onCancel}>
            Cancel
          </button>
          <button className="button primary" disabled={isBusy}>
            {action}
          </button>
        </footer>
      </form>
    </Modal>
  );
}
