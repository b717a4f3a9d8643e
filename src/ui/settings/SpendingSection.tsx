import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { SectionProps } from './settings-draft';

const FIELDS = [
  ['turn', 'tokens', 'Tokens a turn'],
  ['turn', 'dollars', 'Dollars a turn'],
  ['conversation', 'tokens', 'Tokens in all'],
  ['conversation', 'dollars', 'Dollars in all'],
] as const;

export function SpendingSection({ draft: { cap, model }, onChange }: SectionProps): ReactNode {
  const isInDollars = Object.values(cap).some(({ dollars }) => dollars.trim());
  const isPriced = model.provider === 'openrouter' || model.price.input.trim() !== '';
  return (
    <section>
      <h3>Spending</h3>
      <p className="hint">
        Caps for one turn, and for a conversation in all. Sub-agents and attempts count. At a cap
        the agent pauses before its next request, and Continue allows as much again.
      </p>
      <div className="field-row amounts">
        {FIELDS.map(([span, unit, label]) => (
          <label key={label} className="field">
            {label}
            <input
              placeholder="No cap"
              value={cap[span][unit]}
              onChange={({ target }) =>
                onChange({ cap: { ...cap, [span]: { ...cap[span], [unit]: target.value } } })
              }
            />
          </label>
        ))}
      </div>
      {isInDollars && !isPriced && (
        <div className="callout warning">
          <TriangleAlert />
          <p>
            Most providers do not say what a reply cost. Enter this model’s prices under Model, or a
            cap in dollars may never be reached.
          </p>
        </div>
      )}
    </section>
  );
}
