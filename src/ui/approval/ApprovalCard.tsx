import { useEffect, useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import type { Answer, ApprovalRequest } from '../../protocol/protocol';
import type { ActionClass } from '../../settings/rules';
import { ChangeReview, useReview } from '../changes/ChangeReview';
import { usePage } from '../page/context';
import { MODE_NAMES, reveal } from '../page/wording';
import { AnswerButtons, answerForKey } from './AnswerButtons';
import { ApprovalDetails } from './ApprovalDetails';
import './approval.css';

const BADGES: Record<ActionClass, string> = {
  read: 'READ',
  write: 'WRITE',
  delete: 'DELETE',
  shell: 'SHELL',
  custom: 'CUSTOM TOOL',
};

/** Where a key is meant as text or belongs to a widget, and so is never an answer. */
const TAKES_KEYS =
  'input:not([type=checkbox]), textarea, select, [contenteditable=true], [role=dialog], [role=menu], [role=tree]';

/** Presses closer together than this are one gesture, as two clicks are a double click. */
const KEY_GAP_MS = 500;

interface Props {
  readonly request: ApprovalRequest;
  /** Whether the card before it was answered by a key, which may be pressed again. */
  readonly followsKey: boolean;
  readonly onAnswered: (by: 'key' | 'button') => void;
  /** Called when the user starts to type words while the card has the focus. */
  readonly onTyping: () => void;
}

export function ApprovalCard({ request, followsKey, onAnswered, onTyping }: Props): ReactNode {
  const { actions, view } = usePage();
  const card = useRef<HTMLElement>(null);
  const [note, setNote] = useState('');
  const isEarly = request.rehearsal?.exitCode === null;
  const { review, isDrawn } = useReview(request.changes);
  /** Those that were meant for the card before. Each one starts the wait anew. */
  const [strayKeys, setStrayKeys] = useState(followsKey ? 1 : 0);
  const canApprove = isDrawn && strayKeys === 0;

  function answer(given: Answer, by: 'key' | 'button'): void {
    if (given.allowed && !canApprove) return;
    void view.attempt(() => {
      actions.answer(
        request.id,
        given.allowed ? { ...given, isEarly, amendments: review.amendments() } : given,
      );
      onAnswered(by);
    });
  }

  useEffect(() => {
    const timer = setTimeout(() => setStrayKeys(0), KEY_GAP_MS);
    return () => clearTimeout(timer);
  }, [strayKeys]);

  useEffect(() => {
    if (!document.activeElement?.closest(TAKES_KEYS)) card.current?.focus();
  }, []);

  function onKeyDown(event: KeyboardEvent): void {
    const isForWidget = event.target instanceof Element && event.target.closest(TAKES_KEYS);
    if (isForWidget || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    const given = answerForKey(event.key, request.scopes, note);
    if (given && strayKeys > 0) setStrayKeys(strayKeys + 1);
    else if (given) answer(given, 'key');
    else if (/^\p{L}$/u.test(event.key)) onTyping();
  }

  return (
    <section
      ref={card}
      className="approval"
      aria-label="Permission required"
      aria-busy={isEarly}
      tabIndex={-1}
      onKeyDown={onKeyDown}
    >
      <header>
        <span className="badge" data-class={request.class}>
          {BADGES[request.class]}
        </span>
        {request.tier === 'critical' && <span className="badge critical">CRITICAL</span>}
        <code className="clipped">{reveal(request.tool)}</code>
        <span className="spacer" />
        <span className="hint clipped" title={skipHint(request)}>
          {skipHint(request)}
        </span>
      </header>
      <ApprovalDetails request={request}>
        <ChangeReview review={review} />
      </ApprovalDetails>
      <AnswerButtons
        scopes={request.scopes}
        note={note}
        onNote={setNote}
        canApprove={canApprove}
        onAnswer={(given) => answer(given, 'button')}
      />
    </section>
  );
}

function skipHint({ skippedIn }: ApprovalRequest): string {
  if (skippedIn.length === 0) return 'Asked in every mode';
  return `Not asked in ${skippedIn.map((mode) => MODE_NAMES[mode]).join(' or ')} mode`;
}
