import { ChevronDown, SquareTerminal } from 'lucide-react';
import type { MouseEvent, ReactNode } from 'react';
import type { Scope } from '../../session/events';
import type { Answer } from '../../protocol/protocol';
import { IconButton } from '../controls/IconButton';
import { Menu, MenuItem } from '../controls/Menu';

// Digits, because words typed at the wrong moment hold few of them.
const CHOICES = [
  { scope: 'once', name: 'Once', key: '1', reach: 'Allow this one action' },
  { scope: 'turn', name: 'This turn', key: '2', reach: 'Allow its kind until the turn ends' },
  {
    scope: 'session',
    name: 'For session',
    key: '3',
    reach: 'Allow its kind until you reload or change conversation',
  },
] as const;
const DENY_KEY = '0';

function denial(note: string): Answer {
  return { allowed: false, note: note.trim() };
}

export function answerForKey(key: string, scopes: readonly Scope[], note: string): Answer | null {
  if (key === DENY_KEY) return denial(note);
  const scope = CHOICES.find((choice) => choice.key === key)?.scope;
  return scope && scopes.includes(scope) ? { allowed: true, scope } : null;
}

/** The second half of a double click would answer the next card before anyone had seen it. */
function dropSecondClick(event: MouseEvent): void {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopPropagation();
}

interface Props {
  readonly scopes: readonly Scope[];
  /** The buttons only look disabled without it, so that they keep the focus. */
  readonly canApprove: boolean;
  readonly note: string;
  readonly onNote: (note: string) => void;
  readonly onAnswer: (answer: Answer) => void;
}

export function AnswerButtons({ scopes, canApprove, note, onNote, onAnswer }: Props): ReactNode {
  return (
    <footer className="answers" onClickCapture={dropSecondClick}>
      <div className="answers-row">
        {CHOICES.filter(({ scope }) => scopes.includes(scope)).map(
          ({ scope, name, key, reach }) => (
            <button
              key={scope}
              className={scope === 'once' && scopes.length > 1 ? 'button primary' : 'button'}
              title={reach}
              aria-keyshortcuts={key}
              aria-disabled={!canApprove}
              onClick={() => onAnswer({ allowed: true, scope })}
            >
              {name}
              <kbd aria-hidden>{key}</kbd>
            </button>
          ),
        )}
        {scopes.includes('command') && (
          <Menu
            trigger={
              <IconButton
                icon={ChevronDown}
                label="Narrow the grant"
                className="joined"
                disabled={!canApprove}
              />
            }
          >
            <MenuItem
              icon={SquareTerminal}
              onSelect={() => onAnswer({ allowed: true, scope: 'command' })}
            >
              Only this exact command
            </MenuItem>
          </Menu>
        )}
      </div>
      <form
        className="answers-row"
        onSubmit={(event) => {
          event.preventDefault();
          onAnswer(denial(note));
        }}
      >
        <input
          aria-label="Note to the model"
          placeholder="Or say what to do instead (optional)"
          value={note}
          onChange={(event) => onNote(event.target.value)}
        />
        <button className="button danger-text" aria-keyshortcuts={DENY_KEY}>
          Deny
          <kbd aria-hidden>{DENY_KEY}</kbd>
        </button>
      </form>
    </footer>
  );
}
