import { BookOpen, File, Folder, SquareSlash } from 'lucide-react';
import { useId, useState, type KeyboardEvent, type ReactNode, type RefObject } from 'react';
import { flushSync } from 'react-dom';
import { useAgent, useBusy, usePage, useView } from '../page/context';
import { reveal } from '../page/wording';
import type { Suggestion } from './suggestions';
import { useSuggestions } from './use-suggestions';

const ICONS = { file: File, folder: Folder, command: SquareSlash, skill: BookOpen };
const STEPS: Partial<Record<string, number>> = { ArrowUp: -1, ArrowDown: 1 };

interface Props {
  readonly box: RefObject<HTMLTextAreaElement | null>;
  readonly readOnly: boolean;
  /** `waits`: it is for after the running turn, and not for its next step. */
  readonly onSubmit: (waits?: boolean) => void;
  readonly onLeave: () => void;
  readonly onPasteFiles: (files: FileList) => void;
}

function scrollIntoView(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'nearest' });
}

/** The text of the message box, with the list that completes `@` and `/`. */
export function MessageField({ box, readOnly, onSubmit, onLeave, onPasteFiles }: Props): ReactNode {
  const { view } = usePage();
  const draft = useView((state) => state.draft);
  const placeholder = usePlaceholder();
  const listId = useId();
  /** Counted from the end, so that it stays right when a command sets the text. */
  const [afterCaret, setAfterCaret] = useState(0);
  const [dismissed, setDismissed] = useState(false);
  const [chosen, setChosen] = useState(0);
  const typed = draft.slice(0, Math.max(0, draft.length - afterCaret));
  const suggestions = useSuggestions(dismissed ? '' : typed);
  const items = suggestions?.items ?? [];
  const active = Math.min(chosen, items.length - 1);

  function noteCaret({ value, selectionEnd }: HTMLTextAreaElement): void {
    setAfterCaret(value.length - selectionEnd);
  }

  function complete({ text }: Suggestion): void {
    const before = `${typed.slice(0, suggestions?.start)}${text} `;
    const after = draft.slice(typed.length).replace(/^\S* ?/, '');
    flushSync(() => {
      view.update({ draft: before + after });
      setAfterCaret(after.length);
    });
    box.current?.setSelectionRange(before.length, before.length);
  }

  function pick(item: Suggestion): void {
    complete(item);
    if (item.isWhole) onSubmit();
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing || event.shiftKey) return;
    const [item, step] = [items[active], STEPS[event.key]];
    const word = typed.slice(suggestions?.start);
    // Enter never picks from a list that is behind the typing, nor what is already typed in full.
    const canPick = suggestions?.word === word && item?.text !== word;

    if (item && step) setChosen((active + step + items.length) % items.length);
    else if (item && event.key === 'Tab') complete(item);
    else if (item && event.key === 'Escape') setDismissed(true);
    else if (item && event.key === 'Enter' && canPick) pick(item);
    else if (event.key === 'Enter') onSubmit(event.altKey);
    else if (event.key === 'Escape') onLeave();
    else return;
    event.preventDefault();
  }

  return (
    <>
      {suggestions && (
        <ul
          id={listId}
          role="listbox"
          aria-label="Suggestions"
          className="menu suggestions"
          onMouseDown={(event) => event.preventDefault()}
        >
          {items.map((item, index) => {
            const Icon = ICONS[item.kind];
            return (
              <li
                key={item.text}
                id={`${listId}-${index}`}
                ref={index === active ? scrollIntoView : undefined}
                role="option"
                aria-selected={index === active}
                className="menu-item"
                onMouseMove={() => setChosen(index)}
                onClick={() => pick(item)}
              >
                <Icon />
                <span className="clipped">{reveal(item.label)}</span>
                <span className="hint clipped">{reveal(item.detail)}</span>
              </li>
            );
          })}
        </ul>
      )}
      <textarea
        ref={box}
        aria-label="Message"
        aria-autocomplete="list"
        aria-controls={suggestions ? listId : undefined}
        aria-activedescendant={suggestions ? `${listId}-${active}` : undefined}
        placeholder={placeholder}
        rows={2}
        readOnly={readOnly}
        value={draft}
        onChange={({ target }) => {
          view.update({ draft: target.value });
          noteCaret(target);
          setDismissed(false);
          setChosen(0);
        }}
        onSelect={({ currentTarget }) => noteCaret(currentTarget)}
        onFocus={() => setDismissed(false)}
        onBlur={() => setDismissed(true)}
        onKeyDown={onKeyDown}
        onPaste={(event) => {
          // A spreadsheet's cells come as text and as a picture of it. The text is what is meant.
          const { files, types } = event.clipboardData;
          if (files.length === 0 || (types.includes('text/plain') && types.includes('text/html')))
            return;
          event.preventDefault();
          onPasteFiles(files);
        }}
      />
    </>
  );
}

function usePlaceholder(): string {
  const isAsked = useAgent((agent) => agent.approval !== null);
  const busy = useBusy();
  if (isAsked) return 'Press Esc to answer with the keys';
  return busy
    ? 'Enter steers this turn, Alt+Enter queues for after it'
    : 'Ask for a change, @ a file, / for commands';
}
