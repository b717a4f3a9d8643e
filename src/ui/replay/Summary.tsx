import { ArrowDown } from 'lucide-react';
import { useMemo, type ReactNode } from 'react';
import { outlineOf } from '../../share/outline';
import type { SharedSession } from '../../share/timeline';
import { VerificationBadge } from '../cards/VerificationBadge';
import { ChangeList } from '../changes/ChangeList';
import { rowsOf } from '../changes/rows';
import { Prose } from '../conversation/Prose';
import { counted, reveal } from '../page/wording';
import { REPLAY_ID } from './Replay';
import { TellingChanges } from './TellingChanges';

/** The replay has the rest. */
const MAX_FOLLOW_UPS = 3;

const MAX_NAMED_PATHS = 20;

function namesOf(paths: readonly string[]): string {
  return reveal(paths.slice(0, MAX_NAMED_PATHS).join(', '));
}

interface Props {
  readonly session: SharedSession;
  readonly runHint: string | null;
}

/** What was asked, how it ended and what changed. */
export function Summary({ session, runHint }: Props): ReactNode {
  const { requests, answer, verdict, changes, later } = useMemo(
    () => outlineOf(session),
    [session],
  );
  const { leftOut } = session;
  const [request, ...followUps] = requests;
  const facts = [
    request && new Date(request.time).toLocaleDateString('en-GB', { dateStyle: 'medium' }),
    counted(requests.length, 'message'),
    session.scope === 'full' ? 'Whole project' : 'Changes only',
    session.scripted && 'Scripted replies',
  ];

  return (
    <section aria-label="Summary" className="summary">
      <header>
        <p className="hint">{facts.filter(Boolean).join(' · ')}</p>
        <button
          className="button small"
          onClick={() => document.getElementById(REPLAY_ID)?.scrollIntoView()}
        >
          <ArrowDown /> Replay
        </button>
      </header>
      <h2 className="verbatim" tabIndex={0}>
        {request?.text ?? reveal(session.name)}
      </h2>
      {followUps.length > 0 && (
        <ul aria-label="Later requests" className="summary-requests">
          {followUps.length > MAX_FOLLOW_UPS && (
            <li>{counted(followUps.length - MAX_FOLLOW_UPS, 'more message')}</li>
          )}
          {followUps.slice(-MAX_FOLLOW_UPS).map(({ id, text }) => (
            <li key={id} className="clipped">
              {text}
            </li>
          ))}
        </ul>
      )}
      <div className="summary-verdict">
        <VerificationBadge verification={verdict} />
        {(verdict.status !== 'unverified' || verdict.passed) && (
          <p className="hint">As the sender recorded it. Nothing was run here.</p>
        )}
      </div>
      {runHint && <p className="hint">{runHint} It needs no model.</p>}
      {answer && (
        <>
          <h3>Last reply</h3>
          <Prose text={answer} />
        </>
      )}
      <h3>Changes</h3>
      {changes.length === 0 && <p className="hint">The conversation changed no file.</p>}
      <TellingChanges session={session} changes={changes} />
      {later.length > 0 && (
        <>
          <h3>Changed after the conversation</h3>
          <ChangeList changes={rowsOf(later)} folded />
        </>
      )}
      {leftOut && (
        <p className="hint">
          The sender left out {counted(leftOut.count, 'file')}
          {leftOut.paths.length > 0 && `, including ${namesOf(leftOut.paths)}`}. The others are
          exactly as the sender has them.
        </p>
      )}
      {session.scope === 'changes' && (
        <p className="hint">
          Only the changed files were shared.{' '}
          {session.origin
            ? `Fork offers to fetch the rest from ${new URL(session.origin.url).host}.`
            : 'A fork will have no others.'}
        </p>
      )}
    </section>
  );
}
