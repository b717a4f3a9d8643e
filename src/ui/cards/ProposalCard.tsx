import { FlaskConical } from 'lucide-react';
import { useTransition, type ReactNode } from 'react';
import { isAlike } from '../../base/alike';
import type { EntryOf } from '../../session/views/transcript';
import { ChangeList } from '../changes/ChangeList';
import { ChangeReview, useReview } from '../changes/ChangeReview';
import { useBusy, usePage } from '../page/context';
import { reveal } from '../page/wording';
import { describeCall } from './describe-call';

const STATES = { open: 'Nothing has landed', applied: 'Applied', discarded: 'Discarded' };

/** What a dry run would have done, to apply or discard. */
export function ProposalCard({ entry }: { readonly entry: EntryOf<'proposal'> }): ReactNode {
  const { actions, view } = usePage();
  const [settling, startSettling] = useTransition();
  const busy = useBusy();
  const disabled = busy || settling;
  const { event, withheld, state, landed } = entry;
  // A landed attempt lists what landed even if that is all of it, as the model has not seen it.
  const isAmended = landed && !isAlike(landed, event.changes);
  const hasChanges = event.changes.length > 0;
  const { review, isDrawn } = useReview(event.changes);

  function settle(apply: boolean): void {
    startSettling(() =>
      view.attempt(async () => {
        await actions.settleProposal(event.id, apply, apply ? review.amendments() : []);
      }),
    );
  }

  return (
    <section className="result-card" aria-label="Dry run result">
      <header>
        <FlaskConical />
        <h3>Dry run</h3>
        <span className="spacer" />
        <span className="hint">{isAmended ? 'Applied as amended' : STATES[state]}</span>
      </header>
      {withheld.length > 0 && (
        <ul aria-label="Withheld actions" className="withheld">
          {withheld.map(({ id, call, result }) => {
            const { title, subject, paths } = describeCall(call);
            return (
              <li key={id}>
                <span className="tool-title">{title}</span>{' '}
                <code>{reveal(subject || paths.join(', '))}</code>{' '}
                {result?.changes.length === 0 && !result.command && (
                  <span className="hint">(did not run)</span>
                )}
              </li>
            );
          })}
        </ul>
      )}
      {state === 'open' && !busy ? (
        <ChangeReview review={review} />
      ) : (
        <ChangeList changes={landed ?? event.changes} folded={state !== 'open'} />
      )}
      {!hasChanges && <p className="hint">No file would change.</p>}
      {hasChanges && state === 'open' && (
        <footer>
          <button
            className="button primary"
            disabled={disabled || !isDrawn}
            onClick={() => settle(true)}
          >
            Apply
          </button>
          <button className="button" disabled={disabled} onClick={() => settle(false)}>
            Discard
          </button>
          <span className="hint">Applying writes this diff and runs nothing.</span>
        </footer>
      )}
    </section>
  );
}
