import type { ReactNode } from 'react';
import type { SectionProps, TurnsDraft } from './settings-draft';

export function TurnsSection({ draft: { turns }, onChange }: SectionProps): ReactNode {
  const change = (fields: Partial<TurnsDraft>): void =>
    onChange({ turns: { ...turns, ...fields } });
  return (
    <section>
      <h3>Turns</h3>
      <label className="check">
        <input
          type="checkbox"
          checked={turns.verify}
          onChange={(event) => change({ verify: event.target.checked })}
        />
        Verify each turn that changes files
      </label>
      <div className="field-row">
        <label className="field">
          Check command
          <input
            value={turns.verifyCommand}
            placeholder="The project’s own, such as npm test"
            disabled={!turns.verify}
            spellCheck={false}
            onChange={(event) => change({ verifyCommand: event.target.value })}
          />
        </label>
        <label className="field">
          Step limit
          <input
            value={turns.stepLimit}
            inputMode="numeric"
            onChange={(event) => change({ stepLimit: event.target.value })}
          />
        </label>
      </div>
      <p className="hint">
        The check asks like any other command. At the step limit a turn pauses, until you go on.
      </p>
    </section>
  );
}
