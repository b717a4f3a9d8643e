import { Check } from 'lucide-react';
import { useMemo, type ReactNode } from 'react';
import type { Change } from '../../fs/change-set';
import { Fold } from '../controls/Fold';
import { Paged } from '../controls/Paged';
import { useAgent } from '../page/context';
import { counted, reveal } from '../page/wording';
import { ChangeDiff } from './ChangeDiff';
import { ChangeRow } from './ChangeList';
import { changesContent } from './describe-change';
import type { Notes } from './notes';
import { changesBehind, rowsOf } from './rows';

interface Props {
  readonly changes: readonly Change[];
  readonly notes: Notes;
}

/** What has been kept, folded away, with the way to have it back among what is new. */
export function KeptFiles({ changes, notes }: Props): ReactNode {
  const readOnly = useAgent((agent) => agent.readOnly);
  const rows = useMemo(() => rowsOf(changes), [changes]);
  if (rows.length === 0) return null;
  const head = (
    <>
      <Check className="success-text" /> Kept in {counted(rows.length, 'path')}
    </>
  );
  return (
    <section className="kept-files" aria-label="Kept">
      <Fold label="Show what is kept" row={head}>
        <Paged items={rows}>
          {(shown) => (
            <ul>
              {shown.map((row) => (
                <li key={row.path} className="change-list">
                  <Fold
                    label="Show the diff"
                    row={
                      <>
                        <ChangeRow change={row} />
                        <button
                          className="button small"
                          aria-label={`Review again: ${reveal(row.path)}`}
                          disabled={readOnly}
                          onClick={() =>
                            notes.unkeep(changesBehind(row, changes).map(({ path }) => path))
                          }
                        >
                          Review again
                        </button>
                      </>
                    }
                  >
                    {changesContent(row) && <ChangeDiff change={row} />}
                  </Fold>
                </li>
              ))}
            </ul>
          )}
        </Paged>
      </Fold>
    </section>
  );
}
