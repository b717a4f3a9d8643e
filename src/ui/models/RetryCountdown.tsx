import { RotateCw } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Retry } from '../../protocol/protocol';
import { useNow } from '../page/use-now';
import './models.css';

const TICK_MS = 250;

export function RetryCountdown({ retry }: { readonly retry: Retry }): ReactNode {
  const now = useNow(TICK_MS);
  const seconds = Math.max(1, Math.round((retry.at - now) / 1000));
  return (
    <div className="callout warning retry">
      <RotateCw />
      <p>
        {retry.reason}. <span role="timer">Retrying in {seconds} s</span>
      </p>
      <span className="hint">
        {retry.number} of {retry.of}
      </span>
    </div>
  );
}
