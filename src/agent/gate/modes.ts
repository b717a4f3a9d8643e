import type { ActionClass, Mode, Tier } from '../../settings/rules';

/** The modes in which each kind of action runs unasked. */
const RUNS_IN: Record<Exclude<ActionClass, 'shell'> | Tier, readonly Mode[]> = {
  read: ['manual', 'edits', 'full'],
  write: ['edits', 'full'],
  light: ['edits', 'full'],
  heavy: ['full'],
  custom: ['full'],
  delete: [],
  critical: [],
};

export function modesThatRun(action: { class: ActionClass; tier?: Tier }): readonly Mode[] {
  return RUNS_IN[action.class === 'shell' ? (action.tier ?? 'critical') : action.class];
}
