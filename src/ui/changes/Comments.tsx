import { SendHorizontal, Trash2 } from 'lucide-react';
import { useEffect, useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import { rangeOf, type ReviewComment } from '../../session/content/comments';
import { IconButton } from '../controls/IconButton';
import { useAgent, usePage, useStore } from '../page/context';
import { counted, reveal } from '../page/wording';
import { isWritten, type Notes } from './notes';

/** Of a comment that stands apart from its lines. The message quotes more. */
const MAX_QUOTED_LINES = 4;

interface BoxProps {
  readonly notes: Notes;
  readonly comment: ReviewComment;
  /** Where its passage starts in the diff that it stands in. Without that, it quotes the passage. */
  readonly line?: number;
}

/** It is never posted: what stands in it is sent with the others. */
export function CommentBox({ notes, comment, line }: BoxProps): ReactNode {
  const { path, passage, text } = comment;
  const readOnly = useAgent((agent) => agent.readOnly);
  const field = useRef<HTMLTextAreaElement>(null);
  const [isNew] = useState(text === '');
  useEffect(() => {
    // An editor takes the box into the page only after it has been rendered.
    const frame = requestAnimationFrame(() => isNew && field.current?.focus());
    return () => cancelAnimationFrame(frame);
  }, [isNew]);

  function onKeyDown({ key, nativeEvent }: KeyboardEvent): void {
    if (key === 'Escape' && !nativeEvent.isComposing && !isWritten(comment))
      notes.delete([comment]);
  }

  const range = passage && rangeOf({ ...passage, line: line ?? passage.line });
  const lines = passage?.side === 'before' ? `removed ${range}` : range;
  const place = [reveal(path), lines].filter(Boolean).join(', ');
  return (
    <div className="comment">
      <header>
        <span className="hint clipped">{line === undefined ? place : `On ${lines}`}</span>
        <IconButton
          icon={Trash2}
          label={`Delete the comment on ${place}`}
          className="quiet small"
          disabled={readOnly}
          onClick={() => notes.delete([comment])}
        />
      </header>
      {passage && line === undefined && (
        <pre>{passage.quote.slice(0, MAX_QUOTED_LINES).join('\n')}</pre>
      )}
      <textarea
        ref={field}
        aria-label={`Comment on ${place}`}
        placeholder="What should change here?"
        value={text}
        readOnly={readOnly}
        onChange={({ target }) => notes.write({ ...comment, text: target.value })}
        onKeyDown={onKeyDown}
      />
    </div>
  );
}

export function SendComments({ notes }: { readonly notes: Notes }): ReactNode {
  const { actions, commands, view } = usePage();
  const all = useStore(notes, ({ comments }) => comments);
  const readOnly = useAgent((agent) => agent.readOnly);
  const [isSending, setSending] = useState(false);
  const comments = all.filter(isWritten);
  if (comments.length === 0) return null;

  async function send(): Promise<void> {
    setSending(true);
    await actions.attempt(async () => {
      const text = await commands.wordComments(comments);
      const { plan, dryRun } = view.state;
      // A message that is not taken, as with no model, leaves the comments where they are.
      if (!(await actions.send(text, { plan, dryRun }))) return;
      notes.delete(all);
      view.update({ pane: 'conversation' });
    });
    setSending(false);
  }

  const files = new Set(comments.map(({ path }) => path)).size;
  return (
    <footer className="send-comments">
      <span className="hint">
        {counted(comments.length, 'comment')} in {counted(files, 'file')}, not sent yet
      </span>
      <button
        className="button primary"
        disabled={readOnly || isSending}
        onClick={() => void send()}
      >
        <SendHorizontal /> Send comments
      </button>
    </footer>
  );
}
