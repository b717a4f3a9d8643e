import { useRef, useState } from 'react';
import type { RevertRequest } from '../../fs/merge';
import type { RevertOutcome } from '../../protocol/history';
import { usePage } from '../page/context';

interface Attempt {
  readonly request: RevertRequest;
  readonly pointId: string | null;
  /** Whether it takes back a revert. */
  readonly isUndo?: boolean;
}

export interface Reverting {
  readonly last: (Attempt & { readonly outcome: RevertOutcome }) | null;
  readonly revert: (attempt: Attempt) => void;
  readonly dismiss: () => void;
}

export function useReverting(): Reverting {
  const { commands, documents, projects, view } = usePage();
  const [last, setLast] = useState<Reverting['last']>(null);
  const isPending = useRef(false);

  async function revert(attempt: Attempt): Promise<void> {
    if (isPending.current) return;
    isPending.current = true;
    try {
      if (!attempt.request.overwrite && !(await projects.mayRevert())) return;
      await documents.flush();
      const outcome = await commands.revert(attempt.request, attempt.pointId);
      setLast(attempt.isUndo && outcome.kind !== 'conflict' ? null : { ...attempt, outcome });
    } finally {
      isPending.current = false;
    }
  }
  return {
    last,
    revert: (attempt) => void revert(attempt).catch(view.report),
    dismiss: () => setLast(null),
  };
}
