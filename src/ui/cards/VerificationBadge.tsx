import { BadgeAlert, BadgeCheck, BadgeHelp, BadgeX } from 'lucide-react';
import type { ReactNode } from 'react';
import type { BodyOf } from '../../session/events';
import { reveal } from '../page/wording';
import './long-runs.css';

const LOOKS = {
  verified: { icon: BadgeCheck, name: 'Verified' },
  partial: { icon: BadgeAlert, name: 'Partly checked' },
  failing: { icon: BadgeX, name: 'Failing' },
  unverified: { icon: BadgeHelp, name: 'Not verified' },
};

interface Props {
  readonly verification: BodyOf<'verification'>;
}

export function VerificationBadge({ verification }: Props): ReactNode {
  const { status, command, passed, notes, repair } = verification;
  if (repair)
    return <p className="marker">The check failed, so the model gets one round to repair it</p>;
  const look = status === 'unverified' && passed ? 'partial' : status;
  const { icon: Icon, name } = LOOKS[look];
  return (
    <div className="verification" role="group" aria-label="Verification" data-status={look}>
      <header>
        <Icon />
        <strong>{name}</strong>
        {command && <code className="clipped">{reveal(command)}</code>}
        {passed && <span>{passed}</span>}
      </header>
      {notes.map((note) => (
        <p key={note}>{note}</p>
      ))}
    </div>
  );
}
