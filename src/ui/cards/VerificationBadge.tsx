import { BadgeAlert, BadgeCheck, BadgeHelp, BadgeX, History } from 'lucide-react';
import type { ReactNode } from 'react';
import type { BodyOf } from '../../session/events';
import { reveal } from '../page/wording';
import './long-runs.css';

const LOOKS = {
  verified: { icon: BadgeCheck, name: 'Verified' },
  partial: { icon: BadgeAlert, name: 'Partly checked' },
  failing: { icon: BadgeX, name: 'Failing' },
  unverified: { icon: BadgeHelp, name: 'Not verified' },
  outdated: { icon: History, name: 'Out of date' },
};

interface Props {
  readonly verification: BodyOf<'verification'>;
  /** Whether the files are no longer those that were checked. */
  readonly isOutOfDate?: boolean;
  readonly action?: ReactNode;
}

export function VerificationBadge({ verification, isOutOfDate, action }: Props): ReactNode {
  const { status, command, passed, notes, repair } = verification;
  if (repair)
    return <p className="marker">The check failed, so the model gets one round to repair it</p>;
  const look = status === 'unverified' && passed ? 'partial' : status;
  const shown = isOutOfDate ? 'outdated' : look;
  const { icon: Icon, name } = LOOKS[shown];
  return (
    <div className="verification" role="group" aria-label="Verification" data-status={shown}>
      <header>
        <Icon />
        <strong>{name}</strong>
        {command && <code className="clipped">{reveal(command)}</code>}
        {passed && !isOutOfDate && <span>{passed}</span>}
        {action}
      </header>
      {isOutOfDate ? (
        <p>
          The files have changed since. It was: {LOOKS[look].name}
          {passed && `, ${passed}`}.
        </p>
      ) : (
        notes.map((note) => <p key={note}>{note}</p>)
      )}
    </div>
  );
}
