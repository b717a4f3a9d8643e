import { useState, type ReactNode } from 'react';
import { MAX_ATTEMPTS, MIN_ATTEMPTS } from '../../protocol/attempts';
import { Line, Lines } from '../controls/fields';
import { FormDialog, type FieldReader } from '../controls/FormDialog';
import { Segments } from '../controls/Segments';
import { useModel, usePage } from '../page/context';

const COUNTS = Array.from({ length: MAX_ATTEMPTS - MIN_ATTEMPTS + 1 }, (_, index) =>
  String(MIN_ATTEMPTS + index),
);

/** Sends the message box's request as several dry runs at once. */
export function AttemptsDialog({ onClose }: { readonly onClose: () => void }): ReactNode {
  const { commands, documents, view } = usePage();
  const model = useModel()?.name ?? '';
  const [count, setCount] = useState(String(MIN_ATTEMPTS));
  const [isSending, setSending] = useState(false);
  const fields = Array.from({ length: Number(count) }, (_, index) => `Model ${index + 1}`);

  async function send(field: FieldReader): Promise<void> {
    setSending(true);
    try {
      await documents.flush();
      await commands.sendAttempts(field('request'), fields.map(field), view.state.images);
    } finally {
      setSending(false);
    }
    view.update({ draft: '', images: [], pane: 'conversation' });
    onClose();
  }

  return (
    <FormDialog
      title="Attempts"
      className=""
      action="Start"
      isBusy={isSending}
      onSubmit={send}
      onCancel={onClose}
    >
      <p className="hint">
        Each attempt is a dry run on its own copy of the project, and costs as much as a turn. You
        compare them, and land one.
      </p>
      <Lines label="Request" name="request" rows={4} required defaultValue={view.state.draft} />
      <Segments
        label="How many"
        options={COUNTS.map((each) => [each, `${each} attempts`])}
        value={count}
        onChange={setCount}
      />
      {fields.map((name) => (
        <Line key={name} label={name} name={name} required defaultValue={model} />
      ))}
    </FormDialog>
  );
}
