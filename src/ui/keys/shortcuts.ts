// The commands that have a chord. The palette adds those that have none.
import {
  Braces,
  CircleAlert,
  Command,
  File,
  FileDiff,
  Files,
  Keyboard,
  MessageSquare,
  PanelLeft,
  Search,
  Settings,
  Square,
  SquareTerminal,
  TextSearch,
  type LucideIcon,
} from 'lucide-react';
import { useLayoutEffect } from 'react';
import { flushSync } from 'react-dom';
import { focusAfter } from '../controls/focus';
import { usePage } from '../page/context';
import type { Page } from '../page/page';
import { CHORDS, isChord } from './chords';

export interface PageCommand {
  readonly label: string;
  readonly icon: LucideIcon;
  readonly chord?: string;
  /** Other words that it may be looked for by. */
  readonly keywords?: string;
  /** Always, if absent. */
  readonly isOffered?: (page: Page) => boolean;
  readonly run: (page: Page) => void | Promise<void>;
}

export interface Shortcut extends PageCommand {
  readonly chord: string;
  /** Such a one also works while the palette is open. */
  readonly opensPalette?: boolean;
}

export const hasProject = ({ agent }: Page): boolean => agent.state.project !== null;

function palette(initial: string): Pick<Shortcut, 'opensPalette' | 'run'> {
  return { opensPalette: true, run: ({ navigation }) => navigation.update({ palette: initial }) };
}

export const ALL_COMMANDS: Shortcut = {
  label: 'Show all commands',
  icon: Command,
  chord: CHORDS.commands,
  ...palette('>'),
};

export const SHORTCUTS: readonly Shortcut[] = [
  ALL_COMMANDS,
  { label: 'Go to a file', icon: File, chord: CHORDS.file, isOffered: hasProject, ...palette('') },
  {
    label: 'Go to a symbol',
    icon: Braces,
    chord: CHORDS.symbol,
    isOffered: hasProject,
    ...palette('@'),
  },
  {
    label: 'Search conversations',
    icon: TextSearch,
    chord: CHORDS.conversations,
    keywords: 'history chats',
    ...palette('?'),
  },
  {
    label: 'Write to the agent, or answer it',
    icon: MessageSquare,
    chord: CHORDS.message,
    keywords: 'message',
    run: ({ view }) =>
      focusAfter(() => view.update({ pane: 'conversation' }), '.approval, .composer textarea'),
  },
  {
    label: 'Stop the turn',
    icon: Square,
    chord: CHORDS.stop,
    isOffered: ({ agent }) => agent.state.busy,
    run: ({ commands }) => commands.stop(),
  },
  {
    label: 'Show the files',
    icon: Files,
    chord: CHORDS.files,
    isOffered: hasProject,
    run: ({ navigation }) => focusAfter(() => navigation.show('files'), '[role=tree]'),
  },
  {
    label: 'Search the files',
    icon: Search,
    chord: CHORDS.search,
    keywords: 'find grep',
    isOffered: hasProject,
    run: ({ navigation }) => navigation.show('search'),
  },
  {
    label: 'Show the problems',
    icon: CircleAlert,
    chord: CHORDS.problems,
    keywords: 'errors',
    isOffered: hasProject,
    run: ({ navigation }) => navigation.show('problems'),
  },
  {
    label: 'Show the changes',
    icon: FileDiff,
    chord: CHORDS.changes,
    keywords: 'diff review',
    isOffered: hasProject,
    run: ({ view }) =>
      focusAfter(
        () => view.update({ pane: 'editor', tab: 'changes' }),
        '.editor-pane [role=tab][aria-selected=true]',
      ),
  },
  {
    label: 'Go to the terminal',
    icon: SquareTerminal,
    chord: CHORDS.terminal,
    keywords: 'shell',
    isOffered: hasProject,
    run({ terminals, view }) {
      flushSync(() => view.update({ pane: 'editor' }));
      return terminals.focus();
    },
  },
  {
    label: 'Hide or show the left pane',
    icon: PanelLeft,
    chord: CHORDS.side,
    keywords: 'toggle sidebar',
    isOffered: hasProject,
    run: ({ view }) => view.update({ sideHidden: !view.state.sideHidden }),
  },
  {
    label: 'Settings',
    icon: Settings,
    chord: CHORDS.settings,
    keywords: 'model key rules memory preferences',
    run: ({ view }) => view.update({ settingsOpen: true }),
  },
  {
    label: 'Keyboard shortcuts',
    icon: Keyboard,
    chord: CHORDS.shortcuts,
    keywords: 'help keys',
    run: ({ view }) => view.update({ dialog: 'shortcuts' }),
  },
];

/** They are heard before the editor and the terminals, and a dialog is never acted behind. */
export function useShortcuts(): void {
  const page = usePage();
  // Before the first paint, so that no chord on a visible page is missed.
  useLayoutEffect(() => {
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
