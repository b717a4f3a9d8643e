import {
  Ban,
  Check,
  CircleDashed,
  CircleDot,
  CircleSlash,
  CircleX,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { EventOf } from '../../session/events';
import type { CallEntry } from '../../session/views/transcript';

export type CallState = EventOf<'tool-result'>['outcome'] | 'working' | 'unfinished';

const LOOKS: Record<CallState, readonly [icon: LucideIcon, name: string]> = {
  working: [CircleDot, 'In progress'],
  done: [Check, 'Done'],
  failed: [CircleX, 'Failed'],
  denied: [Ban, 'Denied'],
  stopped: [CircleSlash, 'Stopped'],
  withheld: [CircleDashed, 'Withheld'],
  unfinished: [CircleSlash, 'Did not finish'],
};

export function stateOf({ result, live }: CallEntry): CallState {
  if (!result) return live ? 'working' : 'unfinished';
  return result.outcome === 'done' && result.command?.exitCode ? 'failed' : result.outcome;
}

export function StateIcon({ state }: { readonly state: CallState }): ReactNode {
  const [Icon, name] = LOOKS[state];
  return <Icon role="img" aria-label={name} className="call-state" data-state={state} />;
}
