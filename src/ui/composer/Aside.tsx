import { Hourglass, MessageCircleQuestion, X } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { IconButton } from '../controls/IconButton';
import { Prose } from '../conversation/Prose';
import { useAgent, usePage } from '../page/context';
import type { Page } from '../page/page';
import type { ViewState } from '../page/view';
import './aside.css';

/** Rejects if no answer can be had, so that the question goes back in the message box. */
export async function askAside(
  { commands, view }: Pick<Page, 'commands' | 'view'>,
  question: string,
): Promise<void> {
  if (!question) throw new Error('Write the side question after /btw.');
  const asked = { question };
  view.update({ aside: asked });
  let answer: string | null = null;
  try {
    answer = await commands.askAside(question);
  } finally {
    if (view.state.aside === asked) view.update({ aside: answer ? { question, answer } : null });
  }
}

/** A side question and its answer, until it is dismissed or the conversation is left. */
export function Aside({ question, answer }: NonNullable<ViewState['aside']>): ReactNode {
  const { commands, view } = usePage();
  const conversationId = useAgent((agent) => agent.conversationId);
  const [askedIn] = useState(conversationId);

  function dismiss(): void {
    view.update({ aside: null });
    commands.cancelAside().catch(view.report);
  }

  useEffect(() => {
    if (conversationId !== askedIn) dismiss();
  });

  return (
    <section aria-label="Side question" aria-busy={answer === undefined} className="aside">
      <header>
        {answer === undefined ? <Hourglass /> : <MessageCircleQuestion />}
        <span className="clipped" title={question}>
          {question}
        </span>
        <span className="spacer" />
        <span className="hint">Not part of the conversation</span>
        <IconButton
          icon={X}
          label={answer === undefined ? 'Cancel' : 'Dismiss'}
          className="quiet small"
          onClick={dismiss}
        />
      </header>
      <div role="status" tabIndex={answer === undefined ? undefined : 0}>
        {answer !== undefined && <Prose text={answer} />}
      </div>
    </section>
  );
}
