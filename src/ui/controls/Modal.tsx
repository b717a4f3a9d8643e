import { Dialog } from 'radix-ui';
import { useState, type ReactNode } from 'react';
import { returnFocus } from './focus';

interface Props {
  readonly title: string;
  /** Called on Escape, and on a click outside. */
  readonly onDismiss: () => void;
  readonly children: ReactNode;
}

/** A dialog that is open for as long as it is rendered. */
export function Modal({ title, onDismiss, children }: Props): ReactNode {
  const [opener] = useState(() => document.activeElement);
  return (
    <Dialog.Root open onOpenChange={onDismiss}>
      <Dialog.Portal>
        <Dialog.Overlay className="modal-overlay" />
        <Dialog.Content
          className="modal"
          aria-describedby={undefined}
          onCloseAutoFocus={() => returnFocus(opener)}
        >
          <Dialog.Title className="modal-title">{title}</Dialog.Title>
          {children}
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
