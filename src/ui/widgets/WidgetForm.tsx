import { Check } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { withoutMentions } from '../../session/content/mentions';
import type { Field, Widget } from '../../session/content/widget';
import { Select } from '../controls/Select';
import { useIsLocked } from '../conversation/turn-state';
import { usePage } from '../page/context';

export function WidgetForm({ widget: { title, fields } }: { readonly widget: Widget }): ReactNode {
  const { actions, view } = usePage();
  const isLocked = useIsLocked();
  const [answers, setAnswers] = useState(() => fields.map(firstAnswer));
  const [isSent, setSent] = useState(false);

  async function submit(): Promise<void> {
    const lines = fields.map(({ label }, index) => `${label}: ${answers[index] || '(blank)'}`);
    const { plan, dryRun } = view.state;
    // The model wrote the labels and options, so none may attach a file or load a skill.
    const text = withoutMentions([title, ...lines].join('\n').trim()).replace(/^\//, '\\/');
    setSent(await actions.send(text, { plan, dryRun }));
  }

  return (
    <form
      className="widget-form"
      onSubmit={(event) => {
        event.preventDefault();
        if (!isLocked && !isSent) void submit();
      }}
    >
      {fields.map((field, index) => (
        <FormField
          key={index}
          field={field}
          value={answers[index] ?? ''}
          onChange={(answer) => {
            setAnswers(answers.with(index, answer));
            setSent(false);
          }}
        />
      ))}
      <footer>
        <button className="button primary" disabled={isLocked || isSent}>
          {isSent && <Check />}
          {isSent ? 'Submitted' : 'Submit'}
        </button>
        <span className="hint">Goes to the model as your next message</span>
      </footer>
    </form>
  );
}

function firstAnswer({ type, options }: Field): string {
  return options?.[0] ?? (type === 'checkbox' ? 'no' : '');
}

interface FieldProps {
  readonly field: Field;
  readonly value: string;
  readonly onChange: (value: string) => void;
}

function FormField({ field: { label, type, options }, value, onChange }: FieldProps): ReactNode {
  if (options?.length) {
    // An object would put options that are numbers in their own order, so they go by index.
    return (
      <Select
        label={label}
        value={String(options.indexOf(value))}
        options={Object.fromEntries(options.map((option, index) => [String(index), option]))}
        onChange={(index) => onChange(options[Number(index)] ?? '')}
      />
    );
  }
  if (type === 'checkbox') {
    return (
      <label className="check">
        <input
          type="checkbox"
          checked={value === 'yes'}
          onChange={(event) => onChange(event.target.checked ? 'yes' : 'no')}
        />
        {label}
      </label>
    );
  }
  return (
    <label className="field">
      {label}
      <input
        type={type ?? 'text'}
        step="any"
        autoComplete="off"
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
    </label>
  );
}
