import { MessageCircleQuestion } from 'lucide-react';
import { useId, useState, type ReactNode } from 'react';
import type { EventOf, Question } from '../../session/events';
import { useAgent, usePage } from '../page/context';
import './approval.css';
import './questions.css';

/** A choice by its index, words of the user's own, or both. */
interface Draft {
  readonly choice?: number;
  readonly words: string;
}

function answerOf({ choices }: Question, { choice, words }: Draft): string {
  const chosen = choice === undefined ? '' : choices[choice];
  return [chosen, words.trim()].filter(Boolean).join('\n');
}

/** The model's questions. It never takes the focus, since the user may be typing elsewhere. */
export function QuestionsCard({ asked }: { readonly asked: EventOf<'question'> }): ReactNode {
  const { actions, commands } = usePage();
  const readOnly = useAgent((agent) => agent.readOnly);
  const [rows, setRows] = useState(() =>
    asked.questions.map((question): [Question, Draft] => [question, { words: '' }]),
  );
  const [isSent, setSent] = useState(false);
  const answers = rows.map((row) => answerOf(...row));
  const isLocked = isSent || readOnly;
  const canAnswer = !isLocked && answers.some(Boolean);

  async function send(given: readonly string[]): Promise<void> {
    setSent(true);
    setSent(await actions.attempt(() => commands.answerQuestions(asked.callId, given)));
  }

  return (
    <section className="approval questions" aria-label="Questions" tabIndex={-1}>
      <header role="status">
        <MessageCircleQuestion />
        <strong>The agent asks</strong>
      </header>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (canAnswer) void send(answers);
        }}
      >
        <div className="approval-details">
          {rows.map(([question, draft], index) => (
            <QuestionField
              key={index}
              question={question}
              draft={draft}
              onChange={(changed) => setRows(rows.with(index, [question, changed]))}
            />
          ))}
        </div>
        <footer>
          <button
            type="button"
            className="button quiet"
            title="Leave it to the agent’s judgement"
            disabled={isLocked}
            onClick={() => void send([])}
          >
            Skip
          </button>
          <button className="button primary" disabled={!canAnswer}>
            Answer
          </button>
        </footer>
      </form>
    </section>
  );
}

interface FieldProps {
  readonly question: Question;
  readonly draft: Draft;
  readonly onChange: (draft: Draft) => void;
}

function QuestionField({
  question: { question, choices },
  draft,
  onChange,
}: FieldProps): ReactNode {
  const group = useId();
  return (
    <fieldset>
      <legend className="verbatim">{question}</legend>
      {choices.map((choice, index) => (
        <label key={index} className="check">
          <input
            type="radio"
            name={group}
            checked={draft.choice === index}
            onChange={() => onChange({ ...draft, choice: index })}
            // A second click takes the choice back, which leaves the user's own words.
            onClick={() => draft.choice === index && onChange({ words: draft.words })}
          />
          {choice}
        </label>
      ))}
      <input
        aria-label="Your own answer"
        placeholder={choices.length > 0 ? 'Something else, or more to say' : 'Your answer'}
        autoComplete="off"
        value={draft.words}
        onChange={({ target }) => onChange({ ...draft, words: target.value })}
      />
    </fieldset>
  );
}
