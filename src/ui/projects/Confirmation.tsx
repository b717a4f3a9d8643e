import type { ReactNode } from 'react';
import { Modal } from '../controls/Modal';
import { usePage, useStore } from '../page/context';

export function Confirmation(): ReactNode {
  const question = useStore(usePage().projects, (state) => state.question);
  if (!question) return null;
  const { title, text, action, isHarmless, answer } = question;
  return (
    <Modal title={title} onDismiss={() => answer(false)}>
      <p className="modal-body question">{text}</p>
      <footer className="modal-footer">
        <button className="button" onClick={() => answer(false)}>
          Cancel
        </button>
        <button
          className={`button primary ${isHarmless ? '' : 'destructive'}`}
          onClick={() => answer(true)}
        >
          {action}
        </button>
      </footer>
    </Modal>
  );
}
