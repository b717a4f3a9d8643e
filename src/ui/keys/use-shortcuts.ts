import { useEffect } from 'react';
import { usePage } from '../page/context';
import { CHORDS, isChord } from './chords';
import { SHORTCUTS } from './shortcuts';

/** They are heard before the editor and the terminals, and a dialog is never acted behind. */
export function useShortcuts(): void {
  const page = usePage();
  useEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      if (!(event.ctrlKey || event.metaKey)) return;
      const shortcut = SHORTCUTS.find(({ chord }) => isChord(event, chord));
      const isInEditor = event.target instanceof Element && event.target.closest('.code-editor');
      // There this chord makes a comment, as it does in every editor.
      if (!shortcut || (isInEditor && shortcut.chord === CHORDS.shortcuts)) return;
      event.preventDefault();
      event.stopPropagation();
      const dialog = shortcut.opensPalette ? '[role=dialog]:not(.palette)' : '[role=dialog]';
      if (event.repeat || !page.view.state.started || document.querySelector(dialog)) return;
      if (shortcut.isOffered?.(page) ?? true) void page.view.attempt(() => shortcut.run(page));
    }
    addEventListener('keydown', onKeyDown, true);
    return () => removeEventListener('keydown', onKeyDown, true);
  }, [page]);
}
