// The spending cap. It is read from the logs, so it outlasts a reload and no Restore refunds it.
import type { SessionEvent, Spending } from '../../session/events';
import { eventsOnce, totalUsage } from '../../session/views/usage';
import type { SpendingCap } from '../../settings/settings';
import type { Ending } from './turn';

type Log = readonly SessionEvent[];

const UNITS = ['dollars', 'tokens'] as const;

/**
 * The pause that is due before the model is asked again, if one is. Continue starts a turn, which
 * has a cap of its own, and lets the conversation go on to the next multiple of its cap.
 *
 * @param opening The id of the event that began the turn.
 * @param related The logs that share its money: its attempts or, for an attempt, the others and their origin.
 */
export function pauseAtCap(
  { turn, conversation }: SpendingCap,
  opening: string | undefined,
  own: Log,
  related: readonly Log[],
): Ending | null {
  const logs = [own, ...related];
  const total = spendingIn(logs);
  const inTurn = spendingIn(logs.map((log) => turnIn(log, opening)));
  const passed = own.filter((event) => event.type === 'turn-ended').findLast(({ spent }) => spent);
  const counted = related.length > 0 ? ' with the attempts' : '';

  for (const unit of UNITS) {
    const cap = conversation?.[unit];
    if (!cap || Math.floor(total[unit] / cap) <= Math.floor((passed?.spent?.[unit] ?? 0) / cap)) {
      continue;
    }
    const message = `Paused at the conversation's cap of ${inWords(cap, unit)}: ${inWords(total[unit], unit)} spent${counted}`;
    return { reason: 'paused', message, spent: total };
  }
  for (const unit of UNITS) {
    const cap = turn?.[unit];
    if (!cap || inTurn[unit] < cap) continue;
    const message = `Paused at the turn's cap of ${inWords(cap, unit)}: ${inWords(inTurn[unit], unit)} spent`;
    return { reason: 'paused', message };
  }
  return null;
}

function spendingIn(logs: readonly Log[]): Spending {
  const { input = 0, output = 0, cost = 0 } = totalUsage(eventsOnce(logs)) ?? {};
  return { tokens: input + output, dollars: cost };
}

/** Attempts at one message all open with it, and so make one turn together. */
function turnIn(log: Log, opening: string | undefined): Log {
  const start = log.findIndex(({ id }) => id === opening);
  if (start < 0) return [];
  const end = log.findIndex(({ type }, index) => index > start && type === 'turn-ended');
  return log.slice(start, end < 0 ? undefined : end);
}

function inWords(amount: number, unit: keyof Spending): string {
  if (unit === 'tokens') return `${amount.toLocaleString('en')} tokens`;
  const maximumFractionDigits = amount < 0.1 ? 4 : 2;
  return amount.toLocaleString('en', { style: 'currency', currency: 'USD', maximumFractionDigits });
}
