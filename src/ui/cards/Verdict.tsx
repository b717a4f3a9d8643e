import type { ReactNode } from 'react';
import type { EntryOf } from '../../session/views/transcript';
import { useAgent, useBusy, usePage } from '../page/context';
import { VerificationBadge } from './VerificationBadge';

/** A verdict in the transcript. It speaks of one tree, and is out of date while the project has another. */
export function Verdict({ entry }: { readonly entry: EntryOf<'verification'> }): ReactNode {
  const { actions, commands } = usePage();
  const { event, run, isOfDryRun, isLatest } = entry;
  const hasMoved = useAgent(({ head }) => head !== null && head.tree !== run?.tree);
  const isBusy = useBusy();
  const canRun = useAgent(({ head, readOnly }) => head !== null && !readOnly);
  const isJudged = event.status !== 'unverified' || event.passed !== undefined;
  const isOutOfDate = isJudged && hasMoved && !isOfDryRun;
  // What kept a check from passing, such as a missing package, can go while the files stay.
  const isWorthRunning = isOutOfDate || (event.callId !== undefined && event.status !== 'verified');
  const action = canRun && isLatest && isWorthRunning && !isOfDryRun && (
    <button
      className="button small"
      disabled={isBusy}
      onClick={() => void actions.attempt(() => commands.verifyAgain())}
    >
      Check again
    </button>
  );
  return <VerificationBadge verification={event} isOutOfDate={isOutOfDate} action={action} />;
}
