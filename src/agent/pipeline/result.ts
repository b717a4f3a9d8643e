import type { Change } from '../../fs/change-set';
import type { BodyOf } from '../../session/events';

export type Result = Omit<BodyOf<'tool-result'>, 'type' | 'callId' | 'agent'>;

export function resultOf(
  outcome: Result['outcome'],
  text: string,
  changes: readonly Change[] = [],
): Result {
  return { outcome, text, changes };
}

export const DRY_RUN_NOTE = '[Dry run: this changed only a scratch copy of the project.]';
