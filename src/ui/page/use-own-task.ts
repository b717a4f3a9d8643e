import { useEffect, useState } from 'react';
import { flushSync } from 'react-dom';
import { usePage } from './context';

/**
 * Whether a part that is slow to draw may be drawn yet. Each that `waits` gets a task to itself, so
 * that input is handled between them, however many arrive at once.
 */
export function useOwnTask(waits: boolean): boolean {
  const { slowDraws } = usePage();
  const [isDue, setIsDue] = useState(false);
  useEffect(() => {
    if (!waits) return;
    let isWanted = true;
    void slowDraws.run(async () => {
      if (isWanted) await new Promise((resolve) => setTimeout(resolve));
      if (isWanted) flushSync(() => setIsDue(true));
    });
    return () => {
      isWanted = false;
    };
  }, [slowDraws, waits]);
  return isDue || !waits;
}
