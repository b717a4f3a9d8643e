import { useMemo, type ReactNode } from 'react';
import type { Change } from '../../fs/change-set';
import { byInterest, writtenPaths } from '../../share/interest';
import type { SharedSession } from '../../share/timeline';
import { ChangeList } from '../changes/ChangeList';
import { rowsOf } from '../changes/rows';

interface Props {
  readonly session: SharedSession;
  readonly changes: readonly Change[];
}

/** A session's changes: the most telling first and open, and what tools generated last and folded. */
export function TellingChanges({ session, changes }: Props): ReactNode {
  const written = useMemo(() => writtenPaths(session), [session]);
  const { telling, generated } = useMemo(
    () => byInterest(rowsOf(changes), written),
    [changes, written],
  );
  return (
    <>
      <ChangeList changes={telling} />
      {generated.length > 0 && (
        <div role="group" aria-label="Lock files and generated files" className="generated-changes">
          <p className="hint">Lock files and generated files</p>
          <ChangeList changes={generated} folded />
        </div>
      )}
    </>
  );
}
