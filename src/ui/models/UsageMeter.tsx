import { useState, type ReactNode } from 'react';
import { contextUsed, DEFAULT_CONTEXT_TOKENS, sumOf, usageReader } from '../../session/views/usage';
import { useAgent, useModel } from '../page/context';
import { counted } from '../page/wording';
import { formatCost, formatTokens, percent } from './amounts';
import './models.css';

const NEARLY_FULL_PERCENT = 80;

/** What the conversation has spent, and how much of the model's window it fills. */
export function UsageMeter(): ReactNode {
  const events = useAgent((agent) => agent.events);
  const chosen = useModel()?.contextTokens;
  const attemptsUsage = useAgent((agent) => agent.attemptsUsage);
  const [read] = useState(usageReader);
  const usage = sumOf(read(events), attemptsUsage);
  if (!usage) return null;

  const known = events.findLast((event) => event.type === 'reply')?.usage?.window ?? chosen;
  const window = known ?? DEFAULT_CONTEXT_TOKENS;
  const used = contextUsed(events);
  const fill = percent(used, window);
  const caveat = known ? '' : '. That size is assumed: give the real one in Settings';
  const [input, output] = [counted(usage.input, 'token'), counted(usage.output, 'token')];
  return (
    <div role="group" aria-label="Usage" className="usage">
      <span
        title={`${input} sent and ${output} received in this conversation${attemptsUsage ? ' with the attempts' : ''}`}
      >
        {formatTokens(usage.input)} in · {formatTokens(usage.output)} out
      </span>
      <span title={`${counted(usage.cached, 'token')} came from the provider’s cache`}>
        {percent(usage.cached, usage.input)}% cached
      </span>
      {usage.cost !== undefined && (
        <span title="As the provider reports it, or by the prices in Settings">
          {formatCost(usage.cost)}
        </span>
      )}
      <span
        className="context-fill"
        data-full={fill >= NEARLY_FULL_PERCENT}
        title={`${used.toLocaleString('en')} of ${counted(window, 'token')}${caveat}`}
      >
        <svg viewBox="0 0 14 14" aria-hidden>
          <circle cx="7" cy="7" r="5.5" />
          <circle cx="7" cy="7" r="5.5" pathLength="100" strokeDasharray={`${fill} 100`} />
        </svg>
        {fill}% of {formatTokens(window)} context
      </span>
    </div>
  );
}
