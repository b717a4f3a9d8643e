import { Columns3 } from 'lucide-react';
import { useCallback, useState, useTransition, type ReactNode } from 'react';
import type { AttemptSummary } from '../../protocol/attempts';
import type { EventOf } from '../../session/events';
import { ChangeList } from '../changes/ChangeList';
import { ChangeReview, useReview } from '../changes/ChangeReview';
import { Alert } from '../controls/Alert';
import { Loading } from '../controls/Deferred';
import { formatCost, formatTokens } from '../models/amounts';
import { useAgent, useBusy, usePage } from '../page/context';
import { useLoaded } from '../page/use-loaded';
import { reveal } from '../page/wording';
import { VerificationBadge } from './VerificationBadge';
import './attempts.css';

const STATES: Record<AttemptSummary['state'], string> = {
  running: 'Running',
  asking: 'Needs an answer',
  open: 'Nothing has landed',
  landed: 'Landed',
  ended: 'Nothing to land',
  gone: 'Deleted',
};

/** The attempts at one request, to compare and to land one of. */
export function AttemptsCard({ event }: { readonly event: EventOf<'attempts'> }): ReactNode {
  const { commands, view } = usePage();
  const activity = useAgent((agent) => agent.activity);
  const [landings, setLandings] = useState(0);
  const { value: fresh, error } = useLoaded(
    useCallback(
      () => commands.describeAttempts(event.id),
      // eslint-disable-next-line react-hooks/exhaustive-deps -- It is loaded again whenever these change.
      [commands, event.id, activity, landings],
    ),
  );
  // The old summaries hold the page's place until the new ones are there.
  const [attempts, setAttempts] = useState(fresh);
  if (fresh && fresh !== attempts) setAttempts(fresh);
  const isAtWork = attempts?.some(({ state }) => state === 'running' || state === 'asking');
  const hasLanded = attempts?.some(({ state }) => state === 'landed') ?? false;

  return (
    <section className="result-card" aria-label="Attempts">
      <header>
        <Columns3 />
        <h3>{event.attempts.length} attempts</h3>
        <span className="spacer" />
        {isAtWork && (
          <button
            className="button small"
            onClick={() => void commands.stopAttempts(event.id).catch(view.report)}
          >
            Stop all
          </button>
        )}
      </header>
      {error !== undefined && <Alert>{error}</Alert>}
      {error === undefined && !attempts && <Loading />}
      <div className="attempts">
        {attempts?.map((attempt, index) => (
          <Attempt
            key={attempt.conversationId}
            name={`Attempt ${index + 1}`}
            attempt={attempt}
            canLand={attempt.state === 'open' && !hasLanded}
            onLanded={() => setLandings(landings + 1)}
          />
        ))}
      </div>
    </section>
  );
}

interface AttemptProps {
  readonly name: string;
  readonly attempt: AttemptSummary;
  readonly canLand: boolean;
  readonly onLanded: () => void;
}

function Attempt({ name, attempt, canLand, onLanded }: AttemptProps): ReactNode {
  const { commands, documents, view } = usePage();
  const { conversationId, model, state, answer, verification, proposal, usage } = attempt;
  const [landing, startLanding] = useTransition();
  const changes = proposal?.changes ?? [];
  const { review, isDrawn } = useReview(changes, { folded: true });
  const disabled = useBusy() || landing || !isDrawn;

  async function preview(): Promise<void> {
    await commands.previewAttempt(conversationId);
    view.update({ pane: 'editor', tab: 'preview' });
  }

  function land(): void {
    startLanding(async () => {
      await documents.flush();
      await view.attempt(() => commands.landAttempt(conversationId, review.amendments()));
      onLanded();
    });
  }

  return (
    <article aria-label={name}>
      <header>
        <strong>{name}</strong>
        <code className="clipped">{reveal(model)}</code>
        <span className="spacer" />
        <span className="hint">{STATES[state]}</span>
      </header>
      {usage && (
        <p className="hint">
          {formatTokens(usage.input)} in · {formatTokens(usage.output)} out
          {usage.cost !== undefined && ` · ${formatCost(usage.cost)}`}
        </p>
      )}
      {verification && <VerificationBadge verification={verification} />}
      {answer && <p className="attempt-answer verbatim">{answer}</p>}
      {canLand ? <ChangeReview review={review} /> : <ChangeList changes={changes} folded />}
      <footer>
        {canLand && (
          <button className="button primary small" disabled={disabled} onClick={land}>
            Land
          </button>
        )}
        {state === 'open' && (
          <button className="button small" onClick={() => void preview().catch(view.report)}>
            Preview
          </button>
        )}
        {state !== 'gone' && (
          <button
            className="button small"
            onClick={() => void commands.openConversation(conversationId).catch(view.report)}
          >
            {state === 'asking' ? 'Answer' : 'Read'}
          </button>
        )}
      </footer>
    </article>
  );
}
