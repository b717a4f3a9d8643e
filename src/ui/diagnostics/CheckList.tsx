import { Check, Circle, LoaderCircle, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { CheckResult } from '../../runtime/host/diagnose';
import type { Run } from './report';

interface Props {
  readonly checks: readonly string[];
  readonly run: Run | null;
}

function markOf(result: CheckResult | undefined, isRunning: boolean): ReactNode {
  if (!result) return isRunning ? <LoaderCircle className="spinning" /> : <Circle />;
  return result.failure === null ? (
    <Check role="img" aria-label="Passed" className="success-text" />
  ) : (
    <X role="img" aria-label="Failed" className="danger-text" />
  );
}

export function CheckList({ checks, run }: Props): ReactNode {
  const running = run?.isRunning ? run.results.length : null;
  return (
    <ul>
      {checks.map((name, index) => {
        const result = run?.results[index];
        return (
          <li key={name}>
            {markOf(result, index === running)}
            <p>{name}</p>
            <span className="hint">{result && `${result.ms} ms`}</span>
            {result?.failure && <code className="verbatim danger-text">{result.failure}</code>}
          </li>
        );
      })}
    </ul>
  );
}
