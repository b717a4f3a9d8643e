import { Dialog } from 'radix-ui';
import { useCallback, useRef, useState, type ReactNode } from 'react';
import { returnFocus } from '../controls/focus';
import { usePage, useStore } from '../page/context';
import { Finder } from './Finder';
import { choose, type Row } from './rows';
import './palette.css';

/** Runs a command, or goes to a file, a symbol, a line or something that was said. */
export function Palette(): ReactNode {
  const initial = useStore(usePage().navigation, (state) => state.palette);
  return initial !== null && <OpenPalette initial={initial} />;
}

function OpenPalette({ initial }: { readonly initial: string }): ReactNode {
  const page = usePage();
  const [opener] = useState(() => document.activeElement);
  const chosen = useRef<Row | null>(null);

  const close = useCallback(
    (row: Row | null) => {
      chosen.current = row;
      page.navigation.update({ palette: null });
    },
    [page],
  );

  /** A row acts only once the palette has let go of the focus, so that it can move it on. */
  function onClosed(event: Event): void {
    event.preventDefault();
    const row = chosen.current;
    // Keys typed while a file loads must not land where the user was before.
    if (row?.kind !== 'place') returnFocus(opener);
    if (row) void page.view.attempt(() => choose(row, page));
  }

  return (
    <Dialog.Root open onOpenChange={() => close(null)}>
      <Dialog.Portal>
        <Dialog.Overlay className="modal-overlay" />
        <Dialog.Content
          className="modal palette"
          aria-describedby={undefined}
          onOpenAutoFocus={(event) => event.preventDefault()}
          onCloseAutoFocus={onClosed}
        >
          <Dialog.Title className="unseen">Palette</Dialog.Title>
          <Finder key={initial} initial={initial} onChoose={close} />
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
