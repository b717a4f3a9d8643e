import { Hourglass, WandSparkles, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from '../controls/IconButton';
import type { Optimizer } from './use-optimizer';

export function Critique({ optimizer }: { readonly optimizer: Optimizer }): ReactNode {
  const { state, dismiss, undo } = optimizer;
  if (!state) return null;
  const isWaiting = state.phase === 'waiting';
  return (
    <div role="status" aria-label="Critique" className="critique">
      {isWaiting ? <Hourglass /> : <WandSparkles />}
      <p className="verbatim">
        {isWaiting ? 'Optimizing…' : state.critique || 'Rewritten. Edit it as you like.'}
      </p>
      {!isWaiting && (
        <button className="button quiet small" title="Bring back what you wrote" onClick={undo}>
          Undo
        </button>
      )}
      <IconButton
        icon={X}
        label={isWaiting ? 'Cancel' : 'Dismiss'}
        className="quiet small"
        onClick={dismiss}
      />
    </div>
  );
}
