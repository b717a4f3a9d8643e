import { useEffect, useState } from 'react';
import { messageOf } from '../../base/errors';

export interface Answer<Value> {
  readonly value?: Value;
  readonly error?: string;
  /** Whether it answers an earlier question. */
  readonly isStale: boolean;
}

/**
 * Asks once `ask` has kept its identity for `delayMs`, and again when `revision` changes. The last
 * answer stays meanwhile, so that a list does not flicker as one types.
 */
export function useAnswer<Value>(
  ask: (() => Promise<Value>) | null,
  delayMs: number,
  revision?: unknown,
): Answer<Value> {
  const [last, setLast] = useState<{ value?: Value; error?: string; to?: readonly unknown[] }>({});
  useEffect(() => {
    if (!ask) return;
    let isCurrent = true;
    const settle = (outcome: { value?: Value; error?: string }): void => {
      if (isCurrent) setLast({ ...outcome, to: [ask, revision] });
    };
    const timer = setTimeout(() => {
      ask().then(
        (value) => settle({ value }),
        (error: unknown) => settle({ error: messageOf(error) }),
      );
    }, delayMs);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [ask, delayMs, revision]);
  const { value, error, to = [] } = last;
  return { value, error, isStale: to[0] !== ask || to[1] !== revision };
}
