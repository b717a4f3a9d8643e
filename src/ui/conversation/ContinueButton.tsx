import { Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { CONTINUE } from '../../session/events';
import { currentBranch } from '../../session/views/current-path';
import { usePage } from '../page/context';
import { useIsLocked } from './turn-state';

/** Takes up the last turn where it broke off, in Plan mode or as a dry run if that turn was one. */
export function ContinueButton(): ReactNode {
  const { actions, agent } = usePage();
  const isLocked = useIsLocked();

  function carryOn(): void {
    const last = currentBranch(agent.state.events).findLast(
      (event) => event.type === 'user-message',
    );
    const { plan = false, dryRun = false } = last ?? {};
    void actions.send(CONTINUE, { plan, dryRun });
  }

  return (
    <button className="button small" disabled={isLocked} onClick={carryOn}>
      <Play /> Continue
    </button>
  );
}
